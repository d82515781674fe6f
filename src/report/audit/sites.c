/* Which sites leak, and how surely. Anyone with the netlist can repeat a guess, so what must stay
 * secret is whether it is right: that is told only roughly, and only of many sites at once. */
#include <math.h>

#include "report/audit/sections.h"
#include "report/cone.h"

#define ROUGH_STEP 0.05

enum { MIN_SITES_FOR_A_SHARE = 20, DRAWN_SITES = 2, LISTED_OPTIONS = 6 };

static const char *share_right(kl_markup *m, const kl_findings *f, const kl_guesses *guesses)
{
    const double share = guesses->sites ? (double)guesses->right / (double)guesses->sites : NAN;
    if (f->show_key || !guesses->sites)
        return kl_page_percent(m, share);
    return guesses->sites < MIN_SITES_FOR_A_SHARE
               ? "<em>too few</em>"
               : kl_phrase(m, "about %.0f%%", 100 * ROUGH_STEP * round(share / ROUGH_STEP));
}

static void write_guesses(kl_markup *m, const kl_findings *f, const char *label,
                          const kl_guesses *guesses)
{
    const double sites = (double)guesses->sites;
    kl_put(m, "<tr><td>%s</td><td class=\"bars\">%s</td>", label,
           kl_page_bar(m, sites / (double)f->leaks->sites.sites.count, "leak",
                       kl_page_count(m, sites)));
    if (f->leaks->reference)
        kl_put(m, "<td class=\"n\">%s</td><td class=\"n\">%s</td>", share_right(m, f, guesses),
               kl_page_percent(m, guesses->sites ? guesses->right_by_chance / sites : NAN));
    kl_put(m, "</tr>\n");
}

static const char *band_name(kl_markup *m, size_t band)
{
    const double low = 100 * kl_confidence_floor(band);
    if (!band)
        return kl_phrase(m, "over %.0f%% sure", low);
    const double high = 100 * kl_confidence_floor(band - 1);
    return low > 0 ? kl_phrase(m, "%.0f to %.0f%% sure", low, high)
                   : kl_phrase(m, "under %.0f%% sure", high);
}

static void write_guessers(kl_markup *m, const kl_findings *f)
{
    const kl_leaks *leaks = f->leaks;
    kl_page_table(m, leaks->reference ? "From the netlist alone|Sites guessed|#Right|#By chance"
                                      : "From the netlist alone|Sites guessed");
    for (size_t i = 0; i < leaks->guesser_count; i++) {
        const kl_guesser *guesser = &leaks->guessers[i];
        write_guesses(m, f, kl_phrase(m, "<b>%s</b>", guesser->attack->name), &guesser->guesses);
        for (size_t band = 0; !i && guesser->result->confidence && band < KL_CONFIDENCE_BANDS;
             band++)
            write_guesses(m, f, kl_phrase(m, "<span class=\"part\">%s</span>", band_name(m, band)),
                          &leaks->bands[band]);
    }
    kl_page_table_end(m);
}

static void write_summary(kl_markup *m, const kl_findings *f)
{
    const kl_sites *sites = &f->leaks->sites;
    const size_t plain = sites->key_count - sites->bits.count;
    kl_put(m, "<p>A site is a place where key bits choose a gate, a wire or an inversion.");
    if (sites->sites.count)
        kl_put(m, " This netlist has <b>%s</b>.", kl_page_things(m, sites->sites.count, "site"));
    if (plain)
        kl_put(m, " %s of the key bits act in other ways, and cannot be guessed site by site.",
               sites->sites.count ? kl_page_count(m, (double)plain) : "Here all");
    if (f->leaks->worst_count && f->leaks->worst[0].confidence > 0)
        kl_put(
            m,
            " With no chip to query, a trained network is at least 90%% sure of <b>%s</b> of them.",
            kl_page_count(m, (double)(f->leaks->bands[0].sites + f->leaks->bands[1].sites)));
    else if (sites->sites.count && !f->leaks->worst_count)
        kl_put(m, " No attack guessed one from the netlist alone in this run.");
    for (size_t i = 0; i < f->leaks->guesser_count; i++)
        if (f->leaks->guessers[i].result->outcome == KL_TIMEOUT) {
            kl_put(m, " Not every attack below ran to its end, so more may leak than is shown.");
            break;
        }
    const kl_trial *best = f->audit->best_key;
    if (best && !best->circuit_is_best && best->result.outcome == KL_PROVED)
        kl_put(m, " <b>%s</b> found a right choice for the whole key.", best->attack->name);
    kl_put(m, "</p>\n");
}

static const char *option_name(kl_markup *m, const kl_findings *f, uint32_t site, uint32_t choice)
{
    const kl_sites *sites = &f->leaks->sites;
    const kl_site_option *option = kl_site_options(sites, site) + choice;
    const kl_kind driver = f->locked->gates.at[option->net].kind;
    if (sites->sites.at[site].kind == KL_SITE_POLARITY)
        return option->inverted ? "inverted" : "plain";
    if (sites->sites.at[site].kind == KL_SITE_GATE)
        return kl_kind_name(option->kind);
    if (driver == KL_CONST0 || driver == KL_CONST1)
        return (driver == KL_CONST1) != option->inverted ? "1" : "0";
    return kl_phrase(m, "%s%s", option->inverted ? "NOT " : "",
                     kl_page_name(m, kl_net_name(f->locked, option->net)));
}

