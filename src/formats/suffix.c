#include "formats/suffix.h"

#include "base/file.h"

kl_word kl_suffix_of(const char *path)
{
    const size_t end = strlen(path) - (kl_has_suffix(path, ".gz") ? strlen(".gz") : 0);
    for (size_t i = end; i-- > 0 && path[i] != '/';)
        if (path[i] == '.')
            return (kl_word){path + i, end - i};
    return (kl_word){path, 0};
}

kl_format kl_format_named(const char *path)
{
    static const struct {
        const char *suffix;
        kl_format format;
    } rows[] = {{".bench", KL_BENCH}, {".v", KL_VERILOG},  {".sv", KL_VERILOG},
                {".vg", KL_VERILOG},  {".gv", KL_VERILOG}, {".blif", KL_BLIF},
                {".eblif", KL_BLIF},  {".aig", KL_AIGER},  {".aag", KL_ASCII_AIGER}};
    const kl_word suffix = kl_suffix_of(path);
    for (size_t i = 0; i < KL_COUNT(rows); i++)
        if (kl_word_is_any_case(suffix, rows[i].suffix))
            return rows[i].format;
    return KL_NO_FORMAT;
}
