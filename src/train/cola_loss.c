#include <math.h>
#include <string.h>

#include "train/cola_course.h"

/* All candidates together weigh as much as this many outputs of their own would. */
#define CANDIDATES_WEIGHT 8.0F
/* Logarithms that are further off than this count linearly. */
#define HUBER_KNEE 1.0F

static const float quantity_weights[KL_COLA_QUANTITIES] = {
    [KL_COLA_FITS] = 0.5F,  [KL_COLA_HOLDS] = 1,        [KL_COLA_KCV] = 1,
    [KL_COLA_OVERHEAD] = 1, [KL_COLA_KEY_BITS] = 0.25F,
};

uint32_t kl_cola_label(const kl_cola_course *course, const kl_cola *model,
                       const kl_exhibit *exhibit)
{
    if (exhibit->holds && kl_cnn_reads_pictures(&model->cnn))
        return 0;
    const double alpha = course->training->settings[KL_COLA_ALPHA];
    const size_t best = kl_gallery_best(course->gallery, exhibit, exhibit->measured, alpha, false);
    return exhibit->complete ? model->class_of[best] : KL_NONE;
}

static float logistic_loss(float logit, float truth, float weight, float *dlogit)
{
    const float small = expf(-fabsf(logit));
    *dlogit = weight * ((logit > 0 ? 1 : small) / (1 + small) - truth);
    return weight * (fmaxf(logit, 0) - logit * truth + log1pf(small));
}

static float huber_loss(float output, float truth, float weight, float *doutput)
{
    const float error = output - truth, slope = fminf(fmaxf(error / HUBER_KNEE, -1), 1);
    *doutput = weight * slope;
    return weight * slope * (error - slope * HUBER_KNEE / 2);
}

static double estimates_loss(const kl_cola *model, const kl_outlook *measured, const float *outputs,
                             float *doutputs)
{
    double loss = 0;
    for (size_t c = 0; c < model->candidates.count; c++) {
        for (size_t q = 0; q < KL_COLA_QUANTITIES; q++) {
            const size_t i = kl_cola_output(c, q);
            const float truth = measured[c].of[q];
            const float weight =
                quantity_weights[q] * CANDIDATES_WEIGHT / (float)model->candidates.count;
            if (isnan(truth))
                continue;
            loss += q < KL_COLA_OVERHEAD
                        ? logistic_loss(outputs[i], truth, weight, &doutputs[i])
                        : huber_loss(outputs[i], kl_cola_encode(q, truth), weight, &doutputs[i]);
        }
    }
    return loss;
}

void kl_cola_loss(const kl_cola_course *course, const kl_cola *model, const kl_exhibit *exhibit,
                  const float *outputs, double losses[KL_COLA_LOSSES], float *doutputs)
{
    memset(doutputs, 0, kl_cola_output_count(model) * sizeof *doutputs);
    losses[KL_LOSS_ESTIMATES] += estimates_loss(model, exhibit->measured, outputs, doutputs);

    const uint32_t label = kl_cola_label(course, model, exhibit);
    const float weight = (float)course->training->settings[KL_COLA_LABEL_WEIGHT];
    const size_t first = kl_cola_first_class(model);
    if (label != KL_NONE)
        losses[KL_LOSS_LABEL] += weight * kl_cross_entropy(outputs + first, model->classes.count,
                                                           label, weight, doutputs + first);
    if (exhibit->locked && kl_cnn_reads_pictures(&model->cnn))
        losses[KL_LOSS_HOLDS] += logistic_loss(outputs[0], exhibit->holds, 1, doutputs);
}
