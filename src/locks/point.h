/* What point-function locks share: each compares some inputs with the key and flips one output. */
#ifndef KL_LOCKS_POINT_H
#define KL_LOCKS_POINT_H

#include "locks/lock.h"

typedef struct {
    kl_locking *locking;
    kl_net output;
    size_t width;
    kl_net *inputs; /* `width` of them, drawn first from those that the output depends on */
} kl_point_function;

/* Chooses the output and the inputs, for a lock with `rows` key bits for each input. With
 * `in_pairs` the width is even, for which an odd number of inputs lends one twice. */
kl_status kl_point_start(kl_locking *locking, size_t rows, bool in_pairs, kl_point_function *point,
                         kl_error *err);

/* The calls below take and return arrays of `width` items in the locking's pool, and pass NULL on
 * where memory ran out, which marks that pool. */

uint8_t *kl_point_draw_pattern(const kl_point_function *point);

/* Declares a row of key inputs whose right values are `pattern`. */
kl_net *kl_point_add_keys(const kl_point_function *point, const uint8_t *pattern);

/* Whether each input equals its key bit or, where `inverted` is given and holds a 1, differs. */
kl_net *kl_point_compare(const kl_point_function *point, const kl_net *keys,
                         const uint8_t *inverted);

/* Whether each of `nets` equals its bit of a hard-wired pattern. */
kl_net *kl_point_match(const kl_point_function *point, const kl_net *nets, const uint8_t *pattern);

/* A balanced tree of two-input gates over `count` nets, which it overwrites. */
kl_net kl_point_tree(const kl_point_function *point, kl_kind kind, kl_net *nets, size_t count);

static inline kl_net kl_point_all(const kl_point_function *point, kl_net *nets)
{
    return kl_point_tree(point, KL_AND, nets, point->width);
}

/* 1 unless `keys` hold `pattern`. */
kl_net kl_point_key_is_wrong(const kl_point_function *point, const kl_net *keys,
                             const uint8_t *pattern);

/* Inverts the output wherever `flip` is 1. */
void kl_point_flip(const kl_point_function *point, kl_net flip);

#endif
