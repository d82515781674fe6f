/* Seeks no key, and works on any lock. Each output that the best key gets wrong is replaced by a
 * decision tree over nets of its cone, fitted to the oracle's answers. Whatever the lock, an
 * attacker has the circuit's inputs to fit to, so no protection is worth more than this leaves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "attacks/attack.h"
#include "attacks/stand_in.h"
#include "netlist/graph.h"
#include "netlist/simplify.h"
#include "oracle/sample.h"

enum {
    RARITY = 4,
    MOST_BLOCKS = 1 << 22, /* simulated values that are kept: 256 MB */
    /* Gates near an output all resemble it, and would crowd out an input that seldom matters. */
    INPUT_ENTRIES = 64,
};

typedef struct {
    uint32_t index;  /* among the outputs */
    uint64_t errors; /* in the sample */
    bool learned;
    kl_stand_in stand_in;
} output;

typedef struct {
    const kl_netlist *locked;
    const kl_probe *probe; /* its `values` hold each batch of the sample in turn */
    kl_sample sample;
    KL_VECTOR(output) wrong; /* the worst first */
    size_t next;
} mimic;

typedef struct {
    kl_net net;
    float score;
} candidate;

/* One thread's room. */
typedef struct {
    uint32_t *seen; /* by net: the last output whose cone held it, plus 1 */
    kl_net *stack;
    candidate *candidates;
    kl_example *examples;
    uint32_t *order;
} desk;

static kl_probe probe_of_batch(const mimic *m, size_t batch)
{
    kl_probe view = *m->probe;
    view.values += batch * view.logic.aig.nodes.count;
    return view;
}

/* Of the output's stand-in, or with none of the locked netlist. */
static uint64_t count_errors(const mimic *m, uint32_t index, const kl_stand_in *stand_in)
{
    uint64_t errors = 0;
    for (size_t batch = 0; batch < m->sample.batches; batch++) {
        const kl_probe probe = probe_of_batch(m, batch);
        kl_block wrong = kl_probe_value(&probe, m->locked->outputs.at[index]);
        if (stand_in)
            kl_stand_in_follow(stand_in, &probe, &wrong);
        wrong = (wrong ^ kl_sample_answers(&m->sample, batch)[index]) &
                kl_block_first(m->sample.lanes[batch]);
        errors += kl_blocks_count(&wrong, 1);
    }
    return errors;
}

/* How closely a net's changes between two near patterns go with an output's. Unlike their values,
 * that also shows a net which the output adds to others. */
KL_SIMD static void score_candidates(const mimic *m, uint32_t index, candidate *candidates,
                                     size_t count)
{
    const size_t pairs = m->sample.batches / 2, nodes = m->probe->logic.aig.nodes.count;
    kl_block asked[KL_SAMPLE_BATCHES / 2], changed[KL_SAMPLE_BATCHES / 2];
    float all = 0, changes = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        const size_t *lanes = m->sample.lanes + 2 * pair;
        asked[pair] = kl_block_first(KL_MIN(lanes[0], lanes[1]));
        changed[pair] = asked[pair] & (kl_sample_answers(&m->sample, 2 * pair)[index] ^
                                       kl_sample_answers(&m->sample, 2 * pair + 1)[index]);
        all += (float)kl_block_count(&asked[pair]);
        changes += (float)kl_block_count(&changed[pair]);
    }
    for (candidate *c = candidates; c < candidates + count; c++) {
        const kl_block *values = m->probe->values + kl_node_of(m->probe->lits[c->net]);
        unsigned moves = 0, shared = 0;
        for (size_t pair = 0; pair < pairs; pair++, values += 2 * nodes) {
            const kl_block moved = asked[pair] & (values[0] ^ values[nodes]),
                           both = moved & changed[pair];
            moves += kl_block_count(&moved);
            shared += kl_block_count(&both);
        }
        c->score = (all * (float)shared - changes * (float)moves) /
                   sqrtf((float)moves * (all - (float)moves) + 1);
    }
}

