/* MADELINE's model: trees over a netlist's features that give a label for each attack. */
#ifndef KL_LEARN_MADELINE_H
#define KL_LEARN_MADELINE_H

#include <jansson.h>

#include "learn/features/features.h"
#include "learn/tree.h"

/* From worst to best for the designer. */
typedef enum { KL_LABEL_UNSAFE, KL_LABEL_SEMI_SAFE, KL_LABEL_SAFE, KL_LABEL_COUNT } kl_label;

extern const char *const kl_label_names[KL_LABEL_COUNT];

/* The first task of a model: the worst label over all the attacks of its study. */
#define KL_ALL_ATTACKS "all attacks"

typedef struct {
    const char *attack;
    kl_forest forest; /* its features are numbered as in kl_feature_id */
    bool partial;     /* the attack ran on a part of the cases, so it yields to the first task */
    float priors[KL_LABEL_COUNT]; /* multiplying a node's shares by these undoes their weighting */
} kl_madeline_task;

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_madeline_task) tasks;
    float safe_share; /* "safe" needs more than this share of the votes */
    json_t *recipe;   /* of a model that was read */
} kl_madeline;

#define KL_MADELINE(name) KL_AUTO(kl_madeline_free) kl_madeline name = {0}

void kl_madeline_free(kl_madeline *model);

/* Reads `path`, or where that is NULL the shipped model. */
kl_status kl_madeline_read(const char *path, kl_madeline *model, kl_error *err);

/* Adds the model's shape to `recipe`, and writes both. */
kl_status kl_madeline_write(const char *path, const kl_madeline *model, json_t *recipe,
                            kl_error *err);

typedef struct {
    size_t task;
    kl_label label;
    float chances[KL_LABEL_COUNT]; /* how common each label was among training cases like this */
} kl_vote;

/* No attack can do better than all of them, so where a partial task votes worse than the first,
 * it takes the first's vote. */
kl_vote kl_madeline_vote(const kl_madeline *model, size_t task, const float *features);

/* The first of the worst votes. */
kl_vote kl_madeline_decide(const kl_madeline *model, const float *features);

#endif
