/* The public API, through the shared library. */
#include <keylens/keylens.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "support/netlists.h"

#define ALU SOURCE_DIR "/examples/alu.v"
#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define assert_works(call)                                     \
    do {                                                       \
        if ((call) != KEYLENS_OK)                              \
            fail_now("%s: %s", #call, keylens_error(context)); \
    } while (0)

#define assert_fails(call, status, text)               \
    do {                                               \
        assert_int_equal(call, status);                \
        assert_contains(keylens_error(context), text); \
    } while (0)

static void free_result(keylens_result **result)
{
    keylens_result_free(*result);
}

static void free_netlist(keylens_netlist **netlist)
{
    keylens_netlist_free(*netlist);
}

#define RESULT(name) KL_AUTO(free_result) keylens_result *(name) = NULL
#define NETLIST(name) KL_AUTO(free_netlist) keylens_netlist *(name) = NULL

static struct {
    char note[256];
    int lines, cancel_after_lines;
} heard;

static keylens_context *context;
static keylens_netlist *alu;
static keylens_result *lock;
static const keylens_netlist *locked;

static void take_note(void *data, const char *text)
{
    assert_ptr_equal(data, &heard);
    strncpy(heard.note, text, sizeof heard.note - 1);
}

static void take_progress(void *data, const char *text)
{
    (void)data;
    heard.lines += *text != '\0';
}

static bool cancels(void *data)
{
    (void)data;
    return heard.cancel_after_lines && heard.lines >= heard.cancel_after_lines;
}

static int set_up(void **state)
{
    (void)state;
    context = keylens_context_new(&(keylens_callbacks){take_note, take_progress, cancels, &heard});
    assert_works(keylens_read(context, ALU, NULL, &alu));
    assert_works(keylens_lock(context, alu, OPTIONS("scheme=XOR", "bits=16", "seed=1"), &lock));
    locked = keylens_result_netlist(lock);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    keylens_result_free(lock);
    keylens_netlist_free(alu);
    keylens_context_free(context);
    return 0;
}

static void assert_json_of(const keylens_result *result, const char *command)
{
    assert_string_equal(text_of("%s\n", keylens_result_json(result)),
                        run_shell("keylens %s --json", command).out);
}

TEST(files_and_json_are_those_of_the_command_line)
{
    assert_works(keylens_write(context, locked, scratch_path("api.v"), NULL));
    assert_works(keylens_write_key(context, lock, scratch_path("api.key")));
    assert_runs("keylens lock " ALU " --scheme xor --bits 16 --seed 1 -o cli.v && "
                "cmp api.v cli.v && cmp api.key cli.v.key && [ $(stat -c %%a api.key) = 600 ]");
    NETLIST(read);
    RESULT(info);
    RESULT(verified);
    assert_works(keylens_read_locked(context, scratch_path("api.v"), NULL, &read));
    assert_works(keylens_info(context, read, &info));
    assert_json_of(info, "info api.v");
    RESULT(predicted);
    assert_works(keylens_predict(context, read, NULL, &predicted));
    assert_json_of(predicted, "predict api.v");
    assert_works(keylens_verify(context, read, &(keylens_oracle){.original = alu},
                                "0000000011111111", NULL, &verified));
    assert_json_of(verified, "verify api.v --key 0000000011111111 --oracle " ALU);
    assert_true(keylens_result_number(verified, "equivalent") == 0);
}

TEST(an_audit_recovers_a_circuit_that_abc_proves)
{
    RESULT(audit);
    NETLIST(unlocked);
    assert_works(keylens_audit(context, locked, &(keylens_oracle){.key = keylens_result_key(lock)},
                               OPTIONS(text_of("report=%s", scratch_path("audit.html"))), &audit));
    assert_contains(read_whole(scratch_path("audit.html")), "</html>");
    assert_null(strstr(read_whole(scratch_path("audit.html")), keylens_result_key(audit)));
    assert_string_equal(keylens_result_text(audit, "verdict"), "unsafe");
    assert_string_equal(keylens_result_text(audit, "key"), keylens_result_key(audit));
    assert_works(keylens_unlock(context, locked, keylens_result_key(audit), &unlocked));
    assert_works(keylens_write(context, unlocked, scratch_path("unlocked.blif"), NULL));
    assert_works(
        keylens_write(context, keylens_result_netlist(audit), scratch_path("found.blif"), NULL));
    assert_works(keylens_write(context, alu, scratch_path("alu.blif"), NULL));
    assert_abc_proves("unlocked.blif", "alu.blif");
    assert_abc_proves("found.blif", "alu.blif");
}

TEST(paths_pick_values)
{
    assert_true(keylens_result_number(lock, "key_inputs") == 16);
    assert_string_equal(keylens_result_text(lock, "key_inputs.15"), "keyinput15");
    static const char *const absent[] = {
        "key_inputs.16", "key_inputs.x", "scheme.0", "no", "", ".", NULL};
    for (size_t i = 0; i < KL_COUNT(absent); i++) {
        assert_null(keylens_result_text(lock, absent[i]));
        assert_true(isnan(keylens_result_number(lock, absent[i])));
    }
    assert_null(strstr(keylens_result_json(lock), keylens_result_key(lock)));
}

/* The full adder below, for as many batches as `*data` allows. */
static bool add(void *data, const keylens_batch *batch)
{
    for (size_t i = 0; i < batch->patterns; i++) {
        const uint8_t *in = batch->inputs + i * batch->input_count;
        uint8_t *out = batch->outputs + i * batch->output_count;
        out[0] = (in[0] + in[1] + !in[2]) & 1;
        out[1] = (in[0] + in[1] + !in[2]) & 2;
    }
    return (*(long *)data)-- > 0;
}

TEST(a_callback_serves_as_the_oracle)
{
    NETLIST(adder);
    RESULT(attack);
    const char *path = write_scratch(
        "adder.bench", "INPUT(a)\nINPUT(b)\nINPUT(nc)\nINPUT(keyinput0)\nINPUT(keyinput1)\n"
                       "OUTPUT(s)\nOUTPUT(co)\nc = XOR(nc, keyinput0)\np = XOR(a, b)\n"
                       "s = XOR(p, c, keyinput1)\ng = AND(a, b)\nh = AND(p, c)\nco = OR(g, h)\n");
    assert_works(keylens_read_locked(context, path, NULL, &adder));
    assert_int_equal(keylens_pin_count(adder, KEYLENS_INPUTS), 3);
    assert_string_equal(keylens_pin_name(adder, KEYLENS_OUTPUTS, 1), "co");
    assert_null(keylens_pin_name(adder, KEYLENS_KEY_INPUTS, 2));
    long batches = 1L << 30;
    const keylens_oracle oracle = {.query = add, .data = &batches};
    assert_works(keylens_attack(context, adder, &oracle, "sat", NULL, &attack));
    assert_string_equal(keylens_result_key(attack), "10");
    assert_true(keylens_result_number(attack, "error_rate") == 0);
    assert_true(isnan(keylens_result_number(attack, "equivalent")));

    RESULT(none);
    batches = 0;
    assert_fails(keylens_audit(context, adder, &oracle, NULL, &none), KEYLENS_BAD_INPUT,
                 "callback");
    assert_int_equal(batches, -1);
}

TEST(cancelling_keeps_the_best_result_and_only_that_call)
{
    RESULT(hard);
    RESULT(attack);
    RESULT(none);
    assert_works(keylens_lock(context, alu, OPTIONS("scheme=sarlock", "bits=30", "near"), &hard));
    assert_contains(heard.note, "no effect on sarlock");
    heard.lines = 0;
    heard.cancel_after_lines = 2;
    assert_works(keylens_attack(context, keylens_result_netlist(hard),
                                &(keylens_oracle){.original = alu}, "sat", OPTIONS("time=1e6"),
                                &attack));
    assert_string_equal(keylens_result_text(attack, "outcome"), "timeout");
    assert_int_equal(strlen(keylens_result_key(attack)), 30);
    assert_fails(keylens_lock(context, alu, OPTIONS("scheme=xor", "bits=8"), &none),
                 KEYLENS_CANCELLED, "cancelled");
    heard.cancel_after_lines = 0;
    assert_works(keylens_lock(context, alu, OPTIONS("scheme=xor", "bits=8"), &none));
    assert_string_equal(keylens_error(context), "");
}

TEST(misuse_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"bist=8", "has no option 'bist'; it takes scheme, bits"},
        {"--bits=8", "has no option '--bits'"},
        {"bits", "write the option as \"bits=N\""},
        {"bits 8", "write the option as \"bits=N\""},
        {"resynthesize=0", "write the option as \"resynthesize\""},
        {"bits=-1", "whole number"},
        {"seed=1", "either --bits N or --scale"},
    };
    keylens_result *none = lock;
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        assert_fails(keylens_lock(context, alu, OPTIONS("scheme=xor", cases[i][0]), &none),
                     KEYLENS_BAD_INPUT, cases[i][1]);
        assert_null(none);
    }
    const keylens_oracle two = {.original = alu, .command = "cat"};
    assert_fails(keylens_lock(context, alu, NULL, &none), KEYLENS_BAD_INPUT, "\"scheme=NAME\"");
    assert_fails(keylens_lock(context, locked, OPTIONS("scheme=xor", "bits=8"), &none),
                 KEYLENS_BAD_INPUT, "is locked already");
    assert_fails(keylens_audit(context, NULL, NULL, NULL, &none), KEYLENS_BAD_INPUT,
                 "locked is NULL");
    assert_fails(keylens_audit(context, alu, NULL, NULL, &none), KEYLENS_BAD_INPUT,
                 "no key inputs");
    assert_fails(keylens_audit(context, locked, &two, NULL, &none), KEYLENS_BAD_INPUT, "just one");
    assert_fails(keylens_attack(context, locked, NULL, "sat", NULL, &none), KEYLENS_BAD_INPUT,
                 "oracle");
    assert_fails(keylens_attack(context, locked, NULL, "x", NULL, &none), KEYLENS_BAD_INPUT,
                 "not an attack");
    assert_fails(keylens_write(context, alu, scratch_path("absent/a.v"), NULL), KEYLENS_UNAVAILABLE,
                 "No such file");
    assert_int_equal(keylens_info(NULL, alu, &none), KEYLENS_NO_MEMORY);
}

