/* Asks of each key bit whether a fitting key can differ from the candidate there. A "no" makes
 * the bit a constant, which shrinks every later formula. A "yes" gives a rival key, which the bank
 * mostly refutes without a miter. */
#include <string.h>

#include "dip/dip.h"

enum { CONFLICTS_PER_BIT = 1000 };

/* Marks in `loose` the bits where a rival that the bank cannot refute differs. */
static void probe_bit(kl_dip *dip, size_t bit, float cone_limit, bool *loose)
{
    kl_keyspace *space = &dip->space;
    while (!loose[bit] && !kl_budget_spent(dip->budget)) {
        const kl_lit flipped = space->key_lits[bit] ^ dip->key[bit];
        if (kl_solver_settled(&space->solver, flipped) <= KL_TRUE ||
            !kl_solver_knows(&space->solver, flipped))
            return;
        const kl_answer answer = kl_solver_possible(&space->solver, flipped, CONFLICTS_PER_BIT);
        if (answer == KL_NO)
            kl_keyspace_fix(space, bit, dip->key[bit]);
        if (answer != KL_YES)
            return;
        memcpy(dip->rival, dip->key, dip->logic.keys);
        kl_keyspace_read_key(space, dip->rival);
        kl_keyspace_settle(space);
        if (space->open_bits * 2 < space->compacted_bits)
            kl_keyspace_compact(space);
        if (!kl_dip_refute(dip, dip->rival, cone_limit))
            for (size_t other = 0; other < dip->logic.keys; other++)
                loose[other] |= dip->rival[other] != dip->key[other];
    }
}

void kl_dip_probe_bits(kl_dip *dip, float cone_limit)
{
    KL_SCRATCH(scratch);
    bool *loose = KL_NEW(&scratch, bool, dip->logic.keys);
    dip->space.pool.failed |= scratch.failed;
    for (size_t bit = 0; loose && bit < dip->logic.keys; bit++)
        probe_bit(dip, bit, cone_limit, loose);
}
