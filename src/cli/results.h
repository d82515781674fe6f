/* Judgements, trials and keys as text. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "audit/audit.h"
#include "cli/print.h"

void cli_print_judgement(const kl_judgement *judgement);
void cli_print_trials(const kl_audit *audit);
void cli_print_key(const uint8_t *key, size_t key_bits);

#endif
