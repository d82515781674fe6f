#include "train/protocol.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

const char *kl_protocol_name(size_t protocol)
{
    static const char *const names[KL_PROTOCOL_COUNT] = {"paper", "family", "lock", "held-out"};
    return protocol < KL_PROTOCOL_COUNT ? names[protocol] : NULL;
}

typedef struct {
    uint64_t rank, lot;
    uint32_t index;
} ticket;

static int compare_tickets(const void *first, const void *second)
{
    const ticket *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

/* The cases by group, and in random order within one. */
static ticket *line_up(const uint32_t *groups, size_t count, kl_random *random, kl_pool *pool)
{
    ticket *line = KL_NEW(pool, ticket, count);
    if (!line)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        line[i] = (ticket){groups[i], kl_random_next(random), i};
    qsort(line, count, sizeof *line, compare_tickets);
    return line;
}

kl_status kl_deal_fairly(const uint32_t *groups, size_t count, size_t folds, uint64_t seed,
                         uint32_t *fold_of, kl_error *err)
{
    KL_SCRATCH(pool);
    kl_random random = kl_random_seeded(seed);
    const ticket *line = line_up(groups, count, &random, &pool);
    if (!line)
        return kl_no_memory(err);
    for (size_t i = 0, fold = 0; i < count; i++, fold = fold + 1 < folds ? fold + 1 : 0)
        fold_of[line[i].index] = (uint32_t)fold;
    return KL_OK;
}

/* The largest group goes first, each to the fold that holds least so far. */
kl_status kl_deal_whole_groups(const uint32_t *groups, size_t count, size_t folds, uint64_t seed,
                               uint32_t *fold_of, kl_error *err)
{
    KL_SCRATCH(pool);
    kl_random random = kl_random_seeded(seed);
    const ticket *line = line_up(groups, count, &random, &pool);
    ticket *runs = KL_NEW(&pool, ticket, count);
    size_t *sizes = KL_NEW(&pool, size_t, folds), run_count = 0;
    if (pool.failed)
        return kl_no_memory(err);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || line[i].rank != line[i - 1].rank)
            runs[run_count++] = (ticket){0, kl_random_next(&random), i};
        runs[run_count - 1].rank++;
    }
    qsort(runs, run_count, sizeof *runs, compare_tickets);
    while (run_count-- > 0) {
        uint32_t least = 0;
        for (uint32_t fold = 1; fold < folds; fold++)
            least = sizes[fold] < sizes[least] ? fold : least;
        sizes[least] += runs[run_count].rank;
        for (size_t i = 0; i < runs[run_count].rank; i++)
            fold_of[line[runs[run_count].index + i].index] = least;
    }
    return KL_OK;
}

kl_status kl_deal_cases(const kl_case *const *cases, size_t count, kl_protocol protocol,
                        uint64_t seed, size_t *folds, uint32_t *fold_of, kl_error *err)
{
    KL_AUTO(kl_names_free) kl_names names = {0};
    KL_SCRATCH(pool);
    uint32_t *groups = KL_NEW(&pool, uint32_t, count);
    if (!groups)
        return kl_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        const char *name = protocol == KL_PROTOCOL_FAMILY ? cases[i]->family : cases[i]->scheme;
        groups[i] = kl_names_intern(&names, name, strlen(name));
        if (groups[i] == KL_NONE)
            return kl_no_memory(err);
        if (protocol == KL_PROTOCOL_PAPER)
            groups[i] = groups[i] * KL_VERDICT_COUNT + cases[i]->verdict;
    }
    if (protocol == KL_PROTOCOL_LOCK) {
        memcpy(fold_of, groups, count * sizeof *groups);
        *folds = names.texts.count;
        return KL_OK;
    }
    *folds = KL_MIN(*folds, protocol == KL_PROTOCOL_PAPER ? count : names.texts.count);
    return protocol == KL_PROTOCOL_PAPER
               ? kl_deal_fairly(groups, count, *folds, seed, fold_of, err)
               : kl_deal_whole_groups(groups, count, *folds, seed, fold_of, err);
}

void kl_exams_free(kl_exams *exams)
{
    kl_pool_free(&exams->pool);
    *exams = (kl_exams){0};
}

kl_exam *kl_exams_add(kl_exams *exams, kl_protocol protocol, const char *task, const char *left_out,
                      const char *const *names, size_t classes)
{
    kl_pool *pool = &exams->pool;
    kl_exam *exam = KL_NEW(pool, kl_exam, 1);
    if (!exam)
        return NULL;
    *exam = (kl_exam){.protocol = protocol, .classes = classes};
    exam->task = kl_pool_printf(pool, "%s", task);
    exam->left_out = left_out ? kl_pool_printf(pool, "%s", left_out) : NULL;
    exam->names = KL_NEW(pool, const char *, classes);
    exam->counts = KL_NEW(pool, size_t, classes * classes);
    for (size_t c = 0; exam->names && c < classes; c++)
        exam->names[c] = kl_pool_printf(pool, "%s", names[c]);
    return !pool->failed && KL_PUSH(pool, exams->list, exam) ? exam : NULL;
}

void kl_exams_skip(kl_exams *exams, kl_protocol protocol, const char *task, const char *why)
{
    kl_exam *exam = kl_exams_add(exams, protocol, task, NULL, NULL, 0);
    if (exam)
        exam->skipped = why;
}

static size_t cases_of(const kl_exam *exam, size_t truth)
{
    size_t cases = 0;
    for (size_t answer = 0; answer < exam->classes; answer++)
        cases += exam->counts[truth * exam->classes + answer];
    return cases;
}

kl_grade kl_exam_grade(const kl_exam *exam)
{
    size_t cases = 0, right = 0, most = 0, present = 0;
    double recalls = 0;
    for (size_t truth = 0; truth < exam->classes; truth++) {
        const size_t row = cases_of(exam, truth);
        const size_t hits = exam->counts[truth * exam->classes + truth];
        cases += row;
        right += hits;
        most = KL_MAX(most, row);
        present += row > 0;
        recalls += row ? (double)hits / (double)row : 0;
    }
    if (!cases)
        return (kl_grade){0, NAN, NAN, NAN, NAN};
    return (kl_grade){cases, (double)right / (double)cases, recalls / (double)present,
                      (double)most / (double)cases, 1 / (double)present};
}

static json_t *exam_json(const kl_exam *exam)
{
    json_t *names = json_array(), *rows = json_array();
    for (size_t truth = 0; truth < exam->classes; truth++) {
        json_t *row = json_array();
        for (size_t answer = 0; answer < exam->classes; answer++)
            json_array_append_new(
                row, json_integer((json_int_t)exam->counts[truth * exam->classes + answer]));
        json_array_append_new(rows, row);
        json_array_append_new(names, json_string(exam->names[truth]));
    }
    const kl_grade grade = kl_exam_grade(exam);
    return json_pack(
        "{ss ss ss? ss? sI so? so? so? so? so so}", "protocol", kl_protocol_name(exam->protocol),
        "task", exam->task, "left_out", exam->left_out, "skipped", exam->skipped, "cases",
        (json_int_t)grade.cases, "accuracy", json_real(grade.accuracy), "balanced_accuracy",
        json_real(grade.balanced), "baseline", json_real(grade.majority), "balanced_baseline",
        json_real(grade.majority_balanced), "classes", names, "confusion", rows);
}

json_t *kl_exams_json(const kl_exams *exams)
{
    json_t *list = json_array();
    for (size_t i = 0; i < exams->list.count; i++)
        json_array_append_new(list, exam_json(exams->list.at[i]));
    return list;
}