TEST(no_input_is_overwritten)
{
    NETLIST(copy);
    RESULT(made);
    const char *path = write_scratch("mine.v", read_whole(ALU));
    assert_works(keylens_read(context, path, NULL, &copy));
    assert_works(keylens_lock(context, copy, OPTIONS("scheme=xor", "bits=8"), &made));
    assert_fails(keylens_write(context, keylens_result_netlist(made), path, NULL),
                 KEYLENS_BAD_INPUT, "choose another name");
    assert_fails(keylens_write_key(context, made, path), KEYLENS_BAD_INPUT, "choose another name");
    keylens_result *none;
    assert_fails(keylens_audit(context, locked, &(keylens_oracle){.original = copy},
                               OPTIONS(text_of("report=%s", path)), &none),
                 KEYLENS_BAD_INPUT, "choose another name");
    assert_string_equal(read_whole(path), read_whole(ALU));
}

static void assert_key_restores(const keylens_result *made)
{
    RESULT(verified);
    assert_works(keylens_verify(context, keylens_result_netlist(made),
                                &(keylens_oracle){.original = alu}, keylens_result_key(made), NULL,
                                &verified));
    assert_true(keylens_result_number(verified, "equivalent") == 1);
}

TEST(advice_comes_with_a_netlist_and_its_key)
{
    RESULT(ranked);
    RESULT(hardened);
    assert_works(keylens_recommend(context, alu, OPTIONS("time=1.5"), &ranked));
    assert_true(keylens_result_number(ranked, "ranking.0.measured") == 1);
    assert_key_restores(ranked);
    assert_works(keylens_harden(context, alu, OPTIONS("max-overhead=30", "time=1.5"), &hardened));
    assert_non_null(keylens_result_text(hardened, "verdict"));
    assert_true(keylens_result_number(hardened, "area_overhead") <= 0.3);
    assert_key_restores(hardened);
}

