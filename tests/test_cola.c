/* CoLA from a study's file to an estimate. The study is made up, so that the right answers are
 * known: `lut` holds on wide circuits alone, `xor` is cheap and never holds, and `cac` never fits
 * a narrow one. */
#include <math.h>
#include <string.h>

#include "advise/estimate.h"
#include "results/record.h"
#include "support/gradients.h"
#include "support/netlists.h"
#include "support/specimens.h"
#include "train/cola_course.h"

enum { CIRCUITS = 12, NARROW = 8, WIDE = 64 };

static void record(const kl_database *database, const kl_netlist *original, kl_case c, bool wide)
{
    KL_SCRATCH(pool);
    KL_LOCKED(locked);
    const bool lut = strcmp(c.lock, "lut") == 0, refused = !wide && strcmp(c.lock, "cac") == 0;
    const kl_verdict verdict = refused ? KL_UNJUDGED : lut && wide ? KL_RESISTED : KL_UNSAFE;
    const kl_run run = {.attack = KL_WHOLE_AUDIT,
                        .time_limit = 3,
                        .threads = 1,
                        .until = "proved",
                        .queries = 100,
                        .status = refused ? KL_JOB_REFUSED : KL_JOB_DONE,
                        .verdict = verdict,
                        .paper_verdict = verdict,
                        .kcv = verdict == KL_UNSAFE};
    c.key_bits = refused ? NAN : 8;
    c.area_overhead = refused ? NAN : strcmp(c.lock, "xor") == 0 ? 0.05 : 0.4;
    kl_packed packed[2] = {{0}};
    specimen_lock(original, NULL, "xor", (kl_lock_params){.bits = lut && wide ? 48 : 2}, 1,
                  &locked);
    assert_ok(kl_netlist_pack(original, &pool, &packed[0], &err));
    if (!refused)
        assert_ok(kl_netlist_pack(&locked.netlist, &pool, &packed[1], &err));
    bool changed;
    assert_ok(kl_record_circuit(database, &c, 1, &changed, &err));
    assert_ok(kl_record_case(database, &c, 1, &packed[0], &packed[1], &err));
    assert_ok(kl_record_run(database, &c, &run, &err));
}

/* Each family has a narrow and a wide circuit. */
static void write_study(const char *name, size_t circuits)
{
    static const char *const locks[] = {"cac", "lut", "xor"};
    KL_DATABASE(database);
    assert_ok(kl_database_open_to_write(&database, scratch_path(name), &err));
    assert_ok(kl_database_run(&database, "BEGIN", NULL, &err));
    for (size_t i = 0; i < circuits; i++) {
        KL_NETLIST(original);
        specimen_build(SPECIMEN_ADDER, (i % 2 ? WIDE : NARROW) + i / 2 * 2, &original);
        for (size_t l = 0; l < KL_COUNT(locks); l++)
            record(&database, &original,
                   (kl_case){text_of("circuit%02zu", i), text_of("family%zu", i / 2), locks[l],
                             locks[l], "10%", .seed = 1},
                   i % 2);
    }
    assert_ok(kl_database_run(&database, "COMMIT", NULL, &err));
}

static int write_studies(void **state)
{
    (void)state;
    write_study("study.db", CIRCUITS);
    write_study("family.db", 2);
    return 0;
}

static void estimate_adder(size_t inputs, kl_estimate_options options, kl_estimate *estimate)
{
    KL_NETLIST(adder);
    specimen_build(SPECIMEN_ADDER, inputs, &adder);
    assert_ok(kl_estimate_locks(&adder, &options, estimate, &err));
}

static void check_lessons(const char *model, bool fp32)
{
    KL_ESTIMATE(wide);
    KL_ESTIMATE(narrow);
    const kl_estimate_options options = {0.3, scratch_path(model), .fp32 = fp32};
    estimate_adder(WIDE + CIRCUITS, options, &wide);
    estimate_adder(NARROW + 2, options, &narrow);
    const kl_estimated_lock *best = wide.ranking.at;
    assert_string_equal(best->lock, "lut");
    assert_true(best->holds > 0.5 && best->kcv < 0.5 && fabs(best->area_overhead - 0.4) < 0.15);
    assert_true(fabs(best->lsl - (0.3 * best->area_overhead + 0.7 * best->kcv)) < 1e-6);
    assert_true(wide.needs_lock && !wide.locked);
    assert_contains(wide.trained_on, "6 circuit families");
    assert_string_equal(narrow.ranking.at[0].lock, "xor");
    assert_string_equal(narrow.ranking.at[2].lock, "cac");
    assert_true(isnan(narrow.ranking.at[2].lsl));

    KL_ESTIMATE(huge);
    KL_NETLIST(multiplier);
    specimen_build(SPECIMEN_MULTIPLIER, WIDE, &multiplier);
    assert_ok(kl_estimate_locks(&multiplier, &options, &huge, &err));
    assert_null(wide.warning);
    assert_contains(huge.warning, "far off");
}

