#include "audit/settings.h"

#include "formats/key.h"

const kl_option kl_problem_options[] = {
    {"time", KL_OPT_NUMBER, "S", "wall-clock seconds (default: 60)", .min = 0.001, .max = 1e9},
    {"max-queries", KL_OPT_INTEGER, "N",
     "patterns that each attack may put to the oracle; the judge's come on top", .min = 1,
     .max = 1e18},
    {"start-key", KL_OPT_KEY, "BITS|@FILE", .help = "where a search starts"},
    {"model", KL_OPT_INPUT, "FILE", .help = "weights to use in place of the shipped ones"},
    {0},
};

kl_status kl_problem_read(const kl_values *values, const kl_target *target, kl_pool *pool,
                          kl_problem *problem, kl_error *err)
{
    const char *start = kl_values_text(values, "start-key");
    uint8_t *start_key = NULL;
    if (start)
        KL_TRY(kl_key_read(start, target->locked->keys.count, pool, &start_key, err));
    *problem = (kl_problem){.locked = target->locked,
                            .oracle = target->oracle,
                            .start_key = start_key,
                            .model_path = kl_values_text(values, "model"),
                            .seed = target->seed,
                            .patient = kl_values_text(values, "time") != NULL,
                            .max_queries = (uint64_t)kl_values_number(values, "max-queries", 0)};
    return KL_OK;
}
