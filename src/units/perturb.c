#include "units/find.h"
#include "units/skew.h"

#define MAX_CHANCE 0.25

/* A node's inputs among the compared ones, folded into one word. */
typedef struct {
    uint64_t compared;
    bool foreign; /* it also reads another input, or the unit */
    bool keyed;
} support;

static void mark_sources(const kl_units *units, const kl_unit *unit, support *supports)
{
    const kl_logic *logic = &units->probe.logic;
    for (size_t node = 1; node < kl_logic_key_node(logic, 0); node++)
        supports[node].foreign = true;
    for (size_t bit = 0, count = 0; bit < logic->keys; bit++) {
        const uint32_t partner = units->partners[bit];
        supports[kl_logic_key_node(logic, bit)] = (support){0, unit->bits[bit], true};
        if (unit->bits[bit] && partner - 1 < logic->inputs && supports[partner].foreign)
            supports[partner] = (support){.compared = (uint64_t)1 << count++ % 64};
    }
}

kl_status kl_unit_find_perturb(const kl_units *units, const kl_unit *unit, kl_lit *perturb,
                               bool *keyed, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_logic *logic = &units->probe.logic;
    support *supports = KL_NEW(&scratch, support, logic->aig.nodes.count);
    const double *chances = kl_skew_chances(&logic->aig, &scratch);
    if (scratch.failed)
        return kl_no_memory(err);
    mark_sources(units, unit, supports);
    *perturb = KL_FALSE;
    int widest = KL_MIN_UNIT_BITS - 1;
    for (size_t index = kl_logic_first_gate(logic); index < logic->aig.nodes.count; index++) {
        support *own = &supports[index];
        for (unsigned pin = 0; pin < 3; pin++) {
            const support *source = &supports[kl_node_of(logic->aig.nodes.at[index].in[pin])];
            *own = (support){own->compared | source->compared, own->foreign || source->foreign,
                             own->keyed || source->keyed};
        }
        const kl_lit rare = kl_skew_rare(chances, index);
        const int width = __builtin_popcountll(own->compared);
        if (!own->foreign && units->has_net[index] && chances[rare] <= MAX_CHANCE &&
            (width > widest || (width == widest && chances[rare] < chances[*perturb]))) {
            widest = width;
            *perturb = rare;
        }
    }
    *keyed = supports[kl_node_of(*perturb)].keyed;
    return KL_OK;
}
