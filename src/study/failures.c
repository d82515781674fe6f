#include "study/failures.h"

enum { MAX_CAUSES = 5 };

kl_status kl_study_note_failures(const kl_results *results, const kl_study_tally *tally,
                                 const kl_format_options *notes, kl_error *err)
{
    const kl_run *shown[MAX_CAUSES];
    size_t count = 0;
    for (const kl_case *c = results->cases.at; c < results->cases.at + results->cases.count; c++)
        for (const kl_run *run = c->runs; run < c->runs + c->run_count && count < MAX_CAUSES;
             run++) {
            bool known = run->status == KL_JOB_DONE || run->status == KL_JOB_PENDING;
            for (size_t i = 0; i < count; i++)
                known |= shown[i]->note == run->note;
            if (!known)
                shown[count++] = run;
        }
    if (count && tally->by_status[KL_JOB_REFUSED] == tally->jobs)
        return kl_fail(err, KL_BAD_INPUT, "%s", shown[0]->note);
    for (size_t i = 0; i < count; i++)
        kl_notify(notes, NULL, "%s: %s", kl_job_status_name(shown[i]->status), shown[i]->note);
    return KL_OK;
}
