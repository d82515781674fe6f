/* A netlist as a study stores it: BENCH text, packed by zlib. */
#ifndef KL_RESULTS_PACKED_H
#define KL_RESULTS_PACKED_H

#include "results/database.h"
#include "results/results.h"

typedef struct {
    const void *data;   /* NULL where there is no netlist */
    size_t size, bytes; /* packed, and as text */
    const char *key_prefix;
} kl_packed;

kl_status kl_netlist_pack(const kl_netlist *netlist, kl_pool *pool, kl_packed *packed,
                          kl_error *err);

/* `name` stands for the netlist in messages. */
kl_status kl_netlist_unpack(const kl_packed *packed, bool locked, const char *name,
                            kl_netlist *netlist, kl_error *err);

/* The locked netlist of a case, or its original; only the case's four names need be set. */
kl_status kl_packed_fetch(const kl_database *database, const kl_case *c, bool locked, kl_pool *pool,
                          kl_packed *packed, kl_error *err);

/* Sets the first four values to those of KL_CASE_KEY. `seed` is room for one of them. */
enum { KL_SEED_DIGITS = 21 };
void kl_bind_case(const kl_case *c, char seed[KL_SEED_DIGITS], kl_bound *values);

#endif
