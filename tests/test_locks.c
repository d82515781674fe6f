/* What every lock in the table must do, with ABC as the referee. */
#include <stdio.h>
#include <string.h>

#include "locks/place.h"
#include "netlist/graph.h"
#include "support/check.h"
#include "support/specimens.h"

enum { INPUTS = 24, BITS = 12 };

static bool row_is_one(const kl_netlist *netlist, kl_net net, uint32_t row)
{
    const kl_gate *gate = &netlist->gates.at[net];
    const uint32_t ones = (uint32_t)__builtin_popcount(row);
    switch (gate->kind - kl_is_inverting(gate->kind)) {
    case KL_LUT:
        return kl_table_bit(kl_table(netlist, net), row);
    case KL_MUX:
        return row >> (1 + (row & 1)) & 1;
    case KL_AND:
        return (ones == gate->width) != kl_is_inverting(gate->kind);
    case KL_OR:
        return (ones > 0) != kl_is_inverting(gate->kind);
    case KL_CONST1:
        return true;
    default:
        return ones % 2 != kl_is_inverting(gate->kind);
    }
}

/* Ties the key, and drops the wires that its multiplexers do not select. */
static void tie_key(const kl_netlist *locked, const uint8_t *key, kl_netlist *tied)
{
    assert_ok(kl_netlist_copy(locked, tied, &err));
    for (size_t i = 0; key && i < locked->keys.count; i++)
        kl_netlist_define(tied, locked->keys.at[i], KL_CONST0 + key[i], NULL, 0);
    for (kl_net net = 0; net < locked->gates.count; net++) {
        const kl_net *pins = kl_fanins(locked, net);
        if (locked->gates.at[net].kind == KL_MUX && locked->gates.at[pins[0]].kind == KL_KEY)
            KL_DEFINE_GATE(tied, net, KL_BUF, pins[1 + tied->gates.at[pins[0]].kind - KL_CONST0]);
    }
    assert_ok(kl_netlist_finish(tied, &err));
}

/* A net that is read before it is set, which closes a loop, becomes one of BITS free inputs. */
static void write_blif(const kl_netlist *locked, const uint8_t *key, const char *name)
{
    KL_NETLIST(n);
    tie_key(locked, key, &n);
    FILE *file = fopen(scratch_path(name), "w");
    fputs(".model m\n.inputs", file);
    for (size_t i = 0; i < locked->inputs.count + BITS; i++)
        fprintf(file, " i%zu", i);
    fputs("\n.outputs", file);
    for (size_t i = 0; i < n.outputs.count; i++)
        fprintf(file, " o%zu", i);
    KL_SCRATCH(scratch);
    uint32_t *input_of = KL_NEW(&scratch, uint32_t, n.gates.count); /* plus 1 */
    assert_true(n.feedback.count <= BITS);
    for (uint32_t i = 0; i < locked->inputs.count + n.feedback.count; i++)
        input_of[i < locked->inputs.count ? locked->inputs.at[i]
                                          : n.feedback.at[i - locked->inputs.count]] = i + 1;
    for (size_t i = 0; i < n.order.count; i++) {
        const kl_net net = n.order.at[i], *pins = kl_fanins(&n, net);
        const uint32_t width = n.gates.at[net].width;
        fputs("\n.names", file);
        for (uint32_t pin = 0; pin < width; pin++)
            fprintf(file, input_of[pins[pin]] ? " i%u" : " n%u",
                    input_of[pins[pin]] ? input_of[pins[pin]] - 1 : pins[pin]);
        fprintf(file, " n%u", net);
        input_of[net] = 0;
        for (uint32_t row = 0; row < 1U << width; row++) {
            if (!row_is_one(&n, net, row))
                continue;
            fputc('\n', file);
            for (uint32_t pin = 0; pin < width; pin++)
                fputc('0' + (int)(row >> pin & 1), file);
            fputs(" 1", file);
        }
    }
    for (size_t i = 0; i < n.outputs.count; i++)
        fprintf(file, "\n.names n%u o%zu\n1 1", n.outputs.at[i], i);
    fputs("\n.end\n", file);
    fclose(file);
}

