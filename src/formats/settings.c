#include "formats/settings.h"

const kl_option kl_netlist_options[] = {
    {"key-prefix", KL_OPT_TEXT, "TEXT", .help = "inputs whose names start with this are the key"},
    {"liberty", KL_OPT_INPUT, "FILE", .help = "a cell library; may be repeated"},
    {"include", KL_OPT_INPUT, "FILE",
     .help = "a file that defines further modules; may be repeated"},
    {"top", KL_OPT_TEXT, "MODULE",
     .help = "the module to read (default: the one that no other uses)"},
    {"camo", KL_OPT_TEXT, "CELL=NAND,NOR,XOR",
     .help = "a camouflaged cell and the gates it may be; may be repeated"},
    {"plain-gates", KL_OPT_FLAG, .help = "write BENCH without MUX gates, which ABC reads reversed"},
    {0},
};

static kl_strings every_use(const kl_values *values, const char *name, kl_pool *pool)
{
    KL_VECTOR(const char *) texts = {0};
    for (size_t i = 0; kl_values_text_at(values, name, i); i++)
        KL_PUSH(pool, texts, kl_values_text_at(values, name, i));
    return (kl_strings){texts.at, texts.count};
}

kl_status kl_format_options_read(const kl_values *values, kl_pool *pool, kl_format_options *options,
                                 kl_error *err)
{
    *options = (kl_format_options){.key_prefix = kl_values_text(values, "key-prefix"),
                                   .top = kl_values_text(values, "top"),
                                   .liberty = every_use(values, "liberty", pool),
                                   .includes = every_use(values, "include", pool),
                                   .camo = every_use(values, "camo", pool),
                                   .plain_gates = kl_values_has(values, "plain-gates")};
    return pool->failed ? kl_no_memory(err) : KL_OK;
}
