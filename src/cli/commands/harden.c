#include "report/harden.h"

#include "cli/locked.h"
#include "cli/netlist_options.h"
#include "cli/page.h"
#include "cli/results.h"
#include "report/dump.h"
#include "report/progress.h"

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "LOCKED", "the netlist to write", .letter = 'o', .required = true},
    {"evidence", KL_OPT_OUTPUT, "FILE",
     .help = "where the search and the last audit go, as JSON (default: LOCKED.evidence.json)"},
    {0},
};

typedef struct {
    kl_delivery delivery;
    const char *evidence_path;
    kl_page page;
    kl_format_options format;
} files;

static kl_status plan_files(cli_args *args, files *f, kl_error *err)
{
    KL_TRY(kl_delivery_plan(&args->settings, args->operands[0], &args->pool, &f->delivery, err));
    f->evidence_path = cli_text(args, "evidence");
    if (!f->evidence_path) {
        f->evidence_path =
            kl_pool_printf(&args->pool, "%s.evidence.json", f->delivery.netlist_path);
        KL_TRY(f->evidence_path ? cli_check_output(args, f->evidence_path, err)
                                : kl_no_memory(err));
    }
    KL_TRY(cli_page_prepare(args, true, &f->page, err));
    return cli_format_options(args, &f->format, err);
}

static void show_progress(void *context, const kl_protection *audited, bool last,
                          const kl_judgement *best)
{
    const cli_args *args = context;
    cli_progress(args, "%.0f s: %s", kl_now() - args->start,
                 kl_harden_line(audited, last, best).text);
}

static void print_tried(const kl_hardening *h)
{
    printf("%-17s %-13s %8s %7s %7s %8s %9s %10s %9s  %s\n", "lock", "placement", "key bits",
           "area", "depth", "seconds", "best key", "error rate", "distance", "verdict");
    for (const kl_protection *p = h->tried.at; p < h->tried.at + h->tried.count; p++) {
        printf("%-17s %-13s %8zu %6.1f%% %6.1f%% %8.1f ", p->recipe->scheme, p->recipe->placement,
               p->key_bits, 100 * p->area_overhead, 100 * p->depth_overhead, p->seconds);
        if (p->best_key.patterns)
            printf("%8.3g%% ", 100 * p->best_key.hamming_distance);
        else
            printf("%9s ", "-");
        if (p->attack)
            printf("%9.3g%% %8.3g%%  %s (%s)\n", 100 * p->judgement.error_rate,
                   100 * p->judgement.hamming_distance, kl_verdict_name(p->verdict), p->attack);
        else
            printf("%10s %9s  %s\n", "-", "-", kl_verdict_name(p->verdict));
    }
}

static void print_text(const kl_hardening *h, const files *f)
{
    print_tried(h);
    puts("\nEach row is one draw, with the distance of its best key and the figures of its best "
         "circuit.\nThe first is the choice, and its verdict rests on this:");
    cli_print_trials(&h->audit);
    printf("\nverdict: %s\n%s.\n\n", kl_verdict_name(h->tried.at[0].verdict), h->summary);
    cli_print_locked(h->tried.at[0].recipe->scheme, &h->locked, &f->delivery);
    printf("%s: the evidence\n", f->evidence_path);
}

static kl_status write_evidence(const kl_hardening *h, const files *f, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, f->evidence_path, KL_MODE_PUBLIC, err));
    json_auto_t *evidence = kl_json_hardening(h, f->delivery.key_path);
    KL_SCRATCH(scratch);
    const char *text = evidence ? kl_json_dump(evidence, &scratch) : NULL;
    if (!text)
        return kl_no_memory(err);
    fprintf(out.stream, "%s\n", text);
    KL_TRY(kl_output_commit(&out, err));
    return f->page.path ? kl_hardening_page_write(&f->page, h, err) : KL_OK;
}

static kl_status run(cli_args *args, kl_error *err)
{
    files f;
    KL_TRY(plan_files(args, &f, err));
    KL_NETLIST(original);
    KL_TRY(kl_netlist_read(args->operands[0], &f.format, &original, err));
    uint8_t *earlier_key;
    KL_TRY(kl_earlier_key_read(&args->settings, &f.format, &original, &f.delivery, &args->pool,
                               &earlier_key, err));
    kl_harden_options request = kl_harden_options_of(&args->settings);
    request.progress = show_progress;
    request.context = args;

    const kl_budget budget = cli_budget(args, KL_HARDEN_SECONDS);
    KL_HARDENING(h);
    KL_TRY(kl_harden(&original, earlier_key, &request, &budget, &h, err));
    cli_progress_end();
    if (cli_interrupted())
        cli_note(args, "interrupted; this is the best so far");
    args->check_failed = !kl_hardening_holds(&h);
    KL_TRY(kl_delivery_write(&f.delivery, &h.locked, &f.format, err));
    kl_netlist_set_path(&h.locked.netlist, f.delivery.netlist_path);
    KL_TRY(write_evidence(&h, &f, err));
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_hardening(&h, f.delivery.key_path), err);
    print_text(&h, &f);
    return KL_OK;
}

const cli_command cli_harden = {
    .name = "harden",
    .operands = "ORIGINAL --max-overhead PERCENT -o LOCKED",
    .summary = "Search for a protection that survives the audit; exit with 1 where none does.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_harden_option_rows, options, kl_delivery_options, kl_page_options,
               kl_netlist_options, kl_compute_options},
    .run = run,
};
