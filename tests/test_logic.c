/* The hashed graph, the simulator and the equivalence check, against truth tables and brute force.
 */
#include <string.h>

#include "sat/equivalence.h"
#include "sim/nearby.h"
#include "sim/sim.h"
#include "support/netlists.h"
#include "support/specimens.h"

enum { SOURCES = 6, STEPS = 400 };

/* Random operations on literals, mirrored on 64-row truth tables. */
static void draw_graph(kl_random *random, kl_aig *aig, kl_lit *lits, uint64_t *tables)
{
    static const uint64_t columns[SOURCES] = {0xaaaaaaaaaaaaaaaaU, 0xccccccccccccccccU,
                                              0xf0f0f0f0f0f0f0f0U, 0xff00ff00ff00ff00U,
                                              0xffff0000ffff0000U, 0xffffffff00000000U};
    kl_aig_start(aig, SOURCES);
    for (size_t step = 0; step < STEPS; step++) {
        if (step <= SOURCES) {
            lits[step] = kl_lit_of(step);
            tables[step] = step ? columns[step - 1] : 0;
            continue;
        }
        kl_lit in[3];
        uint64_t t[3];
        for (int pin = 0; pin < 3; pin++) {
            /* Recent nodes meet often, which is what the rewriting rules look for. */
            const size_t from = kl_random_bit(random) ? step - 1 - kl_random_below(random, 4)
                                                      : kl_random_below(random, step);
            const bool flip = kl_random_bit(random);
            in[pin] = lits[from] ^ flip;
            t[pin] = flip ? ~tables[from] : tables[from];
        }
        const uint32_t kind = kl_random_below(random, 5);
        lits[step] = kind == 0   ? kl_aig_xor(aig, in[0], in[1])
                     : kind == 1 ? kl_aig_mux(aig, in[0], in[1], in[2])
                                 : kl_aig_and(aig, in[0], in[1]);
        tables[step] = kind == 0   ? t[0] ^ t[1]
                       : kind == 1 ? (~t[0] & t[1]) | (t[0] & t[2])
                                   : t[0] & t[1];
    }
}

TEST(the_simulator_and_the_solver_agree_with_truth_tables)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        KL_AIG(aig);
        KL_SIM(sim);
        KL_SOLVER(solver);
        KL_LOGIC(logic);
        kl_random random = kl_random_seeded(seed);
        kl_lit lits[STEPS];
        uint64_t tables[STEPS];
        static kl_block inputs[SOURCES], outputs[STEPS];
        draw_graph(&random, &aig, lits, tables);
        logic.inputs = SOURCES;
        assert_ok(kl_logic_extract(&aig, lits, STEPS, &logic, &err));
        assert_ok(kl_sim_compile(&logic, 1, &sim, &err));
        for (size_t i = 0; i < SOURCES; i++)
            inputs[i] = (kl_block){0} + tables[i + 1];
        kl_sim_run(&sim, inputs, outputs, 1);

        const kl_budget budget = kl_budget_of(60, 1);
        kl_solver_start(&solver, &aig, &budget);
        for (size_t step = STEPS; step-- > 0;) {
            assert_int_equal(outputs[step][seed % KL_WORDS], tables[step]);
            const kl_answer possible = kl_solver_possible(&solver, lits[step], KL_NO_LIMIT);
            assert_int_equal(possible, tables[step] ? KL_YES : KL_NO);
            unsigned row = 0;
            for (unsigned i = 0; possible == KL_YES && i < SOURCES; i++)
                row |= (unsigned)kl_solver_value(&solver, kl_source_lit(i)) << i;
            assert_true(possible == KL_NO || tables[step] >> row & 1);
        }
    }
}

TEST(nodes_that_are_equal_nearby_have_one_truth_table)
{
    size_t proved = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        KL_AIG(aig);
        kl_random random = kl_random_seeded(seed);
        kl_lit lits[STEPS];
        uint64_t tables[STEPS];
        draw_graph(&random, &aig, lits, tables);
        for (size_t a = 0; a < STEPS; a++)
            for (size_t b = 0; b < a; b++)
                if (lits[a] != lits[b] && __builtin_popcountll(tables[a] ^ tables[b]) < 4 &&
                    kl_equal_nearby(&aig, lits[a], lits[b])) {
                    assert_int_equal(tables[a], tables[b]);
                    proved++;
                }
    }
    assert_true(proved > 100);
}

TEST(threads_change_no_output)
{
    enum { BATCHES = 600 };
    KL_SCRATCH(scratch);
    KL_NETLIST(netlist);
    KL_LOGIC(logic);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, 48, &netlist);
    specimen_lock(&netlist, NULL, "xor", (kl_lock_params){.bits = 32}, 1, &locked);
    assert_ok(kl_logic_from_netlist(&locked.netlist, NULL, &logic, &err));
    kl_block *inputs = KL_NEW(&scratch, kl_block, BATCHES * logic.inputs), *outputs[2];
    kl_blocks_random(&(kl_random){0}, inputs, BATCHES * logic.inputs);
    for (int run = 0; run < 2; run++) {
        KL_SIM(sim);
        outputs[run] = KL_NEW(&scratch, kl_block, BATCHES * logic.outputs.count);
        assert_ok(kl_sim_compile(&logic, 1 + 2 * run, &sim, &err));
        kl_sim_set_key(&sim, locked.key);
        kl_sim_run(&sim, inputs, outputs[run], BATCHES);
    }
    assert_memory_equal(outputs[0], outputs[1], BATCHES * logic.outputs.count * sizeof(kl_block));
}

