/* audit, attack and verify as a user runs them. */
#include <string.h>

#include "judge/verdict.h"
#include "support/netlists.h"
#include "support/runs.h"

#define ALU SOURCE_DIR "/examples/alu.v"
#define PORTS "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\nOUTPUT(z)\n"
#define KEYS "INPUT(keyinput1)\nINPUT(keyinput0)\n"

/* The original as a command: y = a AND b, z = b XOR c. */
#define CHIP "python3 -u chip.py"

static int write_circuits(void **state)
{
    (void)state;
    write_scratch("stranger.bench", PORTS "y = OR(a, c)\nz = XOR(b, c)\n");
    write_scratch("o.bench", PORTS "y = AND(a, b)\nz = XOR(b, c)\n");
    write_scratch("l.bench", "# key=00\n" PORTS KEYS "t = NAND(a, b)\ny = XOR(t, keyinput1)\n"
                             "u = MUX(keyinput0, b, a)\nz = XOR(u, c)\n");
    write_scratch(
        "chip.py",
        "import sys\nfor line in sys.stdin:\n    if line.strip():\n"
        "        a, b, c = map(int, line.strip())\n        print(a & b, b ^ c, sep='')\n");
    return 0;
}

/* A field of a JSON object, as JSON text. */
static char *field(const char *text, const char *name)
{
    json_t *object = json_in(text);
    assert_non_null(json_object_get(object, name));
    char *dump = json_dumps(json_object_get(object, name), JSON_ENCODE_ANY),
         *copy = text_of("%s", dump);
    free(dump);
    json_decref(object);
    return copy;
}

TEST(the_audit_gives_a_key_that_abc_accepts)
{
    assert_runs("keylens convert " ALU " -o alu.blif && keylens lock alu.blif --scheme "
                "camo-unified --scale 10 --seed 1 -o camo.bench");
    const char *json = assert_runs("keylens audit camo.bench --oracle alu.blif --json --key-out "
                                   "found.key --recovered-out found.blif");
    assert_string_equal(field(json, "verdict"), "\"unsafe\"");
    assert_string_equal(field(json, "paper_label"), "\"unsafe\"");
    assert_string_equal(field(json, "equivalent"), "true");
    assert_string_equal(field(json, "patterns"), "65536");
    assert_string_equal(assert_runs("stat -c %%a found.key"), "600\n");
    assert_abc_proves("alu.blif", "found.blif");
    assert_runs("keylens convert camo.bench --key @found.key -o keyed.blif");
    assert_abc_proves("alu.blif", "keyed.blif");
}

TEST(the_key_follows_the_declarations_and_ignores_comments)
{
    static const char *const oracles[] = {"--oracle o.bench", "--oracle-key 10",
                                          "--oracle-cmd '" CHIP "'"};
    for (size_t i = 0; i < KL_COUNT(oracles); i++) {
        const char *json = assert_runs("keylens attack l.bench --attack sat --json %s", oracles[i]);
        assert_string_equal(field(json, "key"), "\"10\"");
        assert_string_equal(field(json, "outcome"), "\"proved\"");
        assert_string_equal(field(json, "equivalent"), i < 2 ? "true" : "null");
        assert_string_equal(field(json, "key_inputs"), "[\"keyinput1\", \"keyinput0\"]");
        assert_contains(assert_runs("keylens audit l.bench %s", oracles[i]), "\nkey=10\n");
    }
}

TEST(verify_measures_a_wrong_key)
{
    /* z is wrong where a and b differ. */
    const run_result wrong =
        run_shell("keylens verify l.bench --oracle o.bench --key 11 --true-key 10 --json");
    assert_int_equal(wrong.code, 1);
    assert_string_equal(field(wrong.out, "equivalent"), "false");
    assert_float_equal(strtod(field(wrong.out, "error_rate"), NULL), 0.5, 0.01);
    assert_float_equal(strtod(field(wrong.out, "hamming_distance"), NULL), 0.25, 0.01);
    assert_string_equal(field(wrong.out, "kpa"), "0.5");
    assert_string_equal(field(wrong.out, "precision"), "0.5");
    write_scratch("saved.key", "\xef\xbb\xbf# from the audit\r\nKEY = 1 0\r\n\r\n");
    assert_runs("keylens verify l.bench --oracle o.bench --key @saved.key");
}

