#include "support/specimens.h"

#include <string.h>

#include "support/check.h"

enum { MAX_INPUTS = 256, MULTIPLIER_ROWS = 4, TANGLE_GATES_AN_INPUT = 8 };

static kl_net named(kl_netlist *netlist, const char *stem, size_t number)
{
    const char *name = text_of("%s%zu", stem, number);
    return kl_netlist_mention(netlist, name, strlen(name), 0);
}

static kl_net add_input(kl_netlist *netlist)
{
    const kl_net net = named(netlist, "in", netlist->input_ports.count);
    kl_netlist_declare_input(netlist, net, KL_INPUT);
    return net;
}

static void add_output(kl_netlist *netlist, kl_net net)
{
    kl_netlist_set_name(netlist, net, text_of("out%zu", netlist->output_ports.count));
    kl_netlist_declare_output(netlist, net, netlist->gates.at[net].name);
}

/* Sets `sum`, which may be `a`, and returns the carry. */
static kl_net add_numbers(kl_netlist *n, const kl_net *a, const kl_net *b, size_t width,
                          kl_net *sum)
{
    kl_net carry = KL_ADD_GATE(n, KL_AND, a[0], b[0]);
    sum[0] = KL_ADD_GATE(n, KL_XOR, a[0], b[0]);
    for (size_t i = 1; i < width; i++) {
        const kl_net odd = KL_ADD_GATE(n, KL_XOR, a[i], b[i]);
        const kl_net made = KL_ADD_GATE(n, KL_NAND, a[i], b[i]);
        const kl_net passed = KL_ADD_GATE(n, KL_NAND, odd, carry);
        sum[i] = KL_ADD_GATE(n, KL_XOR, odd, carry);
        carry = KL_ADD_GATE(n, KL_NAND, made, passed);
    }
    return carry;
}

static void build_adder(kl_netlist *n, kl_net *in, size_t count)
{
    const kl_net carry = add_numbers(n, in, in + count / 2, count / 2, in);
    for (size_t i = 0; i < count / 2; i++)
        add_output(n, in[i]);
    add_output(n, carry);
}

/* Keeps as many bits of the product as the longer factor has. */
static void build_multiplier(kl_netlist *n, kl_net *in, size_t count)
{
    const size_t width = count - MULTIPLIER_ROWS;
    kl_net sum[MAX_INPUTS] = {0}, row[MAX_INPUTS] = {0};
    for (size_t shift = 0; shift < MULTIPLIER_ROWS; shift++) {
        for (size_t i = 0; i + shift < width; i++)
            (shift ? row : sum)[i] = KL_ADD_GATE(n, KL_AND, in[shift], in[MULTIPLIER_ROWS + i]);
        if (shift)
            add_numbers(n, sum + shift, row, width - shift, sum + shift);
    }
    for (size_t i = 0; i < width; i++)
        add_output(n, sum[i]);
}

static void build_sorter(kl_netlist *n, kl_net *in, size_t count)
{
    const kl_net *a = in, *b = in + count / 2;
    kl_net less = KL_NONE;
    for (size_t i = 0; i < count / 2; i++) {
        const kl_net not_a = KL_ADD_GATE(n, KL_NOT, a[i]);
        const kl_net below = KL_ADD_GATE(n, KL_AND, not_a, b[i]);
        const kl_net at_most = i ? KL_ADD_GATE(n, KL_OR, not_a, b[i]) : KL_NONE;
        const kl_net kept = i ? KL_ADD_GATE(n, KL_AND, at_most, less) : KL_NONE;
        less = i ? KL_ADD_GATE(n, KL_OR, below, kept) : below;
    }
    for (size_t i = 0; i < count / 2; i++)
        add_output(n, KL_ADD_GATE(n, KL_MUX, less, a[i], b[i]));
}

