#include "refine/gibbs.h"

#include <math.h>
#include <string.h>

/* How much more a fix counts than a break when picking options to simulate. */
#define OPTIMISM 1.2F
/* The loss that an option with fixes may still make up on the pages to come. */
#define LATER_PAGES_GAIN 0.5F

enum { MAX_CONTENDERS = 8 };

/* The options on trial. One wins if its loss is below its slack. */
typedef struct {
    uint32_t options[MAX_CONTENDERS];
    float slack[MAX_CONTENDERS], loss[MAX_CONTENDERS];
    unsigned count, alive; /* a bit for each */
    size_t touched;
} contest;

void kl_gibbs_start(kl_gibbs *gibbs, const kl_choices *choices, kl_pool *pool)
{
    const size_t outputs = choices->outputs.count;
    *gibbs = (kl_gibbs){KL_NEW(pool, int32_t, outputs * MAX_CONTENDERS),
                        KL_NEW(pool, uint32_t, outputs), KL_NEW(pool, uint32_t, outputs)};
}

static float gumbel(kl_random *random)
{
    return -logf(-logf((float)kl_random_unit(random) * 0.9999F + 1e-5F));
}

/* The noise is drawn first, so that options which cannot win are never simulated. */
static void pick_contenders(const kl_board *board, const kl_survey *survey, uint32_t index,
                            float weight, kl_random *random, contest *c)
{
    const kl_choices *choices = board->choices;
    const kl_point point = choices->points.at[index];
    const uint32_t present = board->picks[index], offset = kl_random_below(random, point.count);
    const bool hot = survey->suspect[point.cell];
    const float bar = choices->cost[present] - (hot ? gumbel(random) : 0);
    for (uint32_t i = 0; i < point.count && c->count < MAX_CONTENDERS; i++) {
        const uint32_t option = point.first + (i + offset) % point.count;
        const float fixes = (float)survey->fixes[option], breaks = (float)survey->breaks[option];
        if (option == present || (!hot && breaks > 0 && fixes == 0))
            continue;
        const float slack = bar - choices->cost[option] + (hot ? gumbel(random) : 0);
        const float hope =
            OPTIMISM * log1pf(fixes / KL_ERROR_FLOOR) - log1pf(breaks / KL_ERROR_FLOOR);
        if (slack + weight * hope <= 0)
            continue;
        c->options[c->count] = option;
        c->slack[c->count] = slack;
        c->alive |= 1U << c->count++;
    }
}

/* Inverting the cell once, wherever any option differs, scores all the options. */
KL_SIMD static bool try_page(kl_gibbs *gibbs, kl_board *board, kl_board_page *page, uint32_t cell,
                             contest *c)
{
    kl_block differs[MAX_CONTENDERS], any = {0};
    for (unsigned i = 0; i < c->count; i++)
        if (c->alive >> i & 1)
            any |= differs[i] =
                (kl_cell_value(page->values, board->choices->options.at[c->options[i]]) ^
                 page->values[cell]) &
                page->lanes;
    if (!kl_block_any(&any))
        return false;
    kl_board_try_flip(board, page, cell, &any);
    kl_board_undo(board, page);
    for (size_t t = 0; t < board->touched_count; t++) {
        const uint32_t output = board->touched[t];
        if (!gibbs->place[output]) {
            memset(&gibbs->changes[c->touched * MAX_CONTENDERS], 0,
                   MAX_CONTENDERS * sizeof(int32_t));
            gibbs->outputs[c->touched] = output;
            gibbs->place[output] = (uint32_t)++c->touched;
        }
        int32_t *changes = &gibbs->changes[(gibbs->place[output] - 1) * MAX_CONTENDERS];
        for (unsigned alive = c->alive; alive; alive &= alive - 1) {
            const int i = __builtin_ctz(alive);
            const kl_block flipped = board->touched_lanes[t] & differs[i],
                           mended = flipped & page->wrong[output];
            changes[i] += (int32_t)kl_block_count(&flipped) - 2 * (int32_t)kl_block_count(&mended);
        }
    }
    return board->touched_count > 0;
}

/* A sum of logarithms is the logarithm of a product, taken in runs that cannot overflow. */
KL_SIMD static void weigh(const kl_gibbs *gibbs, const kl_board *board, float weight, contest *c)
{
    enum { RUN = 32 };
    memset(c->loss, 0, sizeof c->loss);
    for (size_t start = 0; start < c->touched; start += RUN) {
        double ratio[MAX_CONTENDERS] = {1, 1, 1, 1, 1, 1, 1, 1};
        for (size_t t = start; t < KL_MIN(start + RUN, c->touched); t++) {
            const double scale = 1 / ((double)board->errors[gibbs->outputs[t]] + KL_ERROR_FLOOR);
            for (int i = 0; i < MAX_CONTENDERS; i++)
                ratio[i] *= 1 + gibbs->changes[t * MAX_CONTENDERS + i] * scale;
        }
        for (unsigned i = 0; i < c->count; i++)
            c->loss[i] += weight * (float)log(ratio[i]);
    }
}

uint32_t kl_gibbs_sample(kl_gibbs *gibbs, kl_board *board, const kl_survey *survey, uint32_t point,
                         float weight, kl_random *random)
{
    contest c = {0};
    pick_contenders(board, survey, point, weight, random, &c);
    for (size_t page = 0; page < board->pages.count && c.alive; page++) {
        if (!try_page(gibbs, board, board->pages.at[page], board->choices->points.at[point].cell,
                      &c))
            continue;
        /* One fault seen at many outputs is not that many pieces of evidence. */
        weigh(gibbs, board, weight / sqrtf((float)c.touched), &c);
        for (unsigned i = 0; i < c.count; i++)
            if (c.loss[i] > fmaxf(c.slack[i], 0) +
                                (survey->fixes[c.options[i]] ? weight * LATER_PAGES_GAIN : 0))
                c.alive &= ~(1U << i);
    }
    uint32_t winner = board->picks[point];
    float best = 0;
    for (unsigned i = 0; i < c.count; i++)
        if (c.alive >> i & 1 && c.slack[i] - c.loss[i] > best) {
            best = c.slack[i] - c.loss[i];
            winner = c.options[i];
        }
    for (size_t t = 0; t < c.touched; t++)
        gibbs->place[gibbs->outputs[t]] = 0;
    return winner;
}
