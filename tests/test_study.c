#include <string.h>

#include "study/plan.h"
#include "support/netlists.h"
#include "support/specimens.h"

#define GRID                                                                                \
    "\"circuits\": [\"adder.bench\", \"sorter.bench\"], \"locks\": [\"xor\", {\"scheme\": " \
    "\"mux\", \"near\": true}], \"sizes\": [6, \"10%\"], \"attacks\": [\"sat\", \"random\"]"

/* Far beyond any attack in the time that a test lasts. */
#define ENDLESS                                                                                  \
    "\"circuits\": \"multiplier.bench\", \"locks\": \"lut\", \"sizes\": \"100%\", \"attacks\": " \
    "\"sat\""

/* All but the times, and the counts that depend on them. */
#define STABLE "cut -d, -f1-23"

static int write_circuits(void **state)
{
    (void)state;
    const char *const names[] = {"adder.bench", "multiplier.bench", "sorter.bench"};
    for (specimen shape = 0; shape < KL_COUNT(names); shape++) {
        KL_NETLIST(circuit);
        specimen_build(shape, shape == SPECIMEN_MULTIPLIER ? 64 : 16, &circuit);
        assert_ok(kl_netlist_write(&circuit, NULL, scratch_path(names[shape]), &err));
    }
    write_scratch("grid.json", "{" GRID "}");
    assert_runs("keylens study grid.json --export grid.csv");
    return 0;
}

/* Asks Python's SQLite, which shares no code with our reader. */
static char *query(const char *file, const char *sql)
{
    return assert_runs("python3 -c \"import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
                       "[print(*row) for row in c.execute(sys.argv[2])]; c.commit()\" %s \"%s\"",
                       file, sql);
}

static void assert_same_rows(const char *file)
{
    assert_string_equal(assert_runs(STABLE " %s", file), assert_runs(STABLE " grid.csv"));
}

TEST(a_plan_is_multiplied_out_and_locks_as_the_command_does)
{
    assert_string_equal(query("grid.db", "select count(*), count(distinct circuit || lock || size "
                                         "|| attack) from results where status = 'done'"),
                        "16 16\n");
    assert_string_equal(
        query("grid.db", "select distinct verdict, equivalent from results where attack = 'sat'"),
        "unsafe 1\n");
    assert_runs("keylens lock adder.bench --scheme mux --near --bits 6 --seed 1 -o one.bench && "
                "python3 -c \"import sqlite3, sys, zlib; sys.stdout.buffer.write(zlib.decompress("
                "sqlite3.connect('grid.db').execute('select netlist from cases where (circuit, "
                "lock, size) = (?, ?, ?)', ('adder', 'mux near', '6')).fetchone()[0]))\" | cmp - "
                "one.bench");
}

TEST(a_killed_study_goes_on_with_nothing_lost_or_repeated)
{
    /* Each run dies a little later than the last, until one gets through. */
    assert_runs("n=1; until timeout -s KILL 0.$((n / 10))$((n %% 10)) keylens study grid.json -o "
                "killed.db; "
                "do n=$((n + n / 4 + 2)); [ $n -lt 100 ] || break; done");
    const char *finished = "select * from results where status = 'done' and attack = 'sat' limit 1";
    const char *before = query("killed.db", finished);
    assert_runs("keylens study grid.json -o killed.db --export killed.csv");
    assert_same_rows("killed.csv");
    assert_string_equal(query("killed.db", finished), before);
    assert_contains(assert_runs("keylens study grid.json -o killed.db --json"), "\"ran\": 0");
}

TEST(shards_and_the_slurm_script_give_the_rows_of_one_run)
{
    assert_runs("keylens study grid.json -o \"it's [a] \\$x.db\" --slurm 3 && "
                "for i in 1 2; do SLURM_ARRAY_TASK_ID=$i sh ./*.sbatch || exit; done");
    const char *merge =
        "keylens study grid.json -o \"it's [a] \\$x.db\" --merge --export array.csv";
    assert_contains(run_shell("%s", merge).err, "still to run");
    assert_runs("SLURM_ARRAY_TASK_ID=3 sh ./*.sbatch && %s && %s", merge, merge);
    assert_same_rows("array.csv");
}

TEST(a_job_that_dies_is_never_a_lock_that_held)
{
    write_scratch("dies.json", "{" ENDLESS "}");
    const char *output = assert_runs(
        "keylens study dies.json & p=$!; until python3 -c \"import sqlite3; assert sqlite3.connect("
        "'file:dies.db?mode=ro', uri=True).execute('select bytes from cases').fetchone()[0]\"; do "
        "sleep 0.1; done; "
        "while pkill -KILL -x keylens -P $p; [ $? = 1 ]; do sleep 0.1; done; wait $p");
    assert_contains(output, "1 crashed");
    assert_contains(output, "1 unjudged");
    assert_contains(query("dies.db", "select verdict, paper_label, kcv, note from results"),
                    "unjudged None None ended by a signal");

    write_scratch("hungry.json", "{" ENDLESS ", \"memory\": 1}");
    assert_contains(assert_runs("keylens study hungry.json"), "1 out-of-memory");
    assert_contains(assert_runs("keylens study hungry.json --json"), "\"ran\": 0");
    assert_contains(assert_runs("keylens study hungry.json --retry --json"), "\"ran\": 1");
}

