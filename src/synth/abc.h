/* Resynthesis and mapping by ABC, as a subprocess. Threads may each run their own. */
#ifndef KL_SYNTH_ABC_H
#define KL_SYNTH_ABC_H

#include "base/budget.h"
#include "netlist/netlist.h"

typedef enum {
    KL_GATES_TITAN,   /* BUF, NOT and the six two-input gates */
    KL_GATES_RICH,    /* those, MUX, gates of 3 and 4 inputs, and AOI and OAI cells as LUTs */
    KL_GATES_LIBRARY, /* the netlist's own cells where their areas are known, else Titan's gates */
} kl_gate_set;

/* Zero means the default in every field. The texts are ABC's commands, so never a user's. */
typedef struct {
    const char *recipe; /* runs before the mapping; "strash; dc2; dch" */
    /* "amap", with -m for Titan's gates; "map -a" where the circuit is too deep for that. Never
     * use -m with a set that has a MUX: ABC 1.01 then maps wrongly. */
    const char *mapping;
    kl_gate_set gates;
} kl_abc_params;

/* Fills the empty `result` with a netlist of the same ports, keys and flip-flops, whose logic ABC
 * has rebuilt. Clocks and resets are left alone, and loops are cut for ABC and closed again. Fails
 * as KL_UNAVAILABLE where ABC is missing or the budget runs out. `params` may be NULL. */
kl_status kl_abc_run(const kl_netlist *netlist, const kl_abc_params *params,
                     const kl_budget *budget, kl_netlist *result, kl_error *err);

#endif
