#include "formats/formats.h"

#include "formats/aiger.h"
#include "formats/bench.h"
#include "formats/blif.h"
#include "formats/cells/liberty.h"
#include "formats/key_inputs.h"
#include "formats/suffix.h"
#include "formats/verilog/verilog.h"

static const kl_format_options defaults;

static kl_format format_of(const kl_text *text, const char *path)
{
    const kl_format named = kl_format_named(path);
    if (named != KL_NO_FORMAT)
        return named;
    size_t line = 0;
    const char *at = kl_skip_space(text->bytes, &line);
    while (*at == '#')
        at = kl_skip_space(at + strcspn(at, "\r\n"), &line);
    const kl_word first = {at, strcspn(at, " \t\r\n")};
    if (kl_word_in(first, " aig aag "))
        return KL_AIGER;
    if (kl_word_is(first, "module") || *at == '`' || *at == '(')
        return KL_VERILOG;
    return *at == '.' ? KL_BLIF : KL_BENCH;
}

static kl_status read_libraries(kl_strings paths, kl_library **library, kl_error *err)
{
    if (paths.count && !(*library = kl_library_new()))
        return kl_no_memory(err);
    for (size_t i = 0; i < paths.count; i++) {
        KL_SCRATCH(scratch);
        kl_text text;
        KL_TRY(kl_file_read(paths.at[i], &scratch, &text, err));
        KL_TRY(kl_text_check(&text, paths.at[i], err));
        KL_TRY(kl_liberty_parse(&text, paths.at[i], *library, err));
    }
    return KL_OK;
}

static kl_status parse_sources(kl_design *design, const kl_source *sources, size_t count,
                               kl_error *err)
{
    for (size_t i = 0; i < count; i++) {
        design->including = i > 0;
        if (format_of(&sources[i].text, sources[i].path) == KL_BLIF)
            KL_TRY(kl_blif_parse(&sources[i].text, sources[i].path, design, err));
        else
            KL_TRY(kl_verilog_parse(&sources[i].text, sources[i].path, design, err));
    }
    return KL_OK;
}

/* `design` is still empty. */
static kl_status read_design(kl_design *design, kl_source main, kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    const kl_strings includes = design->options->includes;
    kl_source *sources = KL_NEW(&scratch, kl_source, includes.count + 1);
    if (!sources)
        return kl_no_memory(err);
    sources[0] = main;
    for (size_t i = 1; i <= includes.count; i++) {
        sources[i].path = includes.at[i - 1];
        KL_TRY(kl_file_read(sources[i].path, &scratch, &sources[i].text, err));
        KL_TRY(kl_text_check(&sources[i].text, sources[i].path, err));
    }
    kl_status status = parse_sources(design, sources, includes.count + 1, err);
    if (status == KL_OK)
        status = kl_design_flatten(design, netlist, err);
    if (!design->behavioural)
        return status;
    KL_TRY(kl_verilog_synthesise(sources, includes.count + 1, &scratch, design, err));
    return kl_design_flatten(design, netlist, err);
}

static kl_status parse_format(kl_design *design, kl_text *text, const char *path,
                              kl_netlist *netlist, kl_error *err)
{
    if (strncmp(text->bytes, "aig ", strlen("aig ")) != 0)
        KL_TRY(kl_text_check(text, path, err));
    const kl_format found = format_of(text, path);
    if (found == KL_VERILOG || found == KL_BLIF)
        return read_design(design, (kl_source){*text, path}, netlist, err);
    kl_netlist_set_path(netlist, path);
    netlist->library = kl_library_share(design->library);
    return found == KL_BENCH ? kl_bench_parse(text, design->camo, netlist, err)
                             : kl_aiger_parse(text, netlist, err);
}

kl_status kl_netlist_parse(kl_text text, const char *path, const kl_format_options *options,
                           kl_netlist *netlist, kl_error *err)
{
    options = options ? options : &defaults;
    KL_AUTO(kl_camo_free) kl_camo camo = {0};
    KL_AUTO(kl_library_release) kl_library *library = NULL;
    KL_TRY(kl_camo_declare(&camo, options->camo, err));
    KL_TRY(read_libraries(options->liberty, &library, err));
    {
        KL_AUTO(kl_design_free) kl_design design = {options, library, .camo = &camo};
        KL_TRY(parse_format(&design, &text, path, netlist, err));
    }
    KL_TRY(kl_check_size(netlist, 0, err));
    if (!netlist->output_ports.count && !netlist->flops.count)
        return kl_fail_at(err, path, 0, "the circuit has no outputs");
    /* The stand-ins of camouflaged cells are known by their numbers, which restoring changes. */
    if (!camo.sites.count)
        KL_TRY(kl_restore_spelling(&text, netlist, err));
    kl_mark_key_inputs(netlist, options);
    KL_TRY(kl_netlist_finish(netlist, err));
    kl_camo_expand(&camo, netlist, options);
    if (camo.sites.count)
        KL_TRY(kl_netlist_finish(netlist, err));
    kl_report_key_inputs(netlist, options);
    return KL_OK;
}

kl_status kl_netlist_read(const char *path, const kl_format_options *options, kl_netlist *netlist,
                          kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_text text;
    KL_TRY(kl_file_read(path, &scratch, &text, err));
    return kl_netlist_parse(text, path, options, netlist, err);
}

kl_status kl_netlist_check_path(const char *path, kl_error *err)
{
    const kl_word suffix = kl_suffix_of(path);
    if (suffix.length && kl_format_named(path) == KL_NO_FORMAT)
        return kl_fail_at(err, path, 0,
                          "'%.*s' names no format; use .bench, .v, .blif, .aig or .aag",
                          KL_QUOTE(suffix));
    return KL_OK;
}

kl_status kl_netlist_print(const kl_netlist *netlist, const kl_format_options *options,
                           kl_output *out, kl_error *err)
{
    KL_TRY(kl_netlist_check_path(out->path, err));
    KL_AUTO(kl_draft_free) kl_draft draft = {0};
    KL_TRY(kl_draft_open(&draft, netlist, options ? options : &defaults, out->path, err));
    const kl_format wanted = kl_format_named(out->path);
    if (wanted == KL_VERILOG)
        return kl_verilog_print(&draft, out->stream, err);
    if (wanted == KL_BLIF)
        return kl_blif_print(&draft, out->stream, err);
    if (wanted == KL_AIGER || wanted == KL_ASCII_AIGER)
        return kl_aiger_print(&draft, wanted == KL_AIGER, out->stream, err);
    return kl_bench_print(&draft, out->stream, err);
}

kl_status kl_netlist_write(const kl_netlist *netlist, const kl_format_options *options,
                           const char *path, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_PUBLIC, err));
    KL_TRY(kl_netlist_print(netlist, options, &out, err));
    return kl_output_commit(&out, err);
}
