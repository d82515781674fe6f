/* A recommendation as a page: overhead against security, and the ranking. It holds no key. */
#ifndef KL_REPORT_RECOMMEND_PAGE_H
#define KL_REPORT_RECOMMEND_PAGE_H

#include "advise/recommend.h"
#include "report/page.h"

/* `page` was prepared. */
kl_status kl_recommend_page_write(const kl_page *page, const kl_netlist *original,
                                  const kl_recommendation *recommendation, kl_error *err);

#endif
