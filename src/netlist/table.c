#include "netlist/table.h"

#include <string.h>

uint64_t kl_table_of_pin(size_t pin, size_t word)
{
    static const uint64_t low[6] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                    0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
    return pin < 6 ? low[pin] : -(uint64_t)(word >> (pin - 6) & 1);
}

uint64_t kl_table_of_kind(kl_kind kind, size_t width, size_t word)
{
    uint64_t rows = kl_table_of_pin(0, word);
    for (size_t pin = 1; pin < width; pin++) {
        const uint64_t next = kl_table_of_pin(pin, word);
        rows = kind <= KL_NAND ? rows & next : kind <= KL_NOR ? rows | next : rows ^ next;
    }
    return (kl_is_inverting(kind) ? ~rows : rows) & kl_table_mask(width);
}

void kl_table_fix(uint64_t *table, size_t width, size_t pin, bool value)
{
    const size_t below = ((size_t)1 << pin) - 1;
    for (size_t row = 0; row < (size_t)1 << (width - 1); row++) {
        const size_t from = (row & ~below) << 1 | (size_t)value << pin | (row & below);
        const uint64_t bit = (uint64_t)1 << (row % 64);
        table[row / 64] =
            kl_table_bit(table, from) ? table[row / 64] | bit : table[row / 64] & ~bit;
    }
    table[0] &= kl_table_mask(width - 1);
}

static bool depends_on(const uint64_t *table, size_t width, size_t pin)
{
    for (size_t word = 0; word < kl_table_words(width); word++) {
        const uint64_t other =
            pin < 6 ? table[word] >> (1U << pin) : table[word ^ (size_t)1 << (pin - 6)];
        if ((table[word] ^ other) & ~kl_table_of_pin(pin, word) & kl_table_mask(width))
            return true;
    }
    return false;
}

static bool is_table_of(const uint64_t *table, size_t width, kl_kind kind)
{
    for (size_t word = 0; word < kl_table_words(width); word++)
        if (table[word] != kl_table_of_kind(kind, width, word))
            return false;
    return true;
}

static bool order_as_mux(uint64_t table, uint32_t *pins)
{
    for (size_t select = 0; select < 3; select++)
        for (size_t step = 1; step < 3; step++) {
            const size_t low = (select + step) % 3, high = 3 - select - low;
            const uint64_t s = kl_table_of_pin(select, 0);
            const uint64_t rows = (s & kl_table_of_pin(high, 0)) | (~s & kl_table_of_pin(low, 0));
            if ((rows & kl_table_mask(3)) == table) {
                const uint32_t ordered[] = {pins[select], pins[low], pins[high]};
                memcpy(pins, ordered, sizeof ordered);
                return true;
            }
        }
    return false;
}

kl_kind kl_table_reduce(uint64_t *table, uint32_t *pins, size_t *width)
{
    table[0] &= kl_table_mask(*width);
    for (size_t pin = *width; pin-- > 0;)
        if (!depends_on(table, *width, pin)) {
            kl_table_fix(table, (*width)--, pin, false);
            memmove(pins + pin, pins + pin + 1, (*width - pin) * sizeof *pins);
        }
    if (*width == 0)
        return table[0] ? KL_CONST1 : KL_CONST0;
    for (kl_kind kind = *width == 1 ? KL_BUF : KL_AND; kind <= KL_XNOR; kind++)
        if (is_table_of(table, *width, kind))
            return kind;
    return *width == 3 && order_as_mux(table[0], pins) ? KL_MUX : KL_LUT;
}

void kl_netlist_define_table(kl_netlist *netlist, kl_net net, uint64_t *table, kl_net *fanins,
                             size_t width)
{
    const kl_kind kind = kl_table_reduce(table, fanins, &width);
    if (kind == KL_LUT)
        kl_netlist_define_lut(netlist, net, table, fanins, width);
    else
        kl_netlist_define(netlist, net, kind, fanins, width);
}

typedef struct {
    kl_pool *pool;
    kl_cover *cover;
} covering;

static kl_cube with_pin(kl_cube cube, size_t pin, bool plain)
{
    *(plain ? &cube.plain : &cube.inverted) |= (uint16_t)(1U << pin);
    return cube;
}

/* Minato and Morreale's recursion: covers all of `must` within `may`, and returns what it covered.
 */
static uint64_t cover_word(const covering *c, uint64_t must, uint64_t may, size_t width,
                           kl_cube cube)
{
    const uint64_t all = kl_table_mask(width);
    if (!(must & all))
        return 0;
    if ((may & all) == all || width == 0) {
        KL_PUSH(c->pool, *c->cover, cube);
        return all;
    }
    const size_t pin = width - 1, half = (size_t)1 << pin;
    const uint64_t must1 = must >> half, may1 = may >> half;
    const uint64_t low = cover_word(c, must & ~may1, may, pin, with_pin(cube, pin, false));
    const uint64_t high = cover_word(c, must1 & ~may, may1, pin, with_pin(cube, pin, true));
    const uint64_t both = cover_word(c, (must & ~low) | (must1 & ~high), may & may1, pin, cube);
    return low | both | (high | both) << half;
}

/* The same over several words. `room` is scratch for three tables. */
static void cover_words(const covering *c, const uint64_t *must, const uint64_t *may, size_t width,
                        kl_cube cube, uint64_t *covered, uint64_t *room)
{
    if (width <= 6) {
        *covered = cover_word(c, *must, *may, width, cube);
        return;
    }
    const size_t pin = width - 1, half = kl_table_words(pin);
    uint64_t *part = room, *within = room + half, *both = room + 2 * half, any = 0;
    for (size_t i = 0; i < 2 * half; i++)
        any |= must[i];
    if (!any) {
        memset(covered, 0, 2 * half * sizeof *covered);
        return;
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < half; i++)
            part[i] = must[side * half + i] & ~may[(1 - side) * half + i];
        cover_words(c, part, may + side * half, pin, with_pin(cube, pin, side),
                    covered + side * half, room + 3 * half);
    }
    for (size_t i = 0; i < half; i++) {
        part[i] = (must[i] & ~covered[i]) | (must[half + i] & ~covered[half + i]);
        within[i] = may[i] & may[half + i];
    }
    cover_words(c, part, within, pin, cube, both, room + 3 * half);
    for (size_t i = 0; i < half; i++) {
        covered[i] |= both[i];
        covered[half + i] |= both[i];
    }
}

void kl_table_cover(const uint64_t *table, size_t width, bool value, kl_pool *pool, kl_cover *cover)
{
    const covering c = {pool, cover};
    const uint64_t flip = -(uint64_t)!value;
    cover->count = 0;
    if (width <= 6) {
        cover_word(&c, *table ^ flip, *table ^ flip, width, (kl_cube){0});
        return;
    }
    uint64_t rows[KL_MAX_TABLE_WORDS] = {0}, covered[KL_MAX_TABLE_WORDS] = {0};
    uint64_t room[3 * KL_MAX_TABLE_WORDS] = {0};
    for (size_t word = 0; word < kl_table_words(width); word++)
        rows[word] = table[word] ^ flip;
    cover_words(&c, rows, rows, width, (kl_cube){0}, covered, room);
}
