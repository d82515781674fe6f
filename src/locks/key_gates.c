#include "locks/key_gates.h"

static bool has_inverse_kind(kl_kind kind)
{
    return kind >= KL_BUF && kind <= KL_XNOR;
}

/* Folds the inversion into the gate where it can: a new inverter would give the key bit away. */
static kl_net invert(kl_netlist *netlist, kl_net net)
{
    kl_gate *gate = &netlist->gates.at[net];
    if (!has_inverse_kind(gate->kind))
        return KL_ADD_GATE(netlist, KL_NOT, net);
    if (gate->kind == KL_NOT)
        return kl_fanins(netlist, net)[0];
    gate->kind = kl_opposite_kind(gate->kind);
    gate->cell = KL_NO_CELL;
    return net;
}

bool kl_insert_xor(kl_locking *locking, kl_slack *slack, kl_net net, kl_kind kind, bool value)
{
    kl_netlist *netlist = locking->netlist;
    if (!kl_slack_take(slack, net, has_inverse_kind(netlist->gates.at[net].kind) ? 1 : 2, KL_NONE))
        return false;
    const kl_net key = kl_locking_add_key(locking, value);
    kl_net source = kl_netlist_detach(netlist, net);
    if (netlist->pool.failed)
        return false;
    if (value != (kind == KL_XNOR))
        source = invert(netlist, source);
    else if (netlist->gates.at[source].kind == KL_BUF)
        source = kl_fanins(netlist, source)[0]; /* as an inverted inverter leaves none either */
    KL_DEFINE_GATE(netlist, net, kind, source, key);
    return true;
}

size_t kl_insert_xors(kl_locking *locking, kl_places *places, size_t first, size_t bits)
{
    for (; first < places->gates.count && locking->key.count < bits; first++) {
        const kl_kind kind = kl_random_bit(locking->random) ? KL_XNOR : KL_XOR;
        kl_insert_xor(locking, &places->slack, places->gates.at[first], kind,
                      kl_random_bit(locking->random));
    }
    return first;
}

void kl_define_choice(kl_netlist *netlist, kl_net net, kl_net key, bool value, kl_net right,
                      kl_net wrong)
{
    KL_DEFINE_GATE(netlist, net, KL_MUX, key, value ? wrong : right, value ? right : wrong);
}

static void define_new_choice(kl_locking *locking, kl_net net, kl_net right, kl_net wrong)
{
    const bool value = kl_random_bit(locking->random);
    kl_define_choice(locking->netlist, net, kl_locking_add_key(locking, value), value, right,
                     wrong);
}

kl_net kl_add_choice(kl_locking *locking, kl_net right, kl_net wrong)
{
    const kl_net net = kl_netlist_add(locking->netlist, KL_UNDRIVEN, NULL, 0);
    define_new_choice(locking, net, right, wrong);
    return net;
}

void kl_insert_choice(kl_locking *locking, kl_net net, kl_net wrong)
{
    define_new_choice(locking, net, kl_netlist_detach(locking->netlist, net), wrong);
}
