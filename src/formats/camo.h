/* Camouflaged cells: each instance becomes a tree of key-selected MUXes over its candidate gates.
 */
#ifndef KL_FORMATS_CAMO_H
#define KL_FORMATS_CAMO_H

#include "formats/options.h"
#include "formats/scan.h"

enum { KL_MAX_CANDIDATES = KL_XNOR - KL_BUF + 1 };

typedef struct {
    kl_word name;
    kl_kind candidates[KL_MAX_CANDIDATES];
    size_t count, instances;
} kl_camo_cell;

typedef struct {
    kl_net net;
    const kl_camo_cell *cell;
} kl_camo_site;

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_camo_cell) cells;
    KL_VECTOR(kl_camo_site) sites;
} kl_camo;

/* `specs`, each CELL=NAND,NOR,XOR, must outlive `camo`. */
kl_status kl_camo_declare(kl_camo *camo, kl_strings specs, kl_error *err);
void kl_camo_free(kl_camo *camo);

/* NULL where the cell is not camouflaged. */
kl_camo_cell *kl_camo_find(const kl_camo *camo, kl_word name);

/* Gives `net` a stand-in driver until the whole file is read and key names can be chosen. */
kl_status kl_camo_place(kl_camo *camo, kl_camo_cell *cell, kl_netlist *netlist, kl_net net,
                        const kl_net *fanins, size_t width, kl_error *err);

/* Builds the trees. A site's key bits, lowest first, number its candidates in the order given. */
void kl_camo_expand(const kl_camo *camo, kl_netlist *netlist, const kl_format_options *options);

#endif
