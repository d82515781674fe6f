/* Runs `refine` on the default budget of 60 s, which sets its schedule, but stops it at its first
 * offer after SECONDS. Then prints the time and the Hamming distance of each key that it offered.
 */
#include <stdio.h>
#include <stdlib.h>

#include "attacks/attack.h"
#include "formats/formats.h"
#include "judge/judge.h"
#include "oracle/ports.h"

typedef struct {
    double seconds;
    uint8_t *key;
} offer;

typedef struct {
    kl_pool pool;
    kl_netlist locked, original;
    kl_logic logic;
    kl_oracle *oracle;
    double start, cut_off;
    atomic_bool stop;
    KL_VECTOR(offer) offers;
} record;

static void record_free(record *r)
{
    kl_oracle_free(r->oracle);
    kl_logic_free(&r->logic);
    kl_netlist_free(&r->original);
    kl_netlist_free(&r->locked);
    kl_pool_free(&r->pool);
}

static void keep(void *context, const uint8_t *key)
{
    record *r = context;
    r->stop = kl_now() > r->start + r->cut_off;
    uint8_t *copy = kl_pool_copy(&r->pool, key, r->locked.keys.count, 1);
    if (copy)
        KL_PUSH(&r->pool, r->offers, (offer){kl_now() - r->start, copy});
}

static kl_status measure(char **paths, double seconds, int threads, uint64_t seed, kl_error *err)
{
    KL_AUTO(record_free) record r = {0};
    KL_AUTO(kl_attack_result_free) kl_attack_result result = {0};
    KL_JUDGE(judge);
    KL_TRY(kl_netlist_read(paths[0], NULL, &r.locked, err));
    KL_TRY(kl_netlist_read(paths[1], NULL, &r.original, err));
    KL_TRY(kl_ports_align(&r.locked, &r.original, KL_MATCH_NAME, &r.logic, err));
    KL_TRY(kl_oracle_from_logic(&r.logic, 1, &r.oracle, err));
    KL_TRY(kl_judge_start(&judge, &r.locked, r.oracle, &r.logic, seed, err));
    const kl_problem problem = {
        .locked = &r.locked, .oracle = r.oracle, .seed = seed, .offer = keep, .context = &r};
    kl_budget budget = kl_budget_of(60, threads);
    budget.stop = &r.stop;
    r.cut_off = seconds;
    r.start = kl_now();
    KL_TRY(kl_attack_run(kl_attack_find("refine"), &problem, &budget, &result, err));
    for (const offer *o = r.offers.at; o < r.offers.at + r.offers.count; o++) {
        kl_judgement judgement;
        KL_TRY(kl_judge_circuit(&judge, &r.locked, o->key, &budget, &judgement, err));
        printf("%.3f %.8f\n", o->seconds, judgement.hamming_distance);
    }
    return KL_OK;
}

int main(int argc, char **argv)
{
    kl_error err = {"usage: bench_progress LOCKED ORIGINAL SECONDS THREADS SEED"};
    if (argc == 6 && measure(argv + 1, strtod(argv[3], NULL), (int)strtol(argv[4], NULL, 10),
                             strtoull(argv[5], NULL, 10), &err) == KL_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