/* Each gate reads the net `count` places back, so only the last `count` need to be outputs. */
static void build_tangle(kl_netlist *n, size_t count)
{
    kl_random random = kl_random_seeded(count);
    for (size_t i = 0; i < TANGLE_GATES_AN_INPUT * count; i++) {
        const kl_net first = (kl_net)(n->gates.count - count);
        const kl_kind kind = KL_NOT + kl_random_below(&random, KL_MUX - KL_NOT + 1);
        const kl_net pins[] = {first, first + 1 + kl_random_below(&random, count / 2),
                               first + (kl_net)count - 1 - kl_random_below(&random, count / 4)};
        kl_netlist_add(n, kind, pins, kind == KL_NOT ? 1 : kind == KL_MUX || i % 5 == 0 ? 3 : 2);
    }
    for (kl_net net = (kl_net)(n->gates.count - count); net < n->gates.count; net++)
        add_output(n, net);
}

static void build_counter(kl_netlist *n, kl_net *in, size_t width)
{
    const kl_net tick = add_input(n), enable = add_input(n), reset = add_input(n);
    const kl_net clock = KL_ADD_GATE(n, KL_AND, tick, enable),
                 clear = KL_ADD_GATE(n, KL_NOT, reset);
    kl_net state[MAX_INPUTS] = {0}, next[MAX_INPUTS];
    for (size_t i = 0; i < width; i++)
        state[i] = named(n, "q", i);
    const kl_net carry = add_numbers(n, state, in, width, next);
    add_output(n, KL_ADD_GATE(n, KL_NOR, carry, clear));
    for (size_t i = 0; i < width; i++)
        kl_netlist_declare_flop(
            n, (kl_flop){state[i], next[i], clock, clear, .preset = KL_NONE, .initial = -1});
}

void specimen_build(specimen shape, size_t inputs, kl_netlist *netlist)
{
    if (inputs < 8 || inputs > MAX_INPUTS)
        fail_now("no specimen has %zu inputs", inputs);
    kl_net in[MAX_INPUTS] = {0};
    for (size_t i = 0; i < (shape == SPECIMEN_COUNTER ? inputs / 2 : inputs); i++)
        in[i] = add_input(netlist);
    if (shape == SPECIMEN_ADDER)
        build_adder(netlist, in, inputs);
    else if (shape == SPECIMEN_MULTIPLIER)
        build_multiplier(netlist, in, inputs);
    else if (shape == SPECIMEN_SORTER)
        build_sorter(netlist, in, inputs);
    else if (shape == SPECIMEN_TANGLE)
        build_tangle(netlist, inputs);
    else
        build_counter(netlist, in, inputs / 2);
    assert_ok(kl_netlist_finish(netlist, &err));
}

void specimen_lock(const kl_netlist *original, const uint8_t *earlier_key, const char *scheme,
                   kl_lock_params params, uint64_t seed, kl_locked *locked)
{
    kl_random random = kl_random_seeded(seed);
    const kl_budget budget = kl_budget_of(120, 1);
    kl_error err;
    if (kl_lock_run(kl_lock_find(scheme), original, earlier_key, &params, &random, &budget, locked,
                    &err) != KL_OK)
        fail_now("%s, seed %lu: %s", scheme, seed, err.message);
}

void specimen_attack(const kl_netlist *original, kl_problem problem, const char *attack,
                     kl_attack_result *result)
{
    KL_LOGIC(logic);
    if (original) {
        assert_ok(kl_logic_from_netlist(original, NULL, &logic, &err));
        assert_ok(kl_oracle_from_logic(&logic, 1, &problem.oracle, &err));
    }
    const kl_budget budget = kl_budget_of(120, 1);
    assert_ok(kl_attack_run(kl_attack_find(attack), &problem, &budget, result, &err));
    kl_oracle_free(problem.oracle);
}

kl_judgement specimen_judge(const kl_netlist *original, const kl_netlist *netlist,
                            const uint8_t *key)
{
    KL_LOGIC(logic);
    KL_JUDGE(judge);
    kl_oracle *oracle;
    const kl_budget budget = kl_budget_of(120, 1);
    kl_judgement judgement;
    assert_ok(kl_logic_from_netlist(original, NULL, &logic, &err));
    assert_ok(kl_oracle_from_logic(&logic, 1, &oracle, &err));
    assert_ok(kl_judge_start(&judge, netlist, oracle, &logic, 1, &err));
    assert_ok(kl_judge_circuit(&judge, netlist, key, &budget, &judgement, &err));
    kl_oracle_free(oracle);
    return judgement;
}
