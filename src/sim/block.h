/* Patterns in bit-parallel form. A block holds one signal's value in 512 patterns, its lanes. A
 * batch is one block for each signal, and batches follow each other in memory. */
#ifndef KL_SIM_BLOCK_H
#define KL_SIM_BLOCK_H

#include "base/random.h"
#include "base/simd.h"
#include "netlist/table.h"

enum { KL_WORDS = 8, KL_LANES = 64 * KL_WORDS };

typedef uint64_t kl_block __attribute__((vector_size(8 * KL_WORDS), aligned(8 * KL_WORDS)));

static inline size_t kl_batches_for(size_t patterns)
{
    return (patterns + KL_LANES - 1) / KL_LANES;
}

KL_INLINE kl_block kl_block_of(bool value)
{
    return (kl_block){0} - (uint64_t)value;
}

/* Has a 1 in each of the first `count` lanes. */
KL_INLINE kl_block kl_block_first(size_t count)
{
    kl_block block = {0};
    for (size_t word = 0; word * 64 < count; word++)
        block[word] = count >= (word + 1) * 64 ? UINT64_MAX : ((uint64_t)1 << count % 64) - 1;
    return block;
}

/* Each lane has that bit of its own number, so the first nine make all rows of a truth table. */
KL_INLINE kl_block kl_block_counting(size_t bit)
{
    kl_block block;
    for (size_t word = 0; word < KL_WORDS; word++)
        block[word] = kl_table_of_pin(bit, word);
    return block;
}

KL_INLINE bool kl_lane(const kl_block *block, size_t lane)
{
    return (*block)[lane / 64] >> (lane % 64) & 1;
}

KL_INLINE void kl_lane_flip(kl_block *block, size_t lane)
{
    (*block)[lane / 64] ^= (uint64_t)1 << (lane % 64);
}

KL_INLINE void kl_lane_set(kl_block *block, size_t lane, bool value)
{
    (*block)[lane / 64] ^= (uint64_t)(kl_lane(block, lane) != value) << (lane % 64);
}

KL_INLINE bool kl_block_any(const kl_block *block)
{
    uint64_t any = 0;
    for (int word = 0; word < KL_WORDS; word++)
        any |= (*block)[word];
    return any != 0;
}

KL_INLINE unsigned kl_block_count(const kl_block *block)
{
    unsigned count = 0;
    for (int word = 0; word < KL_WORDS; word++)
        count += (unsigned)__builtin_popcountll((*block)[word]);
    return count;
}

/* The first lane at or after `from` that holds a 1, or KL_LANES. */
KL_INLINE size_t kl_block_next(const kl_block *block, size_t from)
{
    for (size_t word = from / 64; word < KL_WORDS; word++) {
        const uint64_t bits =
            (*block)[word] & (word == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX);
        if (bits)
            return word * 64 + (size_t)__builtin_ctzll(bits);
    }
    return KL_LANES;
}

/* The same, but going round to lane 0; the block must hold a 1. */
KL_INLINE size_t kl_block_next_around(const kl_block *block, size_t from)
{
    const size_t lane = kl_block_next(block, from);
    return lane < KL_LANES ? lane : kl_block_next(block, 0);
}

/* Copies a run of lanes, in each of `count` blocks. */
void kl_blocks_copy_lanes(const kl_block *from, size_t from_lane, kl_block *to, size_t to_lane,
                          size_t lanes, size_t count);

void kl_blocks_random(kl_random *random, kl_block *blocks, size_t count);

/* Makes each lane all 0s or all 1s. */
void kl_blocks_spread_random(kl_random *random, kl_block *blocks, size_t count);

/* Flips each bit with a chance of 2^-rarity. */
void kl_blocks_perturb(kl_random *random, kl_block *blocks, size_t count, unsigned rarity);

/* Between a batch and one pattern of 0s and 1s: fills all lanes with it, or reads one lane. */
void kl_blocks_spread(const uint8_t *pattern, kl_block *blocks, size_t count);
void kl_blocks_pick(const kl_block *blocks, size_t count, size_t lane, uint8_t *pattern);

/* Keeps `pattern` in lane 0, and flips one random bit of it in each other lane. */
void kl_blocks_neighbours(kl_random *random, const uint8_t *pattern, kl_block *blocks,
                          size_t count);

/* The lanes in which two batches differ. Returns whether there is one. */
bool kl_blocks_differ(const kl_block *first, const kl_block *second, size_t count, kl_block *lanes);

/* The number of 1s in all the blocks. */
uint64_t kl_blocks_count(const kl_block *blocks, size_t count);

/* The number of bits in which they differ. */
uint64_t kl_blocks_distance(const kl_block *first, const kl_block *second, size_t count);

#endif
