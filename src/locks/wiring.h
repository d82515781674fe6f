/* What the locks that add false wires share. Nets are ranked in one random topological order, so a
 * decoy of lower rank than its sink closes no loop, and one that the sink feeds always does. */
#ifndef KL_LOCKS_WIRING_H
#define KL_LOCKS_WIRING_H

#include "locks/camouflage_decoys.h"
#include "locks/look_alike.h"
#include "locks/place.h"

/* A gate's pin with the net that drove it at the start. */
typedef struct {
    kl_net source, sink;
    uint32_t pin;
} kl_wire;

typedef struct {
    kl_locking *locking;
    kl_places places;
    kl_decoys decoys;
    const kl_twin *twins; /* by net, for attack-aware placement; else NULL */
    size_t nets, ranked;  /* at the start; and how many of them have a rank */
    uint32_t *readers;    /* by net: the outputs and pins that read it under any key */
} kl_wiring;

/* Refuses more than `bits_per_gate` key bits for each gate that can be locked. */
kl_status kl_wiring_start(kl_locking *locking, double bits_per_gate, kl_wiring *wiring,
                          kl_error *err);

static inline size_t kl_wiring_bits_left(const kl_wiring *wiring)
{
    return wiring->places.bits - KL_MIN(wiring->places.bits, wiring->locking->key.count);
}

/* Draws up to `wanted` distinct decoys that `sink` has the slack to read through `gates` more
 * gates, and that close no loop. Returns how many it found. */
size_t kl_wiring_decoys(kl_wiring *wiring, kl_net sink, uint32_t gates, kl_net *drawn,
                        size_t wanted);

/* Draws a wire into `sink` that has no multiplexer yet; false where there is none. */
bool kl_wiring_draw(kl_wiring *wiring, kl_net sink, kl_wire *wire);

/* Draws a path of up to `length` such wires that ends in `sink`, last wire first. Returns how many
 * wires it has. */
size_t kl_wiring_path(kl_wiring *wiring, kl_net sink, kl_wire *path, size_t length);

/* Whether `net` would be a new driver for the wire's gate, and lies before it. */
bool kl_wiring_may_feed(const kl_wiring *wiring, kl_net net, kl_wire wire);

/* Makes the wire's gate read `choice`, a multiplexer on the wire's source. */
void kl_wiring_reroute(kl_wiring *wiring, kl_wire wire, kl_net choice);

/* Puts a multiplexer with a new key bit on the wire, if the slack allows it. With `closes_loop`,
 * `wrong` is a net that the wire's gate feeds. */
bool kl_wiring_lock(kl_wiring *wiring, kl_wire wire, kl_net wrong, bool closes_loop);

#endif
