/* What a netlist computes under full scan, as a graph with no loops. Simulation and SAT both
 * start here, so that the meaning of a gate is written once. */
#ifndef KL_LOGIC_LOGIC_H
#define KL_LOGIC_LOGIC_H

#include "base/budget.h"
#include "logic/aig.h"
#include "netlist/netlist.h"

/* The sources are the data inputs, then the loop states, then the key bits.
 *
 * A loop is unrolled from an unknown state until any signal that can settle has done so. An
 * output that still depends on a loop state therefore remembers or oscillates, and is right only
 * if it is right whatever the states hold. */
typedef struct {
    kl_aig aig; /* holds no gate that the outputs do not need */
    size_t inputs, states, keys;
    kl_ids outputs; /* literals */
} kl_logic;

#define KL_LOGIC(name) KL_AUTO(kl_logic_free) kl_logic name = {0}

void kl_logic_free(kl_logic *logic);

/* With a key, its bits become constants and `logic->keys` is 0. `logic` must be empty. */
kl_status kl_logic_from_netlist(const kl_netlist *netlist, const uint8_t *key, kl_logic *logic,
                                kl_error *err);

/* The same with no key, for a search that ends with `budget`: once that is spent, loops are no
 * longer unrolled. */
kl_status kl_logic_within(const kl_netlist *netlist, const kl_budget *budget, kl_logic *logic,
                          kl_error *err);

/* Copies the cones of `outputs` into `logic`, whose counts of sources the caller has set to match
 * the first nodes of `aig`. */
kl_status kl_logic_extract(const kl_aig *aig, const kl_lit *outputs, size_t count, kl_logic *logic,
                           kl_error *err);

/* Builds `logic` inside `aig`. `map` has an entry for each node of `logic`: the caller sets those
 * of the sources, and the rest are filled in. */
void kl_logic_instantiate(const kl_logic *logic, kl_aig *aig, kl_lit *map);

/* Builds one gate of a netlist on the literals of its fan-ins, where `lits` is indexed by net. */
kl_lit kl_logic_gate(kl_aig *aig, const kl_netlist *netlist, kl_net net, const kl_lit *lits);

static inline size_t kl_logic_sources(const kl_logic *logic)
{
    return logic->inputs + logic->states + logic->keys;
}

static inline uint32_t kl_logic_key_node(const kl_logic *logic, size_t bit)
{
    return (uint32_t)(1 + logic->inputs + logic->states + bit);
}

static inline uint32_t kl_logic_first_gate(const kl_logic *logic)
{
    return (uint32_t)(1 + kl_logic_sources(logic));
}

#endif
