/* The options that ask for a page, and the command line and inputs that the page then lists. */
#ifndef KL_REPORT_PAGE_OPTIONS_H
#define KL_REPORT_PAGE_OPTIONS_H

#include "base/options.h"
#include "report/page.h"

/* `report`; and `report-key`, for a command whose page could show a key. */
extern const kl_option kl_page_options[], kl_page_key_options[];

typedef struct {
    const char *command;
    kl_strings operands; /* input files */
    const kl_values *values;
    bool seed_is_secret; /* the command draws a key from its seed */
} kl_invocation;

/* Prepares the page before the job, or leaves `page->path` NULL where none is wanted. */
kl_status kl_page_read(const kl_invocation *call, kl_pool *pool, kl_page *page, kl_error *err);

#endif
