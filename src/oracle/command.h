/* The line protocol of an oracle that runs as a command. */
#ifndef KL_ORACLE_COMMAND_H
#define KL_ORACLE_COMMAND_H

#include "base/memory.h"
#include "base/process.h"
#include "sim/block.h"

typedef struct {
    kl_pool pool;
    bool started;
    kl_process process;
    int socket; /* its stdin and stdout; unlike a pipe, it can be written without SIGPIPE */
    const kl_budget *budget;
    double longest_silence;
    size_t inputs, outputs;
    char *request, *reply;
    size_t reply_capacity, lines_read;
    kl_status status; /* a broken dialogue stays broken */
    kl_error failure;
} kl_oracle_command;

kl_status kl_oracle_command_start(kl_oracle_command *command, const char *text, size_t inputs,
                                  size_t outputs, kl_error *err);
kl_status kl_oracle_command_query(kl_oracle_command *command, const kl_block *inputs,
                                  kl_block *outputs, size_t patterns, kl_error *err);
void kl_oracle_command_stop(kl_oracle_command *command);

#endif