static int highest_first(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->net > b->net) - (a->net < b->net);
}

/* In a loop, gates have no one value to learn from. */
static size_t list_candidates(const mimic *m, const desk *d, uint32_t index)
{
    const kl_netlist *locked = m->locked;
    size_t count = 0, depth = 0;
    d->seen[d->stack[depth++] = locked->outputs.at[index]] = index + 1;
    while (depth) {
        const kl_net net = d->stack[--depth];
        const kl_gate *gate = &locked->gates.at[net];
        if (kl_is_gate(gate->kind) ? gate->width > 1 && !locked->feedback.count
                                   : gate->kind != KL_KEY)
            d->candidates[count++].net = net;
        for (uint32_t pin = 0; pin < gate->width; pin++) {
            const kl_net source = kl_fanins(locked, net)[pin];
            if (d->seen[source] != index + 1)
                d->seen[d->stack[depth++] = source] = index + 1;
        }
    }
    return count;
}

static void choose_entries(const mimic *m, const desk *d, output *o)
{
    const size_t count = list_candidates(m, d, o->index);
    score_candidates(m, o->index, d->candidates, count);
    qsort(d->candidates, count, sizeof *d->candidates, highest_first);
    kl_stand_in *s = &o->stand_in;
    size_t gates = 0;
    float last_score = NAN;
    for (const candidate *c = d->candidates;
         c < d->candidates + count && s->entry_count < KL_RULE_SUM; c++) {
        const bool gate = kl_is_gate(m->locked->gates.at[c->net].kind);
        /* Under one key, many gates merely repeat another net, and so have its score. */
        if (gate && (c->score == last_score || ++gates > KL_RULE_SUM - INPUT_ENTRIES))
            continue;
        s->entries[s->entry_count++] = c->net;
        last_score = c->score;
    }
}

static void learn_output(const mimic *m, const desk *d, output *o)
{
    kl_stand_in *s = &o->stand_in;
    choose_entries(m, d, o);
    size_t count = 0;
    for (size_t batch = 0; batch < m->sample.batches; batch++) {
        float wishes[KL_LANES];
        for (size_t lane = 0; lane < KL_LANES; lane++)
            wishes[lane] = kl_lane(&kl_sample_answers(&m->sample, batch)[o->index], lane) ? 1 : -1;
        const kl_probe probe = probe_of_batch(m, batch);
        count +=
            kl_stand_in_examples(s, &probe, wishes, m->sample.lanes[batch], d->examples + count);
    }
    kl_rule_fit(d->examples, count, s->entry_count, d->order, &s->rule);
    o->learned = count_errors(m, o->index, s) < o->errors;
}

/* Each thread takes the worst output that is left. Returns false where memory ran out. */
static bool learn_outputs(mimic *m, const kl_budget *budget)
{
    KL_SCRATCH(scratch);
    const size_t nets = m->locked->gates.count, patterns = m->sample.batches * KL_LANES;
    const desk d = {.seen = KL_NEW(&scratch, uint32_t, nets),
                    .stack = KL_NEW(&scratch, kl_net, nets),
                    .candidates = KL_NEW(&scratch, candidate, nets),
                    .examples = KL_NEW(&scratch, kl_example, patterns),
                    .order = KL_NEW(&scratch, uint32_t, patterns)};
    while (!scratch.failed && !kl_budget_spent(budget)) {
        const size_t next = __atomic_fetch_add(&m->next, 1, __ATOMIC_RELAXED);
        if (next >= m->wrong.count)
            break;
        learn_output(m, &d, &m->wrong.at[next]);
    }
    return !scratch.failed;
}

static void simulate_sample(const mimic *m, const uint8_t *key)
{
    const kl_logic *logic = &m->probe->logic;
    for (size_t batch = 0; batch < m->sample.batches; batch++) {
        kl_block *values = probe_of_batch(m, batch).values;
        memcpy(values + 1, kl_sample_inputs(&m->sample, batch), logic->inputs * sizeof *values);
        kl_blocks_spread(key, values + kl_logic_key_node(logic, 0), logic->keys);
        kl_sim_nodes(&logic->aig, values);
    }
}

