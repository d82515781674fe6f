#include "train/corpus.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "formats/suffix.h"

static kl_status add_file(kl_corpus *corpus, const char *path, const kl_format_options *options,
                          kl_error *err)
{
    if (kl_corpus_holds(corpus, path))
        return kl_fail_at(err, path, 0, "is named twice");
    KL_NETLIST(circuit);
    KL_TRY(kl_netlist_read(path, options, &circuit, err));
    if (circuit.keys.count)
        return kl_fail_at(
            err, path, 0,
            "has %zu key inputs; training takes unlocked circuits and locks them itself",
            circuit.keys.count);
    const uint32_t family =
        kl_names_intern(&corpus->families, basename(path), strcspn(basename(path), "."));
    if (family == KL_NONE || !KL_PUSH(&corpus->pool, corpus->family_of_circuit, family) ||
        !KL_PUSH(&corpus->pool, corpus->circuits, circuit))
        return kl_no_memory(err);
    circuit = (kl_netlist){0};
    return KL_OK;
}

static int names_a_netlist(const struct dirent *entry)
{
    return *entry->d_name != '.' && kl_format_named(entry->d_name) != KL_NO_FORMAT;
}

kl_status kl_corpus_add(kl_corpus *corpus, const char *path, const kl_format_options *options,
                        kl_error *err)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, names_a_netlist, alphasort);
    if (count < 0)
        return add_file(corpus, path, options, err);
    kl_status status = count ? KL_OK : kl_fail_at(err, path, 0, "the folder holds no netlist");
    for (int i = 0; i < count; i++) {
        const char *file = kl_pool_printf(&corpus->pool, "%s/%s", path, entries[i]->d_name);
        if (status == KL_OK)
            status = file ? add_file(corpus, file, options, err) : kl_no_memory(err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

void kl_corpus_free(kl_corpus *corpus)
{
    for (size_t i = 0; i < corpus->circuits.count; i++)
        kl_netlist_free(&corpus->circuits.at[i]);
    kl_names_free(&corpus->families);
    kl_pool_free(&corpus->pool);
    *corpus = (kl_corpus){0};
}

bool kl_corpus_holds(const kl_corpus *corpus, const char *path)
{
    for (size_t i = 0; i < corpus->circuits.count; i++)
        if (corpus->circuits.at[i].path && kl_same_file(corpus->circuits.at[i].path, path))
            return true;
    return false;
}

size_t kl_corpus_gates(const kl_corpus *corpus)
{
    size_t gates = 0;
    for (size_t i = 0; i < corpus->circuits.count; i++)
        gates += corpus->circuits.at[i].order.count;
    return gates;
}
