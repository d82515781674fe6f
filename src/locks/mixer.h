/* The output network of a redacted tile: a keyed mesh of XORs that every wrong setting fills with
 * noise.
 *
 * Each cell adds one of two lanes to a third, as its key bit says, and none can be switched off.
 * The cells and their bits are drawn at random. The taps are solved for afterwards: a few nets near
 * the end whose sum, under just those bits, cancels down to one lane's input. So no second half
 * mirrors the first, and a key that is wrong in a few bits is no closer than a random one. */
#ifndef KL_LOCKS_MIXER_H
#define KL_LOCKS_MIXER_H

#include "locks/lock.h"

/* The proof of the right key grows exponentially with the lanes, and steeply with the layers. */
enum { KL_MIXER_LANES = 24, KL_MIXER_LAYERS = 4 };
enum { KL_MIXER_FULL_BITS = KL_MIXER_LAYERS * (KL_MIXER_LANES - 2) };

/* The lanes that `bits` mix well. */
size_t kl_mixer_width(size_t bits);

/* A bound on the gates along a path through such a mixer. */
uint32_t kl_mixer_depth(size_t bits);

/* Mixes `width` lanes, two or more, with exactly `bits` new key bits. Redefines each of the `count`
 * nets in `exits` so that under the right key it repeats the lane of the same index. The other
 * lanes are salt. Where memory runs out, a pool is marked. */
void kl_mixer_build(kl_locking *locking, const kl_net *lanes, size_t width, const kl_net *exits,
                    size_t count, size_t bits);

#endif