TEST(a_job_in_hand_stays_pending_and_keeps_a_second_writer_out)
{
    write_scratch("long.json", "{" ENDLESS "}");
    const run_result result =
        run_shell("keylens study long.json & p=$!; until keylens study long.db | grep -q pending; "
                  "do sleep 0.05; done >/dev/null 2>&1; "
                  "keylens study long.json; kill $p; wait $p");
    assert_contains(result.err, "another study is writing");
    assert_contains(result.out, "1 pending");
    assert_string_equal(query("long.db", "select status, verdict from results"),
                        "pending unjudged\n");
}

TEST(a_time_out_resists_only_that_attack_and_a_misfit_is_refused)
{
    write_scratch("short.json", "{\"parts\": [{" ENDLESS ", \"time\": 0.2}, {\"circuits\": "
                                "\"adder.bench\", \"locks\": \"sarlock\", \"sizes\": 999}]}");
    assert_runs("keylens study short.json");
    assert_string_equal(
        query("short.db", "select status, outcome, time_limit, key_bits is null from results"),
        "refused None 60.0 1\ndone timeout 0.2 0\n");
}

TEST(guesses_alone_give_no_verdict)
{
    write_scratch("guess.json", "{\"circuits\": \"adder.bench\", \"locks\": \"xor\", \"sizes\": "
                                "30, \"attacks\": \"random\"}");
    assert_contains(assert_runs("keylens study guess.json"), "1 unjudged\nattacks: random: 60 s");
}

TEST(a_faulty_circuit_is_named_and_runs_once_it_is_mended)
{
    write_scratch(
        "typo.json",
        "{\"circuits\": \"typo.bench\", \"locks\": \"xor\", \"sizes\": 4, \"attacks\": \"sat\"}");
    const run_result result =
        run_shell("{ echo 'a = ADN(b)'; cat adder.bench; } >typo.bench; keylens study typo.json");
    assert_int_equal(result.code, 2);
    assert_contains(result.err, "typo.bench:1: ");
    assert_contains(assert_runs("cp adder.bench typo.bench; keylens study typo.json"), "1 done");
}

TEST(files_that_come_locked_are_studied_as_they_are)
{
    write_scratch(
        "given.json",
        "\xef\xbb\xbf{\"locked\": {\"file\": \"given-*.v\", \"oracle\": \"adder.bench\",\r\n"
        "\"lock\": \"xor ours\", \"key-prefix\": \"secret\"}, \"attacks\": \"sat\"}\r\n");
    assert_runs(
        "for n in 5 7; do keylens lock adder.bench --scheme xor --bits $n --key-prefix secret "
        "-o given-$n.v || exit; done; mkdir -p elsewhere; cd elsewhere; keylens study "
        "../given.json");
    assert_string_equal(query("given.db", "select scheme, size, key_bits, verdict from results"),
                        "xor given-5 5 unsafe\nxor given-7 7 unsafe\n");
    const run_result changed = run_shell("cp given-5.v given-7.v; keylens study given.json");
    assert_int_equal(changed.code, 2);
    assert_contains(changed.err, "given-7.v: is not the file that given.db was");
}

TEST(names_stay_text_in_a_spreadsheet)
{
    write_scratch(
        "names.json",
        "{\"circuits\": [{\"file\": \"adder.bench\", \"name\": \"=1+\\\"x\\\",2\", \"family\": "
        "\"007\"}], \"locks\": \"xor\", \"sizes\": 4, \"attacks\": \"random\", "
        "\"seeds\": \"18446744073709551615\"}");
    assert_string_equal(
        assert_runs("keylens study names.json --export names.csv --export rows.json >/dev/null && "
                    "python3 -c \""
                    "import csv, json\nfor rows in csv.DictReader(open('names.csv')), "
                    "json.load(open('rows.json')):\n"
                    " for r in rows: print(r['circuit'], r['family'], r['size'], r['seed'])\""),
        "'=1+\"x\",2 '007 4 '18446744073709551615\n=1+\"x\",2 007 4 18446744073709551615\n");
}

