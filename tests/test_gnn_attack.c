/* The gnn as users meet it: the attack, its prior, and its training. */
#include <math.h>
#include <string.h>

#include "attacks/prior.h"
#include "formats/formats.h"
#include "support/runs.h"
#include "support/specimens.h"
#include "train/gnn_adapt.h"

#define TINY                                                                                   \
    "--set rounds=2 --set layers=1 --set width=32 --set edge_width=16 --set first_window=150 " \
    "--set last_window=150 --set xor=0 --set mux=0 --set near=0 --set unified=0 --threads 1 "  \
    "--quiet"

static void write_specimen(specimen shape, size_t inputs, const char *name)
{
    KL_NETLIST(netlist);
    specimen_build(shape, inputs, &netlist);
    assert_ok(kl_netlist_write(&netlist, NULL, scratch_path(name), &err));
}

static void lock_specimen(specimen shape, size_t inputs, const char *scheme, kl_locked *locked,
                          kl_sites *sites)
{
    KL_NETLIST(original);
    specimen_build(shape, inputs, &original);
    specimen_lock(&original, NULL, scheme, (kl_lock_params){.scale = 0.3}, 1, locked);
    assert_ok(kl_sites_lift(&locked->netlist, sites, &err));
}

static float *prior_of(const kl_netlist *locked, kl_sites *sites, const char *model, double seconds,
                       kl_prior_report *report)
{
    float *probabilities = KL_NEW(&sites->pool, float, sites->options.count);
    const kl_problem problem = {.locked = locked, .model_path = model};
    const kl_budget budget = kl_budget_of(seconds, 1);
    assert_ok(kl_site_prior(&problem, sites, 0, &budget, probabilities, report, &err));
    return probabilities;
}

static double precision_of(kl_locked *locked, const kl_sites *sites, const float *probabilities)
{
    uint8_t *key = KL_NEW(&locked->pool, uint8_t, sites->key_count);
    kl_sites_choose_best(sites, probabilities, key);
    const kl_precision precision = kl_sites_precision(sites, key, locked->key);
    return (double)precision.right / (double)precision.total;
}

TEST(the_prior_is_a_distribution_for_every_lock)
{
    for (size_t i = 0; kl_lock_at(i); i++) {
        KL_NETLIST(original);
        KL_LOCKED(locked);
        KL_SITES(sites);
        kl_random random = kl_random_seeded(i);
        const kl_budget budget = kl_budget_of(INFINITY, 1);
        kl_error refusal;
        specimen_build(SPECIMEN_TANGLE, 16, &original);
        if (kl_lock_draft(kl_lock_at(i), &original, NULL, &(kl_lock_params){.bits = 16}, &random,
                          &budget, &locked, &refusal) != KL_OK)
            continue;
        assert_ok(kl_sites_lift(&locked.netlist, &sites, &err));
        const float *probability = prior_of(&locked.netlist, &sites, NULL, INFINITY, NULL);
        for (const kl_site *site = sites.sites.at; site < sites.sites.at + sites.sites.count;
             site++) {
            float sum = 0;
            for (uint32_t k = site->first_option; k < site->first_option + site->option_count;
                 k++) {
                assert_true(probability[k] > 0);
                sum += probability[k];
            }
            assert_float_equal(sum, 1, 1e-4);
        }
    }
}

TEST(with_no_time_the_prior_is_flat)
{
    KL_LOCKED(locked);
    KL_SITES(sites);
    kl_prior_report report;
    lock_specimen(SPECIMEN_ADDER, 16, "camo-wire", &locked, &sites);
    const float *probabilities = prior_of(&locked.netlist, &sites, NULL, 0, &report);
    assert_false(report.complete);
    for (size_t k = 0; k < sites.options.count; k++)
        assert_float_equal(probabilities[k], 0.25, 1e-6);
}

TEST(the_shipped_model_beats_its_targets_on_a_family_that_it_never_saw)
{
    const char *original = shared_path("data/mapped/b14.bench");
    const run_result run = run_shell(
        "python3 -B %s %s --scheme unified --scale 30 -o b14.bench && "
        "keylens attack b14.bench --attack gnn --threads 1 --key-out b14.key >/dev/null && "
        "python3 -B %s b14.bench %s --key @b14.key",
        shared_path("tools/camouflage.py"), original, shared_path("tools/score.py"), original);
    json_auto_t *score = json_in(run.out);
    assert_true(number_in(score, "gate_precision") > 0.85);
    assert_true(number_in(score, "wire_precision") > 0.93);
}

