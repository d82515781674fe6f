/* A libFuzzer target for the parser that KEYLENS_FUZZ names. Whatever is read must also survive
 * writing in each format and reading back. */
#include <stdlib.h>
#include <string.h>

#include "formats/cells/liberty.h"
#include "formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *const libraries[] = {SOURCE_DIR "/tests/data/tiny.lib"};
static const char *const camouflaged[] = {"CAMO=NAND,NOR,XOR"};

static void require(bool holds, const char *name, const kl_error *err)
{
    if (!holds) {
        fprintf(stderr, "%s does not read back: %s\n", name, err->message);
        abort();
    }
}

static void write_and_read(const kl_netlist *netlist, const char *name,
                           const kl_format_options *options)
{
    KL_NETLIST(read);
    kl_error err = {"its ports differ"};
    kl_text text;
    kl_output out = {.stream = open_memstream(&text.bytes, &text.size), .path = name};
    const kl_status written = kl_netlist_print(netlist, NULL, &out, &err);
    fclose(out.stream);
    require(written == KL_OK && kl_netlist_parse(text, name, options, &read, &err) == KL_OK, name,
            &err);
    free(text.bytes);
    require(read.inputs.count == netlist->inputs.count && read.keys.count == netlist->keys.count &&
                read.outputs.count == netlist->outputs.count,
            name, &err);
    for (size_t i = 0; i < netlist->output_ports.count; i++)
        require(strcmp(kl_output_name(netlist, i), kl_output_name(&read, i)) == 0, name, &err);
}

static void fuzz_netlist(kl_text text, const char *name)
{
    enum { MOST_NETS_TO_WRITE = 2000 };
    kl_format_options options = {
        .liberty = {libraries, text.size % 2}, .camo = {camouflaged, 1}, .no_yosys = true};
    KL_NETLIST(netlist);
    kl_error err;
    if (kl_netlist_parse(text, name, &options, &netlist, &err) != KL_OK ||
        netlist.gates.count > MOST_NETS_TO_WRITE)
        return;
    options.camo.count = 0;
    write_and_read(&netlist, "out.bench", &options);
    write_and_read(&netlist, "out.v", &options);
    write_and_read(&netlist, "out.blif", &options);
    if (!netlist.feedback.count)
        write_and_read(&netlist, text.size / 2 % 2 ? "out.aig" : "out.aag", &options);
}

static void fuzz_library(kl_text text)
{
    KL_AUTO(kl_library_release) kl_library *library = kl_library_new();
    kl_error err;
    if (kl_text_check(&text, "in.lib", &err) == KL_OK)
        kl_liberty_parse(&text, "in.lib", library, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *suffix = getenv("KEYLENS_FUZZ");
    char name[32];
    snprintf(name, sizeof name, "in.%s", suffix ? suffix : "v");
    /* An exact fit, so that reading past the end is caught. */
    const kl_text text = {memcpy(calloc(size + 1, 1), bytes, size), size};
    if (strcmp(name, "in.lib") == 0)
        fuzz_library(text);
    else
        fuzz_netlist(text, name);
    free(text.bytes);
    return 0;
}
