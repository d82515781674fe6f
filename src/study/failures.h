#ifndef KL_STUDY_FAILURES_H
#define KL_STUDY_FAILURES_H

#include "study/study.h"

/* Tells `notes->notify` the first few causes, and fails where the plan's input let no job run. */
kl_status kl_study_note_failures(const kl_results *results, const kl_study_tally *tally,
                                 const kl_format_options *notes, kl_error *err);

#endif
