#include <math.h>

#include "api/handles.h"
#include "report/study_outputs.h"
#include "report/study_rows.h"
#include "study/failures.h"

static void pass_progress(void *context, const kl_study_tally *tally)
{
    kl_call *call = context;
    kl_call_progress(call, kl_study_line(tally, kl_now() - call->start));
}

static kl_status study(kl_call *call, const char *path, keylens_options options,
                       keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(path);
    KL_TRY(kl_call_options(
        call, options, KL_GROUPS(kl_study_option_rows, kl_study_export_options, kl_page_options),
        err));
    KL_TRY(kl_study_check_exports(&call->values, err));
    KL_STUDY_REQUEST(request);
    KL_TRY(kl_study_request_read(&call->values, path, &request, err));
    request.options.progress = pass_progress;
    request.options.context = call;
    KL_TRY(kl_call_budget(call, INFINITY, err));
    kl_page page;
    KL_TRY(kl_call_page(call, (kl_strings){&path, 1}, &page, err));
    KL_RESULTS(results);
    kl_study_tally tally;
    KL_TRY(kl_study_request_run(&request, &call->budget, &results, &tally, err));
    KL_TRY(kl_study_write_outputs(&request, &page, &results, err));
    KL_TRY(kl_study_note_failures(&results, &tally, &call->format, err));
    return kl_result_hand_over((kl_goods){.object = kl_json_study(&results, &tally)}, result, err);
}

keylens_status keylens_study(keylens_context *context, const char *path, keylens_options options,
                             keylens_result **result)
{
    KL_CALL(context, study(call, path, options, result, err));
}
