/* `train madeline` on a small real study, and `predict` on what it wrote and on the shipped model.
 */
#include <sqlite3.h>
#include <string.h>

#include "advise/predict.h"
#include "support/netlists.h"
#include "support/specimens.h"

/* Copies the study. Guessing alone gives no verdict on a lock that holds, so it claims a query. */
static void relabel(const char *name, const char *sql)
{
    sqlite3 *database;
    assert_runs("cp guessed.db %s", name);
    assert_int_equal(sqlite3_open(scratch_path(name), &database), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(database, text_of("UPDATE runs SET queries = 1; %s", sql), NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(database);
}

/* A guessed key opens a point function and no other lock, so the labels follow the corruption. */
static int run_study(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        KL_NETLIST(original);
        specimen_build(i % 2 ? SPECIMEN_ADDER : SPECIMEN_MULTIPLIER, 24 + 4 * i, &original);
        assert_ok(kl_netlist_write(&original, NULL, scratch_path(text_of("c%zu.bench", i)), &err));
    }
    write_scratch("plan.json",
                  "{\"circuits\": \"c?.bench\", \"attacks\": \"random\", \"until\": \"unsafe\","
                  "\"time\": 7, \"locks\": [\"xor\", \"unsail\", \"sarlock\", \"ttlock\"],"
                  "\"sizes\": [20, 24]}");
    assert_runs("keylens study plan.json -o guessed.db --threads 1 && "
                "keylens lock c0.bench --scheme xor --bits 22 --seed 9 -o xor.bench && "
                "keylens lock c0.bench --scheme sarlock --bits 22 --seed 9 -o point.bench");
    relabel("study.db", "");
    return 0;
}

static json_t *json_of(const char *command)
{
    json_t *object = json_loads(assert_runs("keylens %s --json", command), 0, NULL);
    assert_non_null(object);
    return object;
}

static const char *text_at(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "";
}

/* A field of the protocol's first exam. */
static double figure(const json_t *result, const char *protocol, const char *field)
{
    const json_t *exams = json_object_get(result, "exams");
    for (size_t i = 0; i < json_array_size(exams); i++)
        if (strcmp(text_at(json_array_get(exams, i), "protocol"), protocol) == 0)
            return json_number_value(json_object_get(json_array_get(exams, i), field));
    fail_now("no exam under %s", protocol);
}

static void assert_fails(const char *command, const char *cause)
{
    const run_result result = run_shell("keylens %s", command);
    assert_int_equal(result.code, 2);
    assert_contains(result.err, cause);
}

TEST(a_trained_model_labels_new_locks_and_names_its_budget)
{
    json_auto_t *result = json_of("train madeline study.db -o m.safetensors --threads 2");
    const char *const protocols[] = {"paper", "family", "lock"};
    for (size_t i = 0; i < KL_COUNT(protocols); i++) {
        assert_true(figure(result, protocols[i], "cases") == 32);
        assert_true(figure(result, protocols[i], "accuracy") > 0.9);
        assert_true(figure(result, protocols[i], "baseline") == 0.5);
    }
    assert_contains(assert_runs("keylens train madeline study.db -o n.safetensors --threads 1"),
                    "sarlock  ");
    assert_runs("cmp m.safetensors n.safetensors");

    json_auto_t *held = json_of("predict xor.bench --model m.safetensors");
    json_auto_t *fell = json_of("predict point.bench --model m.safetensors");
    assert_string_equal(text_at(held, "label"), "safe");
    assert_string_equal(text_at(fell, "label"), "unsafe");
    assert_true(json_number_value(json_object_get(fell, "confidence")) > 0.8);
    assert_true(json_array_size(json_object_get(fell, "reasons")) > 0);
    assert_contains(text_at(held, "record"), "called safe, 0 proved unsafe");
    assert_contains(text_at(held, "budget"), "7 s on 1 thread");
    assert_contains(text_at(held, "note"), "`keylens audit` measures");
}

/* These labels follow the circuit alone, so only a model that saw the circuit can know them. */
TEST(a_family_that_is_left_out_is_not_learned_from)
{
    relabel("own.db",
            "UPDATE runs SET verdict = CASE circuit WHEN 'c0' THEN 'unsafe' WHEN 'c1' THEN "
            "'semi-safe' WHEN 'c2' THEN 'resisted' ELSE 'unjudged' END");
    json_auto_t *result =
        json_of("train madeline own.db -o own.safetensors --set functional=0 --set trees=1 "
                "--protocol paper --protocol family --validate study.db");
    assert_true(figure(result, "paper", "cases") == 24 &&
                figure(result, "paper", "accuracy") > 0.9);
    assert_true(figure(result, "family", "accuracy") == 0);
    assert_true(figure(result, "held-out", "cases") == 32);
}

TEST(a_protocol_that_cannot_be_followed_is_named)
{
    relabel("one.db", "UPDATE circuits SET family = 'one'");
    assert_contains(
        assert_runs("keylens train madeline one.db -o one.safetensors --protocol family"),
        "families left out:\n  not examined: the study has only one");
}

static void add_stump(kl_madeline *model, const char *attack, float bits, kl_label low,
                      kl_label high)
{
    const kl_matrix nodes = kl_matrix_new(&model->pool, 3, KL_TREE_SHARES + KL_LABEL_COUNT);
    nodes.at[KL_TREE_FEATURE] = KL_F_KEY_BITS;
    nodes.at[KL_TREE_THRESHOLD] = bits;
    nodes.at[KL_TREE_CHILD] = 1;
    nodes.at[KL_TREE_SHARES + KL_LABEL_SAFE] = 1;
    kl_row(nodes, 1)[KL_TREE_EXAMPLES] = kl_row(nodes, 2)[KL_TREE_EXAMPLES] = 10;
    kl_row(nodes, 1)[KL_TREE_SHARES + low] = 1;
    kl_row(nodes, 2)[KL_TREE_SHARES + high] = 0.6F;
    kl_row(nodes, 2)[KL_TREE_SHARES + low] = 0.4F;
    KL_PUSH(&model->pool, model->tasks, (kl_madeline_task){attack, {nodes, 1}, false, {1, 1, 1}});
}

static void write_model(const kl_madeline *model)
{
    json_auto_t *recipe = json_object();
    assert_ok(kl_madeline_write(scratch_path("stumps.safetensors"), model, recipe, &err));
}

TEST(the_worst_label_wins_and_its_path_is_the_reason)
{
    KL_MADELINE(model);

    add_stump(&model, KL_ALL_ATTACKS, 10, KL_LABEL_UNSAFE, KL_LABEL_SAFE);
    add_stump(&model, "sat", 30.5F, KL_LABEL_SEMI_SAFE, KL_LABEL_SAFE);
    write_model(&model);
    const char *text = assert_runs("keylens predict xor.bench --model stumps.safetensors");
    assert_contains(text, "label: semi-safe (estimated; confidence 91%)");
    assert_contains(text, "reasons:\n  key bits: 22, within the threshold of 30.5\n");
    assert_contains(text, "all attacks  safe        64%");
    assert_contains(text, "larger than the model's cases");

    model.tasks.at[1].partial = true;
    write_model(&model);
    text = assert_runs("keylens predict xor.bench --model stumps.safetensors");
    assert_contains(text, "label: safe");
    assert_contains(text, "sat          safe        64%");

    model.safe_share = 0.7F;
    write_model(&model);
    assert_contains(assert_runs("keylens predict xor.bench --model stumps.safetensors"),
                    "label: semi-safe");

    /* Undoing a weight of 9 on "safe" leaves 6 such cases beside 36 unsafe ones. */
    model.tasks.at[0].priors[KL_LABEL_SAFE] = 1.0F / 9;
    write_model(&model);
    assert_contains(assert_runs("keylens predict xor.bench --model stumps.safetensors"),
                    "78% unsafe, 0% semi-safe, 22% safe");

    model.tasks.at[1].forest.nodes.at[KL_TREE_FEATURE] = KL_FEATURE_COUNT;
    write_model(&model);
    assert_fails("predict xor.bench --model stumps.safetensors", "trees are damaged");
}

TEST(what_cannot_work_is_refused)
{
    relabel("same.db", "UPDATE runs SET verdict = 'unsafe'");
    relabel("few.db",
            "UPDATE runs SET status = 'crashed', verdict = 'unjudged' WHERE circuit < 'c3'");
    assert_fails("train madeline same.db -o no.safetensors", "every case is unsafe");
    assert_fails("train madeline few.db -o no.safetensors", "has 8 judged cases");
    assert_fails("train madeline c0.bench -o no.safetensors", "c0.bench");
    assert_fails("train madeline study.db -o study.db", "choose another name");
    assert_fails("train madeline study.db few.db -o no.safetensors", "one study's results");
    assert_fails("train madeline study.db --validate study.db -o no.safetensors",
                 "both training and validation");
    assert_fails("train madeline study.db --steps 5 -o no.safetensors", "--steps does not apply");
    assert_fails("train gnn c0.bench --protocol lock -o no.safetensors",
                 "--protocol does not apply");
    assert_runs("test ! -e no.safetensors");
    assert_fails("predict c0.bench", "has no key inputs");
    assert_fails("predict xor.bench --model " SOURCE_DIR "/models/gnn.safetensors",
                 "holds a 'gnn' model");
}

TEST(the_shipped_model_tells_light_locks_from_a_buried_multiplier)
{
    assert_contains(assert_runs("keylens predict xor.bench"), "label: unsafe");
    assert_contains(assert_runs("keylens predict point.bench"), "label: unsafe");
    assert_runs("keylens lock %s --scheme lut --scale 90 --seed 7 -o deep.bench",
                shared_path("data/original/iscas85/c6288.bench"));
    json_auto_t *deep = json_of("predict deep.bench");
    assert_string_not_equal(text_at(deep, "label"), "unsafe");
    assert_true(json_number_value(json_object_get(json_object_get(deep, "shares"), "safe")) > 0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trained_model_labels_new_locks_and_names_its_budget),
        cmocka_unit_test(a_family_that_is_left_out_is_not_learned_from),
        cmocka_unit_test(a_protocol_that_cannot_be_followed_is_named),
        cmocka_unit_test(the_worst_label_wins_and_its_path_is_the_reason),
        cmocka_unit_test(what_cannot_work_is_refused),
        cmocka_unit_test(the_shipped_model_tells_light_locks_from_a_buried_multiplier),
    };
    return cmocka_run_group_tests(tests, run_study, NULL);
}
