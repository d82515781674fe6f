/* Muon (Jordan et al., 2024): a weight matrix moves along its momentum with all singular values
 * set near 1, so that rare directions learn as fast as common ones. */
#ifndef KL_LEARN_MUON_H
#define KL_LEARN_MUON_H

#include "learn/compute.h"
#include "learn/params.h"

/* Stands in for kl_adam_step, at the same rates. Vectors and thin matrices take Adam's step, and
 * the momentum is Adam's, so a checkpoint holds the whole state. */
kl_status kl_muon_step(kl_compute *compute, kl_params *params, kl_adam adam, kl_error *err);

#endif