static int worst_first(const void *first, const void *second)
{
    const output *a = first, *b = second;
    return a->errors != b->errors ? (a->errors < b->errors) - (a->errors > b->errors)
                                  : (a->index > b->index) - (a->index < b->index);
}

/* The probe cuts loops open, so with one it says nothing of the key's errors. */
static void list_wrong_outputs(mimic *m, kl_pool *pool)
{
    const kl_netlist *locked = m->locked;
    const bool *reached = kl_netlist_key_reach(locked, pool);
    for (uint32_t i = 0; !pool->failed && i < locked->outputs.count; i++) {
        if (locked->keys.count && !reached[locked->outputs.at[i]])
            continue;
        const uint64_t errors = locked->feedback.count ? UINT64_MAX : count_errors(m, i, NULL);
        if (errors)
            KL_PUSH(pool, m->wrong, (output){.index = i, .errors = errors});
    }
    if (m->wrong.count)
        qsort(m->wrong.at, m->wrong.count, sizeof(output), worst_first);
}

/* Only the ports move: other trees read the outputs' nets as they were. */
static kl_status build_circuit(const mimic *m, const uint8_t *key, kl_netlist *circuit,
                               kl_error *err)
{
    KL_NETLIST(patched);
    KL_TRY(kl_netlist_copy(m->locked, &patched, err));
    for (const output *o = m->wrong.at; o < m->wrong.at + m->wrong.count; o++)
        if (o->learned)
            kl_netlist_move_output(&patched, o->index, kl_stand_in_build(&o->stand_in, &patched));
    KL_TRY(kl_netlist_finish(&patched, err));
    return kl_netlist_apply_key(&patched, key, circuit, err);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_PROBE(probe);
    const kl_netlist *locked = problem->start_circuit ? problem->start_circuit : problem->locked;
    const uint8_t *key = problem->start_key ? problem->start_key : result->key;
    KL_TRY(kl_probe_build(locked, &probe, err));
    const size_t nodes = probe.logic.aig.nodes.count;
    mimic m = {.locked = locked,
               .probe = &probe,
               .sample = {locked->inputs.count, locked->outputs.count,
                          KL_MIN(KL_MAX(MOST_BLOCKS / nodes, 2), KL_SAMPLE_BATCHES),
                          .rarity = RARITY}};
    kl_allowance allowance = {.oracle = problem->oracle, .limit = problem->max_queries};
    KL_TRY(kl_sample_ask(&m.sample, &allowance, problem->seed, budget, &scratch, err));
    result->queries = allowance.used;
    probe.values = KL_NEW(&scratch, kl_block, m.sample.batches * nodes);
    if (!probe.values)
        return kl_no_memory(err);
    simulate_sample(&m, key);
    list_wrong_outputs(&m, &scratch);
    bool fed = !scratch.failed;
#pragma omp parallel num_threads(budget->threads) reduction(&& : fed)
    fed = learn_outputs(&m, budget);
    if (!fed)
        return kl_no_memory(err);
    for (size_t i = 0; i < m.wrong.count; i++)
        result->iterations += m.wrong.at[i].learned;
    if (!m.wrong.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the key errs too seldom to learn");
    if (result->iterations)
        KL_TRY(build_circuit(&m, key, &result->circuit, err));
    const kl_outcome outcome = m.next < m.wrong.count ? KL_TIMEOUT
                               : result->iterations   ? KL_APPROXIMATE
                                                      : KL_FAILED;
    return kl_attack_conclude(result, outcome,
                              "decision trees do better on %zu of the %zu wrong outputs",
                              (size_t)result->iterations, m.wrong.count);
}

const kl_attack kl_attack_mimic = {
    .name = "mimic",
    .summary = "replace the outputs that a key gets wrong with trees learned from the oracle",
    .needs_oracle = true,
    .audit_share = 0.07,
    .parallel = true,
    .closing = true,
    .run = run,
};
