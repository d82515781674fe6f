/* What `attack` and `audit` share: their options, the run, and the files that it leaves. */
#ifndef CLI_CAMPAIGN_H
#define CLI_CAMPAIGN_H

#include "audit/settings.h"
#include "cli/target.h"

extern const kl_option cli_campaign_options[];

/* Prints a finished run. */
typedef kl_status cli_report(cli_args *args, const kl_netlist *locked, const kl_audit *audit,
                             kl_error *err);

/* Runs one attack, or with `only` NULL the whole audit. */
kl_status cli_campaign_run(cli_args *args, const kl_attack *only, cli_report *report,
                           kl_error *err);

#endif
