#include "report/lock.h"
#include "cli/locked.h"
#include "cli/netlist_options.h"
#include "cli/print.h"
#include "locks/settings.h"

static const kl_option options[] = {
    {"output", KL_OPT_OUTPUT, "LOCKED", "the netlist to write", .letter = 'o', .required = true},
    {0},
};

static kl_status run(cli_args *args, kl_error *err)
{
    const kl_values *values = &args->settings;
    kl_lock_params params;
    kl_delivery delivery;
    kl_format_options format;
    KL_TRY(kl_lock_params_read(values, &params, err)); /* bad usage shows before a long read */
    KL_TRY(kl_delivery_plan(values, args->operands[0], &args->pool, &delivery, err));
    KL_TRY(cli_format_options(args, &format, err));
    KL_NETLIST(original);
    KL_TRY(kl_netlist_read(args->operands[0], &format, &original, err));
    uint8_t *earlier_key;
    KL_TRY(
        kl_earlier_key_read(values, &format, &original, &delivery, &args->pool, &earlier_key, err));

    const kl_budget budget = cli_budget(args, KL_LOCK_DEFAULT_SECONDS);
    KL_LOCKED(locked);
    KL_TRY(kl_lock_as_set(values, &format, &original, earlier_key, &budget, &locked, err));
    KL_TRY(kl_delivery_write(&delivery, &locked, &format, err));
    const char *scheme = cli_text(args, "scheme");
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_lock(scheme, &locked, delivery.key_path), err);
    cli_print_locked(scheme, &locked, &delivery);
    return KL_OK;
}

const cli_command cli_lock = {
    .name = "lock",
    .operands = "ORIGINAL --scheme NAME (--bits N | --scale PERCENT) -o LOCKED",
    .summary = "Lock or camouflage a netlist, and prove that its key restores it.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_lock_options, options, kl_delivery_options, kl_lock_time_options,
               kl_netlist_options, kl_compute_options},
    .run = run,
};
