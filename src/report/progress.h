/* One line on what each long job is doing, for a terminal or a caller's callback. */
#ifndef KL_REPORT_PROGRESS_H
#define KL_REPORT_PROGRESS_H

#include "advise/harden.h"
#include "advise/recommend.h"
#include "study/study.h"
#include "train/trainer.h"

typedef struct {
    char text[160];
} kl_line;

/* Each takes what its job's progress callback is given. */
kl_line kl_audit_line(const char *running, const kl_judgement *best);
kl_line kl_recommend_line(const kl_advice *audited, size_t done, size_t candidates);
kl_line kl_harden_line(const kl_protection *audited, bool last, const kl_judgement *best);
kl_line kl_train_line(const kl_train_report *report);
kl_line kl_study_line(const kl_study_tally *tally, double seconds);

#endif
