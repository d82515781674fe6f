#include "formats/spelling.h"

#include <ctype.h>

#include "formats/key_inputs.h"
#include "formats/scan.h"
#include "netlist/library.h"
#include "netlist/renumber.h"

enum { SHOWN_RENAMINGS = 3 };

typedef struct {
    kl_draft *draft;
    kl_netlist *netlist;
    const kl_dialect *dialect;
    bool *is_output;      /* by net: it bears an output's name */
    bool *is_output_name; /* by name, of those that were there at the start */
    size_t renamed;
} speller;

kl_status kl_draft_open(kl_draft *draft, const kl_netlist *netlist,
                        const kl_format_options *options, const char *path, kl_error *err)
{
    *draft = (kl_draft){.lowering.netlist = &draft->netlist, .options = options, .path = path};
    return kl_netlist_copy(netlist, &draft->netlist, err);
}

void kl_draft_free(kl_draft *draft)
{
    kl_netlist_free(&draft->netlist);
}

/* Keeps a name to one harmless word, as in a URL. */
static const char *encoded(kl_pool *pool, const char *name)
{
    char *text = KL_NEW(pool, char, 3 * strlen(name) + 1), *end = text;
    for (const unsigned char *c = (const unsigned char *)name; text && *c; c++)
        end += sprintf(end, *c <= ' ' || *c > '~' || *c == '%' || *c == '\\' ? "%%%02x" : "%c", *c);
    return text ? text : "";
}

static void add_note(kl_draft *draft, const char *what, const char *name, const char *was)
{
    KL_SCRATCH(scratch);
    kl_pool *pool = &draft->netlist.pool;
    const char *note = kl_pool_printf(pool, "%s %s%s%s", what, encoded(&scratch, name),
                                      was ? " was " : "", was ? encoded(&scratch, was) : "");
    pool->failed |= scratch.failed;
    KL_PUSH(pool, draft->notes, note);
}

void kl_draft_print_notes(const kl_draft *draft, const char *comment, FILE *stream)
{
    for (size_t i = 0; i < draft->notes.count; i++)
        fprintf(stream, "%s" KL_NOTE_MARK "%s\n", comment, draft->notes.at[i]);
}

void kl_draft_drop_controls(kl_draft *draft, bool keep_clocks)
{
    kl_netlist *netlist = &draft->netlist;
    size_t resets = 0, clocks = 0;
    for (size_t i = 0; i < netlist->flops.count; i++) {
        kl_flop *flop = &netlist->flops.at[i];
        resets += flop->clear != KL_NONE || flop->preset != KL_NONE;
        clocks += flop->clock != KL_NONE && !keep_clocks;
        flop->clear = flop->preset = KL_NONE;
        flop->clock = keep_clocks ? flop->clock : KL_NONE;
    }
    if (clocks)
        kl_notify(draft->options, draft->path,
                  "the format has no clocks or latches, so %zu flip-flops lose theirs; Verilog "
                  "keeps them",
                  clocks);
    if (resets)
        kl_notify(draft->options, draft->path,
                  "the format has no asynchronous resets, so %zu flip-flops lose theirs; Verilog "
                  "keeps them",
                  resets);
    kl_netlist_drop_unread_parts(netlist, (kl_ids){0});
}

void kl_draft_add_clock(kl_draft *draft)
{
    kl_netlist *netlist = &draft->netlist;
    kl_net clock = KL_NONE;
    for (size_t i = 0; i < netlist->flops.count; i++) {
        if (netlist->flops.at[i].clock != KL_NONE)
            continue;
        if (clock == KL_NONE) {
            clock = kl_netlist_add(netlist, KL_UNDRIVEN, NULL, 0);
            kl_name_freely(netlist, clock, "clock");
            kl_netlist_declare_input(netlist, clock, KL_INPUT);
            if (netlist->pool.failed)
                return;
            add_note(draft, "clock", kl_net_name(netlist, clock), NULL);
            kl_notify(draft->options, draft->path, "added the input '%s' to clock the flip-flops",
                      kl_net_name(netlist, clock));
        }
        netlist->flops.at[i].clock = clock;
    }
}

void kl_draft_narrow_xor(kl_draft *draft, kl_net net, size_t widest)
{
    const kl_kind kind = draft->netlist.gates.at[net].kind;
    if (kind == KL_XOR || kind == KL_XNOR)
        kl_lower_wide(&draft->lowering, net, widest);
}

static bool fits(const kl_dialect *dialect, char c)
{
    const unsigned char code = (unsigned char)c;
    return isalnum(code) || (code > ' ' && code != 0x7f && !strchr(dialect->forbidden, c) &&
                             (code < 0x80 || !dialect->ascii_only));
}

static bool is_legal(const kl_dialect *dialect, const char *name)
{
    if (!name || !*name)
        return false;
    while (*name && fits(dialect, *name))
        name++;
    return !*name;
}

