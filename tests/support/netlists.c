#include "support/netlists.h"

#include <string.h>

#include "netlist/library.h"

kl_status parse_text(const char *name, const char *text, const kl_format_options *options,
                     kl_netlist *netlist, kl_error *err)
{
    kl_netlist_free(netlist);
    return kl_netlist_parse((kl_text){text_of("%s", text), strlen(text)}, name, options, netlist,
                            err);
}

static kl_net named_net(kl_netlist *netlist, const char *prefix, size_t number)
{
    const char *name = text_of("%s%zu", prefix, number);
    return kl_netlist_mention(netlist, name, strlen(name), 0);
}

static void draw_gate(kl_random *random, kl_netlist *netlist)
{
    enum { WIDEST = 8 };
    const size_t nets = netlist->gates.count;
    const kl_kind kind = KL_CONST0 + kl_random_below(random, KL_KIND_COUNT - KL_CONST0);
    const size_t width = kind <= KL_CONST1 ? 0
                         : kind <= KL_NOT  ? 1
                         : kind == KL_MUX
                             ? 3
                             : 1 + kl_random_below(random, kl_random_bit(random) ? 3 : WIDEST);
    kl_net fanins[WIDEST];
    uint64_t table[4];
    for (size_t pin = 0; pin < WIDEST; pin++) {
        fanins[pin] = kl_random_below(random, nets);
        table[pin / 2] = kl_random_next(random);
    }
    const kl_net net = named_net(netlist, "n", nets);
    if (kind == KL_LUT)
        kl_netlist_define_lut(netlist, net, table, fanins, width);
    else
        kl_netlist_define(netlist, net, kind, fanins, width);
}

void draw_netlist(kl_random *random, size_t keys, size_t flops, kl_netlist *netlist)
{
    enum { INPUTS = 6, GATES = 40, OUTPUTS = 12 };
    for (size_t i = 0; i < INPUTS; i++)
        kl_netlist_declare_input(netlist, named_net(netlist, "i", i), KL_INPUT);
    for (size_t i = 0; i < keys; i++)
        kl_netlist_add_key(netlist);
    for (size_t i = 0; i < flops; i++)
        named_net(netlist, "q", i);
    for (size_t i = 0; i < GATES; i++)
        draw_gate(random, netlist);
    const size_t nets = netlist->gates.count;
    for (size_t i = 0; i < OUTPUTS; i++) {
        const char *name = text_of("o%zu", i);
        kl_netlist_declare_output(netlist, kl_random_below(random, nets),
                                  kl_netlist_intern(netlist, name, strlen(name)));
    }
    for (size_t i = 0; i < flops; i++) {
        kl_flop flop = {named_net(netlist, "q", i), .initial = -1, .latch = i % 4 == 3};
        for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
            *kl_flop_control(&flop, control) = control <= KL_CLOCK || kl_random_bit(random)
                                                   ? kl_random_below(random, nets)
                                                   : KL_NONE;
        kl_netlist_declare_flop(netlist, flop);
    }
    assert_ok(kl_netlist_finish(netlist, &err));
}

typedef struct {
    const kl_netlist *netlist;
    int8_t *values; /* -1 until known */
} evaluation;

static bool value_of(const evaluation *e, kl_net net)
{
    if (net == KL_NONE || e->values[net] >= 0)
        return net != KL_NONE && e->values[net];
    const kl_gate *gate = &e->netlist->gates.at[net];
    size_t ones = 0, row = 0;
    for (uint32_t pin = 0; pin < gate->width; pin++) {
        const bool value = value_of(e, kl_fanins(e->netlist, net)[pin]);
        ones += value;
        row |= (size_t)value << pin % KL_MAX_LUT_WIDTH;
    }
    const bool results[KL_KIND_COUNT] = {[KL_CONST1] = true,
                                         [KL_BUF] = ones,
                                         [KL_NOT] = !ones,
                                         [KL_AND] = ones == gate->width,
                                         [KL_NAND] = ones != gate->width,
                                         [KL_OR] = ones,
                                         [KL_NOR] = !ones,
                                         [KL_XOR] = ones % 2,
                                         [KL_XNOR] = ones % 2 == 0,
                                         [KL_MUX] = row & (row & 1 ? 4 : 2),
                                         [KL_LUT] = gate->kind == KL_LUT &&
                                                    kl_table_bit(kl_table(e->netlist, net), row)};
    e->values[net] = (int8_t)results[gate->kind];
    return results[gate->kind];
}

