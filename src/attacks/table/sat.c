/* The SAT attack of Subramanyan, Ray and Malik, HOST 2015. */
#include "attacks/dip_attack.h"

const kl_attack kl_attack_sat = {
    .name = "sat",
    .summary = "rule out wrong keys with distinguishing inputs",
    .needs_oracle = true,
    .audit_rank = 50,
    .audit_share = 0.5,
    .audit_max_bits = 3500,
    .run = kl_dip_attack_plain,
};
