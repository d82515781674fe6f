#include "formats/camo.h"

static kl_word trimmed(const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return (kl_word){text, length};
}

static kl_status add_candidate(kl_camo_cell *cell, kl_word name, const char *spec, kl_error *err)
{
    const kl_kind kind = kl_kind_named(name);
    if (kind < KL_BUF || kind > KL_XNOR)
        return kl_fail(err, KL_BAD_INPUT,
                       "--camo %s: '%.*s' is none of BUF, NOT, AND, NAND, OR, NOR, XOR and XNOR",
                       spec, KL_QUOTE(name));
    for (size_t i = 0; i < cell->count; i++)
        if (cell->candidates[i] == kind)
            return kl_fail(err, KL_BAD_INPUT, "--camo %s: %s is listed twice", spec,
                           kl_kind_name(kind));
    cell->candidates[cell->count++] = kind;
    return KL_OK;
}

kl_status kl_camo_declare(kl_camo *camo, kl_strings specs, kl_error *err)
{
    for (size_t i = 0; i < specs.count; i++) {
        const char *spec = specs.at[i], *at = spec + strcspn(spec, "=");
        kl_camo_cell cell = {.name = trimmed(spec, (size_t)(at - spec))};
        for (size_t length; *at; at += length) {
            length = strcspn(++at, ",");
            KL_TRY(add_candidate(&cell, trimmed(at, length), spec, err));
        }
        if (!cell.name.length || cell.count < 2)
            return kl_fail(err, KL_BAD_INPUT,
                           "--camo %s: expected a cell and two or more gates, as CELL=NAND,NOR,XOR",
                           spec);
        if (kl_camo_find(camo, cell.name))
            return kl_fail(err, KL_BAD_INPUT, "--camo names '%.*s' twice", KL_QUOTE(cell.name));
        if (!KL_PUSH(&camo->pool, camo->cells, cell))
            return kl_no_memory(err);
    }
    return KL_OK;
}

void kl_camo_free(kl_camo *camo)
{
    kl_pool_free(&camo->pool);
    *camo = (kl_camo){0};
}

kl_camo_cell *kl_camo_find(const kl_camo *camo, kl_word name)
{
    for (size_t i = 0; i < camo->cells.count; i++) {
        kl_camo_cell *cell = &camo->cells.at[i];
        if (kl_words_match(cell->name, name))
            return cell;
    }
    return NULL;
}

kl_status kl_camo_place(kl_camo *camo, kl_camo_cell *cell, kl_netlist *netlist, kl_net net,
                        const kl_net *fanins, size_t width, kl_error *err)
{
    for (size_t i = 0; i < cell->count; i++)
        if (cell->candidates[i] <= KL_NOT ? width != 1 : width < 2)
            return kl_fail_at(err, netlist->path, netlist->gates.at[net].line,
                              "camouflaged cell '%.*s' has %zu input%s, so it cannot be %s",
                              KL_QUOTE(cell->name), width, width == 1 ? "" : "s",
                              kl_kind_name(cell->candidates[i]));
    kl_netlist_define(netlist, net, KL_AND, fanins, width);
    cell->instances++;
    return KL_PUSH(&camo->pool, camo->sites, (kl_camo_site){net, cell}) ? KL_OK : kl_no_memory(err);
}

static void expand_site(kl_camo_site site, kl_netlist *netlist, kl_pool *scratch, kl_ids *fanins)
{
    fanins->count = 0;
    for (uint32_t pin = 0; pin < netlist->gates.at[site.net].width; pin++)
        KL_PUSH(scratch, *fanins, kl_fanins(netlist, site.net)[pin]);
    kl_net level[KL_MAX_CANDIDATES] = {0};
    size_t count = 0;
    for (; count < site.cell->count; count++)
        level[count] =
            kl_netlist_add(netlist, site.cell->candidates[count], fanins->at, fanins->count);
    for (; count & (count - 1); count++)
        level[count] = level[count - site.cell->count];
    for (; count > 2; count /= 2) {
        const kl_net key = kl_netlist_add_key(netlist);
        for (size_t i = 0; i < count / 2; i++)
            level[i] = KL_ADD_GATE(netlist, KL_MUX, key, level[2 * i], level[2 * i + 1]);
    }
    const kl_net key = kl_netlist_add_key(netlist);
    KL_DEFINE_GATE(netlist, site.net, KL_MUX, key, level[0], level[1]);
}

void kl_camo_expand(const kl_camo *camo, kl_netlist *netlist, const kl_format_options *options)
{
    KL_SCRATCH(scratch);
    kl_ids fanins = {0};
    for (size_t i = 0; i < camo->sites.count && !netlist->pool.failed; i++)
        expand_site(camo->sites.at[i], netlist, &scratch, &fanins);
    netlist->pool.failed |= scratch.failed;
    for (size_t i = 0; i < camo->cells.count; i++)
        kl_notify(options, netlist->path, "camouflaged cell '%.*s' has %zu instance%s",
                  KL_QUOTE(camo->cells.at[i].name), camo->cells.at[i].instances,
                  camo->cells.at[i].instances == 1 ? "" : "s");
}
