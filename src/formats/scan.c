#include "formats/scan.h"

#include <ctype.h>

bool kl_word_in(kl_word word, const char *list)
{
    for (const char *at = list + 1; *at; at += strcspn(at, " ") + 1)
        if (word.length && *at == *word.text && strcspn(at, " ") == word.length &&
            memcmp(at, word.text, word.length) == 0)
            return true;
    return false;
}

char *kl_word_copy(kl_pool *pool, kl_word word)
{
    char *copy = KL_NEW(pool, char, word.length + 1);
    return copy && word.length ? memcpy(copy, word.text, word.length) : copy;
}

const char *kl_skip_space(const char *at, size_t *line)
{
    for (;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            *line += kl_ends_line(at++);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && *at != '\r' && *at != '\n')
                at++;
        } else if (at[0] == '/' && at[1] == '*') {
            size_t lines = 0;
            const char *end = at + 2;
            for (; *end && !(end[0] == '*' && end[1] == '/'); end++)
                lines += kl_ends_line(end);
            if (!*end)
                return at;
            *line += lines;
            at = end + 2;
        } else {
            return at;
        }
    }
}

kl_status kl_check_size(const kl_netlist *netlist, size_t line, kl_error *err)
{
    if (netlist->pool.failed)
        return kl_no_memory(err);
    if (netlist->gates.count > KL_MAX_NETS)
        return kl_fail_at(err, netlist->path, line, "more than the limit of %d nets", KL_MAX_NETS);
    return KL_OK;
}

kl_status kl_claim_driver(kl_netlist *netlist, kl_net net, size_t line, kl_error *err)
{
    KL_TRY(kl_check_size(netlist, line, err));
    kl_gate *gate = &netlist->gates.at[net];
    if (gate->kind == KL_UNDRIVEN) {
        gate->line = (uint32_t)line;
        return KL_OK;
    }
    const char *name = kl_net_name(netlist, net);
    if (!name)
        return kl_fail_at(err, netlist->path, line, "an output drives a constant or an expression");
    return kl_fail_at(err, netlist->path, line,
                      "net '%s' has two drivers (the other is on line %u)", name, gate->line);
}

void kl_name_freely(kl_netlist *netlist, kl_net net, const char *name)
{
    KL_SCRATCH(scratch);
    const char *tried = name;
    /* After one try the net's number serves, lest many clashes on one name take square time. */
    for (unsigned attempt = 0;
         tried && kl_names_find(&netlist->names, tried, strlen(tried)) != KL_NONE; attempt++)
        tried = kl_pool_printf(&scratch, "%s_%u", name, attempt ? net + attempt : 1);
    if (tried)
        kl_netlist_set_name(netlist, net, tried);
    netlist->pool.failed |= scratch.failed;
}

kl_kind kl_kind_named(kl_word name)
{
    const int initial = name.length ? toupper((unsigned char)*name.text) : 0;
    for (kl_kind kind = KL_STATE; kind < KL_KIND_COUNT; kind++)
        if (initial == *kl_kind_name(kind) && kl_word_is_any_case(name, kl_kind_name(kind)))
            return kind;
    if (kl_word_is_any_case(name, "BUFF"))
        return KL_BUF;
    return kl_word_is_any_case(name, "INV") ? KL_NOT : KL_UNDRIVEN;
}
