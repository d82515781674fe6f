/* Shamsi et al., GLSVLSI 2017. A path's end is fed back to its start, and each wire of the loop
 * gets a key multiplexer, so that any of them could be the false one. */
#include "locks/wiring.h"

enum { DEFAULT_LENGTH = 4, LOAD_DRAWS = 16 };

/* A gate that only the loop reads must feed it; a false reader elsewhere hides that. */
static void add_load(kl_wiring *wiring, kl_net net)
{
    const size_t later = wiring->decoys.rank[net] + 1;
    for (int draw = 0; draw < LOAD_DRAWS && later < wiring->ranked; draw++) {
        const size_t rank =
            later + kl_random_below(wiring->locking->random, wiring->ranked - later);
        kl_wire wire;
        if (kl_wiring_draw(wiring, wiring->decoys.by_rank[rank], &wire) &&
            kl_wiring_may_feed(wiring, net, wire) && kl_wiring_lock(wiring, wire, net, false))
            return;
    }
}

static void add_loop(kl_wiring *wiring, const kl_wire *path, size_t length)
{
    if (!kl_wiring_lock(wiring, path[length - 1], path[0].sink, true))
        return;
    for (size_t i = 0; i + 1 < length && kl_wiring_bits_left(wiring); i++) {
        kl_net decoy;
        if (kl_wiring_decoys(wiring, path[i].sink, 1, &decoy, 1))
            kl_wiring_lock(wiring, path[i], decoy, false);
    }
    for (size_t i = 0; i + 1 < length && kl_wiring_bits_left(wiring); i++)
        if (!wiring->readers[path[i].source])
            add_load(wiring, path[i].source);
}

static kl_status apply(kl_locking *locking, kl_error *err)
{
    const size_t length =
        locking->params->loop_length ? locking->params->loop_length : DEFAULT_LENGTH;
    kl_wiring wiring;
    KL_TRY(kl_wiring_start(locking, 1, &wiring, err));
    kl_wire *path = KL_NEW(locking->pool, kl_wire, length);
    if (!path)
        return kl_no_memory(err);
    /* Shorter loops make up for what a shallow or crowded circuit lacks. */
    for (size_t shortest = length; shortest; shortest--)
        for (size_t i = 0; i < wiring.places.gates.count && kl_wiring_bits_left(&wiring); i++) {
            const size_t found = kl_wiring_path(&wiring, wiring.places.gates.at[i], path, length);
            if (found >= shortest)
                add_loop(&wiring, path, found);
        }
    return kl_places_check(locking, err);
}

const kl_lock kl_lock_rnd_cycle = {
    .name = "rnd-cycle",
    .summary = "add false loops, all of which the right key opens",
    .apply = apply,
};
