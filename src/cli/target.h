/* A locked netlist with its oracle and judge, as the flags name them. */
#ifndef CLI_TARGET_H
#define CLI_TARGET_H

#include "audit/target.h"
#include "cli/cli.h"

extern const kl_option cli_oracle_options[];

typedef struct {
    kl_netlist locked;
    kl_target chip;
} cli_target;

#define CLI_TARGET(name) KL_AUTO(cli_target_free) cli_target name = {0}

/* Reads the first operand and the oracle. `budget` must outlive the target. */
kl_status cli_target_open(cli_args *args, const kl_budget *budget, cli_target *target,
                          kl_error *err);

void cli_target_free(cli_target *target);

#endif
