#ifndef KL_REPORT_VERIFY_JSON_H
#define KL_REPORT_VERIFY_JSON_H

#include "audit/verify.h"
#include "report/json.h"

/* What `verify` prints; NULL where memory ran out. */
json_t *kl_json_verification(const kl_netlist *locked, const kl_verification *found);

#endif