static void write_options(kl_markup *m, const kl_findings *f, uint32_t index)
{
    const kl_site *site = &f->leaks->sites.sites.at[index];
    if (site->kind == KL_SITE_POLARITY) {
        kl_put(m, "plain or inverted");
        return;
    }
    for (uint32_t i = 0; i < KL_MIN(site->option_count, LISTED_OPTIONS); i++)
        kl_put(m, "%s%s",
               !i                           ? ""
               : i + 1 < site->option_count ? ", "
                                            : " or ",
               option_name(m, f, index, i));
    if (site->option_count > LISTED_OPTIONS)
        kl_put(m, " or %u more", site->option_count - LISTED_OPTIONS);
}

static const char *place_of(kl_markup *m, const kl_netlist *locked, kl_net net)
{
    const uint32_t line = locked->gates.at[net].line;
    const char *name = kl_page_name(m, kl_net_name(locked, net));
    return line ? kl_phrase(m, "%s <em>line&nbsp;%u</em>", name, line) : name;
}

static void write_leak(kl_markup *m, const kl_findings *f, const kl_leak *leak)
{
    const kl_leaks *leaks = f->leaks;
    const kl_site *site = &leaks->sites.sites.at[leak->site];
    const kl_net key = f->locked->keys.at[leaks->sites.bits.at[site->first_bit]];
    kl_put(m, "<tr><td>%s <small>%s%s</small></td><td>", place_of(m, f->locked, site->root),
           kl_page_name(m, kl_net_name(f->locked, key)),
           site->bit_count > 1 ? kl_phrase(m, " and %u more", site->bit_count - 1) : "");
    write_options(m, f, leak->site);
    const double confidence = leak->confidence > 0 ? leak->confidence : NAN;
    kl_put(m, "</td><td class=\"bars\">%s</td><td>",
           kl_page_bar(m, confidence, "leak", kl_page_percent(m, fmin(confidence, 0.9999))));
    for (size_t i = 0, listed = 0; i < leaks->guesser_count; i++)
        if (leak->guessers >> i & 1)
            kl_put(m, "%s%s", listed++ ? ", " : "", leaks->guessers[i].attack->name);
    if (f->show_key)
        kl_put(m, "</td><td>%s", option_name(m, f, leak->site, leak->choice));
    if (f->show_key && leaks->reference)
        kl_put(m, " <em>%s</em>",
               leak->choice == kl_site_choice(&leaks->sites, leak->site, leaks->reference)
                   ? "right"
                   : "wrong");
    kl_put(m, "</td></tr>\n");
}

void kl_section_sites(kl_markup *m, const kl_findings *f)
{
    kl_page_section(m, "sites", "Which sites leak");
    write_summary(m, f);
    if (!f->leaks->worst_count)
        return;
    write_guessers(m, f);
    kl_put(m, "<h3>The easiest to guess</h3>\n");
    kl_page_table(m, f->show_key ? "Site|Chooses among|How sure|Guessed alike by|Guess"
                                 : "Site|Chooses among|How sure|Guessed alike by");
    for (size_t i = 0; i < f->leaks->worst_count; i++)
        write_leak(m, f, &f->leaks->worst[i]);
    kl_page_table_end(m);
    if (!f->show_key)
        kl_put(m,
               "<p class=\"aside\">The guesses, and exactly how many are right, would tell of the "
               "key. <code>--report-key</code> shows them.</p>\n");
}

static kl_status write_cone(kl_markup *m, const kl_findings *f, kl_net root, const char *caption,
                            kl_error *err)
{
    kl_put(m, "<figure class=\"cone\"><figcaption>%s</figcaption>\n<div class=\"scroll\">",
           caption);
    KL_TRY(kl_cone_draw(m, f->locked, &f->leaks->sites, root, "The gates around this net", err));
    kl_put(m, "</div></figure>\n");
    return KL_OK;
}

static kl_status write_weakest_output(kl_markup *m, const kl_findings *f, kl_error *err)
{
    const double *shares = f->corruption->random_keys.shares;
    size_t weakest = KL_NONE;
    for (size_t i = 0; i < f->locked->outputs.count; i++)
        if (f->corruption->locked[i] && (weakest == KL_NONE || shares[i] < shares[weakest]))
            weakest = i;
    return write_cone(m, f, f->locked->outputs.at[weakest],
                      kl_phrase(m, "Output %s, which random keys corrupt least: %s of the time",
                                kl_page_name(m, kl_output_name(f->locked, weakest)),
                                kl_page_percent(m, shares[weakest])),
                      err);
}

kl_status kl_section_cones(kl_markup *m, const kl_findings *f, kl_error *err)
{
    if (!f->corruption->locked_count)
        return KL_OK;
    kl_page_section(m, "cones", "The worst cones");
    kl_put(m, "<p>The gates nearest to each weak spot, as an attacker sees them. A box with a "
              "question mark is a site, and the top pin of a MUX selects.</p>\n");
    for (size_t i = 0; i < KL_MIN(f->leaks->worst_count, DRAWN_SITES); i++) {
        const kl_net root = f->leaks->sites.sites.at[f->leaks->worst[i].site].root;
        KL_TRY(
            write_cone(m, f, root,
                       kl_phrase(m, "Site %s, the %seasiest to guess",
                                 kl_page_name(m, kl_net_name(f->locked, root)), i ? "next " : ""),
                       err));
    }
    return write_weakest_output(m, f, err);
}