TEST(verdicts_follow_the_thresholds)
{
    static const struct {
        double error_rate, locked_distance;
        kl_verdict ours, papers;
    } cases[] = {{0.29, 0.2, KL_UNSAFE, KL_UNSAFE},
                 {1, 0.009, KL_UNSAFE, KL_RESISTED},
                 {0.3, 0.2, KL_SEMI_SAFE, KL_SEMI_SAFE},
                 {1, 0.01, KL_SEMI_SAFE, KL_RESISTED},
                 {0.9, 0.05, KL_RESISTED, KL_RESISTED}};
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        const kl_judgement judgement = {KL_NO, cases[i].error_rate,
                                        .locked_distance = cases[i].locked_distance};
        assert_int_equal(kl_verdict_of(&judgement), cases[i].ours);
        assert_int_equal(kl_paper_verdict_of(&judgement), cases[i].papers);
    }
}

TEST(fail_on_sets_the_exit_code)
{
    assert_int_equal(run_shell("keylens audit l.bench --oracle o.bench --fail-on semi-safe").code,
                     1);
    const run_result blind = run_shell("keylens audit l.bench --fail-on unsafe --json");
    assert_int_equal(blind.code, 1);
    assert_string_equal(field(blind.out, "verdict"), "\"unjudged\"");
    assert_string_equal(field(blind.out, "error_rate"), "null");
    assert_int_equal(strlen(field(blind.out, "key")), 4);
}

/* gnn abstains on AND and OR key gates, which the other attacks read. */
TEST(with_no_oracle_the_attacks_fill_in_for_each_other)
{
    assert_runs("keylens lock " ALU " --scheme and-or --bits 40 --seed 1 -o inner.bench && "
                "keylens lock inner.bench --scheme camo-gate --bits 3 --seed 1 -o both.bench && "
                "keylens audit both.bench --key-out guess.key");
    assert_true(strtol(assert_runs("cmp -l both.bench.key guess.key | wc -l"), NULL, 10) < 10);
}

TEST(a_lock_that_a_guess_opens_is_called_so)
{
    assert_runs("keylens lock " ALU " --scheme sarlock --bits 24 --seed 1 -o weak.bench");
    assert_contains(assert_runs("keylens audit weak.bench --oracle " ALU " --time 1"),
                    "a random key is already good enough");
}

TEST(ports_pair_by_name_unless_told_otherwise)
{
    write_scratch("shuffled.bench", "INPUT(clock)\nINPUT(c)\nINPUT(b)\nINPUT(a)\nOUTPUT(z)\nOUTPUT("
                                    "c)\nOUTPUT(y)\ny = AND(a, b)\nz = XOR(b, c)\n");
    write_scratch(
        "renamed.bench",
        "INPUT(p)\nINPUT(b)\nINPUT(c)\nOUTPUT(q)\nOUTPUT(z)\nq = AND(p, b)\nz = XOR(b, c)\n");
    assert_runs("sed 's/\\by\\b/y$enc/' l.bench >enc.bench && keylens verify enc.bench --oracle "
                "shuffled.bench --key 10");
    const run_result refused = run_shell("keylens verify l.bench --oracle renamed.bench --key 10");
    assert_fails(refused, 2, "l.bench: its ports do not match those of renamed.bench");
    assert_contains(refused.err, "locked netlist: output 'y', input 'a'");
    assert_contains(refused.err, "--match-ports position");
    assert_runs("keylens verify l.bench --oracle renamed.bench --key 10 --match-ports position");
    assert_fails(
        run_shell("keylens verify l.bench --oracle shuffled.bench --key 10 --match-ports position"),
        2, "has 3 data inputs and 2 outputs");
}

