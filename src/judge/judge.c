#include "judge/judge.h"

#include <math.h>

#include "netlist/graph.h"
#include "sat/equivalence.h"
#include "sim/sim.h"

#define BATCH_SECONDS 0.2

enum {
    BATCHES = KL_JUDGED_PATTERNS / KL_LANES,
    BATCHES_PER_THREAD = 4,
    LOOP_STATE_TRIALS = 3, /* all 0, all 1, random */
};

typedef struct {
    size_t patterns;
    uint64_t wrong_patterns, wrong_bits, wrong_locked_bits;
    double *wrong_by_output; /* may be NULL */
} tally;

kl_status kl_judge_start(kl_judge *judge, const kl_netlist *locked, kl_oracle *oracle,
                         const kl_logic *original, uint64_t seed, kl_error *err)
{
    /* Attacks draw from the same seed, and must not meet the judge's patterns. */
    *judge =
        (kl_judge){.locked = locked, .oracle = oracle, .original = original, .seed = kl_mix(~seed)};
    const size_t outputs = locked->outputs.count;
    const bool *reached = kl_netlist_key_reach(locked, &judge->pool);
    judge->locked_outputs = KL_NEW(&judge->pool, bool, outputs);
    if (!original)
        judge->answers = KL_NEW(&judge->pool, kl_block, BATCHES * outputs);
    if (judge->pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < outputs; i++)
        judge->locked_output_count += judge->locked_outputs[i] = reached[locked->outputs.at[i]];
    return KL_OK;
}

void kl_judge_free(kl_judge *judge)
{
    kl_pool_free(&judge->pool);
    *judge = (kl_judge){0};
}

static void draw_batch(const kl_judge *judge, size_t batch, kl_block *inputs)
{
    kl_random random = kl_random_seeded(judge->seed + batch);
    kl_blocks_random(&random, inputs, judge->locked->inputs.count);
}

size_t kl_judge_patterns(const kl_judge *judge)
{
    return judge->original ? KL_JUDGED_PATTERNS : judge->answered;
}

kl_status kl_judge_gather(kl_judge *judge, const kl_budget *budget, kl_error *err)
{
    KL_SCRATCH(scratch);
    const size_t width = judge->locked->inputs.count, outputs = judge->locked->outputs.count;
    kl_block *inputs = KL_NEW(&scratch, kl_block, width),
             *answers = KL_NEW(&scratch, kl_block, outputs);
    if (scratch.failed)
        return kl_no_memory(err);
    while (kl_judge_patterns(judge) < KL_JUDGED_PATTERNS) {
        const size_t batch = judge->answered / KL_LANES, lane = judge->answered % KL_LANES;
        const size_t size = kl_oracle_batch_size(judge->oracle, BATCH_SECONDS),
                     count = KL_MIN(size, KL_LANES - lane);
        draw_batch(judge, batch, inputs);
        kl_blocks_copy_lanes(inputs, lane, inputs, 0, count, width);
        KL_TRY(kl_oracle_query(judge->oracle, inputs, answers, count, err));
        kl_blocks_copy_lanes(answers, 0, judge->answers + batch * outputs, lane, count, outputs);
        judge->answered += count;
        if (kl_budget_spent(budget))
            break;
    }
    return KL_OK;
}

/* Marks each output bit that is wrong under any trial of the loop states. */
static void find_wrong_bits(kl_sim *sim, kl_random *random, const kl_block *inputs,
                            const kl_block *answers, size_t batches, kl_block *outputs,
                            kl_block *wrong)
{
    for (int trial = 0; trial < (sim->states ? LOOP_STATE_TRIALS : 1); trial++) {
        for (size_t i = 0; i < sim->states; i++)
            sim->state_values[i] = kl_block_of(trial);
        if (trial == LOOP_STATE_TRIALS - 1)
            kl_blocks_random(random, sim->state_values, sim->states);
        kl_sim_run(sim, inputs, outputs, batches);
        for (size_t i = 0; i < batches * sim->outputs; i++)
            wrong[i] = (wrong[i] & kl_block_of(trial)) | (outputs[i] ^ answers[i]);
    }
}

KL_SIMD static void count_batch(const kl_judge *judge, const kl_block *differences, size_t lanes,
                                tally *sum)
{
    const kl_block used = kl_block_first(lanes);
    kl_block any = {0};
    for (size_t i = 0; i < judge->locked->outputs.count; i++) {
        const kl_block wrong = differences[i] & used;
        const unsigned bits = kl_block_count(&wrong);
        sum->wrong_bits += bits;
        sum->wrong_locked_bits += judge->locked_outputs[i] ? bits : 0;
        if (sum->wrong_by_output)
            sum->wrong_by_output[i] += bits;
        any |= wrong;
    }
    sum->patterns += lanes;
    sum->wrong_patterns += kl_block_count(&any);
}

