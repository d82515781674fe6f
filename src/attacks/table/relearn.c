/* Seeks no key. It cuts programmable logic out, and learns a small decision tree for each net that
 * this leaves undriven. In turn, each net is forced to 0 and to 1; the oracle shows which suits
 * each pattern better, and the tree is fitted to that. */
#include <math.h>
#include <string.h>

#include "attacks/attack.h"
#include "attacks/exits.h"
#include "attacks/stand_in.h"
#include "netlist/simplify.h"
#include "oracle/sample.h"

#define REFINING_SECONDS_A_BIT 0.02

enum { ROUNDS = 8 };

typedef struct {
    const kl_netlist *locked;
    kl_pool *pool;
    kl_probe *probe;
    kl_allowance allowance;
    kl_exits exits;
    kl_stand_in *stand_ins; /* for each exit */
    uint32_t *exit_of;      /* by node, plus 1 */
    kl_sample sample;
    kl_block *under_zero; /* the outputs, while an exit is forced to 0 */
    kl_example *examples;
    uint32_t *order;
} learner;

/* Simulates the nodes from `first` on, with the exit `forced` held at `value`. */
KL_SIMD static void simulate(const learner *l, uint32_t first, size_t forced, bool value)
{
    const kl_probe *probe = l->probe;
    for (uint32_t node = first; node < probe->logic.aig.nodes.count; node++) {
        const size_t exit = l->exit_of[node];
        if (!exit) {
            probe->values[node] = kl_node_value(probe->values, &probe->logic.aig.nodes.at[node]);
            continue;
        }
        kl_block driven = kl_block_of(value);
        if (exit - 1 != forced)
            kl_stand_in_follow(&l->stand_ins[exit - 1], probe, &driven);
        probe->values[node] = driven ^ kl_block_of(probe->lits[l->exits.nets.at[exit - 1]] & 1);
    }
}

/* With the exit `forced`, if there is such a one, held at 0. Returns the oracle's answers. */
static const kl_block *simulate_batch(const learner *l, size_t batch, size_t forced)
{
    const kl_logic *logic = &l->probe->logic;
    const kl_block *inputs = kl_sample_inputs(&l->sample, batch);
    memcpy(l->probe->values + 1, inputs, logic->inputs * sizeof *inputs);
    simulate(l, kl_logic_first_gate(logic), forced, false);
    return kl_sample_answers(&l->sample, batch);
}

/* Sets, for each lane of a batch, the errors that a 1 at the exit saves over a 0. */
static void weigh_batch(const learner *l, size_t exit, size_t batch, float *wishes)
{
    const kl_logic *logic = &l->probe->logic;
    const kl_block *values = l->probe->values, *answers = simulate_batch(l, batch, exit);
    for (size_t i = 0; i < logic->outputs.count; i++)
        l->under_zero[i] = kl_lit_value(values, logic->outputs.at[i]);
    const uint32_t node = kl_node_of(l->probe->lits[l->exits.nets.at[exit]]);
    simulate(l, KL_MAX(node, kl_logic_first_gate(logic)), exit, true);
    for (size_t i = 0; i < logic->outputs.count; i++) {
        const kl_block changed = l->under_zero[i] ^ kl_lit_value(values, logic->outputs.at[i]),
                       mended = l->under_zero[i] ^ answers[i];
        for (size_t lane = kl_block_next(&changed, 0); lane < KL_LANES;
             lane = kl_block_next(&changed, lane + 1))
            wishes[lane] += kl_lane(&mended, lane) ? 1 : -1;
    }
}

static void learn_exit(const learner *l, size_t exit)
{
    kl_stand_in *s = &l->stand_ins[exit];
    size_t count = 0;
    for (size_t batch = 0; batch < l->sample.batches; batch++) {
        float wishes[KL_LANES] = {0};
        weigh_batch(l, exit, batch, wishes);
        count +=
            kl_stand_in_examples(s, l->probe, wishes, l->sample.lanes[batch], l->examples + count);
    }
    kl_rule_fit(l->examples, count, s->entry_count, l->order, &s->rule);
}

static kl_status cut_at(learner *l, kl_exits exits, kl_error *err)
{
    l->exits = exits;
    l->stand_ins = KL_NEW(l->pool, kl_stand_in, exits.nets.count);
    l->exit_of = KL_NEW(l->pool, uint32_t, l->probe->logic.aig.nodes.count);
    if (l->pool->failed)
        return kl_no_memory(err);
    for (uint32_t i = 0; i < l->exits.nets.count; i++) {
        kl_stand_in *s = &l->stand_ins[i];
        s->entry_count =
            kl_exits_entries(&l->exits, l->locked, l->exits.nets.at[i], s->entries, KL_RULE_SUM);
        s->rule.count = 1;
        l->exit_of[kl_node_of(l->probe->lits[l->exits.nets.at[i]])] = i + 1;
    }
    return KL_OK;
}

/* The locked netlist with the rules in place of what was cut. It keeps all key inputs. */
static kl_status build_patched(const learner *l, kl_netlist *patched, kl_error *err)
{
    KL_TRY(kl_netlist_copy(l->locked, patched, err));
    for (size_t exit = 0; exit < l->exits.nets.count; exit++) {
        const kl_net root = kl_stand_in_build(&l->stand_ins[exit], patched);
        KL_DEFINE_GATE(patched, l->exits.nets.at[exit], KL_BUF, root);
    }
    return kl_netlist_finish(patched, err);
}