TEST(the_pictures_teach_which_lock_holds)
{
    assert_runs("keylens train cola study.db -o pictures.st --threads 1 --steps 100 --set batch=8 "
                "--set layouts=1 --set copies=1 --set patience=0 --set rate=0.015");
    check_lessons("pictures.st", false);
    check_lessons("pictures.st", true);

    KL_NETLIST(adder);
    specimen_build(SPECIMEN_ADDER, WIDE + 2, &adder);
    for (size_t bits = 2; bits <= 48; bits += 46) {
        KL_LOCKED(locked);
        KL_ESTIMATE(estimate);
        specimen_lock(&adder, NULL, "xor", (kl_lock_params){.bits = bits}, 1, &locked);
        const kl_estimate_options options = {0.5, scratch_path("pictures.st"),
                                             .picture_path = scratch_path("locked.png")};
        assert_ok(kl_estimate_locks(&locked.netlist, &options, &estimate, &err));
        assert_int_equal(estimate.needs_lock, bits == 2);
        assert_contains(read_whole(scratch_path("locked.png")), "PNG");
    }
}

TEST(the_shipped_estimators_rank_by_any_alpha)
{
    static const char *const models[] = {NULL, "features", "cola"};
    for (size_t i = 0; i < KL_COUNT(models); i++) {
        KL_ESTIMATE(estimate);
        estimate_adder(16, (kl_estimate_options){1, .model = models[i]}, &estimate);
        assert_string_equal(estimate.model, models[i] ? models[i] : "features");
        const kl_estimated_lock *rows = estimate.ranking.at;
        for (size_t row = 0; row < estimate.ranking.count; row++) {
            assert_non_null(kl_lock_find(rows[row].scheme));
            assert_true(rows[row].holds < 0.5 && rows[row].lsl == rows[row].area_overhead);
            assert_true(!row || rows[row - 1].lsl <= rows[row].lsl);
        }
        assert_string_equal(rows->size, "5%");
    }
}

static double figure(const json_t *list, const char *task, const char *field)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(list, i), "task")), task) == 0)
            return json_number_value(json_object_get(json_array_get(list, i), field));
    fail_now("no task %s", task);
}

TEST(the_features_teach_it_too_and_unseen_families_are_scored)
{
    json_auto_t *report = json_loads(
        assert_runs("keylens train cola study.db -o features.st --set pictures=0 --steps 60 --json "
                    "--set batch=8 --set folds=2 --set copies=4 --protocol family --threads 2 "
                    "--set rate=0.015"),
        0, NULL);
    check_lessons("features.st", false);
    const json_t *scores = json_object_get(report, "validation");
    assert_true(figure(scores, "unseen: pick", "samples") == CIRCUITS);
    assert_true(figure(scores, "unseen: pick", "accuracy") == 1);
    assert_true(figure(scores, "unseen: pick", "baseline") == 0.5);
    assert_true(figure(scores, "unseen: tree's pick", "accuracy") > 0.5);

    KL_NETLIST(adder);
    KL_ESTIMATE(estimate);
    specimen_build(SPECIMEN_ADDER, NARROW, &adder);
    const kl_estimate_options options = {0.5, scratch_path("features.st"), .picture_path = "x.png"};
    assert_refused(kl_estimate_locks(&adder, &options, &estimate, &err), "reads no picture");
}

TEST(the_papers_exams_count_every_sample)
{
    json_auto_t *report = json_loads(
        assert_runs("keylens train cola study.db -o exams.st --set pictures=0 --steps 10 --json "
                    "--set batch=2 --set copies=20 --protocol paper --protocol lock --threads 1 "
                    "--set ablation=1 --validate family.db"),
        0, NULL);
    const json_t *exams = json_object_get(report, "exams");
    const double netlists = CIRCUITS * 3.5;
    assert_true(figure(exams, "label", "cases") == netlists * 20 / 10);
    assert_in_range(figure(exams, "not augmented", "cases"), netlists / 10, netlists / 10 + 2);
    assert_contains(json_string_value(json_object_get(
                        json_array_get(exams, json_array_size(exams) - 1), "protocol")),
                    "held-out");
    assert_contains(run_shell("keylens train cola family.db -o x.st").err, "circuit families");
    assert_contains(run_shell("keylens train cola study.db -o x.st --set largest=5").err,
                    "at least half");
}

typedef struct {
    kl_cola_course course;
    const kl_cola *model;
    kl_tensor *outputs;
} loss_case;