/* ABC is slow to start, so a test gathers its questions and asks them in one run. */
typedef struct {
    const char *script;
    const char *schemes[256];
    size_t count;
} questions;

/* Asks about the right key, and about a wrong one with nearly half of the new bits off. */
static void ask_about(questions *q, const kl_netlist *original, const kl_locked *locked,
                      const char *scheme)
{
    const size_t number = q->count++, bits = locked->netlist.keys.count;
    assert_true(number < KL_COUNT(q->schemes));
    q->schemes[number] = scheme;
    KL_SCRATCH(scratch);
    uint8_t *wrong = kl_pool_copy(&scratch, locked->key, bits, 1);
    for (size_t i = 0; i < locked->added_bits / 2 - 1; i++)
        wrong[bits - locked->added_bits + i] ^= 1;
    write_blif(original, NULL, text_of("original%zu.blif", number));
    write_blif(&locked->netlist, locked->key, text_of("right%zu.blif", number));
    write_blif(&locked->netlist, wrong, text_of("wrong%zu.blif", number));
    q->script =
        text_of("%scec original%zu.blif right%zu.blif\ncec original%zu.blif wrong%zu.blif\n",
                number ? q->script : "", number, number, number, number);
}

static void assert_abc_agrees(const questions *q)
{
    write_scratch("questions.abc", q->script);
    const char *said = run_shell("%s -s -f questions.abc", ABC_PROGRAM).out;
    for (size_t i = 0; i < 2 * q->count; i++) {
        const char *wanted = i % 2 ? "Networks are NOT EQUIVALENT" : "Networks are equivalent";
        said = strstr(said, "Networks are ");
        if (!said || strncmp(said++, wanted, strlen(wanted)) != 0)
            fail_now("%s, case %zu: ABC did not say '%s'", q->schemes[i / 2], i / 2, wanted);
    }
}

TEST(abc_proves_the_right_key_and_refutes_a_wrong_one)
{
    questions q = {0};
    for (specimen shape = 0; shape < SPECIMEN_COUNT; shape++) {
        KL_NETLIST(original);
        specimen_build(shape, INPUTS, &original);
        for (size_t i = 0; kl_lock_at(i); i++) {
            KL_LOCKED(locked);
            const char *scheme = kl_lock_at(i)->name;
            specimen_lock(&original, NULL, scheme, (kl_lock_params){.bits = BITS}, shape, &locked);
            assert_int_equal(locked.netlist.keys.count, BITS);
            assert_int_equal(locked.netlist.feedback.count > 0, strstr(scheme, "cycle") != NULL);
            assert_true(locked.area_overhead > 0);
            ask_about(&q, &original, &locked, scheme);
        }
    }
    assert_abc_agrees(&q);
}

TEST(each_lock_stacks_on_another)
{
    questions q = {0};
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    KL_LOCKED(inner);
    specimen_lock(&original, NULL, "xor", (kl_lock_params){.bits = 7}, 1, &inner);
    for (size_t i = 0; kl_lock_at(i); i++) {
        KL_LOCKED(outer);
        specimen_lock(&inner.netlist, inner.key, kl_lock_at(i)->name,
                      (kl_lock_params){.bits = BITS}, i, &outer);
        assert_int_equal(outer.netlist.keys.count, 7 + BITS);
        assert_memory_equal(outer.key, inner.key, 7);
        ask_about(&q, &original, &outer, kl_lock_at(i)->name);
        KL_LOCKED(outermost);
        specimen_lock(&outer.netlist, outer.key, "mux", (kl_lock_params){.bits = 8}, i, &outermost);
    }
    assert_abc_agrees(&q);
}

