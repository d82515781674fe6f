/* The key gates that several schemes insert. */
#ifndef KL_LOCKS_KEY_GATES_H
#define KL_LOCKS_KEY_GATES_H

#include "locks/place.h"

/* Puts a key gate of `kind`, KL_XOR or KL_XNOR, after the gate `net`, if the slack allows it. Where
 * that alone would invert the net under the key bit `value`, the gate before it is inverted too. */
bool kl_insert_xor(kl_locking *locking, kl_slack *slack, kl_net net, kl_kind kind, bool value);

/* Does so with a random kind and value on the gates from `first` on, until the key has `bits`.
 * Returns the place of the first gate that it did not try. */
size_t kl_insert_xors(kl_locking *locking, kl_places *places, size_t first, size_t bits);

/* Makes `net` a multiplexer on `key` that passes `right` when the key bit is `value`. */
void kl_define_choice(kl_netlist *netlist, kl_net net, kl_net key, bool value, kl_net right,
                      kl_net wrong);

/* A new net that is such a multiplexer, on a new key bit. */
kl_net kl_add_choice(kl_locking *locking, kl_net right, kl_net wrong);

/* Puts such a multiplexer after the gate `net`. */
void kl_insert_choice(kl_locking *locking, kl_net net, kl_net wrong);

#endif
