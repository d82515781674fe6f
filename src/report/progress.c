#include "report/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

KL_PRINTF(1) static kl_line line_of(const char *format, ...)
{
    kl_line line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    return line;
}

kl_line kl_audit_line(const char *running, const kl_judgement *best)
{
    return best ? line_of("%s; best Hamming distance %.3g%%", running, 100 * best->hamming_distance)
                : line_of("%s", running);
}

kl_line kl_recommend_line(const kl_advice *audited, size_t done, size_t candidates)
{
    return line_of("%zu of %zu candidates; %s at %s is %s", done, candidates, audited->lock,
                   audited->size, kl_verdict_name(audited->verdict));
}

kl_line kl_harden_line(const kl_protection *audited, bool last, const kl_judgement *best)
{
    const kl_line stage =
        line_of("%s %s", last ? "last audit of" : "trying", audited->recipe->scheme);
    return kl_audit_line(stage.text, best);
}

kl_line kl_train_line(const kl_train_report *report)
{
    return report->steps ? line_of("step %" PRIu64 " of %" PRIu64 ", training loss %.4f",
                                   report->step, report->steps, report->loss)
                         : line_of("%" PRIu64 " cases measured", report->step);
}

kl_line kl_study_line(const kl_study_tally *tally, double seconds)
{
    const size_t left = tally->by_status[KL_JOB_PENDING];
    const kl_line done = line_of("%zu of %zu jobs", tally->jobs - left, tally->jobs);
    return tally->ran ? line_of("%s; about %.0f min to go", done.text,
                                ceil(seconds / (double)tally->ran * (double)left / 60))
                      : done;
}