TEST(a_trained_model_serves_an_attack)
{
    RESULT(trained);
    RESULT(attack);
    const char *folder = scratch_path("circuits"), *model = scratch_path("model");
    assert_runs("mkdir circuits && for i in 1 2 3 4 5 6 7 8; do cp " ALU " circuits/$i.v; done");
    assert_works(keylens_train(
        context, "gnn", OPTIONS(folder),
        OPTIONS(text_of("output=%s", model), "steps=1", "set=rounds=1", "set=layers=1"), &trained));
    assert_true(keylens_result_number(trained, "steps_done") == 1);
    assert_works(
        keylens_attack(context, locked, NULL, "gnn", OPTIONS(text_of("model=%s", model)), &attack));
    assert_string_equal(keylens_result_text(attack, "outcome"), "guessed");
}

TEST(a_study_runs_in_a_process_that_has_used_threads)
{
    RESULT(study);
    const char *plan =
        write_scratch("plan.json", "{\"circuits\": [\"" ALU
                                   "\"], \"locks\": [\"camo-gate\"], \"sizes\": [\"16\"], "
                                   "\"attacks\": [{\"attack\": \"refine\", \"threads\": 2}]}");
    assert_works(keylens_study(context, plan,
                               OPTIONS("threads=2", text_of("export=%s", scratch_path("rows.csv"))),
                               &study));
    assert_contains(read_whole(scratch_path("rows.csv")), ",\"unsafe\",");
    assert_string_equal(keylens_result_text(study, "cases.0.verdict"), "unsafe");
}

