/* The order of evaluation in netlists with loops. */
#include "base/random.h"
#include "netlist/schedule.h"
#include "support/check.h"

enum { GATES = 60 };

static uint64_t gather(const kl_netlist *netlist, kl_net net, const uint64_t *reach)
{
    uint64_t sum = (uint64_t)1 << net;
    for (uint32_t pin = 0; pin < netlist->gates.at[net].width; pin++)
        sum |= reach[kl_fanins(netlist, net)[pin]];
    return sum;
}

static void draw_loops(kl_random *random, kl_netlist *netlist)
{
    const uint32_t span = 2 + (uint32_t)kl_random_below(random, 12);
    kl_netlist_declare_input(netlist, kl_netlist_add(netlist, KL_INPUT, NULL, 0), KL_INPUT);
    for (kl_net net = 1; net < GATES; net++) {
        const kl_net ahead = net + (kl_net)kl_random_below(random, span),
                     behind = (kl_net)kl_random_below(random, net);
        const bool loops = kl_random_below(random, 4) == 0 && ahead < GATES;
        KL_ADD_GATE(netlist, KL_OR, loops ? ahead : behind, net - 1);
    }
    kl_netlist_declare_output(netlist, (kl_net)kl_random_below(random, GATES), KL_NONE);
    kl_netlist_declare_output(netlist, GATES - 1, KL_NONE);
    assert_ok(kl_netlist_finish(netlist, &err));
}

TEST(every_signal_gets_as_far_as_with_endless_passes)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        KL_SCRATCH(pool);
        KL_NETLIST(netlist);
        kl_random random = kl_random_seeded(seed);
        draw_loops(&random, &netlist);
        uint64_t expected[GATES] = {1}, reach[GATES] = {1};
        for (kl_net step = 0; step < GATES * GATES; step++)
            expected[step % GATES] = gather(&netlist, step % GATES, expected);
        const kl_schedule schedule = kl_netlist_schedule(&netlist, &pool);
        for (size_t i = 0; i < schedule.stretches.count; i++) {
            const kl_stretch *s = &schedule.stretches.at[i];
            for (size_t step = 0; step < s->passes * s->count; step++)
                reach[s->nets[step % s->count]] = gather(&netlist, s->nets[step % s->count], reach);
        }
        assert_false(schedule.cut_short);
        assert_memory_equal(reach, expected, sizeof reach);
    }
}

TEST(a_chain_of_small_loops_takes_two_passes)
{
    enum { LOOPS = 10000 };
    KL_SCRATCH(pool);
    KL_NETLIST(netlist);
    kl_netlist_declare_input(&netlist, kl_netlist_add(&netlist, KL_INPUT, NULL, 0), KL_INPUT);
    for (kl_net net = 1; net <= LOOPS; net++)
        KL_ADD_GATE(&netlist, KL_AND, net - 1, net);
    kl_netlist_declare_output(&netlist, LOOPS, KL_NONE);
    assert_ok(kl_netlist_finish(&netlist, &err));
    const kl_schedule schedule = kl_netlist_schedule(&netlist, &pool);
    size_t steps = 0;
    for (size_t i = 0; i < schedule.stretches.count; i++)
        steps += schedule.stretches.at[i].passes * schedule.stretches.at[i].count;
    assert_int_equal(steps, 2 * LOOPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_signal_gets_as_far_as_with_endless_passes),
        cmocka_unit_test(a_chain_of_small_loops_takes_two_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
