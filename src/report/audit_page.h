/* An audit as a page for the designer. */
#ifndef KL_REPORT_AUDIT_PAGE_H
#define KL_REPORT_AUDIT_PAGE_H

#include "audit/target.h"
#include "report/page.h"

/* `audit` is of `target`, and `page` was prepared. Unless `page->show_key` is set, the page holds
 * no key bit and says of no site whether a guess is right. */
kl_status kl_audit_page_write(const kl_page *page, kl_target *target, const kl_audit *audit,
                              kl_error *err);

#endif
