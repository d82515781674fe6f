/* The working chip as a black box: patterns in, answers out, and no way to look inside. */
#ifndef KL_ORACLE_ORACLE_H
#define KL_ORACLE_ORACLE_H

#include "base/budget.h"
#include "logic/logic.h"
#include "sim/block.h"

typedef struct kl_oracle kl_oracle;

/* `logic` has no key inputs, and its ports are in the locked netlist's order. */
kl_status kl_oracle_from_logic(const kl_logic *logic, int threads, kl_oracle **oracle,
                               kl_error *err);

/* Starts a shell command that speaks the line protocol in docs/guide.md. */
kl_status kl_oracle_from_command(const char *command, size_t inputs, size_t outputs,
                                 kl_oracle **oracle, kl_error *err);

/* Answers up to a batch of patterns, each a row of 0s and 1s. False where it cannot. */
typedef bool kl_oracle_function(void *context, size_t patterns, const uint8_t *inputs,
                                uint8_t *outputs);

/* A black box that is paced like a command, and called by one thread at a time. */
kl_status kl_oracle_from_function(kl_oracle_function *answer, void *context, size_t inputs,
                                  size_t outputs, kl_oracle **oracle, kl_error *err);

/* Accepts NULL. */
void kl_oracle_free(kl_oracle *oracle);

/* Answers `patterns` patterns, laid out in batches; spare lanes of the last batch are undefined.
 * Threads may share an oracle. A query is never cut short by the caller's budget: a command that
 * stays silent for too long is an error. */
kl_status kl_oracle_query(kl_oracle *oracle, const kl_block *inputs, kl_block *outputs,
                          size_t patterns, kl_error *err);

/* Once this budget is spent, a command that falls silent is soon given up. */
void kl_oracle_set_budget(kl_oracle *oracle, const kl_budget *budget);

/* How many patterns, up to a batch, a command answers in about `seconds` or in little more than it
 * takes for one. A netlist gets a whole batch, so runs on it do not depend on the clock. */
size_t kl_oracle_batch_size(kl_oracle *oracle, double seconds);

/* Whether a command has been idle enough for a query that can be done without. */
bool kl_oracle_has_time(kl_oracle *oracle);

#endif
