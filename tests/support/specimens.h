/* Small unlocked circuits of several shapes, and locked copies of them. */
#ifndef TESTS_SUPPORT_SPECIMENS_H
#define TESTS_SUPPORT_SPECIMENS_H

#include "attacks/attack.h"
#include "judge/judge.h"
#include "locks/run.h"

typedef enum {
    SPECIMEN_ADDER,
    SPECIMEN_MULTIPLIER, /* of the first 4 inputs by the rest */
    SPECIMEN_SORTER,     /* the greater of two numbers, through multiplexers */
    SPECIMEN_TANGLE,     /* random gates of all kinds */
    SPECIMEN_COUNTER,    /* flip-flops with a gated clock and a reset */
    SPECIMEN_COUNT,
} specimen;

/* Fills an empty netlist. `inputs` is even and at least 8; a counter has 3 control inputs more. */
void specimen_build(specimen shape, size_t inputs, kl_netlist *netlist);

/* Locks with a seed, or fails the test. `earlier_key` is as for kl_lock_run. */
void specimen_lock(const kl_netlist *original, const uint8_t *earlier_key, const char *scheme,
                   kl_lock_params params, uint64_t seed, kl_locked *locked);

#define SPECIMEN_RESULT(name) KL_AUTO(kl_attack_result_free) kl_attack_result name = {0}

/* Runs an attack on one thread, with `original` as the oracle unless it is NULL. */
void specimen_attack(const kl_netlist *original, kl_problem problem, const char *attack,
                     kl_attack_result *result);

/* Judges `netlist` under `key`, which is NULL where it has no key inputs. */
kl_judgement specimen_judge(const kl_netlist *original, const kl_netlist *netlist,
                            const uint8_t *key);

#endif