static void *audit_alone(void *audit)
{
    keylens_context *own = keylens_context_new(NULL);
    const keylens_status status =
        keylens_audit(own, locked, &(keylens_oracle){.original = alu}, NULL, audit);
    keylens_context_free(own);
    return status == KEYLENS_OK ? audit : NULL;
}

TEST(threads_share_netlists)
{
    RESULT(first);
    RESULT(second);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, audit_alone, &first), 0);
    assert_non_null(audit_alone(&second));
    pthread_join(other, NULL);
    assert_true(keylens_result_number(first, "equivalent") == 1);
    assert_true(keylens_result_number(second, "equivalent") == 1);
}

TEST(a_decimal_comma_in_the_callers_locale_changes_nothing)
{
    write_scratch("comma", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                           "END LC_NUMERIC\n");
    run_shell("localedef -c -i comma ./xx");
    setenv("LOCPATH", scratch_path(""), 1);
    assert_non_null(setlocale(LC_NUMERIC, "xx"));
    RESULT(made);
    assert_works(keylens_lock(context, alu, OPTIONS("scheme=xor", "scale=7.5"), &made));
    assert_string_equal(text_of("%.1f", 0.5), "0,5");
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_and_json_are_those_of_the_command_line),
        cmocka_unit_test(an_audit_recovers_a_circuit_that_abc_proves),
        cmocka_unit_test(paths_pick_values),
        cmocka_unit_test(a_callback_serves_as_the_oracle),
        cmocka_unit_test(cancelling_keeps_the_best_result_and_only_that_call),
        cmocka_unit_test(misuse_is_refused_with_its_cause),
        cmocka_unit_test(no_input_is_overwritten),
        cmocka_unit_test(advice_comes_with_a_netlist_and_its_key),
        cmocka_unit_test(a_trained_model_serves_an_attack),
        cmocka_unit_test(a_study_runs_in_a_process_that_has_used_threads),
        cmocka_unit_test(threads_share_netlists),
        cmocka_unit_test(a_decimal_comma_in_the_callers_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
