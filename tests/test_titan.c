/* Training and the subgraph attacks, from the command line. */
#include <string.h>
#include <unistd.h>

#include "formats/formats.h"
#include "sites/sites.h"
#include "support/runs.h"

#define QUICK "--set hops=2 --set batch=16 --threads 1 --quiet"

/* A ripple-carry adder, in which each gate's neighbourhood tells its type and its wires. */
static void write_adder(const char *name, int bits)
{
    FILE *file = fopen(scratch_path(name), "w");
    assert_non_null(file);
    fprintf(file, "INPUT(c0)\nOUTPUT(c%d)\n", bits);
    for (int i = 0; i < bits; i++) {
        fprintf(file, "INPUT(a%d)\nINPUT(b%d)\nOUTPUT(s%d)\n", i, i, i);
        fprintf(file, "p%d = XOR(a%d, b%d)\ng%d = AND(a%d, b%d)\n", i, i, i, i, i, i);
        fprintf(file, "s%d = XOR(p%d, c%d)\nt%d = AND(p%d, c%d)\n", i, i, i, i, i, i);
        fprintf(file, "n%d = NOR(g%d, t%d)\nc%d = NOT(n%d)\n", i, i, i, i + 1, i);
    }
    fclose(file);
}

static int write_circuits(void **state)
{
    (void)state;
    write_adder("large.bench", 100);
    write_adder("small.bench", 30);
    write_adder("tiny.bench", 3);
    return 0;
}

static run_result expect(int code, const char *command)
{
    const run_result result = run_shell("%s", command);
    if (result.code != code)
        fail_now("%s: exit code %d: %s", command, result.code, result.err);
    return result;
}

static uint8_t *read_key(const char *name)
{
    char *key = read_whole(scratch_path(name));
    for (char *digit = key; *digit; digit++)
        *digit = (char)(*digit == '1');
    return (uint8_t *)key;
}

/* Locks, attacks, and returns the share of the sites that came out right. */
static double precision(const char *circuit, const char *lock, const char *attack)
{
    expect(0, text_of("keylens lock %s --scheme %s --seed 3 -o locked.bench", circuit, lock));
    expect(0, text_of("keylens attack locked.bench --threads 1 --key-out found.key --attack %s",
                      attack));
    KL_NETLIST(locked);
    KL_SITES(sites);
    assert_ok(kl_netlist_read(scratch_path("locked.bench"), NULL, &locked, &err));
    assert_ok(kl_sites_lift(&locked, &sites, &err));
    const kl_precision found =
        kl_sites_precision(&sites, read_key("found.key"), read_key("locked.bench.key"));
    print_message("%s on %s: %zu of %zu\n", attack, lock, found.right, found.total);
    return (double)found.right / (double)found.total;
}

TEST(a_trained_model_opens_another_adder)
{
    const run_result trained =
        expect(0, "keylens train titan large.bench -o adder.st --steps 60 --json " QUICK);
    json_auto_t *report = json_in(trained.out);
    double accuracy, baseline;
    assert_int_equal(json_unpack(report, "{sn s[{sfsf}]}", "checkpoint", "validation", "accuracy",
                                 &accuracy, "baseline", &baseline),
                     0);
    assert_true(accuracy > baseline + 0.2);
    assert_int_not_equal(access(scratch_path("adder.st.checkpoint"), F_OK), 0);
    assert_true(precision("small.bench", "camo-gate --scale 20", "titan --model adder.st") > 0.85);
    assert_true(precision("small.bench", "camo-unified --scale 10", "titan --model adder.st") >
                0.7);
}

TEST(the_shipped_model_needs_no_path_and_ignores_the_thread_count)
{
    assert_true(precision("small.bench", "camo-wire --scale 10", "titan") > 0.5);
    expect(0, "keylens attack locked.bench --attack titan --threads 2 --key-out again.key && cmp "
              "found.key again.key");
}

