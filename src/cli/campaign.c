#include "cli/campaign.h"

#include "cli/netlist_options.h"
#include "cli/page.h"
#include "cli/print.h"
#include "formats/key.h"
#include "report/audit_page.h"
#include "report/progress.h"

const kl_option cli_campaign_options[] = {
    {"key-out", KL_OPT_OUTPUT, "FILE", .help = "write the best key"},
    {"recovered-out", KL_OPT_OUTPUT, "FILE", .help = "write the best recovered circuit"},
    {0},
};

static void show_progress(void *context, const char *running, const kl_judgement *best)
{
    const cli_args *args = context;
    cli_progress(args, "%.0f s: %s", kl_now() - args->start, kl_audit_line(running, best).text);
}

static kl_status write_circuit(cli_args *args, const char *path, const kl_netlist *locked,
                               const kl_audit *audit, kl_error *err)
{
    KL_NETLIST(circuit);
    KL_TRY(kl_audit_circuit(locked, audit, &circuit, err));
    return cli_write_netlist(args, &circuit, path, err);
}

static kl_status write_files(cli_args *args, const kl_netlist *locked, const kl_audit *audit,
                             kl_error *err)
{
    const char *key_path = cli_text(args, "key-out"),
               *circuit_path = cli_text(args, "recovered-out");
    if (key_path && audit->key)
        KL_TRY(kl_key_write(audit->key, locked->keys.count, key_path, err));
    else if (key_path)
        cli_note(args, "no key was found, so %s is not written", key_path);
    if (circuit_path && audit->best)
        KL_TRY(write_circuit(args, circuit_path, locked, audit, err));
    else if (circuit_path)
        cli_note(args, "no circuit was recovered, so %s is not written", circuit_path);
    return KL_OK;
}

kl_status cli_campaign_run(cli_args *args, const kl_attack *only, cli_report *report, kl_error *err)
{
    const kl_budget budget = cli_budget(args, KL_AUDIT_DEFAULT_SECONDS);
    CLI_TARGET(target);
    if (cli_flag(args, "recovered-out"))
        KL_TRY(kl_netlist_check_path(cli_text(args, "recovered-out"), err));
    kl_page page;
    KL_TRY(cli_page_prepare(args, false, &page, err));
    KL_TRY(cli_target_open(args, &budget, &target, err));
    kl_problem problem;
    KL_TRY(kl_problem_read(&args->settings, &target.chip, &args->pool, &problem, err));
    const kl_audit_options options = {.only = only, .progress = show_progress, .context = args};
    KL_AUDIT(audit);
    KL_TRY(kl_audit_run(&problem, target.chip.oracle ? &target.chip.judge : NULL, &options, &budget,
                        &audit, err));
    if (cli_interrupted())
        cli_note(args, "interrupted; this is the best result so far");
    /* Printing comes first, so that a file that cannot be written loses no result. */
    KL_TRY(report(args, &target.locked, &audit, err));
    KL_TRY(write_files(args, &target.locked, &audit, err));
    return page.path ? kl_audit_page_write(&page, &target.chip, &audit, err) : KL_OK;
}
