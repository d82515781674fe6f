#include "synth/genlib.h"

#include "base/file.h"
#include "formats/cells/builtin.h"
#include "netlist/table.h"

enum { TITAN_GATES = 8, WIDEST_CELL = 6 };

static const struct {
    const char *name;
    double area;
    const char *line;
} gates[] = {
    {"NOT", 2, "a Y=!a"},
    {"BUF", 3, "a Y=a"},
    {"NAND", 3, "a b Y=!(a&b)"},
    {"NOR", 3, "a b Y=!(a|b)"},
    {"AND", 4, "a b Y=a&b"},
    {"OR", 4, "a b Y=a|b"},
    {"XOR", 6, "a b Y=a^b"},
    {"XNOR", 6, "a b Y=!(a^b)"},

    {"MUX", 7, "s a b Y=!s&a|s&b"},
    {"NAND3", 4, "a b c Y=!(a&b&c)"},
    {"NAND4", 5, "a b c d Y=!(a&b&c&d)"},
    {"NOR3", 4, "a b c Y=!(a|b|c)"},
    {"NOR4", 5, "a b c d Y=!(a|b|c|d)"},
    {"AND3", 5, "a b c Y=a&b&c"},
    {"AND4", 6, "a b c d Y=a&b&c&d"},
    {"OR3", 5, "a b c Y=a|b|c"},
    {"OR4", 6, "a b c d Y=a|b|c|d"},
    {"AOI21", 4, "a b c Y=!(a&b|c)"},
    {"OAI21", 4, "a b c Y=!((a|b)&c)"},
    {"AOI22", 5, "a b c d Y=!(a&b|c&d)"},
    {"OAI22", 5, "a b c d Y=!((a|b)&(c|d))"},
    {"AOI211", 5, "a b c d Y=!(a&b|c|d)"},
    {"OAI211", 5, "a b c d Y=!((a|b)&c&d)"},
};

kl_library *kl_genlib_gates(bool rich)
{
    kl_library *library = kl_library_new();
    for (size_t i = 0; library && i < (rich ? KL_COUNT(gates) : TITAN_GATES); i++)
        kl_library_add_line(library, gates[i].name, gates[i].area, gates[i].line);
    if (library && library->pool.failed)
        kl_library_release(&library);
    return library;
}

static uint64_t table_of(const kl_function *function)
{
    if (function->kind >= KL_MUX)
        return function->kind == KL_MUX ? KL_MUX_TABLE : *function->table;
    return kl_table_of_kind(function->kind, function->width, 0);
}

static void print_cell(const kl_cell *cell, const kl_pin *output, kl_pool *pool, FILE *stream)
{
    const kl_function *function = &output->function;
    kl_cover cover = {0};
    kl_table_cover(&(uint64_t){table_of(function)}, function->width, true, pool, &cover);
    fprintf(stream, "GATE %s %g %s=", cell->name, cell->area, output->name);
    for (size_t i = 0; i < cover.count; i++) {
        const char *link = i ? "+" : "";
        for (uint32_t pin = 0; pin < function->width; pin++)
            if ((cover.at[i].plain | cover.at[i].inverted) >> pin & 1) {
                fprintf(stream, "%s%s%s", link, cover.at[i].inverted >> pin & 1 ? "!" : "",
                        cell->pins.at[function->pins[pin]].name);
                link = "*";
            }
    }
    fputs("; PIN * UNKNOWN 1 999 1 0 1 0\n", stream);
}

kl_status kl_genlib_write(const kl_library *library, const char *path, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, path, KL_MODE_SECRET, err));
    fputs("GATE _const0_ 0 z=CONST0;\nGATE _const1_ 0 z=CONST1;\n", out.stream);
    for (size_t i = 0; i < library->cells.count; i++) {
        const kl_pin *output = kl_cell_sole_output(&library->cells.at[i]);
        if (output && output->function.width && output->function.width <= WIDEST_CELL)
            print_cell(&library->cells.at[i], output, &scratch, out.stream);
    }
    return scratch.failed ? kl_no_memory(err) : kl_output_commit(&out, err);
}
