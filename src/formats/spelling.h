/* Fits a netlist's names to a file format. What must change is noted in the file's comments, from
 * which reading restores it. */
#ifndef KL_FORMATS_SPELLING_H
#define KL_FORMATS_SPELLING_H

#include "base/file.h"
#include "formats/options.h"
#include "netlist/lower.h"

/* A private copy of a netlist, which a writer edits until it can be printed gate for gate. */
typedef struct {
    kl_netlist netlist;
    kl_lowering lowering;
    const kl_format_options *options;
    const char *path;
    KL_VECTOR(const char *) notes;
} kl_draft;

typedef struct {
    const char *forbidden; /* besides spaces and control characters */
    bool ascii_only;
    bool shared_ports; /* an output may be an input too, or be listed twice */
    bool free_ports;   /* outputs have names apart from the nets, and inner nets have none */
} kl_dialect;

/* `draft` starts as {0} and must not move. */
kl_status kl_draft_open(kl_draft *draft, const kl_netlist *netlist,
                        const kl_format_options *options, const char *path, kl_error *err);
void kl_draft_free(kl_draft *draft);

/* Removes the flip-flops' resets, and their clocks unless `keep_clocks`, and tells the user. */
void kl_draft_drop_controls(kl_draft *draft, bool keep_clocks);

/* Gives flip-flops without a clock a new input as one. */
void kl_draft_add_clock(kl_draft *draft);

/* Splits the gate if it is a wider XOR or XNOR. ABC, for one, reads only two inputs. */
void kl_draft_narrow_xor(kl_draft *draft, kl_net net, size_t widest);

/* Gives each net a name that the dialect can hold, and each output a net of its own name. */
kl_status kl_draft_spell(kl_draft *draft, const kl_dialect *dialect, kl_error *err);

/* The module's name, or else the name of the file that it came from. */
const char *kl_draft_module(kl_draft *draft, const kl_dialect *dialect);

/* A gate of one input is written as BUF or NOT, whatever its kind. */
static inline kl_kind kl_written_kind(const kl_gate *gate)
{
    if (gate->width != 1)
        return gate->kind;
    return kl_is_inverting(gate->kind) ? KL_NOT : KL_BUF;
}

/* One line a note, each after `comment`. */
void kl_draft_print_notes(const kl_draft *draft, const char *comment, FILE *stream);

/* Undoes what the notes in `text` describe, on a netlist that is not yet finished. */
kl_status kl_restore_spelling(const kl_text *text, kl_netlist *netlist, kl_error *err);

#define KL_NOTE_MARK "keylens-note "

#endif
