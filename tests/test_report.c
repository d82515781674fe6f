/* The HTML pages, as text and in headless Chromium. */
#include <string.h>

#include "report/audit_page.h"
#include "report/cone.h"
#include "support/netlists.h"
#include "support/runs.h"
#include "support/specimens.h"

#define ALU SOURCE_DIR "/examples/alu.v"
#define BROWSE "python3 -B " SOURCE_DIR "/scripts/browse.py"
#define HOSTILE "<script>alert(1)</script>"

static int write_circuits(void **state)
{
    (void)state;
    write_scratch("hostile.v", "module top(a, b, keyinput0, \\" HOSTILE " , \\\"&amp;'x );\n"
                               "input a, b, keyinput0; output \\" HOSTILE " , \\\"&amp;'x ;\n"
                               "nand (t, a, b); xor (\\" HOSTILE " , t, keyinput0);\n"
                               "or (\\\"&amp;'x , \\" HOSTILE " , a);\nendmodule\n");
    write_scratch("small.bench", "INPUT(a)\nINPUT(b)\nINPUT(keyinput0)\nOUTPUT(y)\n"
                                 "t = NAND(a, b)\ny = XOR(t, keyinput0)\n");
    write_scratch("chip.sh",
                  "while read -r line; do case $line in 11) echo 1;; ?*) echo 0;; esac; done\n");
    return run_shell("keylens lock " ALU " --scheme camo-unified --scale 10 --seed 1 -o camo.bench")
        .code;
}

static char *page(const char *name)
{
    return read_whole(scratch_path(name));
}

static void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_now("found '%s'", part);
}

static size_t count_in(json_t *seen, const char *field)
{
    assert_true(json_is_array(json_object_get(seen, field)));
    return json_array_size(json_object_get(seen, field));
}

static void assert_clean(json_t *seen)
{
    assert_int_equal(count_in(seen, "console"), 0);
    assert_int_equal(count_in(seen, "requests"), 0);
    assert_int_equal(json_integer_value(json_object_get(seen, "scripts")), 0);
    assert_true(json_is_false(json_object_get(seen, "too_wide")));
    assert_lacks(text_in(seen, "text"), "nan%");
}

TEST(a_browser_shows_names_as_text_and_loads_nothing)
{
    assert_runs("cp hostile.v '<b>.v' && keylens audit '<b>.v' --oracle-key 1 --report hostile.html"
                " && keylens audit camo.bench --oracle " ALU " --report camo.html --report-key");
    write_scratch("plan.json",
                  "{\"circuits\": [{\"file\": \"" ALU "\", \"name\": \"" HOSTILE "\"}],"
                  "\"locks\": [\"xor\", \"sarlock\"], \"sizes\": [8, 999],"
                  "\"attacks\": [\"sat\", \"random\"]}");
    assert_runs("keylens study plan.json --report study.html && "
                "keylens recommend " ALU " --time 0.5 --seed 7654321 --report locks.html");
    write_scratch("faulty.html", "<img src=absent.png><script>console.error(1)</script>");
    json_t *seen = json_loads(
        assert_runs(BROWSE
                    " --width 360 --dark faulty.html hostile.html study.html locks.html camo.html"),
        0, NULL);
    json_t *faulty = json_array_get(seen, 0), *hostile = json_array_get(seen, 1);
    assert_true(count_in(faulty, "console") && count_in(faulty, "requests"));
    for (size_t i = 1; i < json_array_size(seen); i++)
        assert_clean(json_array_get(seen, i));
    assert_string_not_equal(text_in(hostile, "background"), "rgb(255, 255, 255)");
    assert_contains(text_in(hostile, "text"), "\n" HOSTILE "\t");
    assert_contains(text_in(hostile, "text"), "\n\"&amp;'x\t");
    assert_contains(text_in(hostile, "text"), "keylens audit '<b>.v' --oracle-key BITS");
    char *drawn = json_dumps(json_object_get(hostile, "drawn_text"), 0);
    assert_contains(drawn, "\"" HOSTILE "\"");
    free(drawn);
    const char *study = text_in(json_array_get(seen, 2), "text"),
               *locks = text_in(json_array_get(seen, 3), "text");
    assert_contains(study, "\n" HOSTILE "\n");
    assert_contains(study, "Why jobs were not done");
    assert_contains(locks, "Overhead against security");
    assert_lacks(locks, "7654321");
    json_decref(seen);
}

