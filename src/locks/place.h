/* Where key gates go. */
#ifndef KL_LOCKS_PLACE_H
#define KL_LOCKS_PLACE_H

#include "locks/slack.h"

/* For each net, whether a lock may read it or, if it is a gate, edit it. False for what feeds a
 * clock or reset, key inputs, constants, plain wiring, dead logic and the inside of a flip-flop.
 * NULL where memory ran out. */
bool *kl_lock_usable_nets(const kl_netlist *netlist, kl_pool *pool);

/* The key bits asked for, or else one for each gate in the share to lock. */
size_t kl_lock_size(const kl_locking *locking);

/* Leaves the order to chance. */
kl_place_scorer kl_score_alike;

/* Scores by the output bits that a fault on the gate flips, beyond those that better gates do. */
kl_place_scorer kl_score_fault_impact;

/* Scores, from 0 to 1, by how far the faults of better gates drown one on the gate. */
kl_place_scorer kl_score_masking;

/* A truth table of this many inputs can be read from an oracle, whatever the lock. */
enum { KL_READABLE_INPUTS = 20 };

/* Fault impact for the output of a cone to be hidden, which counts for less where a constant would
 * mostly do for it, or where it has so few inputs that its truth table can be read. */
kl_place_scorer kl_score_cone_impact;

/* A gate with what it is sorted by. */
typedef struct {
    uint64_t group;
    double score;
    kl_net net;
} kl_sorted_gate;

/* By rising group, then falling score, then rising net. */
void kl_sort_gates(kl_sorted_gate *gates, size_t count);

/* Puts the best first; gates of equal score keep their order. */
kl_status kl_places_sort(const kl_locking *locking, kl_place_scorer *scorer, kl_ids gates,
                         kl_error *err);

typedef struct {
    const bool *usable;
    kl_ids gates; /* the best first; without an earlier lock's key gates */
    size_t bits;  /* as kl_lock_size has it */
    kl_slack slack;
} kl_places;

/* Ranks the gates by the scorer in the parameters, else by `fallback`, else at random. */
kl_status kl_places_find(const kl_locking *locking, kl_place_scorer *fallback, kl_places *places,
                         kl_error *err);

/* Refuses a lock that ended with fewer bits than were asked for, stating how many fit. A share of
 * the gates is met by as many as fit. */
kl_status kl_places_check(const kl_locking *locking, kl_error *err);

/* The same refusal, for a scheme that knows its room beforehand. */
kl_status kl_lock_refuse_size(const kl_locking *locking, size_t room, kl_error *err);

#endif
