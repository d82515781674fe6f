#include "results/packed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "formats/formats.h"

kl_status kl_netlist_pack(const kl_netlist *netlist, kl_pool *pool, kl_packed *packed,
                          kl_error *err)
{
    char *text = NULL;
    size_t bytes = 0;
    kl_output out = {.stream = open_memstream(&text, &bytes), .path = "stored.bench"};
    if (!out.stream)
        return kl_no_memory(err);
    kl_status status = kl_netlist_print(netlist, NULL, &out, err);
    const bool printed = !ferror(out.stream), whole = fclose(out.stream) == 0 && printed;
    uLongf size = compressBound(bytes);
    Bytef *data = KL_NEW(pool, Bytef, size);
    if (status == KL_OK &&
        (!whole || !data || compress2(data, &size, (Bytef *)text, bytes, Z_BEST_SPEED) != Z_OK))
        status = kl_no_memory(err);
    free(text);
    *packed = (kl_packed){data, size, bytes, NULL};
    return status;
}

kl_status kl_netlist_unpack(const kl_packed *packed, bool locked, const char *name,
                            kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    if (!packed->data)
        return kl_fail_at(err, name, 0, "the study holds no netlist for it");
    uLongf size = packed->bytes;
    char *text = KL_NEW(&scratch, char, size + 1);
    const char *path = kl_pool_printf(&scratch, "%s.bench", name);
    const int code =
        scratch.failed ? Z_MEM_ERROR : uncompress((Bytef *)text, &size, packed->data, packed->size);
    if (code == Z_MEM_ERROR)
        return kl_no_memory(err);
    if (code != Z_OK)
        return kl_fail_at(err, name, 0, "its stored netlist is damaged");
    const kl_format_options options = {.key_prefix = packed->key_prefix, .expect_key = locked};
    return kl_netlist_parse((kl_text){text, size}, path, &options, netlist, err);
}

void kl_bind_case(const kl_case *c, char seed[KL_SEED_DIGITS], kl_bound *values)
{
    snprintf(seed, KL_SEED_DIGITS, "%" PRIu64, c->seed);
    const char *names[] = {c->circuit, c->lock, c->size, seed};
    for (size_t i = 0; i < KL_COUNT(names); i++)
        values[i] = (kl_bound){.text = names[i]};
}

kl_status kl_packed_fetch(const kl_database *database, const kl_case *c, bool locked, kl_pool *pool,
                          kl_packed *packed, kl_error *err)
{
    char seed[KL_SEED_DIGITS];
    kl_bound values[4];
    kl_bind_case(c, seed, values);
    KL_CURSOR(cursor);
    KL_TRY(kl_cursor_start(&cursor, database,
                           locked ? "SELECT netlist, bytes, key_prefix FROM cases WHERE "
                                    "(" KL_CASE_KEY ") = (?, ?, ?, ?)"
                                  : "SELECT netlist, bytes, NULL FROM circuits WHERE circuit = ?",
                           values, err));
    *packed = (kl_packed){0};
    const void *data = cursor.has_row ? sqlite3_column_blob(cursor.statement, 0) : NULL;
    if (!data)
        return KL_OK;
    const double bytes = kl_cursor_number(&cursor, 1);
    if (!(bytes > 0 && bytes <= (double)KL_MAX_FILE_BYTES))
        return kl_fail_at(err, database->path, 0, "a netlist of %s is damaged", c->circuit);
    const size_t size = (size_t)sqlite3_column_bytes(cursor.statement, 0);
    const char *prefix = kl_cursor_text(&cursor, 2);
    *packed = (kl_packed){kl_pool_copy(pool, data, size, 1), size, (size_t)bytes,
                          prefix ? kl_pool_printf(pool, "%s", prefix) : NULL};
    return pool->failed ? kl_no_memory(err) : KL_OK;
}
