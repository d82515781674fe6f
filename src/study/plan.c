/* Multiplies out each part's lists. A case that several parts name gets the jobs of all. */
#include "study/plan.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "study/entries.h"

enum { CIRCUITS, LOCKED, LOCKS, SIZES, SEEDS, ATTACKS, LIST_COUNT };
static const char *const list_names[] = {"circuits", "locked", "locks",
                                         "sizes",    "seeds",  "attacks"};

typedef struct {
    kl_plan_reader reader;
    kl_names cases, circuits;
    KL_VECTOR(kl_plan_case) first_use; /* of each circuit */
    /* Of the part in hand. */
    KL_VECTOR(uint64_t) seeds;
    KL_VECTOR(const kl_plan_job *) jobs;
} expansion;

static void expansion_free(expansion *e)
{
    kl_names_free(&e->cases);
    kl_names_free(&e->circuits);
}

static bool has_job(const kl_plan_case *c, const kl_run *row)
{
    for (size_t i = 0; i < c->jobs.count; i++) {
        const kl_run *other = &c->jobs.at[i]->row;
        if (strcmp(other->attack, row->attack) == 0 && other->time_limit == row->time_limit &&
            other->threads == row->threads && strcmp(other->until, row->until) == 0)
            return true;
    }
    return false;
}

static bool read_alike(const kl_plan_file *first, const kl_plan_file *second)
{
    const char *a = first->format.top, *b = second->format.top;
    return kl_same_file(first->path, second->path) && (a && b ? strcmp(a, b) == 0 : a == b);
}

static kl_status check_one_file(const expansion *e, const kl_plan_file *first,
                                const kl_plan_file *second, const char *field, kl_error *err)
{
    if (first == second || (first && second && read_alike(first, second)))
        return KL_OK;
    const char *path = second ? second->path : first->path;
    return kl_plan_fail(
        &e->reader, basename(path), err,
        "%s would share its name in the results with another circuit; give each its "
        "own '%s'",
        path, field);
}

/* A circuit's first mention settles its family, and how it is read. */
static kl_status settle_circuit(expansion *e, kl_plan_case *c, kl_error *err)
{
    const uint32_t id = kl_names_intern(&e->circuits, c->row.circuit, strlen(c->row.circuit));
    if (id == KL_NONE ||
        (id == e->first_use.count && !KL_PUSH(&e->reader.plan->pool, e->first_use, *c)))
        return kl_no_memory(err);
    KL_TRY(check_one_file(e, e->first_use.at[id].original, c->original, "name", err));
    c->original = e->first_use.at[id].original;
    c->row.family = e->first_use.at[id].row.family;
    return KL_OK;
}

static kl_status add_case(expansion *e, kl_plan_case c, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_plan *plan = e->reader.plan;
    const char *name = kl_pool_printf(&scratch, "%s\n%s\n%s\n%" PRIu64, c.row.circuit, c.row.lock,
                                      c.row.size, c.row.seed);
    const uint32_t id = name ? kl_names_intern(&e->cases, name, strlen(name)) : KL_NONE;
    if (id == KL_NONE)
        return kl_no_memory(err);
    c.fingerprint = (uint32_t)kl_mix(crc32_z(0, (const Bytef *)name, strlen(name)));
    if (id == plan->cases.count && !KL_PUSH(&plan->pool, plan->cases, c))
        return kl_no_memory(err);
    kl_plan_case *known = &plan->cases.at[id];
    KL_TRY(check_one_file(e, known->locked, c.locked, "lock", err));
    for (size_t i = 0; i < e->jobs.count; i++)
        if (!has_job(known, &e->jobs.at[i]->row))
            plan->job_count += KL_PUSH(&plan->pool, known->jobs, e->jobs.at[i]);
    return plan->pool.failed ? kl_no_memory(err) : KL_OK;
}

