/* train and predict. */
#include <math.h>

#include "api/handles.h"
#include "report/predict.h"
#include "report/train.h"
#include "train/job.h"

static void pass_progress(void *call, const kl_train_report *report)
{
    kl_call_progress(call, kl_train_line(report));
}

static kl_status train(kl_call *call, const char *model, const char *const *data,
                       keylens_options options, keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(model);
    KL_NEED(data);
    KL_NEED(*data);
    KL_TRY(kl_call_options(
        call, options, KL_GROUPS(kl_train_options, kl_netlist_options, kl_compute_options), err));
    if (!kl_values_has(&call->values, "output"))
        return kl_fail(err, KL_BAD_INPUT, "%s needs the option \"output=FILE\"", call->name);
    size_t count = 0;
    while (data[count])
        count++;
    KL_TRY(kl_values_check_outputs(&call->values, data, count, err));
    KL_TRY(kl_call_budget(call, INFINITY, err));
    KL_TRAIN_JOB(job);
    KL_TRY(kl_train_job_prepare(&call->values, model, data, count, &call->format, &job, err));
    job.training.progress = pass_progress;
    job.training.context = call;
    kl_train_report report;
    KL_TRY(kl_train(&job.training, &call->budget, &report, err));
    json_t *object = kl_json_training(&job.training, &report, kl_now() - call->start);
    return kl_result_hand_over((kl_goods){.object = object}, result, err);
}

keylens_status keylens_train(keylens_context *context, const char *model, const char *const *data,
                             keylens_options options, keylens_result **result)
{
    KL_CALL(context, train(call, model, data, options, result, err));
}

static kl_status predict(kl_call *call, const keylens_netlist *locked, keylens_options options,
                         keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(locked);
    KL_TRY(kl_call_options(call, options, KL_GROUPS(kl_predict_option_rows), err));
    const kl_predict_options request = kl_predict_options_read(&call->values);
    KL_PREDICTION(prediction);
    KL_TRY(kl_predict(&locked->netlist, &request, &prediction, err));
    return kl_result_hand_over((kl_goods){.object = kl_json_prediction(&prediction)}, result, err);
}

keylens_status keylens_predict(keylens_context *context, const keylens_netlist *locked,
                               keylens_options options, keylens_result **result)
{
    KL_CALL(context, predict(call, locked, options, result, err));
}
