/* The parts of an audit's page, one file each. */
#ifndef KL_REPORT_AUDIT_SECTIONS_H
#define KL_REPORT_AUDIT_SECTIONS_H

#include "audit/corruption.h"
#include "audit/leaks.h"
#include "report/page.h"

typedef struct {
    const kl_netlist *locked;
    const kl_audit *audit;
    const kl_corruption *corruption;
    const kl_leaks *leaks;
    bool had_oracle, show_key;
} kl_findings;

void kl_section_verdict(kl_markup *m, const kl_findings *f);
void kl_section_attacks(kl_markup *m, const kl_findings *f);
void kl_section_history(kl_markup *m, const kl_findings *f);
void kl_section_outputs(kl_markup *m, const kl_findings *f);
void kl_section_sites(kl_markup *m, const kl_findings *f);
kl_status kl_section_cones(kl_markup *m, const kl_findings *f, kl_error *err);
void kl_section_advice(kl_markup *m, const kl_findings *f);

#endif
