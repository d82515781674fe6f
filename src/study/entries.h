/* Reads the entries of a plan's lists: one circuit, lock or attack at a time. */
#ifndef KL_STUDY_ENTRIES_H
#define KL_STUDY_ENTRIES_H

#include "study/fields.h"

typedef KL_VECTOR(kl_plan_case) kl_plan_cases;

/* Sets the reader's defaults from an object that holds only those. */
kl_status kl_plan_read_defaults(kl_plan_reader *reader, json_t *settings, kl_error *err);

/* Adds a case, as yet without lock or seed, for each file that the entry's pattern matches. */
kl_status kl_plan_read_circuits(const kl_plan_reader *reader, json_t *entry, kl_plan_cases *cases,
                                kl_error *err);

/* The same for files that come locked, which lack only the seed. */
kl_status kl_plan_read_locked(const kl_plan_reader *reader, json_t *entry, kl_plan_cases *cases,
                              kl_error *err);

/* Sets only the case's lock and size. */
kl_status kl_plan_read_lock(const kl_plan_reader *reader, json_t *entry, json_t *size,
                            kl_plan_case *c, kl_error *err);

kl_status kl_plan_read_seed(const kl_plan_reader *reader, json_t *entry, uint64_t *seed,
                            kl_error *err);
kl_status kl_plan_read_job(const kl_plan_reader *reader, json_t *entry, kl_plan_job *job,
                           kl_error *err);

#endif