TEST(the_key_is_shown_only_on_request)
{
    const char *key = assert_runs("tr -d '\\n' < camo.bench.key");
    const char *audit =
        text_of("keylens audit camo.bench --oracle-key %s --start-key=%s", key, key);
    const char *found = assert_runs("%s --report shy.html | sed -n 's/^key=//p' | cut -c1-24 | "
                                    "tr -d '\\n'",
                                    audit);
    assert_int_equal(strlen(found), 24);
    assert_lacks(page("shy.html"), found);
    assert_lacks(page("shy.html"), text_of("%.24s", key));
    assert_contains(page("shy.html"), "--oracle-key BITS --start-key BITS");

    found = assert_runs("%s --report open.html --report-key | sed -n 's/^key=//p' | tr -d '\\n'",
                        audit);
    assert_contains(page("open.html"), text_of(">%s</pre>", found));
    assert_string_equal(assert_runs("stat -c %%a open.html"), "600\n");
}

TEST(inputs_are_hashed_but_a_key_file_is_not)
{
    assert_runs("keylens audit camo.bench --oracle-key @camo.bench.key --seed 77 --report h.html");
    assert_contains(page("h.html"), assert_runs("sha256sum camo.bench | head -c 64"));
    assert_lacks(page("h.html"), assert_runs("sha256sum camo.bench.key | head -c 64"));
    assert_contains(page("h.html"), "Seed 77,");
    assert_contains(page("h.html"), assert_runs("keylens --version | tr -d '\\n'"));
}

/* From the page's start to its last section, which has the date. */
static char *page_under_key(const kl_netlist *locked, const uint8_t *key, bool show_key)
{
    const kl_budget budget = kl_budget_of(60, 1);
    KL_TARGET(target, locked, 1);
    KL_AUDIT(audit);
    assert_ok(kl_target_audit(&target, &(kl_audit_options){.only = kl_attack_find("gnn")}, &budget,
                              &audit, &err));
    audit.seconds = audit.trials[0].result.seconds = 1;
    target.key = key;
    memcpy(audit.key, key, locked->keys.count);
    char *note = audit.trials[0].result.note;
    for (size_t bit = 0; bit < locked->keys.count; bit++)
        note[bit] = (char)('0' + key[bit]);
    const kl_page file = {.path = scratch_path("keyed.html"), .show_key = show_key};
    assert_ok(kl_audit_page_write(&file, &target, &audit, &err));
    char *text = page("keyed.html");
    *strstr(text, "id=\"origin\"") = '\0';
    return text;
}

