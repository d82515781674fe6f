#include "refine/suspects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define IMPOSSIBLE 1e9F
#define LEAST_PRICE 0.5F
#define NOISE 3.0F
#define PRIOR_WEIGHT 0.5F

void kl_suspects_start(kl_suspects *suspects, const kl_choices *choices, kl_pool *pool)
{
    const size_t cells = choices->cells.count;
    *suspects = (kl_suspects){.ranked = KL_NEW(pool, kl_suspect, choices->points.count),
                              .to_set = kl_pool_take(pool, cells, sizeof *suspects->to_set),
                              .to_show = KL_NEW(pool, float, cells),
                              .prices = KL_NEW(pool, float, choices->options.count),
                              .in_cone = KL_NEW(pool, bool, cells)};
}

/* What a cell may be: a point's options, or a fixed cell's one form. */
typedef struct {
    const kl_board_cell *cells;
    const float *prices;
    uint32_t count;
} forms;

static forms forms_of(const kl_suspects *s, const kl_board *board, size_t cell)
{
    static const float no_price = 0;
    const kl_choices *choices = board->choices;
    const uint32_t index = choices->point_of_cell[cell];
    if (index == KL_NONE)
        return (forms){&board->cells[cell], &no_price, 1};
    const kl_point point = choices->points.at[index];
    return (forms){&choices->options.at[point.first], &s->prices[point.first], point.count};
}

static float to_set(const kl_suspects *s, kl_lit lit, unsigned value)
{
    return s->to_set[kl_node_of(lit)][value ^ (lit & 1)];
}

static float form_price(const kl_suspects *s, kl_board_cell cell, unsigned value)
{
    const float low = to_set(s, cell.low, value), high = to_set(s, cell.high, value);
    const float by_select =
        KL_MIN(low + to_set(s, cell.select, 0), high + to_set(s, cell.select, 1));
    return KL_MIN(by_select, low + high);
}

static void mark_cone(kl_suspects *s, const kl_board *board, uint32_t root)
{
    memset(s->in_cone, 0, root);
    s->in_cone[root] = true;
    for (uint32_t cell = root; cell >= kl_choices_first_gate(board->choices); cell--) {
        if (!s->in_cone[cell])
            continue;
        const kl_board_cell form = board->cells[cell];
        s->in_cone[kl_node_of(form.select)] = s->in_cone[kl_node_of(form.low)] =
            s->in_cone[kl_node_of(form.high)] = true;
    }
}

/* The noise makes each attempt on one fault look at other points. */
static void price_options(kl_suspects *s, const kl_board *board, const kl_survey *survey,
                          uint32_t index, kl_random *random)
{
    const kl_choices *choices = board->choices;
    const kl_point point = choices->points.at[index];
    const float noise = NOISE * (float)kl_random_unit(random),
                present = choices->cost[board->picks[index]];
    for (uint32_t option = point.first; option < point.first + point.count; option++) {
        const float against = (float)survey->breaks[option] / (1 + (float)survey->fixes[option]);
        s->prices[option] = LEAST_PRICE + noise + log1pf(against) +
                            PRIOR_WEIGHT * fmaxf(choices->cost[option] - present, 0);
    }
    s->prices[board->picks[index]] = 0;
}

static void price_values(kl_suspects *s, const kl_board *board, const kl_survey *survey,
                         kl_fault fault, uint32_t root, kl_random *random)
{
    const kl_choices *choices = board->choices;
    for (uint32_t cell = 0; cell <= root; cell++) {
        const bool value = kl_lane(&fault.page->values[cell], fault.lane);
        float price = IMPOSSIBLE;
        if (s->in_cone[cell] && cell >= kl_choices_first_gate(choices)) {
            if (choices->point_of_cell[cell] != KL_NONE)
                price_options(s, board, survey, choices->point_of_cell[cell], random);
            const forms f = forms_of(s, board, cell);
            for (uint32_t i = 0; i < f.count; i++) {
                const float by_form = f.prices[i] + form_price(s, f.cells[i], !value);
                price = KL_MIN(price, by_form);
            }
        }
        s->to_set[cell][value] = 0;
        s->to_set[cell][!value] = price;
        s->to_show[cell] = IMPOSSIBLE;
    }
}

static void lower(float *price, float offer)
{
    *price = KL_MIN(*price, offer);
}

/* Hands down the price of inverting the cell, whose new value is `wanted`, through each input. */
static void show_inputs(kl_suspects *s, const kl_block *values, uint32_t lane, kl_board_cell form,
                        unsigned wanted, float price)
{
    const unsigned select = kl_lane(&values[kl_node_of(form.select)], lane) ^ (form.select & 1);
    lower(&s->to_show[kl_node_of(form.select)],
          price + to_set(s, select ? form.low : form.high, wanted));
    for (unsigned side = 0; side < 2; side++) {
        const kl_lit data = side ? form.high : form.low;
        if (to_set(s, data, wanted) > 0)
            lower(&s->to_show[kl_node_of(data)], price + to_set(s, form.select, side));
    }
}

static int by_price(const void *first, const void *second)
{
    const kl_suspect *a = first, *b = second;
    return (a->price > b->price) - (a->price < b->price);
}

void kl_suspects_rank(kl_suspects *s, const kl_board *board, const kl_survey *survey,
                      kl_fault fault, kl_random *random)
{
    const kl_choices *choices = board->choices;
    const uint32_t root = kl_node_of(choices->outputs.at[fault.output]);
    mark_cone(s, board, root);
    price_values(s, board, survey, fault, root, random);
    s->to_show[root] = 0;
    s->count = 0;
    for (uint32_t cell = root; cell >= kl_choices_first_gate(choices); cell--) {
        if (!s->in_cone[cell] || s->to_show[cell] >= IMPOSSIBLE)
            continue;
        const unsigned wanted = !kl_lane(&fault.page->values[cell], fault.lane);
        const forms f = forms_of(s, board, cell);
        float own = IMPOSSIBLE;
        for (uint32_t i = 0; i < f.count; i++) {
            show_inputs(s, fault.page->values, fault.lane, f.cells[i], wanted,
                        s->to_show[cell] + f.prices[i]);
            if (f.prices[i] > 0)
                lower(&own, f.prices[i] + form_price(s, f.cells[i], wanted));
        }
        if (own < IMPOSSIBLE)
            s->ranked[s->count++] =
                (kl_suspect){s->to_show[cell] + own, choices->point_of_cell[cell]};
    }
    qsort(s->ranked, s->count, sizeof *s->ranked, by_price);
}
