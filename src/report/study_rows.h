/* A study's results for other programs: one row for each job. */
#ifndef KL_REPORT_STUDY_ROWS_H
#define KL_REPORT_STUDY_ROWS_H

#include "report/json.h"
#include "study/study.h"

/* Refuses a path that ends in neither .csv nor .json, with or without .gz. */
kl_status kl_study_check_export(const char *path, kl_error *err);

/* In the format that the suffix names. */
kl_status kl_study_export(const kl_results *results, const char *path, kl_error *err);

/* What `study` prints: the tally, and each case with its verdict. */
json_t *kl_json_study(const kl_results *results, const kl_study_tally *tally);

#endif
