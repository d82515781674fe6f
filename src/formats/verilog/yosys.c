/* Has Yosys turn behavioural Verilog into its own simple cells. */
#include "formats/verilog/verilog.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/workshop.h"
#include "formats/verilog/lexer.h"

enum { MOST_SECONDS = 1800 };

/* Yosys's commands hold only names that we chose: a copy of each source, and a link to its folder
 * for `include. */
static kl_status stage(kl_workshop *shop, const kl_source *source, size_t index,
                       const char **script, kl_error *err)
{
    const char *file = kl_pool_printf(&shop->pool, "source%zu.v", index);
    const char *link = kl_pool_printf(&shop->pool, "folder%zu", index);
    char *path = kl_word_copy(&shop->pool, kl_word_of(source->path));
    if (shop->pool.failed)
        return kl_no_memory(err);
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, kl_workshop_path(shop, file), KL_MODE_SECRET, err));
    fwrite(source->text.bytes, 1, source->text.size, out.stream);
    char *folder = realpath(dirname(path), NULL);
    const bool linked = folder && symlink(folder, kl_workshop_path(shop, link)) == 0;
    free(folder);
    const bool system = kl_has_suffix(source->path, ".sv") || kl_has_suffix(source->path, ".sv.gz");
    *script = kl_pool_printf(&shop->pool, "%sread_verilog %s %s%s %s; ", *script,
                             system ? "-sv" : "", linked ? "-I" : "", linked ? link : "", file);
    return *script ? kl_output_commit(&out, err) : kl_no_memory(err);
}

static kl_status refuse_with_log(const kl_workshop *shop, const kl_source *sources, size_t count,
                                 kl_error *err)
{
    const char *error = strstr(shop->log.bytes, "ERROR: "), *start = error;
    if (!error)
        return kl_fail(err, KL_UNAVAILABLE, "Yosys failed with code %d on %s", shop->code,
                       sources->path);
    while (start > shop->log.bytes && start[-1] != '\n')
        start--;
    size_t index = 0, line = 0;
    if (strncmp(start, "source", strlen("source")) == 0) {
        char *rest;
        index = strtoul(start + strlen("source"), &rest, 10);
        line = strncmp(rest, ".v:", 3) == 0 ? strtoul(rest + 3, NULL, 10) : 0;
    }
    error += strlen("ERROR: ");
    return kl_fail_at(err, sources[index < count ? index : 0].path, line, "Yosys says: %.*s",
                      (int)strcspn(error, "\n"), error);
}

static kl_status run_yosys(kl_workshop *shop, const kl_source *sources, size_t count,
                           const char *top, kl_error *err)
{
    const kl_error reason = *err;
    const char *script = "";
    for (size_t i = 0; i < count; i++)
        KL_TRY(stage(shop, &sources[i], i, &script, err));
    /* Cells that no source defines stay as they are, for the library to explain. */
    script = kl_pool_printf(&shop->pool,
                            "%shierarchy %s%s; proc; flatten; opt -nodffe -nosdff; memory -nordff; "
                            "techmap; opt -nodffe -nosdff; write_verilog -noexpr gates.v",
                            script, top ? "-top " : "-auto-top", top ? top : "");
    if (!script)
        return kl_no_memory(err);
    const kl_budget budget = kl_budget_of(MOST_SECONDS, 1);
    const kl_status status =
        kl_workshop_run(shop, (const char *[]){"yosys", "-q", "-p", script, NULL}, &budget, err);
    if (shop->code < 0)
        return kl_fail(err, KL_UNAVAILABLE, "%s; install Yosys (the package yosys) to read it",
                       reason.message);
    KL_TRY(status);
    return shop->code ? refuse_with_log(shop, sources, count, err) : KL_OK;
}

/* Yosys sorts the declarations by name, which would reorder a key, but keeps the header. */
static void order_ports_as_header(kl_module *module)
{
    kl_netlist *body = &module->body;
    body->input_ports.count = body->output_ports.count = 0;
    for (size_t i = 0; i < module->ports.count; i++)
        for (uint32_t bit = module->ports.at[i].width; bit-- > 0;) {
            const kl_net net = module->bits.at[module->ports.at[i].first + bit];
            if (body->gates.at[net].kind == KL_INPUT)
                KL_PUSH(&body->pool, body->input_ports, net);
            else
                kl_netlist_declare_output(body, net, body->gates.at[net].name);
        }
}

kl_status kl_verilog_synthesise(const kl_source *sources, size_t count, kl_pool *pool,
                                kl_design *design, kl_error *err)
{
    const kl_design settings = {design->options, design->library, .camo = design->camo};
    const char *top = design->options->top;
    if (design->options->no_yosys)
        return KL_BAD_INPUT;
    if (top && !kl_verilog_is_plain(top))
        return kl_fail(err, KL_BAD_INPUT, "for behavioural Verilog, --top must be a plain name");
    kl_notify(design->options, NULL, "%s, so Yosys synthesises the design", err->message);
    KL_AUTO(kl_workshop_close) kl_workshop shop = {0};
    kl_text gates;
    KL_TRY(kl_workshop_open(&shop, err));
    KL_TRY(run_yosys(&shop, sources, count, top, err));
    KL_TRY(kl_file_read(kl_workshop_path(&shop, "gates.v"), pool, &gates, err));
    kl_design_free(design);
    *design = settings;
    const char *path = kl_pool_printf(pool, "%s (after Yosys)", sources->path);
    KL_TRY(path ? kl_verilog_parse(&gates, path, design, err) : kl_no_memory(err));
    for (size_t i = 0; i < design->modules.count; i++)
        if (!design->modules.at[i]->inouts.count)
            order_ports_as_header(design->modules.at[i]);
    if (!top && design->modules.count == 1)
        kl_notify(design->options, sources->path, "the top module is '%s'",
                  design->modules.at[0]->body.module);
    return KL_OK;
}
