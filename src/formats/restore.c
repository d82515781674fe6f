/* Reads the notes that spelling.c writes. A note that no longer fits the file is passed over. */
#include "formats/spelling.h"

#include <ctype.h>
#include <stdlib.h>

#include "formats/scan.h"
#include "netlist/renumber.h"

typedef struct {
    kl_word what;
    const char *name, *was; /* `was` may be empty */
} note;

typedef KL_VECTOR(note) note_list;

static kl_word next_word(const char **at)
{
    *at += strspn(*at, " ");
    const kl_word word = {*at, strcspn(*at, " \t\r\n")};
    *at += word.length;
    return word;
}

static const char *decoded(kl_pool *pool, kl_word word)
{
    char *text = kl_word_copy(pool, word), *end = text;
    if (!text)
        return "";
    for (const char *c = text; *c; c++)
        if (*c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            *end++ = (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16);
            c += 2;
        } else {
            *end++ = *c;
        }
    *end = '\0';
    return text;
}

static note_list find_notes(const kl_text *text, kl_pool *pool)
{
    note_list notes = {0};
    const char *at = text->bytes, *end = text->bytes + text->size;
    while ((at = memmem(at, (size_t)(end - at), KL_NOTE_MARK, strlen(KL_NOTE_MARK)))) {
        at += strlen(KL_NOTE_MARK);
        note found = {.what = next_word(&at)};
        found.name = decoded(pool, next_word(&at));
        found.was = kl_word_is(next_word(&at), "was") ? decoded(pool, next_word(&at)) : "";
        KL_PUSH(pool, notes, found);
    }
    return notes;
}

static void restore_net(kl_netlist *netlist, const note *n, bool *removable)
{
    const kl_net net = kl_netlist_find(netlist, n->name);
    if (net == KL_NONE)
        return;
    kl_gate *gate = &netlist->gates.at[net];
    const bool input = gate->kind == KL_INPUT || gate->kind == KL_KEY;
    if (kl_word_is(n->what, "key") && input)
        gate->kind = KL_KEY;
    if (kl_word_is(n->what, "clock") && input)
        removable[net] = true;
    if (!*n->was || !kl_word_in(n->what, " input flip-flop ") || !(input || gate->kind == KL_STATE))
        return;
    const kl_net bearer = kl_netlist_find(netlist, n->was);
    if (bearer == KL_NONE || kl_is_gate(netlist->gates.at[bearer].kind))
        kl_netlist_set_name(netlist, net, n->was);
}

static void restore_outputs(kl_netlist *netlist, note_list notes, bool *removable, kl_pool *pool)
{
    const size_t names = netlist->names.texts.count;
    const char **was = KL_NEW(pool, const char *, names);
    for (size_t i = 0; was && i < notes.count; i++) {
        const note *n = &notes.at[i];
        const uint32_t name = kl_names_find(&netlist->names, n->name, strlen(n->name));
        if (name != KL_NONE && *n->was && kl_word_is(n->what, "output"))
            was[name] = n->was;
    }
    for (size_t i = 0; was && i < netlist->output_ports.count; i++) {
        kl_port *port = &netlist->output_ports.at[i];
        const char *name = was[port->name];
        if (!name)
            continue;
        const kl_gate *gate = &netlist->gates.at[port->net];
        if (gate->kind == KL_BUF && gate->name == port->name) {
            removable[port->net] = true;
            port->net = kl_fanins(netlist, port->net)[0];
        }
        port->name = kl_netlist_intern(netlist, name, strlen(name));
    }
}

/* Drops the added clock and the buffers of renamed outputs, unless something has come to read them.
 */
static kl_status remove_additions(kl_netlist *netlist, bool *removable, kl_pool *pool,
                                  kl_error *err)
{
    for (size_t i = 0; i < netlist->flops.count; i++) {
        kl_net *clock = &netlist->flops.at[i].clock;
        if (*clock != KL_NONE && removable[*clock] && !kl_is_gate(netlist->gates.at[*clock].kind))
            *clock = KL_NONE;
    }
    const bool *read = kl_netlist_read_nets(netlist, pool);
    if (pool->failed)
        return kl_no_memory(err);
    size_t inputs = 0;
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        if (!removable[net] || read[net])
            netlist->input_ports.at[inputs++] = net;
    }
    netlist->input_ports.count = inputs;
    kl_ids gates = {0};
    for (kl_net net = 0; net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind) && (!removable[net] || read[net]))
            KL_PUSH(pool, gates, net);
    if (pool->failed)
        return kl_no_memory(err);
    KL_NETLIST(restored);
    KL_TRY(kl_netlist_renumber(netlist, gates, true, &restored, err));
    KL_SWAP(*netlist, restored);
    return KL_OK;
}

kl_status kl_restore_spelling(const kl_text *text, kl_netlist *netlist, kl_error *err)
{
    KL_SCRATCH(scratch);
    const note_list notes = find_notes(text, &scratch);
    if (!notes.count)
        return scratch.failed ? kl_no_memory(err) : KL_OK;
    KL_TRY(kl_netlist_finish(netlist, err));
    bool *removable = KL_NEW(&scratch, bool, netlist->gates.count);
    if (scratch.failed)
        return kl_no_memory(err);
    /* Backwards, since a key's note uses the name that an earlier note gave it. */
    for (size_t i = notes.count; i-- > 0;)
        restore_net(netlist, &notes.at[i], removable);
    restore_outputs(netlist, notes, removable, &scratch);
    return remove_additions(netlist, removable, &scratch, err);
}