TEST(a_stopped_training_resumes_to_the_same_weights)
{
    const char *train = "keylens train titan large.bench --steps 10 --set rate=0.001 " QUICK;
    expect(0, text_of("%s -o straight.st", train));
    assert_contains(expect(0, text_of("%s -o broken.st --time 0.001", train)).out, "--resume");
    assert_contains(expect(2, text_of("%s -o broken.st", train)).err, "unfinished training");
    assert_contains(expect(2, text_of("%s -o broken.st --resume --seed 9", train)).err, "its seed");
    /* Without the first run's best weights to beat, the last step's are kept in both. */
    expect(0,
           text_of("rm broken.st && %s -o broken.st --resume && cmp straight.st broken.st", train));
    assert_contains(expect(2, text_of("%s -o broken.st --resume", train)).err, "no checkpoint");
}

TEST(an_interrupt_leaves_weights_and_a_checkpoint)
{
    const char *train = "train titan large.bench --steps 160 -o long.st " QUICK;
    const char *interrupt = "while kill -0 $! && ! [ -e long.st.checkpoint ]; do sleep 0.01; done; "
                            "kill -INT $! && wait $!";
    assert_contains(expect(0, text_of("%s %s & %s", KEYLENS_PROGRAM, train, interrupt)).out,
                    "--resume");
    assert_contains(expect(0, text_of("keylens %s --resume --time 0.001", train)).out, "--resume");
}

TEST(bad_requests_name_their_cause)
{
    static const char *const cases[][2] = {
        {"train titan tiny.bench -o m", "too little training data"},
        {"train titan large.bench -o m --set scale=0.1", "too little training data"},
        {"train titan large.bench ./large.bench -o m", "named twice"},
        {"train titan large.bench --validate large.bench -o m", "both training and validation"},
        {"train titan keyed.bench -o m", "unlocked circuits"},
        {"train titan empty -o m", "holds no netlist"},
        {"train titan folder -o folder/large.bench", "one of the circuits"},
        {"train titan folder -o folder/tiny.vg.gz", "one of the circuits"},
        {"train titan large.bench -o m --set hops=9", "from 2 to 4"},
        {"train titan large.bench -o m --set depth=3", "no setting 'depth'"},
        {"train titanic large.bench -o m", "no model 'titanic'"},
        {"attack keyed.bench --attack titan --model tiny.bench", "not a safetensors"},
    };
    expect(0, "mkdir empty folder && cp large.bench folder && keylens lock tiny.bench --scheme xor "
              "--bits 2 -o keyed.bench && keylens convert tiny.bench -o folder/tiny.vg.gz");
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_contains(expect(2, text_of("keylens %s", cases[i][0])).err, cases[i][1]);
    write_scratch("plain.bench", "INPUT(a)\nINPUT(b)\nINPUT(keyinput0)\nOUTPUT(y)\nOUTPUT(z)\ny = "
                                 "AND(a, keyinput0)\nz = OR(b, keyinput0)\n");
    assert_contains(run_shell("keylens attack plain.bench --attack titan").out, "no sites");
}

TEST(greedy_search_reaches_the_key_within_its_queries)
{
    expect(0, "keylens lock small.bench --scheme xor --bits 6 --seed 1 -o locked.bench");
    const char *attack =
        "keylens attack locked.bench --oracle small.bench --attack titan-greedy --threads 1 --json";
    const char *out =
        expect(0, text_of("%s --start-key 000000 --max-queries 100 --key-out found.key", attack))
            .out;
    assert_contains(out, "\"approximate\"");
    assert_contains(out, "\"queries\": 100");
    expect(0, "cmp found.key locked.bench.key");
    assert_contains(expect(0, attack).out, "\"approximate\"");
}

TEST(omla_and_untangle_learn_from_the_target)
{
    assert_true(precision("small.bench", "camo-gate --scale 10", "omla") > 0.85);
    assert_true(precision("small.bench", "xor --bits 20", "omla") > 0.7);
    assert_true(precision("small.bench", "camo-wire --scale 5", "untangle") > 0.7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trained_model_opens_another_adder),
        cmocka_unit_test(the_shipped_model_needs_no_path_and_ignores_the_thread_count),
        cmocka_unit_test(a_stopped_training_resumes_to_the_same_weights),
        cmocka_unit_test(an_interrupt_leaves_weights_and_a_checkpoint),
        cmocka_unit_test(bad_requests_name_their_cause),
        cmocka_unit_test(greedy_search_reaches_the_key_within_its_queries),
        cmocka_unit_test(omla_and_untangle_learn_from_the_target),
    };
    return cmocka_run_group_tests(tests, write_circuits, NULL);
}
