#include "cli/results.h"

#include <inttypes.h>

#include "formats/key.h"

json_t *cli_add_fields(json_t *object, json_t *fields)
{
    if (json_object_update_new(object, fields) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *cli_add_judgement(json_t *object, const kl_judgement *judgement)
{
    if (!judgement)
        return cli_add_fields(object, json_pack("{snsnsnsnsn}", "equivalent", "error_rate",
                                                "hamming_distance", "locked_distance", "patterns"));
    json_t *equivalent = judgement->equivalent == KL_UNDECIDED
                             ? json_null()
                             : json_boolean(judgement->equivalent == KL_YES);
    return cli_add_fields(object, json_pack("{sosfsfsfsI}", "equivalent", equivalent, "error_rate",
                                            judgement->error_rate, "hamming_distance",
                                            judgement->hamming_distance, "locked_distance",
                                            judgement->locked_distance, "patterns",
                                            (json_int_t)judgement->patterns));
}

json_t *cli_add_key(json_t *object, const uint8_t *key, size_t key_bits)
{
    KL_SCRATCH(scratch);
    const char *text = key ? kl_key_text(key, key_bits, &scratch) : NULL;
    return cli_add_fields(object, scratch.failed ? NULL : json_pack("{ss?}", "key", text));
}

json_t *cli_add_trial(json_t *object, const kl_trial *trial, size_t key_bits)
{
    const kl_attack_result *result = &trial->result;
    json_t *undecided = json_array();
    for (size_t bit = 0; result->has_key && bit < key_bits; bit++)
        if (result->undecided[bit])
            json_array_append_new(undecided, json_integer((json_int_t)bit));
    object = cli_add_fields(
        object, json_pack("{sssssfsIsIsosbso}", "attack", trial->attack->name, "outcome",
                          kl_outcome_name(result->outcome), "seconds", result->seconds, "queries",
                          (json_int_t)result->queries, "iterations", (json_int_t)result->iterations,
                          "undecided_bits", undecided, "keyless", trial->circuit_is_best, "note",
                          *result->note ? cli_json_text(result->note) : json_null()));
    return cli_add_judgement(cli_add_key(object, result->has_key ? result->key : NULL, key_bits),
                             trial->judged ? &trial->judgement : NULL);
}

json_t *cli_add_netlist(json_t *object, const kl_netlist *netlist)
{
    json_t *names = json_array();
    for (size_t i = 0; names && i < netlist->keys.count; i++)
        if (json_array_append_new(names,
                                  cli_json_text(kl_net_name(netlist, netlist->keys.at[i]))) != 0) {
            json_decref(names);
            names = NULL;
        }
    return cli_add_fields(object, json_pack("{sIso}", "flip_flops",
                                            (json_int_t)netlist->flops.count, "key_inputs", names));
}

void cli_print_judgement(const kl_judgement *judgement)
{
    static const char *const answers[] = {
        [KL_UNDECIDED] = "undecided", [KL_YES] = "yes, proved", [KL_NO] = "no"};
    printf("equivalent: %s\n", answers[judgement->equivalent]);
    printf("error rate %.4g%%, Hamming distance %.4g%%, locked distance %.4g%%, on %zu patterns\n",
           100 * judgement->error_rate, 100 * judgement->hamming_distance,
           100 * judgement->locked_distance, judgement->patterns);
}

void cli_print_trials(const kl_audit *audit)
{
    cli_progress_end();
    printf("%-12s %-14s %8s %10s %10s %10s\n", "attack", "outcome", "seconds", "queries",
           "error rate", "distance");
    for (const kl_trial *trial = audit->trials; trial < audit->trials + audit->trial_count;
         trial++) {
        const kl_attack_result *result = &trial->result;
        printf("%-12s %-14s %8.2f %10" PRIu64, trial->attack->name,
               kl_outcome_name(result->outcome), result->seconds, result->queries);
        if (trial->judged)
            printf(" %9.3g%% %9.3g%%", 100 * trial->judgement.error_rate,
                   100 * trial->judgement.hamming_distance);
        else
            printf(" %10s %10s", "-", "-");
        printf("%s%s\n", *result->note ? "  " : "", result->note);
    }
}

void cli_print_key(const uint8_t *key, size_t key_bits)
{
    if (!key)
        return;
    fputs("key=", stdout);
    for (size_t bit = 0; bit < key_bits; bit++)
        putchar('0' + key[bit]);
    putchar('\n');
}
