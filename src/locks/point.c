#include "locks/point.h"

#include "locks/place.h"
#include "netlist/graph.h"

/* The gates that drive outputs, looking through plain wiring and a flip-flop's own logic. */
static kl_ids output_gates(const kl_netlist *netlist, kl_pool *pool)
{
    kl_ids gates = {0};
    bool *exposed = KL_NEW(pool, bool, netlist->gates.count);
    for (size_t i = 0; exposed && i < netlist->outputs.count; i++)
        exposed[netlist->outputs.at[i]] = true;
    for (size_t i = netlist->order.count; exposed && i-- > 0;) {
        const kl_net net = netlist->order.at[i];
        const kl_gate *gate = &netlist->gates.at[net];
        const bool transparent = gate->cell == KL_WIRING || gate->cell == KL_FLOP_PART;
        for (uint32_t pin = 0; exposed[net] && transparent && pin < gate->width; pin++)
            exposed[kl_fanins(netlist, net)[pin]] = true;
        if (exposed[net] && !transparent)
            KL_PUSH(pool, gates, net);
    }
    return gates;
}

/* Any output will do, but under a depth limit the one with the fewest gates after it, and then
 * before it, leaves the most room. */
static kl_net choose_output(const kl_locking *locking, const bool *usable)
{
    const kl_slack slack = kl_slack_new(locking);
    const kl_ids gates = output_gates(locking->netlist, locking->pool);
    kl_random_shuffle(locking->random, gates.at, gates.count);
    kl_net chosen = KL_NONE;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < gates.count; i++) {
        const kl_net net = gates.at[i];
        const uint64_t cost = slack.limit == KL_NONE ? 0
                                                     : (uint64_t)slack.backward.lengths[net] << 32 |
                                                           slack.forward.lengths[net];
        if (usable[net] && cost < least) {
            least = cost;
            chosen = net;
        }
    }
    return chosen;
}

static kl_ids draw_inputs(const kl_locking *locking, kl_net output, const bool *usable)
{
    const kl_netlist *netlist = locking->netlist;
    const bool *feeds = kl_netlist_cone(netlist, &output, 1, locking->pool);
    kl_ids inputs = {0};
    for (int inside = 1; feeds && inside >= 0; inside--) {
        const size_t start = inputs.count;
        for (size_t i = 0; i < netlist->inputs.count; i++)
            if (usable[netlist->inputs.at[i]] && feeds[netlist->inputs.at[i]] == inside)
                KL_PUSH(locking->pool, inputs, netlist->inputs.at[i]);
        if (inputs.count > start)
            kl_random_shuffle(locking->random, inputs.at + start, inputs.count - start);
    }
    return inputs;
}

kl_status kl_point_start(kl_locking *locking, size_t rows, bool in_pairs, kl_point_function *point,
                         kl_error *err)
{
    const bool *usable = kl_lock_usable_nets(locking->netlist, locking->pool);
    const kl_net output = usable ? choose_output(locking, usable) : KL_NONE;
    kl_ids inputs = output == KL_NONE ? (kl_ids){0} : draw_inputs(locking, output, usable);
    if (in_pairs && inputs.count % 2 && inputs.count > 1) {
        const kl_net lent = inputs.at[0];
        KL_PUSH(locking->pool, inputs, lent);
    }
    if (locking->pool->failed)
        return kl_no_memory(err);
    const size_t step = rows << in_pairs, room = rows * inputs.count / step * step;
    const size_t bits = locking->params->bits;
    if (!room || bits > room)
        return kl_lock_refuse_size(locking, room, err);
    if (bits % step)
        return kl_fail(err, KL_BAD_INPUT, "this lock takes a multiple of %zu key bits, such as %zu",
                       step, (bits / step + 1) * step);
    const size_t size = KL_MIN((kl_lock_size(locking) + step - 1) / step * step, room);
    *point = (kl_point_function){locking, output, size / rows, inputs.at};
    return KL_OK;
}

uint8_t *kl_point_draw_pattern(const kl_point_function *point)
{
    uint8_t *pattern = KL_NEW(point->locking->pool, uint8_t, point->width);
    for (size_t i = 0; pattern && i < point->width; i++)
        pattern[i] = kl_random_bit(point->locking->random);
    return pattern;
}

static kl_net *new_row(const kl_point_function *point)
{
    kl_pool *pool = point->locking->pool;
    return pool->failed ? NULL : KL_NEW(pool, kl_net, point->width);
}

kl_net *kl_point_add_keys(const kl_point_function *point, const uint8_t *pattern)
{
    kl_net *keys = new_row(point);
    for (size_t i = 0; keys && i < point->width; i++)
        keys[i] = kl_locking_add_key(point->locking, pattern[i]);
    return keys;
}

kl_net *kl_point_compare(const kl_point_function *point, const kl_net *keys,
                         const uint8_t *inverted)
{
    kl_net *row = new_row(point);
    for (size_t i = 0; row && i < point->width; i++)
        row[i] = KL_ADD_GATE(point->locking->netlist, inverted && inverted[i] ? KL_XOR : KL_XNOR,
                             point->inputs[i], keys[i]);
    return row;
}

kl_net *kl_point_match(const kl_point_function *point, const kl_net *nets, const uint8_t *pattern)
{
    kl_net *row = new_row(point);
    for (size_t i = 0; row && i < point->width; i++)
        row[i] = pattern[i] ? nets[i] : KL_ADD_GATE(point->locking->netlist, KL_NOT, nets[i]);
    return row;
}

kl_net kl_point_tree(const kl_point_function *point, kl_kind kind, kl_net *nets, size_t count)
{
    if (!nets)
        return point->inputs[0];
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            nets[i / 2] = i + 1 < count
                              ? KL_ADD_GATE(point->locking->netlist, kind, nets[i], nets[i + 1])
                              : nets[i];
    return nets[0];
}

kl_net kl_point_key_is_wrong(const kl_point_function *point, const kl_net *keys,
                             const uint8_t *pattern)
{
    const kl_net right = kl_point_all(point, kl_point_match(point, keys, pattern));
    return KL_ADD_GATE(point->locking->netlist, KL_NOT, right);
}

void kl_point_flip(const kl_point_function *point, kl_net flip)
{
    const kl_net source = kl_netlist_detach(point->locking->netlist, point->output);
    KL_DEFINE_GATE(point->locking->netlist, point->output, KL_XOR, source, flip);
}
