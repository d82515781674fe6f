#include "report/study_outputs.h"

#include "report/study_page.h"
#include "report/study_rows.h"

const kl_option kl_study_export_options[] = {
    {"export", KL_OPT_OUTPUT, "FILE", .help = "write all rows as .csv or .json; may be repeated"},
    {0},
};

kl_status kl_study_check_exports(const kl_values *values, kl_error *err)
{
    for (size_t i = 0; kl_values_text_at(values, "export", i); i++)
        KL_TRY(kl_study_check_export(kl_values_text_at(values, "export", i), err));
    return KL_OK;
}

kl_status kl_study_write_outputs(const kl_study_request *request, const kl_page *page,
                                 const kl_results *results, kl_error *err)
{
    if (page->path)
        KL_TRY(kl_study_page_write(page, results, request->results_path, err));
    for (size_t i = 0; kl_values_text_at(request->values, "export", i); i++)
        KL_TRY(kl_study_export(results, kl_values_text_at(request->values, "export", i), err));
    return KL_OK;
}
