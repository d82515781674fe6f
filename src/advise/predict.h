/* MADELINE: the label that attacks would give a locked netlist, estimated without running one. */
#ifndef KL_ADVISE_PREDICT_H
#define KL_ADVISE_PREDICT_H

#include "base/options.h"
#include "learn/madeline.h"

typedef struct {
    const char *model; /* a file that `train madeline` wrote; NULL for the shipped model */
} kl_predict_options;

extern const kl_option kl_predict_option_rows[];

kl_predict_options kl_predict_options_read(const kl_values *values);

typedef struct {
    const char *attack;
    kl_label label;
    double confidence; /* how common the label was among training cases like this one */
} kl_attack_estimate;

typedef struct {
    kl_pool pool;
    kl_label label; /* the worst of `attacks` */
    double confidence;
    double shares[KL_LABEL_COUNT];         /* the same for each label */
    KL_VECTOR(const char *) reasons;       /* the tests that led to the label, in plain words */
    KL_VECTOR(kl_attack_estimate) attacks; /* KL_ALL_ATTACKS, then each single one */
    const char *budget;  /* the attacks that labelled the model's cases, with their time limits */
    const char *note;    /* what the label means, and that it is an estimate */
    const char *record;  /* NULL, or how the label fared on families left out of the training */
    const char *warning; /* NULL, or why the model may not know this netlist */
    float features[KL_FEATURE_COUNT];
} kl_prediction;

#define KL_PREDICTION(name) KL_AUTO(kl_prediction_free) kl_prediction name = {0}

/* Takes about as long as reading the netlist, on one thread, so it has no budget. Refuses a netlist
 * with no key. The caller frees the prediction, also after a failure. */
kl_status kl_predict(const kl_netlist *locked, const kl_predict_options *options,
                     kl_prediction *prediction, kl_error *err);
void kl_prediction_free(kl_prediction *prediction);

#endif
