/* The files that a study writes from its results. */
#ifndef KL_REPORT_STUDY_OUTPUTS_H
#define KL_REPORT_STUDY_OUTPUTS_H

#include "report/page.h"
#include "study/request.h"

/* `export`. */
extern const kl_option kl_study_export_options[];

/* Call before the study. */
kl_status kl_study_check_exports(const kl_values *values, kl_error *err);

/* Writes the page, if it has a path, and each export. */
kl_status kl_study_write_outputs(const kl_study_request *request, const kl_page *page,
                                 const kl_results *results, kl_error *err);

#endif
