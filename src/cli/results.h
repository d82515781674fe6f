/* Judgements, trials and keys, as text and as JSON. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "audit/audit.h"
#include "cli/print.h"

/* Each adds its fields to `object` and returns it, or releases it and returns NULL where memory
 * ran out. An `object` of NULL passes through. What is NULL or unknown becomes null. */
json_t *cli_add_judgement(json_t *object, const kl_judgement *judgement);
json_t *cli_add_trial(json_t *object, const kl_trial *trial, size_t key_bits);
json_t *cli_add_key(json_t *object, const uint8_t *key, size_t key_bits);

/* Adds `key_inputs` and `flip_flops`. */
json_t *cli_add_netlist(json_t *object, const kl_netlist *netlist);

/* Moves the fields of `fields` into `object`, in the manner above. */
json_t *cli_add_fields(json_t *object, json_t *fields);

void cli_print_judgement(const kl_judgement *judgement);
void cli_print_trials(const kl_audit *audit);
void cli_print_key(const uint8_t *key, size_t key_bits);

#endif
