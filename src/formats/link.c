#include "formats/link.h"

#include <stdio.h>

#include "base/file.h"
#include "formats/cells/builtin.h"

/* Names for a message, as many as fit. */
typedef struct {
    char text[1340];
    size_t length, count, left_out;
} name_list;

typedef struct {
    kl_link *link;
    kl_design *design;
    name_list undefined;
    const char *first_path; /* where the first undefined cell is used */
    size_t first_line;
    bool by_position, used_nangate45, used_yosys;
    kl_error *err;
} linker;

/* False where there is no more room. */
static bool list_name(name_list *list, const char *name)
{
    const size_t room = sizeof list->text - list->length;
    const bool fits = strlen(name) + 2 < room;
    if (fits)
        list->length +=
            snprintf(list->text + list->length, room, "%s%s", list->length ? ", " : "", name);
    list->left_out += !fits;
    list->count++;
    return fits;
}

static const char *word_of(const linker *l, uint32_t word)
{
    return kl_names_text(&l->design->words, word);
}

/* A black box: ports and nothing behind them. */
static bool is_stub(const kl_module *module)
{
    const kl_netlist *body = &module->body;
    if (module->problem)
        return false;
    for (kl_net net = 0; net < body->gates.count; net++)
        if (body->gates.at[net].kind > KL_INPUT)
            return false;
    for (size_t i = 0; i < body->output_ports.count; i++)
        if (body->gates.at[body->output_ports.at[i].net].kind == KL_UNDRIVEN)
            return !module->instances.count;
    return false;
}

static kl_status index_modules(linker *l)
{
    for (size_t i = 0; i < l->design->modules.count; i++) {
        kl_module *module = l->design->modules.at[i];
        const kl_module *first = l->link->types[module->name].module;
        /* The main file comes first and wins, so that one --include can serve it and an oracle. */
        if (first && first->included == module->included && !is_stub(first))
            return kl_fail_at(l->err, module->body.path, module->line,
                              "module '%s' is defined twice (first at %s:%zu)", module->body.module,
                              first->body.path, first->line);
        if (!first || is_stub(first) || (first->problem && !first->behavioural && !module->problem))
            l->link->types[module->name].module = module;
        for (size_t j = 0; j < module->instances.count; j++)
            if (module->instances.at[j].type != module->name)
                l->link->types[module->instances.at[j].type].used = true;
    }
    return KL_OK;
}

static kl_status refuse_module(const linker *l, const kl_module *module)
{
    l->design->behavioural = module->behavioural;
    return kl_fail(l->err, KL_BAD_INPUT, "%s", module->problem);
}

static kl_status choose_top(linker *l)
{
    const kl_design *design = l->design;
    const char *wanted = design->options->top, *path = design->modules.at[0]->body.path;
    name_list all = {0}, roots = {0};
    kl_module *root = design->modules.at[0], *unread = NULL;
    for (size_t i = 0; i < design->modules.count; i++) {
        kl_module *module = design->modules.at[i];
        if (l->link->types[module->name].module != module)
            continue;
        if (wanted && strcmp(wanted, module->body.module) == 0) {
            l->link->top = module;
            return KL_OK;
        }
        list_name(&all, module->body.module);
        if (!module->included && !l->link->types[module->name].used && !is_stub(module)) {
            if (module->problem && (!unread || (module->behavioural && !unread->behavioural)))
                unread = module;
            list_name(&roots, module->body.module);
            root = module;
        }
    }
    /* Which modules it uses is not known, so neither is the top. */
    if (unread && !wanted)
        return refuse_module(l, unread);
    if (roots.count > 1 && !wanted)
        return kl_fail_at(l->err, path, 0,
                          "several modules could be the top (%s); name one with --top", roots.text);
    if (wanted && all.count > 1)
        return kl_fail_at(l->err, path, 0, "--top names '%s', but the modules are %s", wanted,
                          all.text);
    /* One --top serves both the locked file and the oracle, whose modules often differ in name. */
    if (wanted)
        kl_notify(design->options, path, "there is no module '%s'; read the only one, '%s'", wanted,
                  root->body.module);
    l->link->top = root;
    return KL_OK;
}

static const kl_cell *find_builtin(linker *l, kl_library **library, void (*fill)(kl_library *),
                                   const char *name)
{
    if (!*library) {
        *library = kl_library_new();
        if (*library)
            fill(*library);
    }
    l->link->pool.failed |= !*library || (*library)->pool.failed;
    return l->link->pool.failed ? NULL : kl_library_find(*library, name);
}

/* The user's library comes first, then their modules, then the built-in tables. */
static void resolve_type(linker *l, kl_type *type, const char *name)
{
    kl_link *link = l->link;
    type->camo = kl_camo_find(l->design->camo, kl_word_of(name));
    if (type->camo && type->module && type->module->problem)
        type->module = NULL;
    const bool defined = type->module && !is_stub(type->module);
    type->cell = kl_library_find(l->design->library, name);
    if (type->cell && type->cell->problem && defined)
        type->cell = NULL;
    if (type->cell) {
        type->mark = kl_library_mark(l->design->library, type->cell);
    } else if (!defined && *name == '$') {
        type->cell = find_builtin(l, &link->yosys, kl_library_add_yosys, name);
        l->used_yosys |= type->cell != NULL;
    } else if (!defined) {
        type->cell = find_builtin(l, &link->nangate45, kl_library_add_nangate45, name);
        l->used_nangate45 |= type->cell != NULL;
        if (type->cell && !l->design->library) {
            link->marked = link->nangate45;
            type->mark = kl_library_mark(link->marked, type->cell);
        }
    }
    if (!defined && !type->cell && !type->camo && !list_name(&l->undefined, name))
        kl_notify(l->design->options, l->first_path, "cell '%s' is undefined", name);
    if (!type->camo && (type->cell || !defined))
        type->module = NULL;
}

