/* The verdict with its reason, and what each attack came to. */
#include <math.h>
#include <string.h>

#include "netlist/graph.h"
#include "report/audit/sections.h"

/* A note should hold no key bits, but a failure's message may quote anything. */
static const char *prose(kl_markup *m, const kl_findings *f, const char *text)
{
    enum { SUSPECT_DIGITS = 8 };
    char *copy = kl_pool_printf(&m->pool, "%s", text);
    for (char *next = copy; next && *next && !f->show_key;) {
        const size_t digits = strspn(next, "01");
        if (digits >= SUSPECT_DIGITS)
            memset(next, '*', digits);
        next += KL_MAX(digits, 1);
    }
    return copy ? kl_escape(m, copy) : "";
}

static const char *headline(const kl_audit *audit)
{
    switch (audit->verdict) {
    case KL_UNSAFE:
        return audit->decisive->judgement.equivalent == KL_YES
                   ? "The protection does not hold: an attacker gets an exact copy."
                   : "The protection does not hold: an attacker gets a copy that mostly works.";
    case KL_SEMI_SAFE:
        return "The protection holds only in part: an attacker comes close to the circuit.";
    case KL_RESISTED:
        return "The protection held against these attacks, for this long.";
    default:
        return "This run cannot tell whether the protection holds.";
    }
}

static void write_figures(kl_markup *m, const kl_audit *audit)
{
    static const char *const answers[] = {
        [KL_UNDECIDED] = "Undecided", [KL_YES] = "Proved", [KL_NO] = "Not"};
    const kl_judgement *best = kl_audit_judgement(audit);
    if (!best)
        return;
    const kl_moment *first = audit->history.at, *end = first + audit->history.count;
    while (first < end && kl_verdict_of(&first->judgement) != audit->verdict)
        first++;
    kl_put(m, "<ul class=\"figures\">\n");
    kl_page_figure(m, kl_page_percent(m, best->error_rate),
                   "error rate: patterns that the best copy gets wrong");
    kl_page_figure(m, kl_page_percent(m, best->hamming_distance),
                   "Hamming distance: output bits that it gets wrong");
    kl_page_figure(m, answers[best->equivalent],
                   best->equivalent == KL_UNDECIDED ? "whether it equals the original"
                                                    : "equivalent to the original");
    if (audit->decisive && first < end)
        kl_page_figure(m, kl_page_seconds(m, first->seconds),
                       kl_phrase(m, "until the first %s result", kl_verdict_name(audit->verdict)));
    else
        kl_page_figure(m, kl_page_seconds(m, audit->seconds), "of attacks");
    kl_put(m, "</ul>\n");
}

void kl_section_verdict(kl_markup *m, const kl_findings *f)
{
    const kl_audit *audit = f->audit;
    const kl_netlist *locked = f->locked;
    kl_page_banner(m, audit->verdict, kl_verdict_name(audit->verdict), headline(audit));
    kl_put(m, "<p><b>Why:</b> %s%s.%s</p>\n", audit->decisive ? "the attack named " : "",
           prose(m, f, audit->reason),
           audit->interrupted && audit->decisive ? " Then the audit was interrupted." : "");
    write_figures(m, audit);
    kl_put(m, "<p class=\"aside\">%s, %s, %s, %s", kl_page_things(m, locked->keys.count, "key bit"),
           kl_page_things(m, kl_netlist_gate_count(locked), "gate"),
           kl_page_things(m, locked->input_ports.count - locked->keys.count, "input"),
           kl_page_things(m, locked->output_ports.count, "output"));
    if (locked->flops.count)
        kl_put(m, ", %s under full scan", kl_page_things(m, locked->flops.count, "flip-flop"));
    kl_put(m, ". The attacker has the locked netlist%s. %s</p>\n",
           f->had_oracle ? " and a working chip to query" : " alone",
           f->show_key ? "<b>This page may show the key. Do not forward it.</b>"
                       : "This page leaves the key out.");
}

static void write_trial(kl_markup *m, const kl_findings *f, const kl_trial *trial)
{
    const kl_attack_result *result = &trial->result;
    const kl_judgement *judgement = trial->judged ? &trial->judgement : NULL;
    const kl_verdict verdict = judgement ? kl_verdict_of(judgement) : KL_UNJUDGED;
    kl_put(m, "<tr><td class=\"wide\"><b>%s</b> <small>%s</small></td>", trial->attack->name,
           kl_escape(m, trial->attack->summary));
    kl_put(m, "<td class=\"wide\">%s %s <small>%s</small></td>",
           trial->crashed ? "crashed" : kl_outcome_name(result->outcome),
           verdict < KL_UNJUDGED ? kl_page_badge(m, verdict) : "", prose(m, f, result->note));
    kl_put(m, "<td class=\"n\">%s</td>", kl_page_seconds(m, result->seconds));
    if (f->had_oracle)
        kl_put(m, "<td class=\"n\">%s</td><td class=\"n\">%s</td><td class=\"n\">%s</td>",
               kl_page_count(m, (double)result->queries),
               kl_page_percent(m, judgement ? judgement->error_rate : NAN),
               kl_page_percent(m, judgement ? judgement->hamming_distance : NAN));
    kl_put(m, "</tr>\n");
}

/* Those with one reason in a row share it. */
static void write_inapplicable(kl_markup *m, const kl_findings *f)
{
    const char *reason = NULL;
    for (size_t i = 0; i < f->audit->trial_count; i++) {
        const kl_trial *trial = &f->audit->trials[i];
        if (trial->result.outcome != KL_NOT_APPLICABLE)
            continue;
        if (!reason)
            kl_put(m, "<p class=\"aside\">Did not apply: ");
        else if (strcmp(reason, trial->result.note) == 0)
            kl_put(m, ", ");
        else
            kl_put(m, " (%s); ", prose(m, f, reason));
        kl_put(m, "<b>%s</b>", trial->attack->name);
        reason = trial->result.note;
    }
    if (reason)
        kl_put(m, " (%s).</p>\n", prose(m, f, reason));
}

void kl_section_attacks(kl_markup *m, const kl_findings *f)
{
    const kl_audit *audit = f->audit;
    const kl_judgement *best = kl_audit_judgement(audit);
    kl_page_section(m, "attacks", "What each attack achieved");
    kl_put(m, "<p>The attacks took %s in all", kl_page_seconds(m, audit->seconds));
    if (audit->max_queries)
        kl_put(m, ", and each was limited to %s queries",
               kl_page_count(m, (double)audit->max_queries));
    if (best)
        kl_put(m, ". What they recovered was judged on %s that they had not seen",
               kl_page_things(m, best->patterns, "random pattern"));
    kl_put(m, ".</p>\n");
    kl_page_table(m, f->had_oracle ? "Attack|Outcome|#Time|#Queries|#Error rate|#Hamming distance"
                                   : "Attack|Outcome|#Time");
    for (size_t i = 0; i < audit->trial_count; i++)
        if (audit->trials[i].result.outcome != KL_NOT_APPLICABLE)
            write_trial(m, f, &audit->trials[i]);
    kl_page_table_end(m);
    write_inapplicable(m, f);
}