TEST(the_page_of_a_short_key_is_the_same_for_every_key)
{
    KL_NETLIST(original);
    KL_AUTO(kl_locked_free) kl_locked locked = {0};
    specimen_build(SPECIMEN_ADDER, 12, &original);
    specimen_lock(&original, NULL, "mux", (kl_lock_params){.bits = 12}, 1, &locked);
    const uint8_t zeros[12] = {0}, ones[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    assert_contains(page_under_key(&locked.netlist, zeros, false), "the easiest to guess");
    assert_true(strcmp(page_under_key(&locked.netlist, zeros, false),
                       page_under_key(&locked.netlist, ones, false)) == 0);
    assert_true(strcmp(page_under_key(&locked.netlist, zeros, true),
                       page_under_key(&locked.netlist, ones, true)) != 0);
}

TEST(corruption_is_as_worked_out_by_hand)
{
    KL_NETLIST(locked);
    assert_ok(parse_text("c.bench",
                         "INPUT(a)\nINPUT(b)\nINPUT(keyinput0)\nOUTPUT(x)\nOUTPUT(y)\nOUTPUT(z)\n"
                         "x = XOR(a, keyinput0)\ny = AND(x, b)\nz = OR(a, b)\n",
                         NULL, &locked, &err));
    const kl_budget budget = kl_budget_of(60, 1);
    KL_TARGET(target, &locked, 1);
    assert_ok(kl_target_use_key(&target, (const uint8_t[]){0}, &budget, &err));
    double random[3] = {0}, wrong[3] = {0};
    assert_ok(kl_judge_outputs(&target.judge, &locked, NULL, &budget,
                               &(kl_output_errors){.shares = random}, &err));
    assert_ok(kl_judge_outputs(&target.judge, &locked, (const uint8_t[]){1}, &budget,
                               &(kl_output_errors){.shares = wrong}, &err));
    const float expected[] = {1, 0.5F, 0};
    for (size_t i = 0; i < KL_COUNT(expected); i++) {
        assert_float_equal((float)wrong[i], expected[i], 0.02F);
        assert_float_equal((float)random[i], expected[i] / 2, 0.02F);
    }
}

TEST(corruption_is_averaged_over_keys_that_close_loops)
{
    assert_runs("printf 'INPUT(a)\\nINPUT(keyinput0)\\nOUTPUT(y)\\ny = MUX(keyinput0, a, y)\\n' "
                "> loop.bench && keylens audit loop.bench --oracle-key 0 --report loop.html");
    const char *figure = strstr(page("loop.html"), "Under random keys, ");
    assert_non_null(figure);
    assert_in_range(strtol(figure + strlen("Under random keys, "), NULL, 10), 30, 70);
}

TEST(an_interrupt_of_a_parent_budget_is_no_resistance)
{
    KL_NETLIST(locked);
    assert_ok(kl_netlist_read(scratch_path("small.bench"), NULL, &locked, &err));
    const atomic_bool stop = true;
    kl_budget whole = kl_budget_of(60, 1);
    whole.stop = &stop;
    const kl_budget part = kl_budget_part(&whole, 30);
    KL_TARGET(target, &locked, 1);
    KL_AUDIT(audit);
    assert_ok(kl_target_audit(&target, &(kl_audit_options){0}, &part, &audit, &err));
    assert_true(audit.interrupted);
}

TEST(the_history_ends_at_each_trials_judgement)
{
    KL_NETLIST(locked);
    assert_ok(kl_netlist_read(scratch_path("camo.bench"), NULL, &locked, &err));
    const kl_budget budget = kl_budget_of(60, 1);
    KL_TARGET(target, &locked, 1);
    KL_AUDIT(audit);
    assert_ok(kl_target_use_key_text(&target, text_of("@%s", scratch_path("camo.bench.key")),
                                     &budget, &err));
    assert_ok(kl_target_audit(&target, &(kl_audit_options){0}, &budget, &audit, &err));
    double last[32], seconds = 0;
    for (size_t i = 0; i < KL_COUNT(last); i++)
        last[i] = 2;
    for (const kl_moment *m = audit.history.at; m < audit.history.at + audit.history.count; m++) {
        assert_true(m->seconds >= seconds && m->seconds <= audit.seconds);
        assert_true(m->judgement.hamming_distance <= last[m->trial - audit.trials]);
        seconds = m->seconds;
        last[m->trial - audit.trials] = m->judgement.hamming_distance;
    }
    for (size_t i = 0; i < audit.trial_count; i++)
        assert_true(last[i] ==
                    (audit.trials[i].judged ? audit.trials[i].judgement.hamming_distance : 2));
    assert_ptr_equal(audit.decisive, audit.best);
}

TEST(there_is_a_page_with_no_oracle_a_command_or_an_interrupt)
{
    assert_runs("keylens audit small.bench --time 0.5 --report none.html");
    assert_contains(page("none.html"), "class=\"unjudged\"");
    assert_contains(page("none.html"), "Give the audit an oracle");

    assert_runs("keylens audit small.bench --oracle-cmd 'sh chip.sh --key 1' --report "
                "command.html");
    assert_contains(page("command.html"), "class=\"unsafe\"");
    assert_contains(page("command.html"), "--oracle-cmd COMMAND");
    assert_lacks(page("command.html"), "chip.sh");

    assert_runs("keylens audit small.bench --report cut.html --oracle-cmd "
                "'kill -INT $PPID; exec sh chip.sh'");
    assert_contains(page("cut.html"), "the audit was interrupted");
    assert_contains(page("cut.html"), "</html>");
}

static void assert_cones_are_drawn(const kl_netlist *locked)
{
    KL_SITES(sites);
    assert_ok(kl_sites_lift(locked, &sites, &err));
    for (size_t i = 0; i < locked->order.count; i += 1 + locked->order.count / 12) {
        char *text;
        size_t size;
        KL_MARKUP(m, open_memstream(&text, &size));
        assert_ok(kl_cone_draw(&m, locked, &sites, locked->order.at[i], "", &err));
        fclose(m.stream);
        assert_contains(text, " marked\"");
        assert_true(!strstr(text, "nan") && !strstr(text, "inf"));
        free(text);
    }
}

TEST(cones_are_drawn_through_loops_tables_and_sites)
{
    static const char *const schemes[] = {"xor",       "lut",      "antisat",
                                          "rnd-cycle", "rd-cycle", "camo-unified"};
    KL_NETLIST(original);
    specimen_build(SPECIMEN_TANGLE, 16, &original);
    for (size_t i = 0; i < KL_COUNT(schemes); i++) {
        KL_AUTO(kl_locked_free) kl_locked locked = {0};
        specimen_lock(&original, NULL, schemes[i], (kl_lock_params){.bits = 16}, i, &locked);
        assert_cones_are_drawn(&locked.netlist);
    }
}

TEST(a_bad_path_is_refused_before_the_audit)
{
    static const char *const paths[] = {"absent/r.html", "."};
    for (size_t i = 0; i < KL_COUNT(paths); i++) {
        const run_result result = run_shell(
            "keylens audit small.bench --oracle-cmd 'touch started' --report %s", paths[i]);
        assert_int_equal(result.code, 3);
        assert_contains(result.err, text_of("%s: cannot write", paths[i]));
        assert_runs("test ! -e started");
    }
    assert_int_equal(run_shell("keylens audit small.bench --report small.bench").code, 2);
    assert_contains(run_shell("keylens audit small.bench --report-key").err, "needs --report");
}

TEST(long_names_are_cut_between_letters)
{
    KL_MARKUP(m, NULL);
    assert_string_equal(kl_escape_short(&m, "<ääääää&>", 6), "&lt;ä&hellip;ä&amp;&gt;");
    assert_string_equal(kl_escape_short(&m, "ääääää", 6), "ääääää");
    assert_string_equal(kl_page_percent(&m, 0.99999), "&gt;99.9%");
    assert_string_equal(kl_page_percent(&m, 1e-9), "&lt;0.001%");
    assert_string_equal(kl_page_count(&m, 1002030), "1,002,030");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_browser_shows_names_as_text_and_loads_nothing),
        cmocka_unit_test(the_key_is_shown_only_on_request),
        cmocka_unit_test(inputs_are_hashed_but_a_key_file_is_not),
        cmocka_unit_test(the_page_of_a_short_key_is_the_same_for_every_key),
        cmocka_unit_test(corruption_is_as_worked_out_by_hand),
        cmocka_unit_test(corruption_is_averaged_over_keys_that_close_loops),
        cmocka_unit_test(an_interrupt_of_a_parent_budget_is_no_resistance),
        cmocka_unit_test(the_history_ends_at_each_trials_judgement),
        cmocka_unit_test(there_is_a_page_with_no_oracle_a_command_or_an_interrupt),
        cmocka_unit_test(cones_are_drawn_through_loops_tables_and_sites),
        cmocka_unit_test(a_bad_path_is_refused_before_the_audit),
        cmocka_unit_test(long_names_are_cut_between_letters),
    };
    return cmocka_run_group_tests(tests, write_circuits, NULL);
}