static double loss_of_outputs(void *context, bool backward)
{
    const loss_case *c = context;
    float doutputs[64];
    double losses[KL_COLA_LOSSES] = {0};
    kl_cola_loss(&c->course, c->model, &c->course.gallery->exhibits.at[1], c->outputs->values.at,
                 losses, backward ? c->outputs->gradients.at : doutputs);
    return losses[KL_LOSS_ESTIMATES] + losses[KL_LOSS_LABEL] + losses[KL_LOSS_HOLDS];
}

TEST(the_gallery_has_15_layouts_and_the_loss_its_gradient)
{
    KL_RESULTS(results);
    KL_GALLERY(gallery);
    gallery.options = (kl_gallery_options){true, 15, .locked = 1, .largest = 100};
    const kl_budget budget = kl_budget_of(INFINITY, 2);
    assert_ok(kl_results_read(scratch_path("family.db"), &results, &err));
    assert_ok(kl_gallery_add(&gallery, &results, "family.db", &err));
    assert_ok(kl_gallery_draw(&gallery, &budget, NULL, NULL, &err));
    assert_int_equal(gallery.exhibits.count, 4);
    assert_true(gallery.exhibits.at[3].holds && !gallery.exhibits.at[1].holds);
    const kl_picture *pictures = gallery.exhibits.at[3].pictures;
    for (size_t i = 0; i < 15; i++)
        for (size_t other = 0; other < i; other++)
            assert_true(memcmp(&pictures[i], &pictures[other], sizeof *pictures) != 0);

    KL_COLA(model);
    KL_PARAMS(params);
    const kl_training training = kl_training_of(kl_trainer_find("cola"));
    assert_ok(kl_cola_new(gallery.candidates, true, 1, &model, &err));
    loss_case c = {
        {&training, &gallery, &budget},
        &model,
        kl_params_declare(&params, 1, kl_cola_output_count(&model), (kl_init){0, 3}, "y")};
    assert_ok(kl_params_allocate(&params, 1, &err));
    assert_gradients(&params, loss_of_outputs, &c, 64, 1e-2F, 0.01);
}

static void stop_at_step_20(void *context, const kl_train_report *report)
{
    if (report->steps && report->step == 20)
        atomic_store((atomic_bool *)context, true);
}

TEST(a_training_stops_early_and_resumes_to_the_same_end)
{
    const char *train = "keylens train cola study.db --set pictures=0 --set batch=2 --set copies=2 "
                        "--set rate=0.5 --set patience=3 --steps 160 --threads 1";
    assert_null(strstr(assert_runs("%s -o straight.st", train), "160"));
    assert_runs("test ! -e straight.st.checkpoint");

    KL_RESULTS(results);
    KL_EXAMS(exams);
    assert_ok(kl_results_read(scratch_path("study.db"), &results, &err));
    kl_training training = kl_training_of(kl_trainer_find("cola"));
    const char *const settings[] = {"pictures=0", "batch=2", "copies=2", "rate=0.5", "patience=3"};
    for (size_t i = 0; i < KL_COUNT(settings); i++)
        assert_ok(kl_training_set(&training, settings[i], &err));
    atomic_bool stop = false;
    const kl_corpus none = {0};
    training.circuits = training.validation = &none;
    training.results = &results;
    training.results_path = "study.db";
    training.exams = &exams;
    training.steps = 160;
    training.seed = 1;
    training.path = scratch_path("broken.st");
    training.checkpoint_path = scratch_path("broken.st.checkpoint");
    training.progress = stop_at_step_20;
    training.context = &stop;
    kl_train_report report;
    assert_ok(kl_train(&training, &(kl_budget){INFINITY, 1, &stop, NULL}, &report, &err));
    assert_true(report.step < report.steps);
    assert_runs("%s -o broken.st --resume", train);
    KL_ESTIMATE(straight);
    KL_ESTIMATE(resumed);
    estimate_adder(WIDE, (kl_estimate_options){0.5, .model = scratch_path("straight.st")},
                   &straight);
    estimate_adder(WIDE, (kl_estimate_options){0.5, .model = training.path}, &resumed);
    assert_true(straight.ranking.at[0].lsl == resumed.ranking.at[0].lsl);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pictures_teach_which_lock_holds),
        cmocka_unit_test(the_shipped_estimators_rank_by_any_alpha),
        cmocka_unit_test(the_features_teach_it_too_and_unseen_families_are_scored),
        cmocka_unit_test(the_papers_exams_count_every_sample),
        cmocka_unit_test(the_gallery_has_15_layouts_and_the_loss_its_gradient),
        cmocka_unit_test(a_training_stops_early_and_resumes_to_the_same_end),
    };
    return cmocka_run_group_tests(tests, write_studies, NULL);
}
