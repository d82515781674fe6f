/* The evidence for a hardened netlist. It holds no key, right or guessed, and no seed of one. */
#ifndef KL_REPORT_HARDEN_H
#define KL_REPORT_HARDEN_H

#include "advise/harden.h"
#include "report/json.h"
#include "report/page.h"

/* What `harden` prints and writes. `key_path` may be NULL. */
json_t *kl_json_hardening(const kl_hardening *hardening, const char *key_path);

/* Writes the page of the last audit. */
kl_status kl_hardening_page_write(const kl_page *page, const kl_hardening *hardening,
                                  kl_error *err);

#endif
