/* A study's judged cases, as features and labels. */
#ifndef KL_TRAIN_MADELINE_CASES_H
#define KL_TRAIN_MADELINE_CASES_H

#include "learn/madeline.h"
#include "train/trainer.h"

enum { KL_NO_LABEL = KL_LABEL_COUNT };

typedef struct {
    const char *attack;
    uint8_t *labels; /* by case; KL_NO_LABEL where the attack gave no verdict */
} kl_attack_labels;

/* Starts as {0}, and refers to the results. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(const kl_case *) cases;
    KL_VECTOR(kl_attack_labels) attacks; /* KL_ALL_ATTACKS, then each that ran alone */
    kl_matrix features;
} kl_labelled;

#define KL_LABELLED(name) KL_AUTO(kl_labelled_free) kl_labelled name = {0}

/* Fails where the budget runs out, since a part of a study would make another model. */
kl_status kl_labelled_read(const kl_training *training, const kl_results *results,
                           const kl_budget *budget, kl_labelled *data, kl_error *err);
void kl_labelled_free(kl_labelled *data);

#endif