TEST(resynthesis_keeps_the_key)
{
    questions q = {0};
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    const char *const schemes[] = {"xor", "unsail", "sfll-hd", "lut"};
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, schemes[i],
                      (kl_lock_params){.bits = BITS, .resynthesize = true}, i, &locked);
        assert_int_equal(locked.netlist.keys.count, BITS);
        ask_about(&q, &original, &locked, schemes[i]);
    }
    KL_LOCKED(cyclic);
    specimen_lock(&original, NULL, "rd-cycle", (kl_lock_params){.bits = BITS, .resynthesize = true},
                  1, &cyclic);
    assert_true(cyclic.netlist.feedback.count > 0);
    assert_abc_agrees(&q);
}

static size_t stated_room(const kl_netlist *original, const kl_lock *lock, size_t bits)
{
    KL_LOCKED(locked);
    kl_random random = kl_random_seeded(1);
    const kl_budget budget = kl_budget_of(60, 1);
    kl_error err;
    assert_int_equal(kl_lock_run(lock, original, NULL, &(kl_lock_params){.bits = bits}, &random,
                                 &budget, &locked, &err),
                     KL_BAD_INPUT);
    assert_contains(err.message, "room for ");
    return strtoul(strstr(err.message, "room for ") + strlen("room for "), NULL, 10);
}

TEST(too_many_bits_are_refused_with_a_size_that_fits)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_ADDER, 12, &original);
    for (size_t i = 0; kl_lock_at(i); i++) {
        const kl_lock *lock = kl_lock_at(i);
        const size_t room = stated_room(&original, lock, 1000000);
        assert_int_equal(stated_room(&original, lock, room + 1), room);
        for (uint64_t seed = 1; seed < (strstr(lock->name, "camo") ? 2 : 6); seed++) {
            KL_LOCKED(locked);
            specimen_lock(&original, NULL, lock->name, (kl_lock_params){.bits = room}, seed,
                          &locked);
            assert_int_equal(locked.added_bits, room);
        }
    }
}

TEST(clocks_and_resets_stay_as_they_were)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_COUNTER, INPUTS, &original);
    for (size_t i = 0; kl_lock_at(i); i++) {
        KL_LOCKED(locked);
        specimen_lock(&original, NULL, kl_lock_at(i)->name, (kl_lock_params){.scale = 1}, i,
                      &locked);
        const kl_netlist *n = &locked.netlist;
        const kl_flop flop = n->flops.at[0];
        KL_SCRATCH(scratch);
        const bool *controls = kl_netlist_cone(n, KL_NETS(flop.clock, flop.clear), &scratch);
        const bool *data = kl_netlist_cone(n, n->outputs.at, n->outputs.count, &scratch);
        size_t count = 0;
        for (kl_net net = 0; net < n->gates.count; net++)
            count += controls[net];
        if (count != 5 || data[flop.clock] || data[kl_fanins(n, flop.clock)[0]])
            fail_now("%s touched a clock or reset", kl_lock_at(i)->name);
    }
}

TEST(key_gates_keep_within_the_depth_limit)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    const char *const schemes[] = {"xor",  "mux",    "and-or",  "lut",
                                   "dmux", "unsail", "sarlock", "rnd-cycle"};
    for (size_t i = 0; i < KL_COUNT(schemes); i++)
        for (uint64_t seed = 0; seed < 4; seed++) {
            const kl_lock_params params = {
                .scale = 1, .limit_depth = true, .max_depth_overhead = 0.05 * (double)seed};
            KL_LOCKED(locked);
            specimen_lock(&original, NULL, schemes[i], params, seed, &locked);
            assert_true(locked.depth_overhead <= params.max_depth_overhead + 1e-9);
            assert_true(locked.added_bits >= INPUTS);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(abc_proves_the_right_key_and_refutes_a_wrong_one),
        cmocka_unit_test(each_lock_stacks_on_another),
        cmocka_unit_test(resynthesis_keeps_the_key),
        cmocka_unit_test(too_many_bits_are_refused_with_a_size_that_fits),
        cmocka_unit_test(clocks_and_resets_stay_as_they_were),
        cmocka_unit_test(key_gates_keep_within_the_depth_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
