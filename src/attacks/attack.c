#include "attacks/attack.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "attack_table.h"

#define DECLARE(name) extern const kl_attack kl_attack_##name;
#define ADDRESS(name) &kl_attack_##name,
KL_ATTACKS(DECLARE)
static const kl_attack *const attacks[] = {KL_ATTACKS(ADDRESS) NULL};

const kl_attack *kl_attack_at(size_t index)
{
    const kl_attack *const *attack = attacks;
    for (; *attack && index; index--)
        attack++;
    return *attack;
}

const kl_attack *kl_attack_find(const char *name)
{
    const kl_attack *const *attack = attacks;
    while (*attack && strcmp((*attack)->name, name) != 0)
        attack++;
    return *attack;
}

kl_status kl_attack_run(const kl_attack *attack, const kl_problem *problem, const kl_budget *budget,
                        kl_attack_result *result, kl_error *err)
{
    result->key = KL_NEW(&result->pool, uint8_t, problem->locked->keys.count);
    result->undecided = KL_NEW(&result->pool, bool, problem->locked->keys.count);
    if (result->pool.failed)
        return kl_no_memory(err);
    if (attack->needs_oracle && !problem->oracle)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "needs an oracle");
    const double start = kl_now();
    const kl_status status = attack->run(problem, budget, result, err);
    result->seconds = kl_now() - start;
    return status;
}

void kl_attack_result_free(kl_attack_result *result)
{
    kl_netlist_free(&result->circuit);
    kl_pool_free(&result->pool);
    *result = (kl_attack_result){0};
}

kl_status kl_attack_conclude(kl_attack_result *result, kl_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->note, sizeof result->note, format, arguments);
    va_end(arguments);
    result->outcome = outcome;
    return KL_OK;
}

const char *kl_outcome_name(kl_outcome outcome)
{
    static const char *const names[] = {
        [KL_FAILED] = "failed",   [KL_NOT_APPLICABLE] = "not-applicable", [KL_TIMEOUT] = "timeout",
        [KL_GUESSED] = "guessed", [KL_APPROXIMATE] = "approximate",       [KL_PROVED] = "proved"};
    return names[outcome];
}
