/* The changes by which CoLA makes many training pictures of one. */
#ifndef KL_DRAW_AUGMENT_H
#define KL_DRAW_AUGMENT_H

#include "base/random.h"
#include "draw/picture.h"

typedef enum {
    KL_AUGMENT_BLUR,
    KL_AUGMENT_SHARPEN,
    KL_AUGMENT_FLIP, /* top to bottom, left to right, or both */
    KL_AUGMENT_NOISE,
    KL_AUGMENT_BRIGHTNESS, /* by up to 15% */
    KL_AUGMENT_ROTATE,     /* by up to 15 degrees */
    KL_AUGMENTATIONS,
} kl_augmentation;

/* `changed` must not be `picture`. */
void kl_picture_augment(const kl_picture *picture, kl_augmentation how, kl_random *random,
                        kl_picture *changed);

#endif
