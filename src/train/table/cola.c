/* Trains CoLA on a study's results, then holds the exams that were asked for. */
#include "train/cola_exam.h"

enum { MOST_LAYOUTS = KL_SYNTHESES * KL_PLACEMENTS };

static const kl_setting settings[] = {
    [KL_COLA_PICTURES] = {"pictures", 1, 0, 1, true,
                          "0 trains the dense layers alone, on the netlist's features"},
    [KL_COLA_LAYOUTS] = {"layouts", MOST_LAYOUTS, 1, MOST_LAYOUTS, true,
                         "pictures of each netlist; more than 5 need ABC"},
    [KL_COLA_COPIES] = {"copies", 44, 1, 1000, true,
                        "samples of each netlist: its layouts, then augmented ones"},
    [KL_COLA_LOCKED] = {"locked", 3, 0, 1e6, true, "locked netlists to take of each circuit"},
    [KL_COLA_LARGEST] = {"largest", 100, 0, 100, false,
                         "percent of the gates; a larger lock is no candidate"},
    [KL_COLA_ALPHA] = {"alpha", 0.5, 0, 1, false,
                       "area's weight in the paper's label and the exams"},
    [KL_COLA_LABEL_WEIGHT] = {"label", 0.5, 0, 100, false, "the weight of that label in the loss"},
    [KL_COLA_RATE] = {"rate", 0.004, 1e-6, 1, false, "the highest learning rate"},
    [KL_COLA_DECAY] = {"decay", 0.1, 0, 10, false, "weight decay"},
    [KL_COLA_BATCH] = {"batch", 32, 2, 4096, true, "samples in a batch"},
    [KL_COLA_PATIENCE] = {"patience", 5, 0, 1000, true,
                          "stop after so many checks that are no better; 0 holds no family back"},
    [KL_COLA_FOLDS] = {"folds", 5, 2, 1000, true, "trainings for --protocol family"},
    [KL_COLA_ABLATION] = {"ablation", 0, 0, 1, true,
                          "1 repeats --protocol paper with less augmentation, and with none"},
};

static bool asks_for(const kl_training *training, kl_protocol protocol)
{
    return training->protocols >> protocol & 1;
}

typedef struct {
    const kl_training *training;
    double started;
} drawing;

static void report_drawing(const void *context, size_t done)
{
    const drawing *d = context;
    const kl_train_report report = {.step = done, .seconds = kl_now() - d->started};
    d->training->progress(d->training->context, &report);
}

/* An exam that cannot be held is refused before the work, not after it. */
static kl_status check_exams(const kl_training *training, const kl_gallery *gallery, kl_error *err)
{
    bool unseen = false;
    for (size_t i = 0; i < gallery->exhibits.count; i++)
        unseen |= kl_cola_is_unseen_lock(&gallery->exhibits.at[i]);
    if (asks_for(training, KL_PROTOCOL_LOCK) && !unseen)
        return kl_fail_at(err, training->results_path, 0,
                          "--protocol lock leaves out unsail and cac, but neither is among the "
                          "locked netlists that were taken; see the setting `locked`");
    const size_t needed = asks_for(training, KL_PROTOCOL_FAMILY) ? 4 : 2;
    if (gallery->families.texts.count < needed)
        return kl_fail_at(err, training->results_path, 0,
                          "holds %zu circuit families, and this training needs at least %zu",
                          gallery->families.texts.count, needed);
    return KL_OK;
}

static kl_status prepare(const kl_training *training, const kl_budget *budget, kl_gallery *gallery,
                         kl_error *err)
{
    const double *set = training->settings;
    const bool pictures = set[KL_COLA_PICTURES] > 0;
    gallery->options = (kl_gallery_options){.pictures = pictures,
                                            .layouts = pictures ? (size_t)set[KL_COLA_LAYOUTS] : 1,
                                            .locked = (size_t)set[KL_COLA_LOCKED],
                                            .largest = set[KL_COLA_LARGEST],
                                            .seed = training->seed};
    KL_TRY(kl_gallery_add(gallery, training->results, training->results_path, err));
    KL_TRY(check_exams(training, gallery, err));
    if (training->held_out)
        KL_TRY(kl_gallery_add(gallery, training->held_out, "the validation study", err));
    return kl_gallery_draw(gallery, budget, training->progress ? report_drawing : NULL,
                           &(drawing){training, kl_now()}, err);
}

static kl_status examine(kl_cola_course course, const kl_cola *model, kl_train_report *report,
                         kl_error *err)
{
    kl_training unsaved = *course.training;
    unsaved.path = unsaved.checkpoint_path = unsaved.start_path = NULL;
    unsaved.resume = false;
    course.training = &unsaved;
    if (asks_for(&unsaved, KL_PROTOCOL_PAPER))
        KL_TRY(kl_cola_examine_paper(&course, err));
    if (asks_for(&unsaved, KL_PROTOCOL_FAMILY))
        KL_TRY(kl_cola_examine_families(&course, report, err));
    if (asks_for(&unsaved, KL_PROTOCOL_LOCK))
        KL_TRY(kl_cola_examine_locks(&course, err));
    return unsaved.held_out ? kl_cola_examine_held_out(&course, model, err) : KL_OK;
}

static kl_status run(const kl_training *training, const kl_budget *budget, kl_train_report *report,
                     kl_error *err)
{
    KL_GALLERY(gallery);
    KL_COLA(model);
    KL_TRY(prepare(training, budget, &gallery, err));
    bool *chosen = KL_NEW(&gallery.pool, bool, gallery.exhibits.count);
    if (!chosen)
        return kl_no_memory(err);
    for (size_t i = 0; i < gallery.exhibits.count; i++)
        chosen[i] = gallery.exhibits.at[i].results == training->results;
    const kl_cola_course course = {training, &gallery, budget};
    KL_TRY(kl_cola_fit_exhibits(&course, chosen, &model, report, err));
    return report->step < report->steps ? KL_OK : examine(course, &model, report, err);
}

const kl_trainer kl_trainer_cola = {
    .name = KL_COLA_KIND,
    .summary = "the network behind recommend --estimate, from a study's results",
    .steps = 800,
    .from_results = true,
    .settings = settings,
    .setting_count = KL_COUNT(settings),
    .run = run,
};