/* Has `refine` work on a second lock around the block, whose errors mislead the rules. */
static kl_status refine_rest(learner *l, kl_problem problem, const kl_budget *budget, uint8_t *key,
                             kl_error *err)
{
    kl_allowance *allowance = &l->allowance;
    if (!kl_allowance_left(allowance) || kl_budget_spent(budget))
        return KL_OK;
    KL_NETLIST(patched);
    KL_AUTO(kl_attack_result_free) kl_attack_result result = {0};
    KL_TRY(build_patched(l, &patched, err));
    problem.locked = &patched;
    problem.start_key = key;
    problem.offer = NULL;
    problem.max_queries = allowance->limit ? kl_allowance_left(allowance) : 0;
    KL_TRY(kl_attack_run(kl_attack_find("refine"), &problem, budget, &result, err));
    allowance->used += result.queries;
    memcpy(key, result.key, patched.keys.count);
    return KL_OK;
}

static void set_key(const learner *l, const uint8_t *key)
{
    const kl_logic *logic = &l->probe->logic;
    kl_blocks_spread(key, l->probe->values + kl_logic_key_node(logic, 0), logic->keys);
}

static kl_status learn(learner *l, const kl_problem *problem, const kl_budget *budget, uint8_t *key,
                       kl_attack_result *result, kl_error *err)
{
    size_t keys_left = 0;
    for (size_t bit = 0; bit < l->locked->keys.count; bit++)
        keys_left += l->exits.kept[l->locked->keys.at[bit]];
    for (int round = 0; round < ROUNDS && !kl_budget_spent(budget); round++, result->iterations++) {
        set_key(l, key);
        for (size_t exit = 0; exit < l->exits.nets.count && !kl_budget_spent(budget); exit++)
            learn_exit(l, exit);
        const kl_budget part = kl_budget_part(
            budget, fmin(kl_budget_left(budget) / 4, REFINING_SECONDS_A_BIT * (double)keys_left));
        if (keys_left && round % 2)
            KL_TRY(refine_rest(l, *problem, &part, key, err));
    }
    return KL_OK;
}

/* The wrong bits among the oracle's answers. */
static uint64_t count_errors(const learner *l, const uint8_t *key)
{
    const kl_logic *logic = &l->probe->logic;
    uint64_t errors = 0;
    set_key(l, key);
    for (size_t batch = 0; batch < l->sample.batches; batch++) {
        const kl_block *answers = simulate_batch(l, batch, SIZE_MAX);
        for (size_t i = 0; i < logic->outputs.count; i++) {
            const kl_block wrong =
                (answers[i] ^ kl_lit_value(l->probe->values, logic->outputs.at[i])) &
                kl_block_first(l->sample.lanes[batch]);
            errors += kl_block_count(&wrong);
        }
    }
    return errors;
}

/* Puts the circuit in the result if it has fewer errors than `*least`. */
static kl_status try_cut(learner *l, kl_exits exits, const kl_problem *problem,
                         const kl_budget *budget, uint64_t *least, kl_attack_result *result,
                         kl_error *err)
{
    const size_t bits = l->locked->keys.count;
    uint8_t *key = KL_NEW(l->pool, uint8_t, bits);
    KL_TRY(cut_at(l, exits, err));
    if (problem->start_key)
        memcpy(key, problem->start_key, bits);
    KL_TRY(learn(l, problem, budget, key, result, err));
    const uint64_t errors = count_errors(l, key);
    if (errors >= *least)
        return KL_OK;
    *least = errors;
    memcpy(result->key, key, bits);
    KL_NETLIST(patched);
    KL_TRY(build_patched(l, &patched, err));
    kl_netlist_free(&result->circuit);
    KL_TRY(kl_netlist_apply_key(&patched, key, &result->circuit, err));
    return kl_attack_conclude(result, kl_budget_spent(budget) ? KL_TIMEOUT : KL_APPROXIMATE,
                              "learned a decision tree for each net that it cut, %zu in all",
                              exits.nets.count);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    if (problem->locked->feedback.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the netlist has loops");
    KL_SCRATCH(scratch);
    KL_PROBE(probe);
    learner l = {.locked = problem->locked,
                 .pool = &scratch,
                 .probe = &probe,
                 .allowance = {.oracle = problem->oracle, .limit = problem->max_queries}};
    kl_cuts found = {0};
    KL_TRY(kl_cuts_find(l.locked, problem->seed, &probe, &scratch, &found, err));
    if (!found.count)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "found no programmable block to cut");

    l.sample = (kl_sample){l.locked->inputs.count, l.locked->outputs.count,
                           .most_batches = KL_SAMPLE_BATCHES};
    KL_TRY(kl_sample_ask(&l.sample, &l.allowance, problem->seed + 1, budget, &scratch, err));
    l.under_zero = KL_NEW(&scratch, kl_block, l.locked->outputs.count);
    l.examples = KL_NEW(&scratch, kl_example, l.sample.batches * KL_LANES);
    l.order = KL_NEW(&scratch, uint32_t, l.sample.batches * KL_LANES);
    if (scratch.failed)
        return kl_no_memory(err);
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < found.count && least; i++) {
        const kl_budget part =
            kl_budget_part(budget, kl_budget_left(budget) / (double)(found.count - i));
        KL_TRY(try_cut(&l, found.at[i], problem, &part, &least, result, err));
    }
    result->queries = l.allowance.used;
    return KL_OK;
}

const kl_attack kl_attack_relearn = {
    .name = "relearn",
    .summary = "cut programmable logic out, and learn what it did from the oracle",
    .needs_oracle = true,
    .audit_rank = 22,
    .audit_share = 0.3,
    .run = run,
};
