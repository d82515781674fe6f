/* From judged trials to a verdict and its reason. */
#include <stdio.h>
#include <string.h>

#include "audit/audit.h"
#include "netlist/simplify.h"

static bool beats(const kl_trial *trial, const kl_trial *best)
{
    if (!best || trial->judged != best->judged)
        return !best || trial->judged;
    if (trial->judged && kl_judgement_better(&trial->judgement, &best->judgement))
        return true;
    if (trial->judged && kl_judgement_better(&best->judgement, &trial->judgement))
        return false;
    /* With nothing to judge by, the audit's later attacks are its stronger ones. */
    return trial->result.outcome > best->result.outcome || !trial->judged;
}

/* A judgement of a circuit says nothing of the key that came with it. */
static bool key_beats(const kl_trial *trial, const kl_trial *best)
{
    return best && trial->circuit_is_best != best->circuit_is_best ? best->circuit_is_best
                                                                   : beats(trial, best);
}

static void explain_recovery(kl_audit *audit, const kl_trial *trial)
{
    const kl_judgement *judgement = &trial->judgement;
    if (judgement->equivalent == KL_YES)
        snprintf(audit->reason, sizeof audit->reason,
                 "%s recovered a %s that is proved equivalent to the original", trial->attack->name,
                 trial->circuit_is_best ? "circuit" : "key");
    else
        snprintf(audit->reason, sizeof audit->reason,
                 "%s recovered a circuit that errs on %.3g%% of the patterns and on %.3g%% of the "
                 "locked output bits",
                 trial->attack->name, 100 * judgement->error_rate,
                 100 * judgement->locked_distance);
}

static void explain_weak_lock(kl_audit *audit)
{
    for (size_t i = 0; i < audit->trial_count; i++) {
        const kl_trial *trial = &audit->trials[i];
        if (strcmp(trial->attack->name, "random") != 0 || !trial->judged ||
            kl_verdict_of(&trial->judgement) != KL_UNSAFE)
            continue;
        const size_t used = strlen(audit->reason);
        snprintf(
            audit->reason + used, sizeof audit->reason - used,
            "; the lock is so weak that a random key is already good enough (error rate %.3g%%)",
            100 * trial->judgement.error_rate);
    }
}

static void explain_resistance(kl_audit *audit)
{
    char names[256] = "";
    for (size_t i = 0; i < audit->trial_count; i++) {
        const size_t used = strlen(names);
        if (audit->trials[i].result.outcome != KL_NOT_APPLICABLE)
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                     audit->trials[i].attack->name);
    }
    snprintf(
        audit->reason, sizeof audit->reason,
        "these attacks recovered no usable circuit in %.1f s: %s. More time or another attack may",
        audit->seconds, names);
}

static void explain_no_verdict(kl_audit *audit, const kl_trial *crashed, bool had_oracle)
{
    const char *reason = !had_oracle          ? "there is no oracle to judge a key against"
                         : audit->interrupted ? "the audit was interrupted"
                                              : "the time ran out before any search had started";
    if (crashed)
        snprintf(audit->reason, sizeof audit->reason, "%s could not finish: %s",
                 crashed->attack->name, crashed->result.note);
    else
        snprintf(audit->reason, sizeof audit->reason, "%s", reason);
}

static void give_verdict(kl_audit *audit, bool had_oracle)
{
    const kl_trial *crashed = NULL, *worst = NULL;
    bool searched = false;
    audit->verdict = audit->paper_verdict = KL_RESISTED;
    for (size_t i = 0; i < audit->trial_count; i++) {
        const kl_trial *trial = &audit->trials[i];
        crashed = trial->crashed ? trial : crashed;
        searched |= trial->attack->audit_rank >= KL_FIRST_SEARCH_RANK &&
                    trial->result.outcome != KL_NOT_APPLICABLE;
        if ((trial->result.has_key || trial->result.circuit.outputs.count) &&
            beats(trial, audit->best))
            audit->best = trial;
        if (trial->result.has_key && key_beats(trial, audit->best_key))
            audit->best_key = trial;
        if (!trial->judged)
            continue;
        audit->paper_verdict = KL_MIN(audit->paper_verdict, kl_paper_verdict_of(&trial->judgement));
        const kl_verdict verdict = kl_verdict_of(&trial->judgement);
        if (verdict < audit->verdict || (verdict == audit->verdict && beats(trial, worst))) {
            audit->verdict = verdict;
            worst = trial;
        }
    }
    const bool thorough = searched && !crashed && !audit->interrupted;
    if (audit->paper_verdict == KL_RESISTED && !thorough)
        audit->paper_verdict = KL_UNJUDGED;
    if (worst && audit->verdict < KL_UNJUDGED) {
        audit->decisive = worst;
        explain_recovery(audit, worst);
        explain_weak_lock(audit);
    } else if (worst && thorough) {
        explain_resistance(audit);
    } else {
        audit->verdict = KL_UNJUDGED;
        explain_no_verdict(audit, crashed, had_oracle);
    }
}

/* Later attacks are the stronger ones, and overwrite the earlier. */
static void fill_in_abstentions(kl_audit *audit, size_t key_bits)
{
    const bool *open = audit->best_key->result.undecided;
    for (size_t i = 0; i < audit->trial_count; i++) {
        const kl_attack_result *other = &audit->trials[i].result;
        for (size_t bit = 0; other->has_key && bit < key_bits; bit++)
            if (open[bit] && !other->undecided[bit])
                audit->key[bit] = other->key[bit];
    }
}

kl_status kl_audit_conclude(kl_audit *audit, size_t key_bits, bool had_oracle, kl_error *err)
{
    give_verdict(audit, had_oracle);
    if (!audit->best_key)
        return KL_OK;
    audit->key = kl_pool_copy(&audit->pool, audit->best_key->result.key, key_bits, 1);
    if (!audit->key)
        return kl_no_memory(err);
    if (!had_oracle)
        fill_in_abstentions(audit, key_bits);
    return KL_OK;
}

kl_status kl_audit_circuit(const kl_netlist *locked, const kl_audit *audit, kl_netlist *circuit,
                           kl_error *err)
{
    const kl_trial *trial = audit->best;
    return trial->circuit_is_best || !trial->result.has_key
               ? kl_netlist_copy(&trial->result.circuit, circuit, err)
               : kl_netlist_apply_key(locked, audit->key, circuit, err);
}
