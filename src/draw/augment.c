#include "draw/augment.h"

#include <math.h>
#include <string.h>

#include "base/simd.h"

enum { SIDE = KL_PICTURE_SIDE, ROW_BYTES = SIDE * KL_INKS, NOISE_LEVELS = 32 };

#define MOST_BRIGHTENING 0.15
#define MOST_RADIANS (15 * M_PI / 180)

KL_INLINE uint8_t clamped(int16_t value)
{
    return (uint8_t)KL_MIN(KL_MAX(value, 0), UINT8_MAX);
}

/* In [-1, 1). */
static double either_way(kl_random *random)
{
    return 2 * kl_random_unit(random) - 1;
}

/* Moves each pixel `eighths` / 8 of the way to the mean of its four neighbours, or away from it. */
KL_SIMD static void blend(const kl_picture *picture, int16_t eighths, kl_picture *changed)
{
    *changed = *picture;
    const uint8_t *restrict from = (const uint8_t *)picture;
    uint8_t *restrict to = (uint8_t *)changed;
    for (size_t y = 1; y < SIDE - 1; y++) {
        for (size_t i = y * ROW_BYTES + KL_INKS; i < (y + 1) * ROW_BYTES - KL_INKS; i++) {
            const int around =
                from[i - KL_INKS] + from[i + KL_INKS] + from[i - ROW_BYTES] + from[i + ROW_BYTES];
            const int16_t step = (int16_t)((around - 4 * from[i]) * eighths);
            to[i] = clamped((int16_t)(from[i] + step / 32));
        }
    }
}

KL_SIMD static void flip(const kl_picture *restrict picture, bool rows, bool columns,
                         kl_picture *restrict changed)
{
    for (int y = 0; y < SIDE; y++) {
        const uint8_t(*from)[KL_INKS] = picture->inks[rows ? SIDE - 1 - y : y];
        if (columns)
            for (int x = 0; x < SIDE; x++)
                memcpy(changed->inks[y][x], from[SIDE - 1 - x], KL_INKS);
        else
            memcpy(changed->inks[y], from, ROW_BYTES);
    }
}

KL_SIMD static void add_noise(const kl_picture *picture, uint64_t seed, kl_picture *changed)
{
    const uint8_t *restrict from = (const uint8_t *)picture;
    uint8_t *restrict to = (uint8_t *)changed;
    for (size_t word = 0; word < sizeof *picture / sizeof seed; word++) {
        uint64_t bits = seed + word;
        KL_MIX(bits);
        memcpy(to + word * sizeof bits, &bits, sizeof bits);
    }
    for (size_t i = 0; i < sizeof *picture; i++)
        to[i] = clamped((int16_t)(from[i] + to[i] % NOISE_LEVELS - NOISE_LEVELS / 2));
}

KL_SIMD static void brighten(const kl_picture *picture, double factor, kl_picture *changed)
{
    const uint8_t *restrict from = (const uint8_t *)picture;
    uint8_t *restrict to = (uint8_t *)changed;
    const uint16_t gain = (uint16_t)(factor * 128);
    for (size_t i = 0; i < sizeof *picture; i++)
        to[i] = clamped((int16_t)((uint16_t)(from[i] * gain) / 128));
}

/* Takes the nearest pixel, in 16.16 fixed point. What turns in from outside is blank. */
static void rotate(const kl_picture *picture, double radians, kl_picture *changed)
{
    enum { ONE = 1 << 16, HALF = SIDE / 2 };
    const int32_t cosine = (int32_t)(cos(radians) * ONE), sine = (int32_t)(sin(radians) * ONE);
    memset(changed, 0, sizeof *changed);
    for (int y = 0; y < SIDE; y++) {
        int32_t u = HALF * (ONE - cosine) + (y - HALF) * sine + ONE / 2;
        int32_t v = HALF * (ONE + sine) + (y - HALF) * cosine + ONE / 2;
        for (int x = 0; x < SIDE; x++, u += cosine, v -= sine)
            if ((uint32_t)u < SIDE * ONE && (uint32_t)v < SIDE * ONE)
                memcpy(changed->inks[y][x], picture->inks[(uint32_t)v / ONE][(uint32_t)u / ONE],
                       KL_INKS);
    }
}

void kl_picture_augment(const kl_picture *picture, kl_augmentation how, kl_random *random,
                        kl_picture *changed)
{
    const uint32_t degree = 1 + kl_random_below(random, 3);
    switch (how) {
    case KL_AUGMENT_BLUR:
        blend(picture, (int16_t)(2 * degree), changed);
        break;
    case KL_AUGMENT_SHARPEN:
        blend(picture, (int16_t)(-2 * (int)degree), changed);
        break;
    case KL_AUGMENT_FLIP:
        flip(picture, degree & 1, degree & 2, changed);
        break;
    case KL_AUGMENT_NOISE:
        add_noise(picture, kl_random_next(random), changed);
        break;
    case KL_AUGMENT_BRIGHTNESS:
        brighten(picture, 1 + MOST_BRIGHTENING * either_way(random), changed);
        break;
    default:
        rotate(picture, MOST_RADIANS * either_way(random), changed);
    }
}