TEST(a_bad_plan_names_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"{\n\"circuits\": \"adder.bench\",\n}", "bad.json:3: "},
        {"{" GRID ",\n\"seed\": 1}", "bad.json:2: 'seed' is not a field here"},
        {"{" GRID ",\n\"time\": -4}", "bad.json:2: time takes a number"},
        {"{\"circuits\":\n\"none.v\"}", "bad.json:2: there is no file none.v"},
        {"{\"circuits\": \"adder.bench\", \"locks\": \"xor\"}", "needs some 'sizes'"},
        {"{\"circuits\": \"adder.bench\", \"sizes\": 4,\n\"locks\": \"xr\"}",
         "bad.json:2: scheme takes one of"},
        {"{\"circuits\": {\"file\": \"*er.bench\", \"name\": \"a\"}, \"sizes\": 4, \"locks\": "
         "\"xor\"}",
         "would share its name"},
        {"[]", "is a JSON object"},
    };
    for (size_t i = 0; i < KL_COUNT(cases); i++) {
        write_scratch("bad.json", cases[i][0]);
        const run_result result =
            run_shell("keylens study bad.json; code=$?; [ ! -e bad.db ] && exit $code");
        assert_int_equal(result.code, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

/* Valid JSON of any shape, from the words of a plan. */
static const char *draw_json(kl_random *random, const char *inner)
{
    static const char *const fields[] = {
        "circuits", "locked", "locks",  "sizes", "attacks", "seeds",   "parts", "file",
        "oracle",   "scheme", "attack", "near",  "time",    "liberty", "name",  "gates"};
    static const char *const values[] = {"\"adder.bench\"",
                                         "\"*.bench\"",
                                         "\"xor\"",
                                         "\"sat\"",
                                         "\"%\"",
                                         "\"5 %\"",
                                         "\"\"",
                                         "4",
                                         "-1",
                                         "1e300",
                                         "true",
                                         "null",
                                         "[]",
                                         "{}"};
    const char *field = fields[kl_random_below(random, KL_COUNT(fields))];
    const char *value = values[kl_random_below(random, KL_COUNT(values))];
    switch (inner ? kl_random_below(random, 4) : 4) {
    case 0:
        return text_of("[%s, %s]", value, inner);
    case 1:
        return text_of("{\"%s\": %s}", field, inner);
    case 2:
        return text_of("{\"file\": \"adder.bench\", \"%s\": %s}", field, inner);
    case 3:
        return text_of("{\"scheme\": \"mux\", \"%s\": %s}", field, inner);
    default:
        return value;
    }
}

TEST(any_json_is_a_plan_or_is_refused)
{
    static const char *const lists[] = {"circuits", "locked", "locks", "sizes",
                                        "attacks",  "seeds",  "parts"};
    kl_random random = kl_random_seeded(7);
    size_t read = 0;
    for (size_t i = 0; i < 2000; i++) {
        const char *value = draw_json(&random, NULL);
        for (size_t depth = i % 3; depth; depth--)
            value = draw_json(&random, value);
        const char *path =
            write_scratch("drawn.json", text_of("{"
                                                "%s"
                                                ", \"parts\": {\"%s\": %s}}",
                                                GRID, lists[i % KL_COUNT(lists)], value));
        KL_PLAN(plan);
        kl_error err;
        const kl_status status = kl_plan_read(path, &plan, &err);
        if (status != KL_OK && (status != KL_BAD_INPUT || !strstr(err.message, "drawn.json")))
            fail_now("%s: %s", read_whole(path), err.message);
        read += status == KL_OK && plan.job_count;
    }
    assert_in_range(read, 20, 1000);
}

TEST(no_other_file_is_taken_for_results)
{
    const char *before = assert_runs("cksum *.bench grid.db grid.csv");
    assert_contains(run_shell("keylens study grid.json -o adder.bench").err,
                    "the plan reads that file");
    assert_contains(run_shell("keylens study grid.json -o grid.csv").err,
                    "holds no readable study results");
    assert_string_equal(assert_runs("cksum *.bench grid.db grid.csv"), before);
    assert_runs("cp grid.db later.db");
    query("later.db", "pragma user_version = 2");
    assert_contains(run_shell("keylens study later.db").err, "format version 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_is_multiplied_out_and_locks_as_the_command_does),
        cmocka_unit_test(a_killed_study_goes_on_with_nothing_lost_or_repeated),
        cmocka_unit_test(shards_and_the_slurm_script_give_the_rows_of_one_run),
        cmocka_unit_test(a_job_that_dies_is_never_a_lock_that_held),
        cmocka_unit_test(a_job_in_hand_stays_pending_and_keeps_a_second_writer_out),
        cmocka_unit_test(a_time_out_resists_only_that_attack_and_a_misfit_is_refused),
        cmocka_unit_test(guesses_alone_give_no_verdict),
        cmocka_unit_test(a_faulty_circuit_is_named_and_runs_once_it_is_mended),
        cmocka_unit_test(files_that_come_locked_are_studied_as_they_are),
        cmocka_unit_test(names_stay_text_in_a_spreadsheet),
        cmocka_unit_test(a_bad_plan_names_its_line_and_cause),
        cmocka_unit_test(any_json_is_a_plan_or_is_refused),
        cmocka_unit_test(no_other_file_is_taken_for_results),
    };
    return cmocka_run_group_tests(tests, write_circuits, NULL);
}
