#include "report/predict.h"
#include "cli/netlist_options.h"
#include "cli/print.h"

static void print_prediction(const kl_prediction *p)
{
    printf("label: %s (estimated; confidence %.0f%%)\n", kl_label_names[p->label],
           100 * p->confidence);
    printf("training cases like this one: %.0f%% unsafe, %.0f%% semi-safe, %.0f%% safe\nreasons:\n",
           100 * p->shares[KL_LABEL_UNSAFE], 100 * p->shares[KL_LABEL_SEMI_SAFE],
           100 * p->shares[KL_LABEL_SAFE]);
    for (size_t i = 0; i < p->reasons.count; i++)
        printf("  %s\n", p->reasons.at[i]);
    if (p->attacks.count > 1) {
        printf("by attack:\n");
        for (const kl_attack_estimate *one = p->attacks.at; one < p->attacks.at + p->attacks.count;
             one++)
            printf("  %-12s %-10s %3.0f%%\n", one->attack, kl_label_names[one->label],
                   100 * one->confidence);
    }
    printf("\n%s\n", p->note);
    if (p->record)
        printf("%s\n", p->record);
    if (p->warning)
        printf("%s\n", p->warning);
}

static kl_status run(cli_args *args, kl_error *err)
{
    KL_NETLIST(locked);
    KL_PREDICTION(prediction);
    const kl_predict_options options = kl_predict_options_read(&args->settings);
    KL_TRY(cli_read_locked(args, args->operands[0], &locked, err));
    KL_TRY(kl_predict(&locked, &options, &prediction, err));
    if (cli_flag(args, "json"))
        return cli_print_json(kl_json_prediction(&prediction), err);
    print_prediction(&prediction);
    return KL_OK;
}

const cli_command cli_predict = {
    .name = "predict",
    .operands = "LOCKED",
    .summary = "Estimate at once what an audit would say, with the reasons.",
    .min_operands = 1,
    .max_operands = 1,
    .groups = {kl_predict_option_rows, kl_netlist_options},
    .run = run,
};