TEST(flip_flops_pair_by_any_of_their_names)
{
    write_scratch(
        "seq.bench",
        "INPUT(a)\nOUTPUT(y)\np = DFF(a)\nq = DFF(y)\nalias = BUF(q)\ny = NOR(p, alias)\n");
    write_scratch("seql.bench", "INPUT(a)\nINPUT(keyinput0)\nOUTPUT(y)\nalias = DFF(y)\np = "
                                "DFF(d)\nd = XNOR(a, keyinput0)\ny = NOR(p, alias)\n");
    const run_result result = run_shell("keylens audit seql.bench --oracle seq.bench");
    assert_contains(result.out, "\nkey=1\n");
    assert_contains(result.err, "full scan");
    write_scratch("taken.bench", "INPUT(a)\nINPUT(keyinput0)\nOUTPUT(y)\nq = DFF(y)\nr = DFF(a)\np "
                                 "= XOR(r, keyinput0)\ny = NOR(p, q)\n");
    assert_runs("keylens verify taken.bench --oracle seq.bench --key 0");
    assert_fails(run_shell("sed s/alias/other/ seql.bench >other.bench && keylens audit "
                           "other.bench --oracle seq.bench"),
                 2, "flip-flop 'other'");
}

TEST(bad_usage_names_its_cause)
{
    static const char *const cases[][2] = {
        {"audit o.bench", "o.bench: has no key inputs"},
        {"audit l.bench --oracle l.bench", "the oracle has 2 key inputs"},
        {"audit l.bench --oracle o.bench --oracle-key 10", "only one of"},
        {"audit l.bench --time soon", "--time takes a number"},
        {"audit l.bench --colour", "--colour is not an option"},
        {"audit l.bench --key-out ./l.bench", "also reads or writes that file"},
        {"audit missing.bench", "missing.bench: cannot open"},
        {"attack l.bench --attack sat", "sat needs --oracle"},
        {"attack l.bench --attack magic", "--attack takes one of"},
        {"verify l.bench --oracle o.bench --key 101", "the key has 3 bits, but the netlist has 2"},
        {"verify l.bench --oracle o.bench --key saved.key", "@FILE"},
        {"unlock", "not a command"},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_fails(run_shell("keylens %s", cases[i][0]), 2, cases[i][1]);
    assert_fails(run_shell("keylens audit l.bench --oracle o.bench --key-out no/folder"), 3,
                 "cannot write");
}

TEST(an_oracle_that_no_key_matches_is_refused)
{
    assert_fails(run_shell("keylens audit l.bench --oracle stranger.bench"), 2,
                 "no key makes it agree");
    assert_fails(run_shell("keylens attack l.bench --attack sat --oracle stranger.bench"), 2,
                 "no key makes it agree");
}

TEST(a_lock_never_resists_a_wrong_oracle_or_no_search)
{
    write_scratch("loop.bench",
                  PORTS KEYS "t = MUX(keyinput0, a, y)\ny = AND(t, b)\nz = XOR(b, c, keyinput1)\n");
    write_scratch("half.bench", PORTS KEYS "y = AND(a, b)\nz = XOR(b, c, keyinput0, keyinput1)\n");
    assert_fails(run_shell("keylens audit loop.bench --oracle stranger.bench"), 2,
                 "no key makes it agree");
    assert_fails(run_shell("keylens attack half.bench --attack random --oracle stranger.bench"), 2,
                 "no key makes it agree");
    assert_runs("keylens lock " ALU " --scheme xor --bits 90 --seed 1 -o dense.bench");
    assert_contains(assert_runs("keylens audit dense.bench --oracle " ALU " --time 0.001"),
                    "verdict: unjudged");
}

/* The right key, 1, leaves a harmless loop; 0 leaves none, and errs where all 24 inputs are 1. */
TEST(a_proof_among_acyclic_keys_is_no_proof)
{
    const char *ports = "for i in $(seq 24); do echo \"INPUT(i$i)\"; done; echo 'OUTPUT(y)'";
    assert_runs("{ %s; echo 'y = BUF(i1)'; } >wire.bench", ports);
    assert_runs("{ %s; echo \"all = AND($(seq -f i%%g -s, 24))\"; echo 'INPUT(keyinput0)\nw = "
                "MUX(keyinput0, all, y)\n"
                "t = AND(keyinput0, y)\ny = XOR(i1, w, t)'; } >ring.bench",
                ports);
    const char *attack =
        "keylens attack ring.bench --oracle wire.bench --json --max-queries 50 --attack";
    assert_string_not_equal(field(assert_runs("%s cycsat", attack), "outcome"), "\"proved\"");
    assert_string_equal(field(assert_runs("%s besat", attack), "key"), "\"1\"");
}

TEST(a_slow_command_loses_no_result)
{
    const char *json =
        assert_runs("keylens audit l.bench --time 3 --json --oracle-cmd 'while read -r line; do "
                    "echo $line; [ -n \"$line\" ] || sleep 1.6; done | " CHIP "'");
    assert_int_equal(strlen(field(json, "key")), 4);
}

TEST(an_output_goes_through_a_link)
{
    assert_string_equal(
        assert_runs("echo old >real.key && ln -s real.key link.key && keylens audit l.bench "
                    "--oracle o.bench --key-out link.key >/dev/null && cat real.key"),
        "10\n");
}

TEST(a_broken_oracle_command_is_reported)
{
    static const char *const cases[][2] = {
        {"exit 7", "ended with exit code 7"},
        {"no-such-program", "exit code 127"},
        {"yes hello", "--oracle-cmd:1: expected 2 binary digits but it said 'hello'"},
        {"cat", "expected 2 binary digits"},
        {"yes 01", "more answers than patterns"},
        {"tr -d '\\''\\n'\\'' </dev/zero", "expected 2 binary digits"},
        {"sleep 100", "gave no answer"},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++)
        assert_fails(run_shell("keylens audit l.bench --time 0.5 --oracle-cmd '%s'", cases[i][0]),
                     2, cases[i][1]);
}

TEST(a_timeout_or_an_interrupt_still_gives_a_key)
{
    assert_runs("keylens lock " ALU " --scheme sarlock --bits 32 --seed 1 -o hard.bench");
    const char *attack = "keylens attack hard.bench --attack sat --json --oracle " ALU;
    const run_result runs[] = {
        run_shell("%s --time 0.3", attack),
        run_shell("timeout --foreground --preserve-status -s INT 3 %s", attack)};
    for (size_t i = 0; i < KL_COUNT(runs); i++) {
        assert_int_equal(runs[i].code, 0);
        assert_string_equal(field(runs[i].out, "outcome"), "\"timeout\"");
        assert_int_equal(strlen(field(runs[i].out, "key")), 32 + 2);
    }
}

TEST(a_published_benchmark_falls)
{
    const char *locked = shared_path("data/locked/host15/rnd/c880_enc50.bench"),
               *original = shared_path("data/original/host15/c880.bench");
    assert_contains(
        assert_runs("keylens audit %s --oracle %s --key-out c880.key", locked, original),
        "verdict: unsafe");
    assert_contains(assert_runs("python3 -B %s %s %s --key @c880.key --prove",
                                shared_path("tools/score.py"), locked, original),
                    "\"equivalent\": true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_audit_gives_a_key_that_abc_accepts),
        cmocka_unit_test(the_key_follows_the_declarations_and_ignores_comments),
        cmocka_unit_test(verify_measures_a_wrong_key),
        cmocka_unit_test(verdicts_follow_the_thresholds),
        cmocka_unit_test(fail_on_sets_the_exit_code),
        cmocka_unit_test(with_no_oracle_the_attacks_fill_in_for_each_other),
        cmocka_unit_test(a_lock_that_a_guess_opens_is_called_so),
        cmocka_unit_test(ports_pair_by_name_unless_told_otherwise),
        cmocka_unit_test(flip_flops_pair_by_any_of_their_names),
        cmocka_unit_test(bad_usage_names_its_cause),
        cmocka_unit_test(an_oracle_that_no_key_matches_is_refused),
        cmocka_unit_test(a_lock_never_resists_a_wrong_oracle_or_no_search),
        cmocka_unit_test(a_proof_among_acyclic_keys_is_no_proof),
        cmocka_unit_test(a_slow_command_loses_no_result),
        cmocka_unit_test(an_output_goes_through_a_link),
        cmocka_unit_test(a_broken_oracle_command_is_reported),
        cmocka_unit_test(a_timeout_or_an_interrupt_still_gives_a_key),
        cmocka_unit_test(a_published_benchmark_falls),
    };
    return cmocka_run_group_tests(tests, write_circuits, NULL);
}
