#include "oracle/oracle.h"

#include <pthread.h>
#include <stdlib.h>

#include "oracle/command.h"
#include "sim/sim.h"

struct kl_oracle {
    pthread_mutex_t lock;
    kl_sim sim;
    kl_oracle_command command;
    double seconds, patterns;
};

static kl_status new_oracle(kl_oracle **oracle, kl_error *err)
{
    *oracle = calloc(1, sizeof **oracle);
    if (!*oracle)
        return kl_no_memory(err);
    pthread_mutex_init(&(*oracle)->lock, NULL);
    return KL_OK;
}

kl_status kl_oracle_from_logic(const kl_logic *logic, int threads, kl_oracle **oracle,
                               kl_error *err)
{
    KL_TRY(new_oracle(oracle, err));
    return kl_sim_compile(logic, threads, &(*oracle)->sim, err);
}

kl_status kl_oracle_from_command(const char *command, size_t inputs, size_t outputs,
                                 kl_oracle **oracle, kl_error *err)
{
    KL_TRY(new_oracle(oracle, err));
    return kl_oracle_command_start(&(*oracle)->command, command, inputs, outputs, err);
}

void kl_oracle_free(kl_oracle *oracle)
{
    if (!oracle)
        return;
    kl_oracle_command_stop(&oracle->command);
    kl_sim_free(&oracle->sim);
    pthread_mutex_destroy(&oracle->lock);
    free(oracle);
}

kl_status kl_oracle_query(kl_oracle *oracle, const kl_block *inputs, kl_block *outputs,
                          size_t patterns, kl_error *err)
{
    kl_status status = KL_OK;
    pthread_mutex_lock(&oracle->lock);
    if (oracle->command.started) {
        const double start = kl_now();
        status = kl_oracle_command_query(&oracle->command, inputs, outputs, patterns, err);
        oracle->seconds += kl_now() - start;
        oracle->patterns += (double)patterns;
    } else {
        kl_sim_run(&oracle->sim, inputs, outputs, kl_batches_for(patterns));
    }
    pthread_mutex_unlock(&oracle->lock);
    return status;
}

void kl_oracle_set_budget(kl_oracle *oracle, const kl_budget *budget)
{
    oracle->command.budget = budget;
}

double kl_oracle_seconds_per_pattern(kl_oracle *oracle)
{
    pthread_mutex_lock(&oracle->lock);
    const double seconds = (oracle->seconds + 1e-9) / (oracle->patterns + 1);
    pthread_mutex_unlock(&oracle->lock);
    return seconds;
}
