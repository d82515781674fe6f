#include "sim/block.h"

/* Draws on the lanes of one vector what kl_random_next would draw one by one. */
KL_INLINE kl_block draw(uint64_t *state)
{
    kl_block x = (kl_block){1, 2, 3, 4, 5, 6, 7, 8} * KL_RANDOM_STEP + *state;
    *state += KL_WORDS * KL_RANDOM_STEP;
    KL_MIX(x);
    return x;
}

KL_SIMD static void fill(uint64_t state, kl_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        blocks[i] = draw(&state);
}

void kl_blocks_random(kl_random *random, kl_block *blocks, size_t count)
{
    fill(kl_random_next(random), blocks, count);
}

KL_SIMD static void perturb(uint64_t state, kl_block *blocks, size_t count, unsigned rarity)
{
    for (size_t i = 0; i < count; i++) {
        kl_block flips = kl_block_of(true);
        for (unsigned round = 0; round < rarity; round++)
            flips &= draw(&state);
        blocks[i] ^= flips;
    }
}

void kl_blocks_perturb(kl_random *random, kl_block *blocks, size_t count, unsigned rarity)
{
    perturb(kl_random_next(random), blocks, count, rarity);
}

void kl_blocks_spread(const uint8_t *pattern, kl_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        blocks[i] = kl_block_of(pattern[i]);
}

void kl_blocks_spread_random(kl_random *random, kl_block *blocks, size_t count)
{
    kl_block lanes;
    kl_blocks_random(random, &lanes, 1);
    for (size_t i = 0; i < count; i++)
        blocks[i] = lanes;
}

void kl_blocks_pick(const kl_block *blocks, size_t count, size_t lane, uint8_t *pattern)
{
    for (size_t i = 0; i < count; i++)
        pattern[i] = kl_lane(&blocks[i], lane);
}

void kl_blocks_copy_lanes(const kl_block *from, size_t from_lane, kl_block *to, size_t to_lane,
                          size_t lanes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lanes == KL_LANES)
            to[i] = from[i];
        else
            for (size_t lane = 0; lane < lanes; lane++)
                kl_lane_set(&to[i], to_lane + lane, kl_lane(&from[i], from_lane + lane));
}

void kl_blocks_neighbours(kl_random *random, const uint8_t *pattern, kl_block *blocks, size_t count)
{
    kl_blocks_spread(pattern, blocks, count);
    for (size_t lane = 1; count && lane < KL_LANES; lane++)
        kl_lane_flip(&blocks[kl_random_below(random, count)], lane);
}

KL_SIMD static void differ(const kl_block *first, const kl_block *second, size_t count,
                           kl_block *lanes)
{
    kl_block any = {0};
    for (size_t i = 0; i < count; i++)
        any |= first[i] ^ second[i];
    *lanes = any;
}

bool kl_blocks_differ(const kl_block *first, const kl_block *second, size_t count, kl_block *lanes)
{
    differ(first, second, count, lanes);
    return kl_block_any(lanes);
}

KL_SIMD static uint64_t distance(const kl_block *first, const kl_block *second, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        const kl_block wrong = first[i] ^ second[i];
        bits += kl_block_count(&wrong);
    }
    return bits;
}

uint64_t kl_blocks_distance(const kl_block *first, const kl_block *second, size_t count)
{
    return distance(first, second, count);
}

KL_SIMD static uint64_t count_ones(const kl_block *blocks, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += kl_block_count(&blocks[i]);
    return bits;
}

uint64_t kl_blocks_count(const kl_block *blocks, size_t count)
{
    return count_ones(blocks, count);
}
