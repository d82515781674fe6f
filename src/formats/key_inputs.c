#include "formats/key_inputs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *name, const char *prefix)
{
    return strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* Whether `name` is `stem` and then only a number, as in key7, key_7, key[7] or key_0_7. */
static bool is_numbered(const char *name, const char *stem)
{
    const char *rest = after(name, stem);
    return rest && !rest[strspn(rest, "0123456789_[]")] && strpbrk(rest, "0123456789");
}

bool kl_is_usual_key_name(const char *name)
{
    static const char *const stems[] = {"keyinput",    "key_input",  "lockingkey",
                                        "locking_key", "moosic_key", "keyIn_0_"};
    for (size_t i = 0; i < KL_COUNT(stems); i++)
        if (after(name, stems[i]))
            return true;
    return false;
}

/* A cipher has such inputs too, so they count only in a file that should hold a lock. */
static bool is_possible_key_name(const char *name)
{
    static const char *const stems[] = {"key", "keyin", "key_in", "keybit", "key_bit", "lock_key"};
    for (size_t i = 0; i < KL_COUNT(stems); i++)
        if (is_numbered(name, stems[i]))
            return true;
    return false;
}

static size_t mark(kl_netlist *netlist, const char *prefix, bool (*is_key)(const char *))
{
    size_t count = 0;
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        const char *name = kl_net_name(netlist, net);
        const bool key = prefix ? strncmp(name, prefix, strlen(prefix)) == 0 : is_key(name);
        netlist->gates.at[net].kind = key ? KL_KEY : KL_INPUT;
        count += key;
    }
    return count;
}

void kl_mark_key_inputs(kl_netlist *netlist, const kl_format_options *options)
{
    if (netlist->keys.count && !options->key_prefix)
        return;
    if (!mark(netlist, options->key_prefix, kl_is_usual_key_name) && options->expect_key)
        mark(netlist, options->key_prefix, is_possible_key_name);
}

/* Whether two names differ only in their last number, and by `step`. */
static bool follows(const char *first, const char *second, long step)
{
    size_t start = strlen(first);
    while (start && !isdigit((unsigned char)first[start - 1]))
        start--;
    while (start && isdigit((unsigned char)first[start - 1]))
        start--;
    if (strncmp(first, second, start) != 0 || !isdigit((unsigned char)second[start]))
        return false;
    char *first_rest, *second_rest;
    const unsigned long from = strtoul(first + start, &first_rest, 10);
    return strtoul(second + start, &second_rest, 10) == from + step &&
           strcmp(first_rest, second_rest) == 0;
}

static const char *key_name(const kl_netlist *netlist, size_t index)
{
    return kl_net_name(netlist, netlist->keys.at[index]);
}

/* The last key of a run that counts up or down from `first`. */
static size_t end_of_run(const kl_netlist *netlist, size_t first)
{
    size_t last = first;
    for (long step = -1; step <= 1 && last == first; step += 2)
        while (last + 1 < netlist->keys.count &&
               follows(key_name(netlist, last), key_name(netlist, last + 1), step))
            last++;
    return last;
}

void kl_report_key_inputs(const kl_netlist *netlist, const kl_format_options *options)
{
    enum { LINE = 160, LONGEST_NAME = 60 };
    char list[2 * LINE];
    size_t length = 0, next = 0;
    for (size_t last; next < netlist->keys.count && length < LINE; next = last + 1) {
        last = end_of_run(netlist, next);
        length += snprintf(list + length, sizeof list - length, "%s%.*s%s%.*s", next ? ", " : "",
                           LONGEST_NAME, key_name(netlist, next), last > next ? " to " : "",
                           last > next ? LONGEST_NAME : 0, key_name(netlist, last));
    }
    if (next)
        kl_notify(options, netlist->path, "%zu key input%s, in this order: %s%s",
                  netlist->keys.count, netlist->keys.count == 1 ? "" : "s", list,
                  next < netlist->keys.count ? ", ... (info --json lists all)" : "");
}
