/* Trees against brute force, and the dealing and grading of held-out cases. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "learn/tree.h"
#include "support/check.h"
#include "train/protocol.h"

enum { ROWS = 240, WIDTH = 5, CLASSES = 3 };

typedef struct {
    float features[ROWS][WIDTH];
    uint8_t labels[ROWS];
    uint32_t rows[ROWS];
} table;

static uint8_t rule(const float *x)
{
    return x[1] < 6 ? 0 : x[3] < 11 ? 1 : 2;
}

/* Few distinct values, so that ties are common. One label in `noise` is drawn at random. */
static kl_examples draw_table(table *t, uint64_t seed, size_t noise)
{
    kl_random random = kl_random_seeded(seed);
    for (uint32_t row = 0; row < ROWS; row++) {
        for (size_t f = 0; f < WIDTH; f++)
            t->features[row][f] = (float)kl_random_below(&random, f ? 16 : 1000);
        t->labels[row] = noise && !kl_random_below(&random, noise)
                             ? (uint8_t)kl_random_below(&random, CLASSES)
                             : rule(t->features[row]);
        t->rows[row] = row;
    }
    return (kl_examples){{t->features[0], ROWS, WIDTH, WIDTH}, t->labels, CLASSES, t->rows, ROWS};
}

static double entropy_after(const table *t, size_t count, size_t feature, float threshold)
{
    double counts[2][CLASSES] = {{0}}, sizes[2] = {0}, entropy = 0;
    for (size_t row = 0; row < count; row++) {
        counts[t->features[row][feature] > threshold][t->labels[row]]++;
        sizes[t->features[row][feature] > threshold]++;
    }
    for (size_t side = 0; side < 2; side++)
        for (size_t c = 0; c < CLASSES; c++)
            if (counts[side][c] > 0)
                entropy -= counts[side][c] * log2(counts[side][c] / sizes[side]);
    return entropy;
}

static size_t right_answers(const kl_forest *forest, const table *t)
{
    size_t right = 0;
    float shares[CLASSES];
    for (size_t row = 0; row < ROWS; row++)
        right += kl_forest_predict(forest, t->features[row], shares) == t->labels[row];
    return right;
}

TEST(no_cut_gains_more_than_the_chosen_one)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        KL_SCRATCH(pool);
        table t;
        kl_examples examples = draw_table(&t, seed, 1 + seed % 3);
        examples.count = 12 + seed;
        kl_forest stump;
        const kl_tree_options options = {.trees = 1, .max_depth = 1};
        assert_ok(kl_forest_grow(&examples, &options, &pool, &stump, &err));
        assert_int_equal(stump.nodes.rows, 3);
        const double chosen =
            entropy_after(&t, examples.count, (size_t)stump.nodes.at[KL_TREE_FEATURE],
                          stump.nodes.at[KL_TREE_THRESHOLD]);
        for (size_t row = 0; row < examples.count; row++)
            for (size_t f = 0; f < WIDTH; f++)
                assert_true(chosen <=
                            entropy_after(&t, examples.count, f, t.features[row][f]) + 1e-6);
    }
}

TEST(tuning_finds_the_rule_under_the_noise)
{
    KL_SCRATCH(pool);
    table noisy, clean;
    const kl_examples examples = draw_table(&noisy, 1, 4);
    draw_table(&clean, 2, 0);
    kl_tree_options options = {.trees = 1, .max_depth = KL_TREE_MAX_DEPTH, .min_split = 2};
    kl_forest full, tuned;
    assert_ok(kl_forest_grow(&examples, &options, &pool, &full, &err));
    assert_int_equal(right_answers(&full, &noisy), ROWS);
    assert_true(right_answers(&full, &clean) < ROWS * 9 / 10);

    uint32_t fold_of[ROWS];
    for (uint32_t row = 0; row < ROWS; row++)
        fold_of[row] = row % 4;
    assert_ok(kl_forest_tune(&examples, fold_of, 4, &options, &err));
    assert_ok(kl_forest_grow(&examples, &options, &pool, &tuned, &err));
    assert_int_equal(options.max_depth, 2);
    assert_int_equal(right_answers(&tuned, &clean), ROWS);
}

TEST(a_forest_outvotes_the_noise_and_damage_is_noticed)
{
    KL_SCRATCH(pool);
    table noisy, clean;
    const kl_examples examples = draw_table(&noisy, 1, 4);
    draw_table(&clean, 2, 0);
    const kl_tree_options options = {.trees = 30, .max_depth = 12, .balanced = true, .seed = 1};
    kl_forest forest;
    assert_ok(kl_forest_grow(&examples, &options, &pool, &forest, &err));
    assert_true(right_answers(&forest, &clean) > ROWS * 9 / 10);
    assert_float_equal(forest.nodes.at[KL_TREE_SHARES + 2], 1.0F / 3, 1e-6F);
    assert_true(kl_forest_sound(&forest, WIDTH));
    assert_false(kl_forest_sound(&forest, WIDTH - 2));
    forest.nodes.at[KL_TREE_CHILD] = (float)forest.nodes.rows - 1;
    assert_false(kl_forest_sound(&forest, WIDTH));
}

TEST(groups_are_spread_evenly_or_kept_whole)
{
    enum { GROUPS = 13, FOLDS = 5 };
    uint32_t groups[ROWS], fair[ROWS], whole[ROWS];
    kl_random random = kl_random_seeded(3);
    for (size_t i = 0; i < ROWS; i++)
        groups[i] = kl_random_below(&random, 1 + kl_random_below(&random, GROUPS));
    assert_ok(kl_deal_fairly(groups, ROWS, FOLDS, 1, fair, &err));
    assert_ok(kl_deal_whole_groups(groups, ROWS, FOLDS, 1, whole, &err));
    int spread[GROUPS][FOLDS] = {{0}}, sizes[FOLDS] = {0};
    for (size_t i = 0; i < ROWS; i++) {
        spread[groups[i]][fair[i]]++;
        sizes[whole[i]]++;
        for (size_t j = 0; j < i; j++)
            assert_true(groups[i] != groups[j] || whole[i] == whole[j]);
    }
    for (size_t fold = 0; fold < FOLDS; fold++) {
        assert_in_range(sizes[fold], ROWS / FOLDS * 3 / 4, ROWS / FOLDS * 3 / 2);
        for (size_t group = 0; group < GROUPS; group++)
            assert_true(abs(spread[group][fold] - spread[group][0]) <= 1);
    }
}

TEST(a_grade_leaves_out_classes_with_no_case)
{
    KL_EXAMS(exams);
    kl_exam *exam =
        kl_exams_add(&exams, KL_PROTOCOL_LOCK, "label", "xor", (const char *[]){"a", "b", "c"}, 3);
    assert_true(isnan(kl_exam_grade(exam).accuracy));
    memcpy(exam->counts, (size_t[]){6, 1, 1, 0, 0, 0, 1, 0, 1}, 9 * sizeof(size_t));
    const kl_grade grade = kl_exam_grade(exam);
    assert_int_equal(grade.cases, 10);
    assert_true(grade.accuracy == 0.7 && grade.balanced == 0.625);
    assert_true(grade.majority == 0.8 && grade.majority_balanced == 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_cut_gains_more_than_the_chosen_one),
        cmocka_unit_test(tuning_finds_the_rule_under_the_noise),
        cmocka_unit_test(a_forest_outvotes_the_noise_and_damage_is_noticed),
        cmocka_unit_test(groups_are_spread_evenly_or_kept_whole),
        cmocka_unit_test(a_grade_leaves_out_classes_with_no_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