TEST(adaptation_learns_a_design_from_its_visible_part)
{
    KL_LOCKED(locked);
    KL_SITES(sites);
    KL_GNN(model);
    KL_GNN_PASS(pass);
    kl_view view;
    kl_gnn_graph graph;
    lock_specimen(SPECIMEN_ADDER, 96, "camo-gate", &locked, &sites);
    assert_ok(kl_view_build(&locked.netlist, &sites, &sites.pool, &view, &err));
    assert_ok(kl_gnn_graph_build(&locked.netlist, &sites, &view, &sites.pool, &graph, &err));
    assert_ok(kl_gnn_create((kl_gnn_shape){1, 2, 32, 32}, 1, &model, &err));
    assert_ok(kl_gnn_pass_start(&model, 1, &pass, &err));
    assert_ok(kl_gnn_infer(&pass, &graph, 1, NULL, NULL, &err));
    const double before = precision_of(&locked, &sites, pass.beliefs);

    const float *beliefs =
        kl_pool_copy(&sites.pool, pass.beliefs, sites.options.count, sizeof(float));
    const kl_budget budget = kl_budget_of(INFINITY, 1);
    uint64_t steps = 0;
    assert_ok(kl_gnn_adapt(&pass, &graph, beliefs, 1, &budget, &steps, &err));
    assert_ok(kl_gnn_infer(&pass, &graph, 1, NULL, NULL, &err));
    assert_true(steps > 0);
    assert_true(precision_of(&locked, &sites, pass.beliefs) > fmax(0.7, before + 0.2));
}

TEST(a_trained_model_knows_what_it_was_taught_and_no_more)
{
    write_specimen(SPECIMEN_ADDER, 128, "adder.bench");
    write_specimen(SPECIMEN_MULTIPLIER, 24, "multiplier.bench");
    write_specimen(SPECIMEN_ADDER, 32, "other.bench");
    const run_result run =
        run_shell("keylens train gnn adder.bench multiplier.bench --validate other.bench "
                  "-o own.safetensors --steps 80 --set rate=0.01 --json " TINY);
    json_auto_t *report = json_in(run.out);
    const json_t *scores = json_object_get(report, "validation");
    assert_int_equal(json_array_size(scores), 2);
    for (size_t i = 0; i < 2; i++)
        assert_true(number_in(json_array_get(scores, i), "accuracy") >
                    number_in(json_array_get(scores, i), "baseline"));

    const run_result attack =
        run_shell("keylens lock other.bench --scheme xor --bits 8 -o xor.bench --quiet && "
                  "keylens attack xor.bench --attack gnn --model own.safetensors");
    assert_contains(attack.out, "was not trained on");
}

TEST(a_resumed_training_ends_as_an_unbroken_one)
{
    write_specimen(SPECIMEN_MULTIPLIER, 40, "long.bench");
    const char *train = "keylens train gnn long.bench --steps 6 " TINY;
    assert_contains(run_shell("%s -o whole.safetensors", train).out, "gates, seen");
    assert_contains(run_shell("%s -o parts.safetensors --time 0.001", train).out, "--resume");
    assert_int_equal(
        run_shell("%s -o parts.safetensors --resume && cmp whole.safetensors parts.safetensors",
                  train)
            .code,
        0);
}

TEST(bad_input_is_named)
{
    write_specimen(SPECIMEN_ADDER, 8, "small.bench");
    write_specimen(SPECIMEN_MULTIPLIER, 40, "large.bench");
    write_scratch("junk.safetensors", "not a model at all");
    assert_contains(run_shell("keylens train gnn small.bench -o x").err,
                    "too little training data");
    assert_contains(run_shell("keylens train gnn large.bench -o x --set width=40").err,
                    "multiples of 16");
    assert_contains(run_shell("keylens lock small.bench --scheme and-or --bits 4 -o plain.bench && "
                              "keylens attack plain.bench --attack gnn")
                        .out,
                    "no sites");
    assert_fails(run_shell("keylens attack plain.bench --attack gnn --model junk.safetensors"), 2,
                 "junk.safetensors");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_prior_is_a_distribution_for_every_lock),
        cmocka_unit_test(with_no_time_the_prior_is_flat),
        cmocka_unit_test(the_shipped_model_beats_its_targets_on_a_family_that_it_never_saw),
        cmocka_unit_test(adaptation_learns_a_design_from_its_visible_part),
        cmocka_unit_test(a_trained_model_knows_what_it_was_taught_and_no_more),
        cmocka_unit_test(a_resumed_training_ends_as_an_unbroken_one),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
