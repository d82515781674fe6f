/* A locked circuit with its key logic taken out. Every gate is a multiplexer cell, which evaluates
 * without a branch, and a key is a choice of one cell for each of some points. */
#ifndef KL_REFINE_CHOICES_H
#define KL_REFINE_CHOICES_H

#include "logic/logic.h"
#include "sites/sites.h"

/* `select ? high : low`, on literals of lower cells. Cell 0 is false, and the inputs follow. */
typedef struct {
    kl_lit select, low, high;
} kl_board_cell;

/* A site, or a key bit that fits none. */
typedef struct {
    uint32_t cell;
    uint32_t first, count; /* in `options` */
} kl_point;

typedef struct {
    kl_pool pool;
    const kl_sites *sites;
    size_t inputs;
    KL_VECTOR(kl_board_cell) cells;
    KL_VECTOR(kl_point) points; /* the sites, numbered as in `sites`, then the plain key bits */
    KL_VECTOR(kl_board_cell) options; /* likewise */
    float *cost;                      /* of each option: minus the log of its prior probability */
    uint32_t *point_of_cell;          /* KL_NONE for a fixed cell */
    kl_ids outputs;                   /* literals */
    /* The cells that read cell c under any option: readers[first_reader[c]] up to that of c + 1. */
    uint32_t *first_reader, *readers;
    /* The outputs at each cell, as a list that ends with KL_NONE. */
    uint32_t *first_output, *next_output;
} kl_choices;

/* `locked` has no loops. `prior` is a probability for each option of `sites`. */
kl_status kl_choices_build(const kl_netlist *locked, const kl_sites *sites, const float *prior,
                           kl_choices *choices, kl_error *err);
void kl_choices_free(kl_choices *choices);

/* Between a key and `picks`, which holds for each point its place in `options`. */
void kl_choices_from_key(const kl_choices *choices, const uint8_t *key, uint32_t *picks);
void kl_choices_to_key(const kl_choices *choices, const uint32_t *picks, uint8_t *key);

/* Builds the circuit of `cells` in `aig`, which must be empty, and sets `map` to each cell's
 * literal. */
void kl_choices_instantiate(const kl_choices *choices, const kl_board_cell *cells, kl_aig *aig,
                            kl_lit *map);
kl_status kl_choices_logic(const kl_choices *choices, const kl_board_cell *cells, kl_logic *logic,
                           kl_error *err);

static inline uint32_t kl_choices_first_gate(const kl_choices *choices)
{
    return (uint32_t)choices->inputs + 1;
}

static inline kl_lit kl_cell_build(kl_aig *aig, kl_board_cell cell, const kl_lit *map)
{
    return kl_aig_mux(aig, kl_lit_mapped(map, cell.select), kl_lit_mapped(map, cell.low),
                      kl_lit_mapped(map, cell.high));
}

#endif