static kl_status read_seeds_and_jobs(expansion *e, json_t *const *lists, kl_error *err)
{
    kl_plan *plan = e->reader.plan;
    kl_pool *pool = &plan->pool;
    e->seeds.count = e->jobs.count = 0;
    for (size_t i = 0; i < kl_list_size(lists[SEEDS]); i++) {
        uint64_t seed;
        KL_TRY(kl_plan_read_seed(&e->reader, kl_list_at(lists[SEEDS], i), &seed, err));
        KL_PUSH(pool, e->seeds, seed);
    }
    for (size_t i = 0; i < kl_list_size(lists[ATTACKS]); i++) {
        kl_plan_job job;
        KL_TRY(kl_plan_read_job(&e->reader, kl_list_at(lists[ATTACKS], i), &job, err));
        plan->most_threads = KL_MAX(plan->most_threads, job.row.threads);
        plan->most_megabytes = KL_MAX(plan->most_megabytes, job.megabytes);
        KL_PUSH(pool, e->jobs, kl_pool_copy(pool, &job, 1, sizeof job));
    }
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

static kl_status read_locks(expansion *e, json_t *const *lists, kl_plan_cases *locks, kl_error *err)
{
    for (size_t lock = 0; lock < kl_list_size(lists[LOCKS]); lock++)
        for (size_t size = 0; size < kl_list_size(lists[SIZES]); size++) {
            kl_plan_case c = {0};
            KL_TRY(kl_plan_read_lock(&e->reader, kl_list_at(lists[LOCKS], lock),
                                     kl_list_at(lists[SIZES], size), &c, err));
            if (!KL_PUSH(&e->reader.plan->pool, *locks, c))
                return kl_no_memory(err);
        }
    return KL_OK;
}

/* Adds a circuit under each of `locks`, or a file that comes locked as it is. */
static kl_status add_cases(expansion *e, kl_plan_case source, const kl_plan_cases *locks,
                           kl_error *err)
{
    KL_TRY(settle_circuit(e, &source, err));
    for (size_t i = 0; i < (source.locked ? 1 : locks->count); i++) {
        kl_plan_case c = source.locked ? source : locks->at[i];
        c.original = source.original;
        c.row.circuit = source.row.circuit;
        c.row.family = source.row.family;
        for (size_t seed = 0; seed < e->seeds.count; seed++) {
            c.row.seed = e->seeds.at[seed];
            KL_TRY(add_case(e, c, err));
        }
    }
    return KL_OK;
}

static kl_status check_lists(const expansion *e, json_t *const *lists, size_t files, kl_error *err)
{
    for (size_t i = 0; i < LIST_COUNT; i++) {
        const bool needed =
            i == CIRCUITS ? !files : i >= SEEDS || (i > LOCKED && kl_list_size(lists[CIRCUITS]));
        if (needed && !kl_list_size(lists[i]))
            return kl_plan_fail(&e->reader, lists[i] ? list_names[i] : "{", err,
                                "the plan needs some '%s'", list_names[i]);
    }
    double jobs = (double)files;
    for (size_t i = kl_list_size(lists[CIRCUITS]) ? LOCKS : SEEDS; i < LIST_COUNT; i++)
        jobs *= (double)kl_list_size(lists[i]);
    if ((double)e->reader.plan->job_count + jobs > KL_MAX_STUDY_JOBS)
        return kl_fail_at(err, e->reader.plan->path, 0, "has more than %d jobs; split it",
                          KL_MAX_STUDY_JOBS);
    return KL_OK;
}

static kl_status expand_part(expansion *e, json_t *part, kl_error *err)
{
    json_auto_t *settings = json_copy(part);
    if (!settings)
        return kl_no_memory(err);
    json_t *lists[LIST_COUNT];
    for (size_t i = 0; i < LIST_COUNT; i++) {
        lists[i] = json_object_get(part, list_names[i]);
        json_object_del(settings, list_names[i]);
    }
    json_object_del(settings, "description");
    KL_TRY(kl_plan_read_defaults(&e->reader, settings, err));
    kl_plan_cases sources = {0}, locks = {0};
    for (size_t i = 0; i < kl_list_size(lists[CIRCUITS]); i++)
        KL_TRY(kl_plan_read_circuits(&e->reader, kl_list_at(lists[CIRCUITS], i), &sources, err));
    for (size_t i = 0; i < kl_list_size(lists[LOCKED]); i++)
        KL_TRY(kl_plan_read_locked(&e->reader, kl_list_at(lists[LOCKED], i), &sources, err));
    KL_TRY(check_lists(e, lists, sources.count, err));
    KL_TRY(read_seeds_and_jobs(e, lists, err));
    KL_TRY(read_locks(e, lists, &locks, err));
    for (size_t i = 0; i < sources.count; i++)
        KL_TRY(add_cases(e, sources.at[i], &locks, err));
    return KL_OK;
}

/* A part's fields stand over those of the plan, and those over the defaults. */
static kl_status expand_parts(expansion *e, json_t *root, kl_error *err)
{
    json_t *parts = json_object_get(root, "parts");
    for (size_t i = 0; i < KL_MAX(kl_list_size(parts), 1); i++) {
        json_t *own = kl_list_size(parts) ? kl_list_at(parts, i) : root;
        if (!json_is_object(own))
            return kl_plan_fail(&e->reader, parts ? "parts" : "[", err,
                                "a plan, and each of its parts, is a JSON object");
        json_auto_t *part = json_pack("{siss}", "seeds", 1, "attacks", KL_WHOLE_AUDIT);
        if (json_object_update(part, root) != 0 || json_object_update(part, own) != 0)
            return kl_no_memory(err);
        if (own == root || !json_object_get(own, "parts"))
            json_object_del(part, "parts");
        KL_TRY(expand_part(e, part, err));
    }
    return KL_OK;
}

kl_status kl_plan_read(const char *path, kl_plan *plan, kl_error *err)
{
    KL_AUTO(expansion_free) expansion e = {.reader.plan = plan};
    plan->path = path;
    KL_TRY(kl_file_read(path, &plan->pool, &e.reader.text, err));
    KL_TRY(kl_text_check(&e.reader.text, path, err));
    json_error_t syntax;
    json_auto_t *root =
        json_loadb(e.reader.text.bytes, e.reader.text.size, JSON_REJECT_DUPLICATES, &syntax);
    if (!root)
        return syntax.line < 0 ? kl_no_memory(err)
                               : kl_fail_at(err, path, (size_t)syntax.line, "%s", syntax.text);
    return expand_parts(&e, root, err);
}

const char *kl_glob_literal(const char *text, size_t length, kl_pool *pool)
{
    char *literal = KL_NEW(pool, char, 2 * length + 1), *end = literal;
    for (size_t i = 0; literal && i < length; i++) {
        if (strchr("*?[\\", text[i]))
            *end++ = '\\';
        *end++ = text[i];
    }
    return literal;
}

void kl_plan_free(kl_plan *plan)
{
    kl_pool_free(&plan->pool);
    *plan = (kl_plan){0};
}
