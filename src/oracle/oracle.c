#include "oracle/oracle.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "oracle/command.h"
#include "sim/sim.h"

#define MAX_BUSY_SHARE 0.45

enum { FIRST_BATCH = 8, BATCH_GROWTH = 4 };

/* A command's batch takes a fixed time, and then some for each pattern. */
typedef struct {
    double start, busy, quickest;
    double batches, patterns;
    size_t largest;
} pace;

typedef struct {
    kl_oracle_function *answer;
    void *context;
    size_t inputs, outputs;
    uint8_t *rows; /* a batch's inputs, then its outputs */
    bool failed;   /* and is not called again */
} function;

struct kl_oracle {
    pthread_mutex_t lock, pace_lock;
    kl_sim sim;
    kl_oracle_command command;
    function function;
    pace pace;
};

static bool is_paced(const kl_oracle *oracle)
{
    return oracle->command.started || oracle->function.answer;
}

static kl_status new_oracle(kl_oracle **oracle, kl_error *err)
{
    *oracle = calloc(1, sizeof **oracle);
    if (!*oracle)
        return kl_no_memory(err);
    pthread_mutex_init(&(*oracle)->lock, NULL);
    pthread_mutex_init(&(*oracle)->pace_lock, NULL);
    (*oracle)->pace.start = kl_now();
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

kl_status kl_oracle_from_function(kl_oracle_function *answer, void *context, size_t inputs,
                                  size_t outputs, kl_oracle **oracle, kl_error *err)
{
    KL_TRY(new_oracle(oracle, err));
    uint8_t *rows = calloc(KL_LANES, inputs + outputs);
    (*oracle)->function = (function){answer, context, inputs, outputs, .rows = rows};
    return rows ? KL_OK : kl_no_memory(err);
}

void kl_oracle_free(kl_oracle *oracle)
{
    if (!oracle)
        return;
    kl_oracle_command_stop(&oracle->command);
    free(oracle->function.rows);
    kl_sim_free(&oracle->sim);
    pthread_mutex_destroy(&oracle->lock);
    pthread_mutex_destroy(&oracle->pace_lock);
    free(oracle);
}

static kl_status ask_function(function *f, const kl_block *inputs, kl_block *outputs,
                              size_t patterns, kl_error *err)
{
    uint8_t *answers = f->rows + KL_LANES * f->inputs;
    for (size_t batch = 0; !f->failed && batch < kl_batches_for(patterns); batch++) {
        const size_t lanes = KL_MIN(patterns - batch * KL_LANES, (size_t)KL_LANES);
        for (size_t lane = 0; lane < lanes; lane++)
            kl_blocks_pick(inputs + batch * f->inputs, f->inputs, lane, f->rows + lane * f->inputs);
        f->failed = !f->answer(f->context, lanes, f->rows, answers);
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t i = 0; i < f->outputs; i++)
                kl_lane_set(&outputs[batch * f->outputs + i], lane, answers[lane * f->outputs + i]);
    }
    return f->failed ? kl_fail(err, KL_BAD_INPUT, "the oracle's callback gave no answer") : KL_OK;
}

static kl_status ask_and_time(kl_oracle *oracle, const kl_block *inputs, kl_block *outputs,
                              size_t patterns, kl_error *err)
{
    const double start = kl_now();
    KL_TRY(oracle->function.answer
               ? ask_function(&oracle->function, inputs, outputs, patterns, err)
               : kl_oracle_command_query(&oracle->command, inputs, outputs, patterns, err));
    const double seconds = kl_now() - start;
    pace *p = &oracle->pace;
    pthread_mutex_lock(&oracle->pace_lock);
    /* The first answer waits for the command to start up. */
    if (p->largest) {
        p->quickest = p->batches > 0 ? fmin(p->quickest, seconds) : seconds;
        p->busy += seconds;
        p->batches += (double)kl_batches_for(patterns);
        p->patterns += (double)patterns;
    }
    p->largest = KL_MAX(p->largest, p->largest ? patterns : FIRST_BATCH / BATCH_GROWTH);
    pthread_mutex_unlock(&oracle->pace_lock);
    return KL_OK;
}

kl_status kl_oracle_query(kl_oracle *oracle, const kl_block *inputs, kl_block *outputs,
                          size_t patterns, kl_error *err)
{
    if (!patterns)
        return KL_OK;
    kl_status status = KL_OK;
    pthread_mutex_lock(&oracle->lock);
    if (is_paced(oracle))
        status = ask_and_time(oracle, inputs, outputs, patterns, err);
    else
        kl_sim_run(&oracle->sim, inputs, outputs, kl_batches_for(patterns));
    pthread_mutex_unlock(&oracle->lock);
    return status;
}

void kl_oracle_set_budget(kl_oracle *oracle, const kl_budget *budget)
{
    oracle->command.budget = budget;
}

static pace pace_of(kl_oracle *oracle)
{
    pthread_mutex_lock(&oracle->pace_lock);
    const pace copy = oracle->pace;
    pthread_mutex_unlock(&oracle->pace_lock);
    return copy;
}

size_t kl_oracle_batch_size(kl_oracle *oracle, double seconds)
{
    if (!is_paced(oracle))
        return KL_LANES;
    const pace p = pace_of(oracle);
    const double per_pattern = (p.busy - p.batches * p.quickest + 1e-9) / (p.patterns + 1);
    const double size =
        fmin(fmax(seconds, p.quickest) / per_pattern, (double)(p.largest * BATCH_GROWTH));
    return (size_t)fmax(FIRST_BATCH, fmin(size, KL_LANES));
}

bool kl_oracle_has_time(kl_oracle *oracle)
{
    const pace p = pace_of(oracle);
    return !is_paced(oracle) || p.busy < MAX_BUSY_SHARE * (kl_now() - p.start);
}