static kl_answer compare(const kl_netlist *first, const kl_netlist *second, double seconds,
                         uint8_t *witness)
{
    KL_LOGIC(a);
    KL_LOGIC(b);
    kl_answer equivalent;
    const kl_budget budget = kl_budget_of(seconds, 1);
    assert_ok(kl_logic_from_netlist(first, NULL, &a, &err));
    assert_ok(kl_logic_from_netlist(second, NULL, &b, &err));
    assert_ok(kl_equivalent(&a, &b, &budget, &equivalent, witness, &err));
    return equivalent;
}

TEST(a_resynthesised_multiplier_is_proved_and_a_timeout_is_undecided)
{
    KL_NETLIST(plain);
    KL_NETLIST(optimised);
    assert_runs("%s -s -q 'gen -m -N 16 m.blif; strash; write_aiger -s a.aig; dc2; dch; if -K 4; "
                "strash; write_aiger -s b.aig'",
                ABC_PROGRAM);
    assert_ok(kl_netlist_read(scratch_path("a.aig"), NULL, &plain, &err));
    assert_ok(kl_netlist_read(scratch_path("b.aig"), NULL, &optimised, &err));
    assert_int_equal(compare(&plain, &optimised, 200, NULL), KL_YES);
    assert_int_equal(compare(&plain, &optimised, 0, NULL), KL_UNDECIDED);
}

TEST(one_wrong_pattern_in_2_to_the_48_is_found)
{
    enum { INPUTS = 48 };
    KL_NETLIST(original);
    KL_NETLIST(changed);
    specimen_build(SPECIMEN_ADDER, INPUTS, &original);
    assert_ok(kl_netlist_copy(&original, &changed, &err));
    kl_net pins[INPUTS];
    uint8_t pattern[INPUTS], witness[INPUTS];
    for (size_t i = 0; i < INPUTS; i++) {
        pattern[i] = kl_mix(i) & 1;
        pins[i] = KL_ADD_GATE(&changed, pattern[i] ? KL_BUF : KL_NOT, changed.inputs.at[i]);
    }
    kl_port *port = &changed.output_ports.at[7];
    const kl_net trigger = kl_netlist_add(&changed, KL_AND, pins, INPUTS);
    port->net = KL_ADD_GATE(&changed, KL_XOR, port->net, trigger);
    assert_ok(kl_netlist_finish(&changed, &err));
    assert_int_equal(compare(&original, &changed, 60, witness), KL_NO);
    assert_memory_equal(witness, pattern, INPUTS);
}

static kl_judgement judge_text(const char *gates)
{
    KL_NETLIST(original);
    KL_NETLIST(candidate);
    const char *ports = "INPUT(a)\nINPUT(s)\nOUTPUT(y)\n";
    assert_ok(parse_text("o.bench", text_of("%sy = BUF(a)\n", ports), NULL, &original, &err));
    assert_ok(parse_text("c.bench", text_of("%s%s", ports, gates), NULL, &candidate, &err));
    return specimen_judge(&original, &candidate, NULL);
}

TEST(a_loop_is_right_only_if_no_output_depends_on_it)
{
    /* Never active; cancels itself; remembers for s = 1; oscillates for s = 1. */
    assert_int_equal(judge_text("u = MUX(s, v, a)\nv = MUX(s, a, u)\ny = AND(u, v)\n").equivalent,
                     KL_YES);
    assert_int_equal(judge_text("t = XOR(a, y)\ny = XOR(t, y)\n").equivalent, KL_YES);
    assert_float_equal(judge_text("y = MUX(s, a, y)\n").error_rate, 0.5, 0.02);
    assert_float_equal(judge_text("n = NOT(y)\ny = MUX(s, a, n)\n").error_rate, 0.5, 0.02);
}

TEST(a_chain_300000_gates_deep_needs_no_recursion)
{
    KL_NETLIST(chains);
    kl_net inputs[3];
    for (int i = 0; i < 3; i++)
        kl_netlist_declare_input(&chains, inputs[i] = kl_netlist_add(&chains, KL_UNDRIVEN, NULL, 0),
                                 KL_INPUT);
    kl_net end = inputs[0];
    for (int i = 0; i < 300000; i++)
        end = KL_ADD_GATE(&chains, i % 2 ? KL_XOR : KL_NAND, end, inputs[1 + i % 2]);
    kl_netlist_declare_output(&chains, end, kl_netlist_intern(&chains, "y", 1));
    assert_ok(kl_netlist_finish(&chains, &err));
    KL_LOGIC(logic);
    KL_SOLVER(solver);
    const kl_budget budget = kl_budget_of(200, 1);
    assert_ok(kl_logic_from_netlist(&chains, NULL, &logic, &err));
    kl_solver_start(&solver, &logic.aig, &budget);
    kl_solver_assume(&solver, kl_source_lit(1) ^ 1);
    kl_solver_assume(&solver, kl_source_lit(2));
    assert_int_equal(kl_solver_possible(&solver, logic.outputs.at[0], KL_NO_LIMIT), KL_NO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_simulator_and_the_solver_agree_with_truth_tables),
        cmocka_unit_test(nodes_that_are_equal_nearby_have_one_truth_table),
        cmocka_unit_test(threads_change_no_output),
        cmocka_unit_test(a_resynthesised_multiplier_is_proved_and_a_timeout_is_undecided),
        cmocka_unit_test(one_wrong_pattern_in_2_to_the_48_is_found),
        cmocka_unit_test(a_loop_is_right_only_if_no_output_depends_on_it),
        cmocka_unit_test(a_chain_300000_gates_deep_needs_no_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
