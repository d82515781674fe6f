#include "synth/abc.h"

#include <unistd.h>

#include "base/workshop.h"
#include "formats/blif.h"
#include "formats/formats.h"
#include "netlist/renumber.h"
#include "synth/genlib.h"

/* The logic that ABC rebuilds lies between the leaves and the roots of a copy of the netlist. */
typedef struct {
    kl_netlist *netlist;
    kl_pool *pool;
    kl_ids leaves;               /* the nets where loops are cut come first */
    KL_VECTOR(kl_net *) readers; /* the pins that read the roots that follow those nets */
} boundary;

/* ABC would put a buffer on a pin that reads an input or a flip-flop. */
static void add_reader(boundary *b, kl_net *pin)
{
    if (kl_is_gate(b->netlist->gates.at[*pin].kind))
        KL_PUSH(b->pool, b->readers, pin);
}

/* Clocks and resets stay as they are. So does the logic inside a cell, and with it the cell. */
static void add_flop_readers(boundary *b, kl_flop *flop)
{
    const kl_gate *gate = &b->netlist->gates.at[flop->d];
    const bool inside = gate->cell == KL_FLOP_PART && !b->netlist->feedback.count;
    for (uint32_t pin = 0; pin < (inside ? gate->width : 1); pin++)
        add_reader(b, inside ? &kl_fanins(b->netlist, flop->d)[pin] : &flop->d);
}

static void find_boundary(boundary *b)
{
    kl_netlist *netlist = b->netlist;
    for (size_t i = 0; i < netlist->feedback.count; i++)
        KL_PUSH(b->pool, b->leaves, netlist->feedback.at[i]);
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        KL_PUSH(b->pool, b->leaves, netlist->input_ports.at[i]);
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        add_reader(b, &netlist->output_ports.at[i].net);
    for (size_t i = 0; i < netlist->flops.count; i++) {
        KL_PUSH(b->pool, b->leaves, netlist->flops.at[i].q);
        add_flop_readers(b, &netlist->flops.at[i]);
    }
}

static void declare_root(kl_netlist *cut, kl_net net)
{
    char name[32];
    const int length = snprintf(name, sizeof name, "o%zu", cut->output_ports.count);
    kl_netlist_declare_output(cut, net, kl_netlist_intern(cut, name, length));
}

/* ABC sees only names that we chose. */
static kl_status write_cut(const boundary *b, const char *path, kl_error *err)
{
    KL_NETLIST(cut);
    KL_NETLIST(nameless);
    KL_TRY(kl_netlist_copy(b->netlist, &cut, err));
    cut.input_ports.count = cut.output_ports.count = cut.flops.count = 0;
    cut.module = "cut";
    for (size_t i = 0; i < b->netlist->feedback.count; i++)
        declare_root(&cut, kl_netlist_detach(&cut, b->leaves.at[i]));
    for (size_t i = 0; i < b->readers.count; i++)
        declare_root(&cut, *b->readers.at[i]);
    for (size_t i = 0; i < b->leaves.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "i%zu", i);
        kl_netlist_set_name(&cut, b->leaves.at[i], name);
        kl_netlist_declare_input(&cut, b->leaves.at[i], KL_INPUT);
    }
    if (cut.pool.failed)
        return kl_no_memory(err);
    const kl_ids live = kl_netlist_live_gates(&cut, &cut.pool);
    KL_TRY(kl_netlist_renumber(&cut, live, false, &nameless, err));
    return kl_netlist_write(&nameless, NULL, path, err);
}

static kl_status run_script(kl_workshop *shop, const char *recipe, const char *mapping,
                            const kl_budget *budget, kl_error *err)
{
    static const char *const programs[] = {"berkeley-abc", "abc", "yosys-abc"};
    const char *script = kl_pool_printf(
        &shop->pool, "read_library cells.genlib; read in.blif; %s; %s; write_blif out.blif", recipe,
        mapping);
    if (!script)
        return kl_no_memory(err);
    for (size_t i = 0; i < KL_COUNT(programs); i++) {
        const kl_status status = kl_workshop_run(
            shop, (const char *[]){programs[i], "-s", "-q", script, NULL}, budget, err);
        if (shop->code >= 0)
            return status;
    }
    return kl_fail(err, KL_UNAVAILABLE, "resynthesis needs ABC; install berkeley-abc");
}

