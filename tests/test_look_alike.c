#include "locks/look_alike.h"
#include "locks/place.h"
#include "netlist/graph.h"
#include "support/check.h"
#include "support/specimens.h"

enum { INPUTS = 24, BITS = 41 };

/* specimen_lock proves each key. */
TEST(each_scheme_keeps_its_size_and_closes_no_loop)
{
    const char *const schemes[] = {"camo-gate", "camo-wire", "camo-unified", "mux", "dmux"};
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_NETLIST(original);
        KL_LOCKED(locked);
        specimen_build(i % 2 ? SPECIMEN_TANGLE : SPECIMEN_MULTIPLIER, INPUTS, &original);
        const kl_lock_params params = {.bits = BITS,
                                       .attack_aware = true,
                                       .options = i == 1 ? 6 : 0,
                                       .limit_depth = i >= 3,
                                       .max_depth_overhead = 0.2};
        specimen_lock(&original, NULL, schemes[i], params, i, &locked);
        assert_int_equal(locked.added_bits, BITS);
        assert_int_equal(locked.netlist.feedback.count, 0);
    }
}

typedef struct {
    kl_netlist netlist;
    kl_pool pool;
    kl_random random;
    kl_budget budget;
    kl_locking locking;
    kl_ids gates;
} bench;

static void bench_free(bench *b)
{
    kl_netlist_free(&b->netlist);
    kl_pool_free(&b->pool);
}

static void bench_start(bench *b)
{
    static const kl_lock_params params = {0};
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &b->netlist);
    b->budget = kl_budget_of(120, 1);
    b->locking = (kl_locking){&b->netlist, &params, &b->random, &b->budget, .pool = &b->pool};
    const bool *usable = kl_lock_usable_nets(&b->netlist, &b->pool);
    for (size_t i = 0; i < b->netlist.order.count; i++)
        if (usable[b->netlist.order.at[i]])
            KL_PUSH(&b->pool, b->gates, b->netlist.order.at[i]);
}

TEST(the_hidden_gates_are_of_each_kind_in_its_share)
{
    KL_AUTO(bench_free) bench b = {0};
    bench_start(&b);
    const size_t wanted = b.gates.count / 4;
    assert_ok(kl_rank_obscure_gates(&b.locking, b.gates, wanted, &err));
    int excess[KL_KIND_COUNT] = {0};
    for (size_t i = 0; i < b.gates.count; i++)
        excess[b.netlist.gates.at[b.gates.at[i]].kind] += i < wanted ? 3 : -1;
    for (size_t kind = 0; kind < KL_KIND_COUNT; kind++)
        assert_true(abs(excess[kind]) <= 8);
}

TEST(twins_offer_each_other_their_drivers)
{
    enum { WANTED = 40 };
    KL_AUTO(bench_free) bench b = {0};
    bench_start(&b);
    const kl_twin *twins;
    assert_ok(kl_pair_twins(&b.locking, b.gates, WANTED, &twins, &err));
    const uint32_t *levels = kl_netlist_levels(&b.netlist, &b.pool);
    for (size_t i = 0; i < b.gates.count; i++)
        assert_int_equal(twins[b.gates.at[i]].paired, i < WANTED);
    for (size_t i = 0; i < WANTED; i++) {
        const kl_net net = b.gates.at[i], other = b.gates.at[i ^ 1];
        assert_int_equal(levels[net], levels[other]);
        assert_int_equal(b.netlist.gates.at[net].kind, b.netlist.gates.at[other].kind);
        for (uint32_t pin = 0; pin < b.netlist.gates.at[net].width; pin++) {
            const kl_net driver = kl_fanins(&b.netlist, net)[pin],
                         decoy = kl_twin_lends(&twins[net], driver);
            assert_true(decoy == kl_fanins(&b.netlist, other)[0] ||
                        decoy == kl_fanins(&b.netlist, other)[1]);
            assert_int_equal(kl_twin_lends(&twins[other], decoy), driver);
        }
    }
}

TEST(a_scheme_without_the_defence_is_refused)
{
    write_scratch("in.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n");
    const run_result r = run_shell(
        "keylens lock in.bench --scheme xor --bits 1 --placement attack-aware -o o.bench");
    assert_int_equal(r.code, 2);
    assert_contains(r.err, "not for xor");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scheme_keeps_its_size_and_closes_no_loop),
        cmocka_unit_test(the_hidden_gates_are_of_each_kind_in_its_share),
        cmocka_unit_test(twins_offer_each_other_their_drivers),
        cmocka_unit_test(a_scheme_without_the_defence_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
