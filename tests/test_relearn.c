#include <string.h>

#include "attacks/rule.h"
#include "locks/place.h"
#include "support/check.h"
#include "support/specimens.h"

enum { INPUTS = 64, BITS = 140, EXAMPLES = 2000, SIGNALS = 40 };

static bool decide(const kl_rule *rule, const kl_example *example)
{
    uint8_t sum = 0;
    for (int term = 0; term < KL_RULE_TERMS; term++)
        sum ^= example->signals[rule->terms[term]];
    const kl_rule_node *node = rule->nodes;
    while (node->low)
        node = &rule->nodes[node->low +
                            (node->signal == KL_RULE_SUM ? sum : example->signals[node->signal])];
    return node->value;
}

static kl_example draw_example(kl_random *random, bool parity)
{
    kl_example example = {0};
    uint8_t *s = example.signals;
    for (int i = 0; i < SIGNALS; i++)
        s[i] = kl_random_bit(random);
    example.wish = (parity ? s[3] ^ s[17] ^ s[39] : (s[0] && !s[9]) || (s[20] && s[31])) ? 2 : -1;
    return example;
}

TEST(a_rule_learns_gates_and_parities_among_decoys)
{
    for (int parity = 0; parity < 2; parity++) {
        KL_SCRATCH(scratch);
        kl_random random = kl_random_seeded(1);
        kl_example *examples = KL_NEW(&scratch, kl_example, EXAMPLES);
        for (size_t i = 0; i < EXAMPLES; i++)
            examples[i] = draw_example(&random, parity);
        kl_rule rule = {0};
        kl_rule_fit(examples, EXAMPLES, SIGNALS, KL_NEW(&scratch, uint32_t, EXAMPLES), &rule);
        for (int i = 0; i < 200; i++) {
            const kl_example fresh = draw_example(&random, parity);
            assert_int_equal(decide(&rule, &fresh), fresh.wish > 0);
        }
    }
}

TEST(a_fabric_is_cut_out_and_learned_within_the_queries)
{
    KL_NETLIST(original);
    KL_LOCKED(locked);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    specimen_lock(&original, NULL, "redact", (kl_lock_params){.bits = BITS}, 1, &locked);
    const uint8_t zeros[BITS] = {0};
    assert_true(specimen_judge(&original, &locked.netlist, zeros).error_rate > 0.9);
    SPECIMEN_RESULT(result);
    specimen_attack(&original, (kl_problem){.locked = &locked.netlist, .max_queries = 4000},
                    "relearn", &result);
    assert_int_equal(result.outcome, KL_APPROXIMATE);
    assert_in_range(result.queries, 1, 4000);
    assert_int_equal(result.circuit.keys.count, 0);
    assert_true(specimen_judge(&original, &result.circuit, NULL).error_rate < 0.1);
}

TEST(a_fabric_is_found_among_thick_tables)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, 32, &original);
    for (uint64_t seed = 1; seed <= 3; seed++) {
        KL_LOCKED(tables);
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_lock(&original, NULL, "lut",
                      (kl_lock_params){.scale = 0.5, .scorer = kl_score_masking}, seed, &tables);
        specimen_lock(&tables.netlist, tables.key, "redact", (kl_lock_params){.bits = 100}, seed,
                      &locked);
        specimen_attack(&original, (kl_problem){.locked = &locked.netlist, .max_queries = 512},
                        "relearn", &result);
        assert_int_equal(result.outcome, KL_APPROXIMATE);
    }
}

TEST(other_locks_are_left_to_other_attacks)
{
    KL_NETLIST(original);
    specimen_build(SPECIMEN_MULTIPLIER, INPUTS, &original);
    for (size_t i = 0; kl_lock_at(i); i++) {
        const char *scheme = kl_lock_at(i)->name;
        if (strcmp(scheme, "redact") == 0)
            continue;
        KL_LOCKED(locked);
        SPECIMEN_RESULT(result);
        specimen_lock(&original, NULL, scheme, (kl_lock_params){.scale = 0.2}, i, &locked);
        specimen_attack(&original, (kl_problem){.locked = &locked.netlist}, "relearn", &result);
        if (result.outcome != KL_NOT_APPLICABLE)
            fail_now("relearn took on %s", scheme);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_learns_gates_and_parities_among_decoys),
        cmocka_unit_test(a_fabric_is_cut_out_and_learned_within_the_queries),
        cmocka_unit_test(a_fabric_is_found_among_thick_tables),
        cmocka_unit_test(other_locks_are_left_to_other_attacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
