/* IcySAT-II of Shamsi, Pan and Jin, ICCAD 2019: unroll the loops, and treat their first states as
 * inputs that the oracle ignores. kl_logic unrolls every netlist so, which leaves nothing to add
 * to the plain loop. */
#include "attacks/dip_attack.h"

const kl_attack kl_attack_icysat = {
    .name = "icysat",
    .summary = "the SAT attack on unrolled loops; admits keys that leave harmless loops",
    .needs_oracle = true,
    .run = kl_dip_attack_plain,
};
