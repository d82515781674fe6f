#include "report/train.h"

#include "report/json.h"

json_t *kl_json_training(const kl_training *training, const kl_train_report *report, double seconds)
{
    const char *checkpoint = report->step < report->steps ? training->checkpoint_path : NULL;
    return json_pack("{ss so so sI sI sf so so}", "model", training->trainer->name, "weights",
                     kl_json_text(training->path), "checkpoint", kl_json_text(checkpoint),
                     "steps_done", (json_int_t)report->step, "steps", (json_int_t)report->steps,
                     "seconds", seconds, "validation", kl_scores_json(report), "exams",
                     kl_exams_json(training->exams));
}