/* ABC exits with 0 after most failures, so its output file is what tells. */
static kl_status run_abc(kl_workshop *shop, const kl_abc_params *params, const kl_budget *budget,
                         kl_error *err)
{
    const char *recipe = params->recipe ? params->recipe : "strash; dc2; dch";
    const char *output = kl_workshop_path(shop, "out.blif");
    const char *usual = params->gates == KL_GATES_TITAN ? "amap -m" : "amap";
    KL_TRY(run_script(shop, recipe, params->mapping ? params->mapping : usual, budget, err));
    if (!params->mapping && access(output, R_OK) != 0)
        KL_TRY(run_script(shop, recipe, "map -a", budget, err));
    if (shop->code || access(output, R_OK) != 0)
        return kl_fail(err, KL_INTERNAL, "ABC failed on '%s': %s", recipe, shop->log.bytes);
    return KL_OK;
}

static kl_status read_mapped(kl_workshop *shop, kl_library *library, kl_netlist *mapped,
                             kl_error *err)
{
    const char *path = kl_workshop_path(shop, "out.blif");
    char constants[] = KL_GENLIB_CONSTANTS;
    kl_text text;
    kl_camo camo = {0};
    const kl_format_options options = {0};
    KL_AUTO(kl_design_free) kl_design design = {&options, library, .camo = &camo};
    KL_TRY(kl_file_read(path, &shop->pool, &text, err));
    KL_TRY(kl_blif_parse(&text, path, &design, err));
    design.including = true;
    KL_TRY(kl_blif_parse(&(kl_text){constants, strlen(constants)}, path, &design, err));
    KL_TRY(kl_design_flatten(&design, mapped, err));
    return kl_netlist_finish(mapped, err);
}

/* Adds the mapped gates to the netlist and moves the roots' readers onto them. */
static kl_status graft(const boundary *b, const kl_netlist *mapped, kl_error *err)
{
    kl_netlist *netlist = b->netlist;
    const size_t cuts = netlist->feedback.count;
    kl_net *moved = KL_NEW(b->pool, kl_net, mapped->gates.count);
    if (!moved)
        return kl_no_memory(err);
    if (mapped->inputs.count != b->leaves.count || mapped->outputs.count != cuts + b->readers.count)
        return kl_fail(err, KL_INTERNAL, "ABC changed the circuit's ports");
    for (size_t i = 0; i < b->leaves.count; i++)
        moved[mapped->inputs.at[i]] = b->leaves.at[i];
    for (size_t i = 0; i < mapped->order.count; i++)
        moved[mapped->order.at[i]] = (kl_net)(netlist->gates.count + i);
    for (size_t i = 0; i < cuts; i++)
        moved[mapped->outputs.at[i]] = b->leaves.at[i];
    /* Adding gates moves the fan-ins that some readers point into, so those go first. */
    for (size_t i = 0; i < b->readers.count; i++)
        *b->readers.at[i] = moved[mapped->outputs.at[cuts + i]];
    for (size_t i = 0; i < mapped->order.count; i++)
        kl_netlist_add(netlist, KL_UNDRIVEN, NULL, 0);
    for (size_t i = 0; i < mapped->order.count && !netlist->pool.failed; i++) {
        kl_netlist_copy_gate(netlist, mapped, mapped->order.at[i], moved);
        if (mapped->library != netlist->library)
            netlist->gates.at[moved[mapped->order.at[i]]].cell = KL_NO_CELL;
    }
    return netlist->pool.failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_abc_run(const kl_netlist *netlist, const kl_abc_params *params,
                     const kl_budget *budget, kl_netlist *result, kl_error *err)
{
    static const kl_abc_params defaults;
    params = params ? params : &defaults;
    const bool own =
        params->gates == KL_GATES_LIBRARY && netlist->library && netlist->library->has_areas;
    KL_AUTO(kl_library_release)
    kl_library *library =
        own ? kl_library_share(netlist->library) : kl_genlib_gates(params->gates == KL_GATES_RICH);
    KL_AUTO(kl_workshop_close) kl_workshop shop = {0};
    KL_NETLIST(work);
    KL_NETLIST(mapped);
    KL_TRY(kl_workshop_open(&shop, err));
    KL_TRY(kl_netlist_copy(netlist, &work, err));
    boundary b = {&work, .pool = &shop.pool};
    find_boundary(&b);
    if (!library || shop.pool.failed)
        return kl_no_memory(err);
    if (!b.readers.count)
        return kl_netlist_copy(netlist, result, err);
    KL_TRY(kl_genlib_write(library, kl_workshop_path(&shop, "cells.genlib"), err));
    KL_TRY(write_cut(&b, kl_workshop_path(&shop, "in.blif"), err));
    KL_TRY(run_abc(&shop, params, budget, err));
    KL_TRY(read_mapped(&shop, library, &mapped, err));
    KL_TRY(graft(&b, &mapped, err));
    const kl_ids live = kl_netlist_live_gates(&work, &work.pool);
    return kl_netlist_renumber(&work, live, false, result, err);
}
