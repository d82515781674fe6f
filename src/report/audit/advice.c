/* What to try next, from what the audit found. */
#include <math.h>
#include <string.h>

#include "report/audit/sections.h"

#define NOTABLE_SHARE 0.25

#define SOLVER_LESSON                                                                            \
    "<b>Slow the solver down.</b> It ruled out the wrong keys with a modest number of queries, " \
    "and more key gates of the same kind seldom change that. Programmable logic "                \
    "(<code>--scheme redact</code>) makes its steps costly, though it has attacks of its own."
#define SEARCH_LESSON                                                                          \
    "<b>Make errors hide each other.</b> The search improved the key a site at a time, since " \
    "each right choice showed at the outputs. Sites in series slow that down; scattered ones " \
    "do not."
#define BLOCK_LESSON                                                                            \
    "<b>Do not rely on a comparator.</b> A block that compares inputs with the key stands out " \
    "in the netlist, and can be cut away or read. A longer key does not help."

static const struct {
    const char *attack, *lesson;
} lessons[] = {
    {"sat", SOLVER_LESSON},
    {"appsat", SOLVER_LESSON},
    {"refine", SEARCH_LESSON},
    {"hill", SEARCH_LESSON},
    {"relearn",
     "<b>Hide functions that are hard to learn.</b> The programmable logic was cut "
     "out and imitated from the chip's answers, with no key. A longer key does not help."},
    {"mimic",
     "<b>Close the scan chain, or protect outputs that are harder to learn.</b> These were "
     "imitated from the chip's answers and the nets that the lock left intact."},
    {"structural", BLOCK_LESSON},
    {"removal", BLOCK_LESSON},
    {"polarity", "<b>Synthesise again after locking.</b> The gate before each key gate tells its "
                 "bit. <code>lock --resynthesize</code> hides that, though not from a solver."},
    {"exhaustive", "<b>Protect outputs that depend on more inputs.</b> These depend on so few that "
                   "their truth tables can be read from a chip, whatever the lock."},
};

static void write_unjudged(kl_markup *m, const kl_findings *f)
{
    if (!f->had_oracle)
        kl_put(m, "<li><b>Give the audit an oracle.</b> With <code>--oracle ORIGINAL</code> or "
                  "<code>--oracle-key @KEYFILE</code> it can judge these guesses, and run the "
                  "stronger attacks that query a chip.</li>\n");
    else
        kl_put(m, "<li><b>Let the audit finish.</b> Run it again to its end, with more "
                  "<code>--time</code> or more memory if it lacked either.</li>\n");
}

static void write_resisted(kl_markup *m, const kl_audit *audit)
{
    kl_put(m,
           "<li><b>Attack it for longer.</b> This is no proof of safety, and a real attacker has "
           "weeks. Try <code>--time %.0f</code> with another <code>--seed</code>, and see whether "
           "the curves above still fall.</li>\n",
           fmax(600, 600 * round(audit->seconds / 60)));
}

static void write_lessons(kl_markup *m, const kl_audit *audit)
{
    for (const kl_trial *trial = audit->trials; trial < audit->trials + audit->trial_count; trial++)
        if (strcmp(trial->attack->name, "random") == 0 && trial->judged &&
            kl_verdict_of(&trial->judgement) == KL_UNSAFE)
            kl_put(m,
                   "<li><b>Corrupt more.</b> A random key already gives a usable chip, with an "
                   "error rate of %s. Lock nets that many outputs depend on.</li>\n",
                   kl_page_percent(m, trial->judgement.error_rate));
    for (size_t i = 0; i < KL_COUNT(lessons); i++)
        if (strcmp(audit->decisive->attack->name, lessons[i].attack) == 0)
            kl_put(m, "<li>%s</li>\n", lessons[i].lesson);
}

static void write_weak_spots(kl_markup *m, const kl_findings *f)
{
    const double sites = (double)f->leaks->sites.sites.count,
                 sure = (double)(f->leaks->bands[0].sites + f->leaks->bands[1].sites),
                 outputs = (double)f->locked->outputs.count,
                 open = outputs - (double)f->corruption->locked_count;
    if (sure > NOTABLE_SHARE * sites)
        kl_put(m,
               "<li><b>Choose sites that look alike under every option.</b> The gates around %s "
               "of the sites all but settle them, with no chip at hand. For camouflage and MUX "
               "locks, try <code>--placement attack-aware</code>.</li>\n",
               kl_page_percent(m, sure / sites));
    if (open > NOTABLE_SHARE * outputs)
        kl_put(m,
               "<li><b>Check what is left in the open.</b> No key input reaches %s of the outputs, "
               "so anyone can copy their logic.</li>\n",
               kl_page_percent(m, open / outputs));
}

void kl_section_advice(kl_markup *m, const kl_findings *f)
{
    const kl_audit *audit = f->audit;
    kl_page_section(m, "next", "What to try next");
    kl_put(m, "<ol>\n");
    if (audit->decisive)
        write_lessons(m, audit);
    else if (audit->verdict == KL_RESISTED)
        write_resisted(m, audit);
    else
        write_unjudged(m, f);
    write_weak_spots(m, f);
    if (audit->decisive)
        kl_put(m, "<li><b>Measure the alternatives.</b> The first command ranks the locks on this "
                  "design. The second searches for a protection that survives the audit.\n"
                  "<pre>keylens recommend ORIGINAL --report locks.html\n"
                  "keylens harden ORIGINAL --max-overhead 25 -o hardened.v</pre></li>\n");
    kl_put(m, "</ol>\n");
}
