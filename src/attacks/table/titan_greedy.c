/* Titan's Algorithm 2 as written: flip a random key bit, simulate the whole circuit, and keep the
 * flip where the Hamming distance to the oracle falls. It is the baseline for `refine`. */
#include <string.h>

#include "attacks/attack.h"
#include "oracle/oracle.h"
#include "sim/sim.h"

/* The paper measures a Hamming distance on 10,000 patterns. */
enum { BATCHES = 20 };

/* Of the time left, the most that the starting key, and then the oracle's answers, may take. */
#define PREPARATION_SHARE 0.5

typedef struct {
    kl_sim *sim;
    kl_block *inputs, *answers, *outputs;
    size_t patterns;
} probe;

/* Titan's guess, or a random key where there are no sites to guess. */
static kl_status find_start(const kl_problem *problem, const kl_budget *budget, uint8_t *key,
                            kl_error *err)
{
    const size_t bits = problem->locked->keys.count;
    if (problem->start_key) {
        memcpy(key, problem->start_key, bits);
        return KL_OK;
    }
    static const char *const sources[] = {"titan", "random"};
    const kl_budget part = kl_budget_part(budget, PREPARATION_SHARE * kl_budget_left(budget));
    for (size_t i = 0; i < KL_COUNT(sources); i++) {
        KL_AUTO(kl_attack_result_free) kl_attack_result guess = {0};
        KL_TRY(kl_attack_run(kl_attack_find(sources[i]), problem, &part, &guess, err));
        memcpy(key, guess.key, bits);
        if (guess.has_key)
            break;
    }
    return KL_OK;
}

/* Where the queries allowed do not fill a batch, its spare lanes repeat its patterns. */
static void repeat_lanes(kl_block *blocks, size_t count, size_t lanes)
{
    for (size_t i = 0; i < count; i++)
        for (size_t lane = lanes; lane < KL_LANES; lane++)
            kl_lane_set(&blocks[i], lane, kl_lane(&blocks[i], lane - lanes));
}

static kl_status ask_oracle(const kl_problem *problem, const kl_budget *budget, kl_random *random,
                            probe *p, kl_error *err)
{
    const size_t wanted = KL_MIN(problem->max_queries - 1, (uint64_t)BATCHES * KL_LANES - 1) + 1;
    const size_t lanes = KL_MIN(wanted, KL_LANES);
    const kl_budget part = kl_budget_part(budget, PREPARATION_SHARE * kl_budget_left(budget));
    do {
        kl_block *inputs = p->inputs + p->patterns / KL_LANES * p->sim->inputs;
        kl_block *answers = p->answers + p->patterns / KL_LANES * p->sim->outputs;
        kl_blocks_random(random, inputs, p->sim->inputs);
        KL_TRY(kl_oracle_query(problem->oracle, inputs, answers, lanes, err));
        repeat_lanes(inputs, p->sim->inputs, lanes);
        repeat_lanes(answers, p->sim->outputs, lanes);
        p->patterns += lanes;
    } while (p->patterns + lanes <= wanted && !kl_budget_spent(&part));
    return KL_OK;
}

static uint64_t distance_of(const probe *p)
{
    const size_t batches = kl_batches_for(p->patterns);
    kl_sim_run(p->sim, p->inputs, p->outputs, batches);
    return kl_blocks_distance(p->outputs, p->answers, batches * p->sim->outputs);
}

static kl_status descend(const probe *p, const kl_budget *budget, kl_random *random,
                         kl_attack_result *result)
{
    kl_sim *sim = p->sim;
    kl_sim_set_key(sim, result->key);
    const uint64_t first = distance_of(p);
    uint64_t best = first;
    for (; best > 0 && !kl_budget_spent(budget); result->iterations++) {
        const size_t bit = kl_random_below(random, sim->keys);
        sim->key_values[bit] = ~sim->key_values[bit];
        const uint64_t distance = distance_of(p);
        if (distance < best) {
            best = distance;
            result->key[bit] ^= 1;
        } else {
            sim->key_values[bit] = ~sim->key_values[bit];
        }
    }
    const double percent =
        100 / (double)KL_MAX(kl_batches_for(p->patterns) * KL_LANES * sim->outputs, 1);
    return kl_attack_conclude(result, best ? KL_TIMEOUT : KL_APPROXIMATE,
                              "the Hamming distance on its patterns went from %.3g%% to %.3g%%",
                              (double)first * percent, (double)best * percent);
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    if (problem->locked->keys.count == 0)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "the netlist has no key inputs");
    KL_TRY(find_start(problem, budget, result->key, err));
    result->has_key = true;

    KL_LOGIC(logic);
    KL_SIM(sim);
    KL_TRY(kl_logic_within(problem->locked, budget, &logic, err));
    KL_TRY(kl_sim_compile(&logic, budget->threads, &sim, err));
    KL_SCRATCH(pool);
    probe p = {&sim, KL_NEW(&pool, kl_block, BATCHES * sim.inputs),
               KL_NEW(&pool, kl_block, BATCHES * sim.outputs),
               KL_NEW(&pool, kl_block, BATCHES * sim.outputs), 0};
    if (pool.failed)
        return kl_no_memory(err);
    kl_random random = kl_random_seeded(problem->seed);
    kl_blocks_random(&random, sim.state_values, sim.states);
    KL_TRY(ask_oracle(problem, budget, &random, &p, err));
    result->queries = p.patterns;
    return descend(&p, budget, &random, result);
}

const kl_attack kl_attack_titan_greedy = {
    .name = "titan-greedy",
    .summary = "flip single bits of titan's key while the oracle's answers get closer",
    .needs_oracle = true,
    .run = run,
};
