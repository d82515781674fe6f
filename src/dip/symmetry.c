/* Key gates in series, or around an XOR, can undo each other, so that many keys give one circuit.
 * No answer ever settles such bits, and parity is what solvers handle worst. Each gate that is not
 * an XOR sees its inputs inverted by a linear form of the key bits; two keys on which all those
 * forms agree are the same circuit. Gaussian elimination then names the bits that may be fixed. */
#include <string.h>

#include "dip/dip.h"

enum { MAX_FORM_WORDS = 32 * 1024 * 1024 };

typedef struct {
    kl_pool *pool;
    size_t words;     /* in a form, which has a bit for each column */
    uint64_t **basis; /* by leading column; NULL where there is none */
    uint64_t *spare;
} elimination;

static void add_form(elimination *e, const uint64_t *form)
{
    memcpy(e->spare, form, e->words * sizeof *form);
    for (size_t word = 0; word < e->words; word++)
        while (e->spare[word]) {
            uint64_t **row = &e->basis[word * 64 + __builtin_ctzll(e->spare[word])];
            if (!*row) {
                *row = kl_pool_copy(e->pool, e->spare, e->words, sizeof *form);
                return;
            }
            for (size_t i = word; i < e->words; i++)
                e->spare[i] ^= (*row)[i];
        }
}

/* Marks the nodes that an output or a gate other than an XOR reads. */
static size_t mark_exposed(const kl_logic *logic, bool *exposed)
{
    size_t xors = 0;
    for (size_t i = 0; i < logic->outputs.count; i++)
        exposed[kl_node_of(logic->outputs.at[i])] = true;
    for (size_t index = kl_logic_first_gate(logic); index < logic->aig.nodes.count; index++) {
        const kl_node *node = &logic->aig.nodes.at[index];
        xors += node->kind == KL_NODE_XOR;
        for (unsigned pin = 0; node->kind != KL_NODE_XOR && pin < 3; pin++)
            exposed[kl_node_of(node->in[pin])] = true;
    }
    return xors;
}

/* `forms` has those of the key bits, and gets those of the XORs; NULL is the empty form. */
static void eliminate(elimination *e, const kl_logic *logic, const bool *exposed, uint64_t **forms)
{
    for (size_t index = kl_logic_first_gate(logic); index < logic->aig.nodes.count; index++) {
        const kl_node *node = &logic->aig.nodes.at[index];
        uint64_t *a = forms[kl_node_of(node->in[0])], *b = forms[kl_node_of(node->in[1])];
        if (node->kind != KL_NODE_XOR || (!a && !b))
            continue;
        uint64_t *form = forms[index] = a && b ? KL_NEW(e->pool, uint64_t, e->words) : a ? a : b;
        for (size_t word = 0; form && a && b && word < e->words; word++)
            form[word] = a[word] ^ b[word];
        if (form && exposed[index])
            add_form(e, form);
    }
}

void kl_dip_break_symmetry(kl_dip *dip, const kl_logic *logic)
{
    KL_SCRATCH(scratch);
    kl_keyspace *space = &dip->space;
    bool *exposed = KL_NEW(&scratch, bool, logic->aig.nodes.count);
    uint64_t **forms = KL_NEW(&scratch, uint64_t *, logic->aig.nodes.count);
    uint32_t *bit_of_column = KL_NEW(&scratch, uint32_t, logic->keys);
    space->pool.failed |= scratch.failed;
    if (scratch.failed)
        return;
    const size_t xors = mark_exposed(logic, exposed);
    size_t columns = 0;
    for (uint32_t bit = 0; bit < logic->keys; bit++)
        if (space->key_lits[bit] > KL_TRUE && !exposed[kl_logic_key_node(logic, bit)])
            bit_of_column[columns++] = bit;
    elimination e = {.pool = &scratch, .words = (columns + 63) / 64};
    if (!columns || (xors + 2 * columns) * e.words > MAX_FORM_WORDS)
        return;

    e.basis = KL_NEW(&scratch, uint64_t *, columns);
    e.spare = KL_NEW(&scratch, uint64_t, e.words);
    uint64_t *units = KL_NEW(&scratch, uint64_t, columns * e.words);
    for (size_t column = 0; units && column < columns; column++) {
        uint64_t *form = forms[kl_logic_key_node(logic, bit_of_column[column])] =
            units + column * e.words;
        form[column / 64] = (uint64_t)1 << column % 64;
    }
    if (!scratch.failed)
        eliminate(&e, logic, exposed, forms);
    space->pool.failed |= scratch.failed;
    for (size_t column = 0; !scratch.failed && column < columns; column++)
        if (!e.basis[column])
            kl_keyspace_fix(space, bit_of_column[column], dip->key[bit_of_column[column]]);
}