static kl_status check_module(linker *l, const kl_module *module, size_t depth);

static kl_status check_instance(linker *l, const kl_module *parent, const kl_instance *instance,
                                size_t depth)
{
    kl_type *type = &l->link->types[instance->type];
    const char *name = word_of(l, instance->type), *path = parent->body.path;
    if (type->visit == KL_TYPE_OPEN)
        return kl_fail_at(l->err, path, instance->line, "module '%s' contains itself", name);
    if (type->visit == KL_TYPE_UNSEEN) {
        resolve_type(l, type, name);
        if (l->undefined.count && !l->first_path) {
            l->first_path = path;
            l->first_line = instance->line;
        }
        if (type->cell && type->cell->problem && !type->camo)
            return kl_fail_at(l->err, path, instance->line, "cell '%s' cannot be read as logic: %s",
                              name, type->cell->problem);
        if (type->module && !type->camo && depth < KL_MAX_NESTING)
            KL_TRY(check_module(l, type->module, depth + 1));
        type->visit = KL_TYPE_CHECKED;
    }
    if (type->module && depth + KL_MAX(type->height, 1) > KL_MAX_NESTING)
        return kl_fail_at(l->err, path, instance->line, "modules nest deeper than the limit of %d",
                          KL_MAX_NESTING);
    l->by_position |=
        type->cell && instance->count && parent->connections.at[instance->first].name == KL_NONE;
    return KL_OK;
}

static kl_status check_module(linker *l, const kl_module *module, size_t depth)
{
    /* Beside nets, `size` counts wires and instances, of which a gate has only a few. */
    const double pins_per_net = 8;
    kl_type *own = &l->link->types[module->name];
    if (module->problem)
        return refuse_module(l, module);
    own->visit = KL_TYPE_OPEN;
    own->height = 1;
    own->size = (double)(module->body.gates.count - module->body.input_ports.count) +
                (double)(module->body.fanins.count + module->bits.count + 1) / pins_per_net;
    for (uint32_t name = 0; depth && name < module->body.names.texts.count; name++)
        own->name_bytes += (double)strlen(kl_names_text(&module->body.names, name));
    for (size_t i = 0; i < module->instances.count; i++) {
        const kl_instance *instance = &module->instances.at[i];
        KL_TRY(check_instance(l, module, instance, depth));
        const kl_type *type = &l->link->types[instance->type];
        own->height = KL_MAX(own->height, type->height + 1);
        own->size += type->size + 1 / pins_per_net;
        own->name_bytes += type->name_bytes + type->size * (double)(instance->name.length + 1);
        if (own->size > KL_MAX_NETS || own->name_bytes > 2.0 * KL_MAX_FILE_BYTES)
            return kl_fail_at(l->err, module->body.path, instance->line,
                              "module '%s' flattens to more than the limit of %d nets or %zu GiB "
                              "of names",
                              module->body.module, KL_MAX_NETS, 2 * KL_MAX_FILE_BYTES >> 30);
    }
    return KL_OK;
}

static kl_status refuse_undefined(const linker *l)
{
    char more[48] = "";
    if (l->undefined.left_out)
        snprintf(more, sizeof more, " and %zu more, noted above", l->undefined.left_out);
    return kl_fail_at(l->err, l->first_path, l->first_line,
                      "%zu cell%s undefined; give the cell library with --liberty FILE, further "
                      "modules with --include FILE, or a camouflaged cell with --camo: %s%s",
                      l->undefined.count, l->undefined.count == 1 ? " is" : "s are",
                      l->undefined.text, more);
}

kl_status kl_link_design(kl_link *link, kl_design *design, kl_error *err)
{
    link->types = KL_NEW(&link->pool, kl_type, design->words.texts.count);
    link->marked = design->library;
    if (link->pool.failed || design->pool.failed)
        return kl_no_memory(err);
    linker l = {.link = link, .design = design, .err = err};
    KL_TRY(index_modules(&l));
    KL_TRY(choose_top(&l));
    KL_TRY(check_module(&l, link->top, 0));
    if (link->pool.failed)
        return kl_no_memory(err);
    if (l.undefined.count)
        return refuse_undefined(&l);
    const char *path = link->top->body.path;
    if (l.used_nangate45)
        kl_notify(design->options, path, "cells were read by the built-in Nangate45 table");
    if (l.used_yosys)
        kl_notify(design->options, path, "cells were read by the built-in table of Yosys's cells");
    if (l.by_position)
        kl_notify(design->options, path,
                  "pins connected by position were taken in the order of the library");
    return KL_OK;
}

void kl_link_free(kl_link *link)
{
    kl_library_release(&link->nangate45);
    kl_library_release(&link->yosys);
    kl_pool_free(&link->pool);
}
