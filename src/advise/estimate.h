/* CoLA: what measuring each candidate lock would give, estimated from the netlist alone. */
#ifndef KL_ADVISE_ESTIMATE_H
#define KL_ADVISE_ESTIMATE_H

#include "netlist/netlist.h"

typedef struct {
    double alpha; /* from 0 to 1: the weight of area in the LSL */
    /* NULL for the default estimator, the name of a shipped one ("cola", which reads the picture,
     * or "features"), or a file that `train cola` wrote. */
    const char *model;
    /* NULL, or where to write the schematic as a PNG, with what swayed the network overlaid. The
     * default estimator is then "cola", and a model that reads no picture is refused. */
    const char *picture_path;
    bool fp32; /* runs in floats rather than in int8; the default estimator is then "cola" too */
} kl_estimate_options;

/* A candidate, as the study that the model learned from names it, and what to expect of it. */
typedef struct {
    const char *lock, *scheme, *size; /* as in kl_case: "xor near", "xor", "10%" */
    double key_bits, area_overhead, kcv, lsl;
    double holds; /* the chance that it resists the study's attacks */
} kl_estimated_lock;

typedef struct {
    kl_pool pool;
    /* Best first: those more likely to hold than not, then the rest, each by rising LSL. Last
     * come those whose scheme is expected to refuse the circuit, with NAN for every number. */
    KL_VECTOR(kl_estimated_lock) ranking;
    bool locked;       /* the netlist has key inputs */
    double holds;      /* the chance that its present lock resists; 0 where it has none */
    bool needs_lock;   /* false is CoLA's "needs no further lock"; the ranking is still filled in */
    const char *model; /* "cola" or "features": what the estimator reads */
    const char *trained_on; /* one line: the circuits, and the attacks with their budgets */
    const char *warning;    /* NULL, or why the model may not know this netlist */
} kl_estimate;

#define KL_ESTIMATE(name) KL_AUTO(kl_estimate_free) kl_estimate name = {0}

/* Takes milliseconds on one thread, so it has no budget. The caller frees the estimate, also after
 * a failure. */
kl_status kl_estimate_locks(const kl_netlist *netlist, const kl_estimate_options *options,
                            kl_estimate *estimate, kl_error *err);
void kl_estimate_free(kl_estimate *estimate);

#endif