static evaluation start_evaluation(const kl_netlist *netlist, kl_pool *pool)
{
    const evaluation e = {netlist, KL_NEW(pool, int8_t, netlist->gates.count)};
    memset(e.values, -1, netlist->gates.count);
    return e;
}

static kl_flop *flop_named(const kl_netlist *netlist, const char *name)
{
    for (size_t i = 0; i < netlist->flops.count; i++)
        if (strcmp(kl_net_name(netlist, netlist->flops.at[i].q), name) == 0)
            return &netlist->flops.at[i];
    fail_now("no flip-flop is named %s", name);
}

static void set_sources(const evaluation *a, const uint8_t *key, const evaluation *b,
                        kl_random *random)
{
    const kl_netlist *first = a->netlist, *second = b->netlist;
    assert_int_equal(first->input_ports.count - (key ? first->keys.count : 0),
                     second->input_ports.count);
    for (size_t i = 0, j = 0; i < first->input_ports.count; i++) {
        const kl_net net = first->input_ports.at[i];
        if (key && first->gates.at[net].kind == KL_KEY) {
            a->values[net] = (int8_t)*key++;
            continue;
        }
        const kl_net twin = second->input_ports.at[j++];
        assert_string_equal(kl_net_name(first, net), kl_net_name(second, twin));
        assert_int_equal(first->gates.at[net].kind, second->gates.at[twin].kind);
        a->values[net] = b->values[twin] = (int8_t)kl_random_bit(random);
    }
    for (size_t i = 0; i < first->flops.count; i++) {
        const kl_net q = first->flops.at[i].q;
        a->values[q] = b->values[flop_named(second, kl_net_name(first, q))->q] =
            (int8_t)kl_random_bit(random);
    }
}

void assert_same_circuit(const kl_netlist *first, const uint8_t *key, const kl_netlist *second,
                         bool controls)
{
    assert_int_equal(first->output_ports.count, second->output_ports.count);
    assert_int_equal(first->flops.count, second->flops.count);
    kl_random random = kl_random_seeded(1);
    for (int pattern = 0; pattern < 512; pattern++) {
        KL_SCRATCH(scratch);
        const evaluation a = start_evaluation(first, &scratch),
                         b = start_evaluation(second, &scratch);
        set_sources(&a, key, &b, &random);
        for (size_t i = 0; i < first->output_ports.count; i++) {
            assert_string_equal(kl_output_name(first, i), kl_output_name(second, i));
            if (value_of(&a, first->outputs.at[i]) != value_of(&b, second->outputs.at[i]))
                fail_now("output %s differs", kl_output_name(first, i));
        }
        for (size_t i = 0; i < first->flops.count; i++) {
            kl_flop *flop = &first->flops.at[i],
                    *twin = flop_named(second, kl_net_name(first, flop->q));
            assert_true(!controls || flop->latch == twin->latch);
            for (kl_control control = 0; control < (controls ? KL_CONTROL_COUNT : 1); control++)
                if (value_of(&a, *kl_flop_control(flop, control)) !=
                    value_of(&b, *kl_flop_control(twin, control)))
                    fail_now("pin %u of flip-flop %s differs", control,
                             kl_net_name(first, flop->q));
        }
    }
}

void assert_abc_proves(const char *first, const char *second)
{
    assert_contains(run_shell("%s -s -q 'cec %s %s'", ABC_PROGRAM, first, second).out,
                    "Networks are equivalent");
}

char *output_of_success(run_result result)
{
    if (result.code)
        fail_now("exit code %d: %s%s", result.code, result.out, result.err);
    return result.out;
}
