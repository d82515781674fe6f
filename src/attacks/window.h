/* Untestable stuck-at faults in the logic around one key bit. What enters the window is free and
 * what leaves it is observed, so a fault that is untestable here is so in the whole circuit. */
#ifndef KL_ATTACKS_WINDOW_H
#define KL_ATTACKS_WINDOW_H

#include "base/budget.h"
#include "logic/flow.h"

/* Serves one thread. */
typedef struct {
    const kl_logic *logic;
    const kl_readers *readers;
    const uint8_t *key; /* by bit: 0, 1 or KL_OPEN */
    const kl_budget *budget;
    kl_lit *map; /* zeroed, by node; left so after each call */
} kl_windows;

/* Counts the faults that are testable under one value of `bit` and proved untestable under the
 * other, by that other value. It stops once one count is well ahead. */
kl_status kl_window_count_untestable(const kl_windows *windows, size_t bit, size_t counts[2],
                                     kl_error *err);

#endif
