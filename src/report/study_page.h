/* A study as a page: tables of locks, sizes and circuits by attack. */
#ifndef KL_REPORT_STUDY_PAGE_H
#define KL_REPORT_STUDY_PAGE_H

#include "report/page.h"
#include "results/results.h"

/* `page` was prepared. `results_path` is for the title. */
kl_status kl_study_page_write(const kl_page *page, const kl_results *results,
                              const char *results_path, kl_error *err);

#endif
