#include "report/audit_page.h"

#include <inttypes.h>
#include <math.h>

#include "formats/key.h"
#include "report/audit/sections.h"

static void write_key(kl_markup *m, const kl_findings *f)
{
    if (!f->audit->key || !f->show_key)
        return;
    kl_page_section(m, "key", "The best key");
    kl_put(m,
           "<p>From <b>%s</b>, in the order in which the netlist declares its key inputs.</p>\n"
           "<pre class=\"key\">%s</pre>\n",
           f->audit->best_key->attack->name,
           kl_or_empty(kl_key_text(f->audit->key, f->locked->keys.count, &m->pool)));
}

static kl_status write_body(kl_markup *m, const void *context, kl_error *err)
{
    const kl_findings *f = context;
    kl_section_verdict(m, f);
    kl_section_attacks(m, f);
    kl_section_history(m, f);
    kl_section_outputs(m, f);
    kl_section_sites(m, f);
    KL_TRY(kl_section_cones(m, f, err));
    kl_section_advice(m, f);
    write_key(m, f);
    return KL_OK;
}

static const char *settings_of(const kl_audit *audit, kl_pool *pool)
{
    char limit[64] = "no time limit";
    if (isfinite(audit->time_limit))
        snprintf(limit, sizeof limit, "%.*f s for the attacks", audit->time_limit < 10,
                 audit->time_limit);
    return kl_pool_printf(pool,
                          "Seed %" PRIu64 ", %d thread%s, %s. Attacks share their time by the "
                          "clock, so figures vary between runs.",
                          audit->seed, audit->threads, audit->threads == 1 ? "" : "s", limit);
}

kl_status kl_audit_page_write(const kl_page *page, kl_target *target, const kl_audit *audit,
                              kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_LEAKS(leaks);
    kl_corruption corruption;
    KL_TRY(kl_corruption_measure(target, audit, &scratch, &corruption, err));
    KL_TRY(kl_leaks_find(target, audit, &leaks, err));
    const kl_findings findings = {.locked = target->locked,
                                  .audit = audit,
                                  .corruption = &corruption,
                                  .leaks = &leaks,
                                  .had_oracle = target->oracle != NULL,
                                  .show_key = page->show_key};
    const kl_page_content content = {"Audit", target->locked->path, write_body, &findings,
                                     settings_of(audit, &scratch)};
    return scratch.failed ? kl_no_memory(err) : kl_page_write(page, &content, err);
}