/* Key bits that `logic` leaves open are drawn for each lane. */
static kl_status sample(kl_judge *judge, const kl_logic *logic, const kl_budget *budget, tally *sum,
                        kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_SIM(sim);
    KL_TRY(kl_sim_compile(logic, budget->threads, &sim, err));
    const size_t stride = (size_t)budget->threads * BATCHES_PER_THREAD;
    kl_block *inputs = KL_NEW(&scratch, kl_block, stride * sim.inputs);
    kl_block *answers = KL_NEW(&scratch, kl_block, stride * sim.outputs);
    kl_block *outputs = KL_NEW(&scratch, kl_block, stride * sim.outputs);
    kl_block *wrong = KL_NEW(&scratch, kl_block, stride * sim.outputs);
    if (scratch.failed)
        return kl_no_memory(err);

    kl_random states = kl_random_seeded(~judge->seed);
    const size_t patterns = kl_judge_patterns(judge), total = kl_batches_for(patterns);
    size_t done = 0;
    while (done < total && !(done && kl_budget_spent(budget))) {
        const size_t batches = KL_MIN(stride, total - done);
        for (size_t batch = 0; batch < batches; batch++)
            draw_batch(judge, done + batch, inputs + batch * sim.inputs);
        if (judge->answers)
            answers = judge->answers + done * sim.outputs;
        else
            KL_TRY(kl_oracle_query(judge->oracle, inputs, answers, batches * KL_LANES, err));
        kl_blocks_random(&states, sim.key_values, sim.keys);
        find_wrong_bits(&sim, &states, inputs, answers, batches, outputs, wrong);
        for (size_t batch = 0; batch < batches; batch++)
            count_batch(judge, wrong + batch * sim.outputs,
                        KL_MIN(patterns - (done + batch) * KL_LANES, KL_LANES), sum);
        done += batches;
    }
    return KL_OK;
}

static kl_judgement judgement_of(const kl_judge *judge, const tally *sum)
{
    const double count = (double)sum->patterns;
    return (kl_judgement){.equivalent = sum->wrong_bits ? KL_NO : KL_UNDECIDED,
                          .error_rate = (double)sum->wrong_patterns / count,
                          .hamming_distance = (double)sum->wrong_bits / count /
                                              (double)KL_MAX(judge->locked->outputs.count, 1),
                          .locked_distance = (double)sum->wrong_locked_bits / count /
                                             (double)KL_MAX(judge->locked_output_count, 1),
                          .patterns = sum->patterns,
                          .beyond_any_key = sum->wrong_bits > sum->wrong_locked_bits};
}

kl_status kl_judge_circuit(kl_judge *judge, const kl_netlist *netlist, const uint8_t *key,
                           const kl_budget *budget, kl_judgement *judgement, kl_error *err)
{
    KL_LOGIC(logic);
    KL_TRY(kl_logic_from_netlist(netlist, key, &logic, err));
    if (!kl_judge_patterns(judge))
        KL_TRY(kl_judge_gather(judge, &(kl_budget){0}, err));
    tally sum = {0};
    const kl_budget unlimited = kl_budget_of(INFINITY, budget->threads);
    KL_TRY(sample(judge, &logic, &unlimited, &sum, err));
    *judgement = judgement_of(judge, &sum);
    if (judgement->equivalent == KL_NO || !judge->original)
        return KL_OK;
    return kl_equivalent(judge->original, &logic, budget, &judgement->equivalent, NULL, err);
}

kl_status kl_judge_outputs(kl_judge *judge, const kl_netlist *netlist, const uint8_t *key,
                           const kl_budget *budget, kl_output_errors *errors, kl_error *err)
{
    KL_LOGIC(logic);
    KL_TRY(kl_logic_from_netlist(netlist, key, &logic, err));
    tally sum = {.wrong_by_output = errors->shares};
    KL_TRY(sample(judge, &logic, budget, &sum, err));
    errors->patterns = sum.patterns;
    for (size_t i = 0; sum.patterns && i < logic.outputs.count; i++)
        errors->shares[i] /= (double)sum.patterns;
    return KL_OK;
}

bool kl_judgement_better(const kl_judgement *candidate, const kl_judgement *best)
{
    if ((candidate->equivalent == KL_YES) != (best->equivalent == KL_YES))
        return candidate->equivalent == KL_YES;
    if (candidate->hamming_distance != best->hamming_distance)
        return candidate->hamming_distance < best->hamming_distance;
    return candidate->equivalent == KL_UNDECIDED && best->equivalent == KL_NO;
}