const char *kl_draft_module(kl_draft *draft, const kl_dialect *dialect)
{
    kl_netlist *netlist = &draft->netlist;
    if (is_legal(dialect, netlist->module))
        return netlist->module;
    const char *file = basename(netlist->path ? netlist->path : draft->path);
    char *name = kl_word_copy(&netlist->pool, (kl_word){file, strcspn(file, ".")});
    for (char *c = name; c && *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    return name && *name ? name : "top";
}

/* Names the net after `model`, with a legal name that nothing has borne yet. */
static void respell(speller *s, kl_net net, const char *model)
{
    char name[128];
    if (model && *model)
        snprintf(name, sizeof name, "%s", model);
    else
        snprintf(name, sizeof name, "n%u", net);
    for (char *c = name; *c; c++)
        if (!fits(s->dialect, *c))
            *c = '_';
    kl_name_freely(s->netlist, net, name);
}

static void rename_with_note(speller *s, const char *what, kl_net net, const char *was)
{
    respell(s, net, was);
    if (!was || s->netlist->pool.failed)
        return;
    const char *name = kl_net_name(s->netlist, net);
    add_note(s->draft, what, name, was);
    if (s->renamed++ < SHOWN_RENAMINGS)
        kl_notify(s->draft->options, s->draft->path,
                  "%s '%s' cannot be written as it is and became '%s'; keylens reads it back as "
                  "it was",
                  what, was, name);
}

static void spell_source(speller *s, const char *what, kl_net net)
{
    const char *name = kl_net_name(s->netlist, net);
    if (!is_legal(s->dialect, name))
        rename_with_note(s, what, net, name);
}

static kl_net add_wire(speller *s, kl_net source)
{
    return kl_add_marked(s->netlist, KL_BUF, KL_NETS(source), KL_WIRING);
}

/* Inputs have the first claim to a name, then outputs, flip-flops and inner nets. */
static void spell_output(speller *s, size_t index)
{
    kl_netlist *netlist = s->netlist;
    const char *name = kl_output_name(netlist, index);
    const kl_net source = netlist->output_ports.at[index].net;
    const kl_net bearer = name ? kl_netlist_find(netlist, name) : KL_NONE;
    const kl_kind kind = bearer == KL_NONE ? KL_UNDRIVEN : netlist->gates.at[bearer].kind;
    const bool taken =
        kind == KL_INPUT || kind == KL_KEY || (bearer != KL_NONE && s->is_output[bearer]);
    const bool same =
        bearer == source || (kind == KL_BUF && kl_fanins(netlist, bearer)[0] == source);
    kl_net net = source;
    if (taken && same && s->dialect->shared_ports) {
        net = bearer;
    } else if (taken || !is_legal(s->dialect, name)) {
        net = add_wire(s, source);
        rename_with_note(s, "output", net, name);
    } else if (bearer != source) {
        if (kind == KL_STATE)
            rename_with_note(s, "flip-flop", bearer, name);
        if (!kl_is_gate(netlist->gates.at[source].kind) || s->is_output[source])
            net = add_wire(s, source);
        kl_netlist_set_name(netlist, net, name);
    }
    if (netlist->pool.failed)
        return;
    s->is_output[net] = true;
    netlist->output_ports.at[index] = (kl_port){net, netlist->gates.at[net].name};
}

/* Where outputs need no nets, a name changes only if it is illegal or repeated. */
static void spell_free_output(speller *s, size_t index)
{
    const char *name = kl_output_name(s->netlist, index);
    const uint32_t id = s->netlist->output_ports.at[index].name;
    if (is_legal(s->dialect, name) && !s->is_output_name[id]) {
        s->is_output_name[id] = true;
        return;
    }
    const kl_net stand_in = kl_netlist_add(s->netlist, KL_UNDRIVEN, NULL, 0);
    rename_with_note(s, "output", stand_in, name);
    if (!s->netlist->pool.failed)
        s->netlist->output_ports.at[index].name = s->netlist->gates.at[stand_in].name;
}

/* Lists the key inputs where their names alone would not single them out. */
static void note_keys(kl_draft *draft)
{
    const kl_netlist *netlist = &draft->netlist;
    bool evident = true;
    for (size_t i = 0; i < netlist->input_ports.count; i++) {
        const kl_net net = netlist->input_ports.at[i];
        evident &= kl_is_usual_key_name(kl_net_name(netlist, net)) ==
                   (netlist->gates.at[net].kind == KL_KEY);
    }
    for (size_t i = 0; !evident && i < netlist->keys.count; i++)
        add_note(draft, "key", kl_net_name(netlist, netlist->keys.at[i]), NULL);
}

kl_status kl_draft_spell(kl_draft *draft, const kl_dialect *dialect, kl_error *err)
{
    KL_SCRATCH(scratch);
    kl_netlist *netlist = &draft->netlist;
    const size_t outputs = netlist->output_ports.count;
    speller s = {draft, netlist, dialect,
                 .is_output = KL_NEW(&scratch, bool, netlist->gates.count + outputs),
                 .is_output_name = KL_NEW(&scratch, bool, netlist->names.texts.count)};
    if (scratch.failed || netlist->pool.failed)
        return kl_no_memory(err);
    for (size_t i = 0; i < netlist->input_ports.count; i++)
        spell_source(&s, "input", netlist->input_ports.at[i]);
    for (size_t i = 0; i < outputs && !netlist->pool.failed; i++)
        (dialect->free_ports ? spell_free_output : spell_output)(&s, i);
    for (size_t i = 0; i < netlist->flops.count; i++)
        spell_source(&s, "flip-flop", netlist->flops.at[i].q);
    for (kl_net net = 0; !dialect->free_ports && net < netlist->gates.count; net++)
        if (kl_is_gate(netlist->gates.at[net].kind) &&
            !is_legal(dialect, kl_net_name(netlist, net)))
            respell(&s, net, kl_net_name(netlist, net));
    if (!netlist->pool.failed)
        note_keys(draft);
    if (s.renamed > SHOWN_RENAMINGS)
        kl_notify(draft->options, draft->path,
                  "%zu more names changed; the file's comments list all",
                  s.renamed - SHOWN_RENAMINGS);
    return netlist->pool.failed ? kl_no_memory(err) : KL_OK;
}
