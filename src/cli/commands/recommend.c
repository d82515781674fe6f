#include <math.h>

#include "cli/locked.h"
#include "cli/netlist_options.h"
#include "cli/page.h"
#include "cli/print.h"
#include "report/progress.h"
#include "report/recommend.h"
#include "report/recommend_page.h"

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "LOCKED", "write the winner, and its key", .letter = 'o'},
    {0},
};

static void show_progress(void *context, const kl_advice *audited, size_t done, size_t candidates)
{
    const cli_args *args = context;
    cli_progress(args, "%.0f s: %s", kl_now() - args->start,
                 kl_recommend_line(audited, done, candidates).text);
}

static void print_figure(double value, int decimals, const char *unit)
{
    if (isnan(value))
        printf(" %9s", "-");
    else
        printf(" %*.*f%s", *unit ? 8 : 9, decimals, value, unit);
}

static void print_ranking(const kl_recommendation *r)
{
    cli_progress_end();
    printf("%-13s %5s %9s %9s %9s %9s  %s\n", "lock", "size", "key bits", "area", "KCV", "LSL",
           "verdict");
    for (const kl_advice *row = r->ranking.at; row < r->ranking.at + r->ranking.count; row++) {
        printf("%-13s %5s", row->lock, row->size);
        print_figure(row->key_bits, 0, "");
        print_figure(100 * row->area_overhead, 1, "%");
        print_figure(row->kcv, 3, "");
        print_figure(row->lsl, 3, "");
        if (!row->measured && isnan(row->holds))
            puts("  not measured");
        else if (!row->measured)
            printf("  estimated: %.0f%% likely to hold\n", 100 * row->holds);
        else if (row->verdict == KL_UNSAFE)
            puts("  unsafe");
        else
            printf("  %s after %.1f core-seconds\n", kl_verdict_name(row->verdict), row->seconds);
    }
    printf("\n%s.\n", r->summary);
}

static kl_status report(const cli_args *args, const kl_recommendation *r,
                        const kl_delivery *written, kl_error *err)
{
    if (cli_flag(args, "json"))
        return cli_print_json(
            kl_json_add_fields(
                kl_json_recommendation(r),
                json_pack("{so}", "key_file", kl_json_text(written ? written->key_path : NULL))),
            err);
    print_ranking(r);
    if (cli_flag(args, "estimate"))
        printf("The estimator, %s, was trained on %s.\n", r->estimate.model,
               r->estimate.trained_on);
    if (cli_flag(args, "estimate") && r->estimate.warning)
        printf("%s\n", r->estimate.warning);
    if (written)
        cli_print_locked(r->ranking.at[0].scheme, &r->winner, written);
    return KL_OK;
}

static kl_status write_winner(const kl_delivery *delivery, const kl_format_options *format,
                              kl_recommendation *r, kl_error *err)
{
    if (!r->winner.key)
        return kl_fail(err, KL_UNAVAILABLE,
                       "no lock was measured in the time, so %s is not written",
                       delivery->netlist_path);
    KL_TRY(kl_locked_name_keys(&r->winner, format->key_prefix, err));
    return kl_delivery_write(delivery, &r->winner, format, err);
}

static kl_status run(cli_args *args, kl_error *err)
{
    kl_recommend_options request = kl_recommend_options_of(&args->settings);
    request.progress = show_progress;
    request.context = args;
    const bool writes = cli_flag(args, "output");
    if (writes && request.estimate_only)
        return kl_fail(err, KL_BAD_INPUT,
                       "-o writes a measured winner; leave out --estimate, or use `keylens lock`");
    kl_delivery delivery;
    kl_format_options format;
    kl_page page;
    if (writes)
        KL_TRY(kl_delivery_plan(&args->settings, args->operands[0], &args->pool, &delivery, err));
    KL_TRY(cli_page_prepare(args, true, &page, err));
    KL_TRY(cli_format_options(args, &format, err));
    KL_NETLIST(original);
    KL_TRY(kl_netlist_read(args->operands[0], &format, &original, err));
    uint8_t *earlier_key = NULL;
    if (!request.estimate_only)
        KL_TRY(kl_earlier_key_read(&args->settings, &format, &original, writes ? &delivery : NULL,
                                   &args->pool, &earlier_key, err));

    const kl_budget budget = cli_budget(args, KL_RECOMMEND_SECONDS);
    KL_RECOMMENDATION(r);
    KL_TRY(kl_recommend(&original, earlier_key, &request, &budget, &r, err));
    if (cli_interrupted())
        cli_note(args, "interrupted; this is the ranking so far");
    /* A file that cannot be written does not cost the ranking. */
    kl_error failure;
    const kl_status written = writes ? write_winner(&delivery, &format, &r, &failure) : KL_OK;
    KL_TRY(report(args, &r, writes && written == KL_OK ? &delivery : NULL, err));
    if (written != KL_OK)
        return kl_fail(err, written, "%s", failure.message);
    return page.path ? kl_recommend_page_write(&page, &original, &r, err) : KL_OK;
}

const cli_command cli_recommend = {
    .name = "recommend",
    .operands = "ORIGINAL",
    .summary = "Rank the locks for a design, by auditing each or by an instant estimate.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_recommend_option_rows, options, kl_delivery_options, kl_page_options,
               kl_netlist_options, kl_compute_options},
    .run = run,
};
