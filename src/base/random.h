#ifndef KL_BASE_RANDOM_H
#define KL_BASE_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SplitMix64, or the operating system's generator where the draws are secrets. */
typedef struct {
    uint64_t state;
    bool system;
} kl_random;

#define KL_RANDOM_STEP 0x9e3779b97f4a7c15U

/* Scrambles a 64-bit word, or a vector of them, in place and one to one. */
#define KL_MIX(x)                                     \
    ((x) = ((x) ^ ((x) >> 30)) * 0xbf58476d1ce4e5b9U, \
     (x) = ((x) ^ ((x) >> 27)) * 0x94d049bb133111ebU, (x) ^= (x) >> 31)

static inline uint64_t kl_mix(uint64_t x)
{
    return KL_MIX(x);
}

static inline kl_random kl_random_seeded(uint64_t seed)
{
    return (kl_random){.state = kl_mix(seed + 1)};
}

static inline kl_random kl_random_system(void)
{
    return (kl_random){.system = true};
}

uint64_t kl_random_from_system(void);

static inline uint64_t kl_random_next(kl_random *random)
{
    return random->system ? kl_random_from_system() : kl_mix(random->state += KL_RANDOM_STEP);
}

/* From 0 to bound - 1. */
static inline uint32_t kl_random_below(kl_random *random, size_t bound)
{
    return (uint32_t)(((kl_random_next(random) >> 32) * bound) >> 32);
}

static inline bool kl_random_bit(kl_random *random)
{
    return kl_random_next(random) >> 63;
}

/* In [0, 1). */
static inline double kl_random_unit(kl_random *random)
{
    return (double)(kl_random_next(random) >> 11) * 0x1p-53;
}

void kl_random_shuffle(kl_random *random, uint32_t *items, size_t count);

#endif
