/* Results as JSON, the same for the command line and the public API.
 *
 * Each `kl_json_add_...` adds its fields to `object` and returns it, or releases it and returns
 * NULL where memory ran out. An `object` of NULL passes through, so a chain of calls needs one
 * check. What is NULL or unknown becomes null. */
#ifndef KL_REPORT_JSON_H
#define KL_REPORT_JSON_H

#include <jansson.h>

#include "audit/audit.h"

/* A user's name or path as a JSON string, even where it is not UTF-8. */
json_t *kl_json_text(const char *text);

/* Null for NAN and the infinities, which JSON cannot hold. */
json_t *kl_json_number(double value);

/* Appends `item` and returns `array`, in the manner above. */
json_t *kl_json_append(json_t *array, json_t *item);

/* Moves the fields of `fields` into `object`. */
json_t *kl_json_add_fields(json_t *object, json_t *fields);

json_t *kl_json_add_judgement(json_t *object, const kl_judgement *judgement);

/* Adds `key_inputs` and `flip_flops`. */
json_t *kl_json_add_netlist(json_t *object, const kl_netlist *netlist);

/* What `audit` prints, and what `attack` prints for an audit of one trial. */
json_t *kl_json_audit(const kl_netlist *locked, const kl_audit *audit);
json_t *kl_json_attack(const kl_netlist *locked, const kl_audit *audit);

#endif
