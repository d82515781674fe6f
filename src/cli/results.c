#include "cli/results.h"

#include <inttypes.h>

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
