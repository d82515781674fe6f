/* Compares two nodes by the truth tables of the few gates before them. */
#ifndef KL_SIM_NEARBY_H
#define KL_SIM_NEARBY_H

#include "logic/aig.h"

/* True proves the two equal. False says nothing. */
bool kl_equal_nearby(const kl_aig *aig, kl_lit a, kl_lit b);

#endif
