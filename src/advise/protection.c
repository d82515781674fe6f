#include "advise/protection.h"

#include <math.h>

static bool keep_better(kl_judgement *kept, const kl_judgement *found)
{
    const bool better = !kept->patterns || kl_judgement_better(found, kept);
    if (better)
        *kept = *found;
    return better;
}

static void keep_decisive(kl_protection *p, const char *attack, const kl_judgement *circuit)
{
    const kl_verdict found = kl_verdict_of(circuit), kept = kl_verdict_of(&p->decisive);
    if (!p->decisive_attack || found < kept ||
        (found == kept && kl_judgement_better(circuit, &p->decisive))) {
        p->decisive = *circuit;
        p->decisive_attack = attack;
    }
}

bool kl_protection_take_audit(kl_protection *p, const kl_audit *audit)
{
    const kl_judgement *best = kl_audit_judgement(audit);
    const kl_trial *key = audit->best_key;
    p->seconds = fmax(p->seconds, audit->seconds);
    if (best && keep_better(&p->judgement, best))
        p->attack = audit->best->attack->name;
    if (audit->decisive)
        keep_decisive(p, audit->decisive->attack->name, &audit->decisive->judgement);
    if (key && key->judged && !key->circuit_is_best)
        keep_better(&p->best_key, &key->judgement);
    if (p->verdict < KL_UNJUDGED && p->verdict < audit->verdict)
        return false;
    p->verdict = audit->verdict;
    return true;
}

void kl_protection_take_circuit(kl_protection *p, const char *attack, const kl_judgement *circuit)
{
    if (keep_better(&p->judgement, circuit))
        p->attack = attack;
    keep_decisive(p, attack, circuit);
    p->verdict = KL_MIN(p->verdict, kl_verdict_of(circuit));
}

static bool works(const kl_judgement *judgement)
{
    return judgement->patterns && judgement->error_rate < KL_WORKING_ERROR_RATE;
}

bool kl_protection_opened(const kl_protection *p)
{
    return works(&p->best_key);
}

/* The key counts first. Once the searches gain on it they keep gaining, whereas the attacks that
 * need no key do most of their harm within seconds. An audit ends at a working key, whose distance
 * so says only when it was caught. A mixer counts before a distance, since `sat` gives no warning:
 * a plain lock on a multiplier stays far off until, a minute later, its key is proved. */
bool kl_protection_holds_better(const kl_protection *a, const kl_protection *b)
{
    if ((a->verdict == KL_UNJUDGED) != (b->verdict == KL_UNJUDGED))
        return b->verdict == KL_UNJUDGED;
    if (works(&a->best_key) || works(&b->best_key))
        return works(&b->best_key) && (!works(&a->best_key) || a->seconds > b->seconds);
    if (kl_verdict_of(&a->best_key) != kl_verdict_of(&b->best_key))
        return kl_verdict_of(&a->best_key) > kl_verdict_of(&b->best_key);
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    if (works(&a->judgement) != works(&b->judgement))
        return works(&b->judgement);
    if (kl_recipe_has_mixer(a->recipe) != kl_recipe_has_mixer(b->recipe))
        return kl_recipe_has_mixer(a->recipe);
    return a->verdict == KL_RESISTED ? a->judgement.hamming_distance > b->judgement.hamming_distance
                                     : a->best_key.hamming_distance > b->best_key.hamming_distance;
}
