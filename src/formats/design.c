#include "formats/design.h"

void kl_design_free(kl_design *design)
{
    for (size_t i = 0; i < design->modules.count; i++)
        kl_netlist_free(&design->modules.at[i]->body);
    kl_names_free(&design->words);
    kl_pool_free(&design->pool);
    *design = (kl_design){0};
}

uint32_t kl_design_word(kl_design *design, kl_word word)
{
    const uint32_t id = kl_names_intern(&design->words, word.text, word.length);
    design->pool.failed |= id == KL_NONE;
    return id;
}

kl_status kl_design_add_module(kl_design *design, kl_word name, const char *path, size_t line,
                               kl_module **module, kl_error *err)
{
    kl_module *added = KL_NEW(&design->pool, kl_module, 1);
    if (!added || !KL_PUSH(&design->pool, design->modules, added))
        return kl_no_memory(err);
    *added = (kl_module){kl_design_word(design, name), line, .included = design->including};
    kl_netlist_set_path(&added->body, path);
    added->body.module = kl_word_copy(&added->body.pool, name);
    *module = added;
    return design->pool.failed || added->body.pool.failed ? kl_no_memory(err) : KL_OK;
}
