#include <math.h>
#include <png.h>

#include "base/file.h"
#include "draw/picture.h"

enum { SIDE = KL_PICTURE_SIDE, RGB = 3, GLOW_RADIUS = 4 };

/* The share of red, green and blue that each ink takes from white paper. */
static const float absorbed[KL_INKS][RGB] = {
    [KL_INK_WIRE] = {0.55F, 0.55F, 0.5F},
    [KL_INK_GATE] = {1, 0.8F, 0.15F},
    [KL_INK_SWITCH] = {1, 0.35F, 0.9F},
    [KL_INK_KEY] = {0.05F, 1, 1},
};
static const float glow_absorbed[RGB] = {0, 0.2F, 1};

/* Single pixels' gradients are noisy; their neighbourhoods' sums are not. Returns the largest. */
static float spread_glow(const kl_saliency *saliency, kl_saliency *glow)
{
    float largest = 0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            for (int v = KL_MAX(y - GLOW_RADIUS, 0); v <= KL_MIN(y + GLOW_RADIUS, SIDE - 1); v++)
                for (int u = KL_MAX(x - GLOW_RADIUS, 0); u <= KL_MIN(x + GLOW_RADIUS, SIDE - 1);
                     u++)
                    glow->at[y][x] += saliency->at[v][u];
            largest = fmaxf(largest, glow->at[y][x]);
        }
    }
    return largest;
}

static void paint(const uint8_t inks[KL_INKS], float glow, uint8_t colour[RGB])
{
    for (int c = 0; c < RGB; c++) {
        float light = 1 - glow * glow_absorbed[c];
        for (int ink = 0; ink < KL_INKS; ink++)
            light *= 1 - sqrtf((float)inks[ink] / UINT8_MAX) * absorbed[ink][c];
        colour[c] = (uint8_t)(UINT8_MAX * light);
    }
}

kl_status kl_picture_write(const kl_picture *picture, const kl_saliency *saliency, const char *path,
                           kl_error *err)
{
    KL_SCRATCH(pool);
    kl_saliency *glow = KL_NEW(&pool, kl_saliency, 1);
    uint8_t(*colours)[SIDE][RGB] = kl_pool_take(&pool, SIDE, sizeof *colours);
    if (pool.failed)
        return kl_no_memory(err);
    const float largest = saliency ? spread_glow(saliency, glow) : 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            paint(picture->inks[y][x], largest > 0 ? glow->at[y][x] / largest : 0, colours[y][x]);

    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_stdio(&image, out.stream, 0, colours, 0, NULL))
        return kl_fail(err, KL_UNAVAILABLE, "%s: %s", path, image.message);
    return kl_output_commit(&out, err);
}
