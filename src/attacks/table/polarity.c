/* A tool that inserts XOR key gates hides each gate's bit by inverting its driver, or not. Unless
 * the netlist is synthesised again, the driver's kind then tells: where the design had no NANDs,
 * every NAND is an inverted AND. This tries each way of reading the kinds against the oracle. */
#include <math.h>
#include <string.h>

#include "attacks/attack.h"
#include "dip/bank.h"
#include "netlist/graph.h"
#include "sites/sites.h"

enum {
    INPUT_INVERTER = KL_KIND_COUNT, /* the other classes are the kinds of gates */
    CLASSES,
    MAX_TRIED_CLASSES = 10, /* the largest; the rest are read as not inverted */
};

typedef struct {
    const kl_sites *sites;
    uint8_t *class_of_site;
    uint32_t bit_of_class[CLASSES]; /* in a reading */
    unsigned tried_classes;
} classes;

/* An input has no gate to invert, so it gets an inverter, which is then its only reader. */
static uint8_t driver_class(const kl_netlist *netlist, const kl_fanouts *fanouts, kl_net driver)
{
    const kl_kind kind = netlist->gates.at[driver].kind;
    if (kind != KL_NOT)
        return (uint8_t)kind;
    const kl_net source = kl_fanins(netlist, driver)[0];
    const bool only_reader = fanouts->first[source + 1] - fanouts->first[source] == 1;
    return only_reader && !kl_is_gate(netlist->gates.at[source].kind) ? INPUT_INVERTER : KL_NOT;
}

static void classify(const kl_netlist *netlist, const kl_fanouts *fanouts, classes *c)
{
    size_t sizes[CLASSES] = {0};
    for (size_t site = 0; site < c->sites->sites.count; site++)
        if (c->sites->sites.at[site].kind == KL_SITE_POLARITY)
            sizes[c->class_of_site[site] =
                      driver_class(netlist, fanouts, kl_site_options(c->sites, site)->net)]++;
    for (; c->tried_classes < MAX_TRIED_CLASSES; c->tried_classes++) {
        size_t largest = 0;
        for (size_t i = 0; i < CLASSES; i++)
            largest = sizes[i] > sizes[largest] ? i : largest;
        if (!sizes[largest])
            return;
        sizes[largest] = 0;
        c->bit_of_class[largest] = 1U << c->tried_classes;
    }
}

/* A reading has a bit for each class whose key gates invert. */
static void read_key(const classes *c, uint32_t reading, uint8_t *key)
{
    for (size_t site = 0; site < c->sites->sites.count; site++) {
        const bool inverts = reading & c->bit_of_class[c->class_of_site[site]];
        if (c->sites->sites.at[site].kind == KL_SITE_POLARITY)
            kl_site_choose(c->sites, site, kl_site_options(c->sites, site)->inverted != inverts,
                           key);
    }
}

/* Counts errors as a logarithm for each output, so that wholly right outputs stand out. */
static double loss_of(kl_bank *bank, const uint8_t *key)
{
    double loss = 0;
    kl_sim_set_key(&bank->sim, key);
    kl_bank_test(bank, bank->batches[0]);
    for (size_t output = 0; output < bank->sim.outputs; output++)
        loss += log1p(kl_block_count(&bank->wrong[output]));
    return loss;
}

static kl_status run(const kl_problem *problem, const kl_budget *budget, kl_attack_result *result,
                     kl_error *err)
{
    KL_SITES(sites);
    KL_TRY(kl_sites_lift(problem->locked, &sites, err));
    classes c = {.sites = &sites, .class_of_site = KL_NEW(&sites.pool, uint8_t, sites.sites.count)};
    const kl_fanouts fanouts = kl_netlist_fanouts(problem->locked, &sites.pool);
    if (sites.pool.failed)
        return kl_no_memory(err);
    classify(problem->locked, &fanouts, &c);
    if (!c.tried_classes)
        return kl_attack_conclude(result, KL_NOT_APPLICABLE, "there is no XOR key gate");

    KL_LOGIC(logic);
    KL_AUTO(kl_bank_free) kl_bank bank = {0};
    const kl_batch *batch;
    const kl_allowance allowance = {.oracle = problem->oracle, .limit = problem->max_queries};
    KL_TRY(kl_logic_within(problem->locked, budget, &logic, err));
    KL_TRY(kl_bank_start(&bank, &logic, allowance, problem->seed, err));
    KL_TRY(kl_bank_add_cloud(&bank, NULL, 1, &batch, err));
    if (problem->start_key)
        memcpy(result->key, problem->start_key, logic.keys);
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t reading = 0;
         reading >> c.tried_classes == 0 && least > 0 && !kl_budget_spent(budget); reading++) {
        read_key(&c, reading, result->key);
        const double loss = loss_of(&bank, result->key);
        best = loss < least ? reading : best;
        least = fmin(least, loss);
        result->iterations++;
    }
    read_key(&c, best, result->key);
    result->has_key = true;
    result->queries = bank.allowance.used;
    result->outcome = least > 0 ? KL_GUESSED : KL_APPROXIMATE;
    return KL_OK;
}

const kl_attack kl_attack_polarity = {
    .name = "polarity",
    .summary = "read XOR key gates by the kinds of their drivers, as the oracle confirms",
    .needs_oracle = true,
    .audit_rank = 5,
    .audit_share = 0.02,
    .run = run,
};
