#include "formats/cells/builtin.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/cells/cell_text.h"

static void set_control(kl_cell_text *cell, kl_word name, kl_word function)
{
    static const char *const names[KL_CONTROL_COUNT] = {":next", ":clock", ":clear", ":preset"};
    cell->state = kl_word_of("IQ");
    if (kl_word_is(name, ":enable")) {
        cell->latch = true;
        cell->controls[KL_CLOCK] = function;
    }
    for (kl_control control = 0; control < KL_CONTROL_COUNT; control++)
        if (kl_word_is(name, names[control]))
            cell->controls[control] = function;
}

void kl_library_add_line(kl_library *library, const char *name, double area, const char *line)
{
    KL_SCRATCH(scratch);
    kl_cell_text cell = {.name = kl_word_of(name), .area = area};
    while (*line) {
        const size_t length = strcspn(line, " ");
        kl_pin_text pin = {.name = {line, strcspn(line, " =")}};
        if (pin.name.length < length) {
            pin.function = (kl_word){line + pin.name.length + 1, length - pin.name.length - 1};
            pin.role = KL_PIN_OUTPUT;
        }
        if (*line == ':')
            set_control(&cell, pin.name, pin.function);
        else
            KL_PUSH(&scratch, cell.pins, pin);
        line += length + (line[length] == ' ');
    }
    library->pool.failed |= scratch.failed;
    kl_library_add(library, &cell);
}

#define Q_QN "Q=IQ QN=!IQ :clock=CK "
#define SCAN ":next=(SE&SI)|(!SE&D)"

/* Each family has a cell NAME_Xn for n = 1, 2, 4, ... up to its strongest. */
static const struct {
    const char *name;
    unsigned strongest;
    const char *line;
} nangate45[] = {
    {"INV", 32, "A ZN=!A"},
    {"BUF", 32, "A Z=A"},
    {"CLKBUF", 2, "A Z=A"},
    {"LOGIC0", 1, "Z=0"},
    {"LOGIC1", 1, "Z=1"},
    {"AND2", 4, "A1 A2 ZN=A1&A2"},
    {"AND3", 4, "A1 A2 A3 ZN=A1&A2&A3"},
    {"AND4", 4, "A1 A2 A3 A4 ZN=A1&A2&A3&A4"},
    {"NAND2", 4, "A1 A2 ZN=!(A1&A2)"},
    {"NAND3", 4, "A1 A2 A3 ZN=!(A1&A2&A3)"},
    {"NAND4", 4, "A1 A2 A3 A4 ZN=!(A1&A2&A3&A4)"},
    {"OR2", 4, "A1 A2 ZN=A1|A2"},
    {"OR3", 4, "A1 A2 A3 ZN=A1|A2|A3"},
    {"OR4", 4, "A1 A2 A3 A4 ZN=A1|A2|A3|A4"},
    {"NOR2", 4, "A1 A2 ZN=!(A1|A2)"},
    {"NOR3", 4, "A1 A2 A3 ZN=!(A1|A2|A3)"},
    {"NOR4", 4, "A1 A2 A3 A4 ZN=!(A1|A2|A3|A4)"},
    {"XOR2", 2, "A B Z=A^B"},
    {"XNOR2", 2, "A B ZN=!(A^B)"},
    {"MUX2", 2, "A B S Z=(A&!S)|(B&S)"},
    {"AOI21", 4, "A B1 B2 ZN=!(A|B1&B2)"},
    {"AOI22", 4, "A1 A2 B1 B2 ZN=!(A1&A2|B1&B2)"},
    {"AOI211", 4, "A B C1 C2 ZN=!(A|B|C1&C2)"},
    {"AOI221", 4, "A B1 B2 C1 C2 ZN=!(A|B1&B2|C1&C2)"},
    {"AOI222", 4, "A1 A2 B1 B2 C1 C2 ZN=!(A1&A2|B1&B2|C1&C2)"},
    {"OAI21", 4, "A B1 B2 ZN=!(A&(B1|B2))"},
    {"OAI22", 4, "A1 A2 B1 B2 ZN=!((A1|A2)&(B1|B2))"},
    {"OAI33", 1, "A1 A2 A3 B1 B2 B3 ZN=!((A1|A2|A3)&(B1|B2|B3))"},
    {"OAI211", 4, "A B C1 C2 ZN=!(A&B&(C1|C2))"},
    {"OAI221", 4, "A B1 B2 C1 C2 ZN=!(A&(B1|B2)&(C1|C2))"},
    {"OAI222", 4, "A1 A2 B1 B2 C1 C2 ZN=!((A1|A2)&(B1|B2)&(C1|C2))"},
    {"HA", 1, "A B CO=A&B S=A^B"},
    {"FA", 1, "A B CI CO=A&B|CI&(A|B) S=A^B^CI"},
    {"DFF", 2, "D CK " Q_QN ":next=D"},
    {"DFFR", 2, "D RN CK " Q_QN ":clear=!RN :next=D"},
    {"DFFS", 2, "D SN CK " Q_QN ":preset=!SN :next=D"},
    {"DFFRS", 2, "D RN SN CK " Q_QN ":clear=!RN :preset=!SN :next=D"},
    {"SDFF", 2, "D SE SI CK " Q_QN SCAN},
    {"SDFFR", 2, "D RN SE SI CK " Q_QN ":clear=!RN " SCAN},
    {"SDFFS", 2, "D SE SI SN CK " Q_QN ":preset=!SN " SCAN},
    {"SDFFRS", 2, "D RN SE SI SN CK " Q_QN ":clear=!RN :preset=!SN " SCAN},
    {"DLH", 2, "D G Q=IQ :enable=G :next=D"},
    {"DLL", 2, "D GN Q=IQ :enable=!GN :next=D"},
    {"CLKGATE", 8, "CK E GCK=CK&IQ :enable=!CK :next=E"},
    {"CLKGATETST", 8, "CK E SE GCK=CK&IQ :enable=!CK :next=E|SE"},
    {"FILLCELL", 32, ""},
    {"ANTENNA", 1, "A"},
};

void kl_library_add_nangate45(kl_library *library)
{
    for (size_t i = 0; i < KL_COUNT(nangate45); i++)
        for (unsigned drive = 1; drive <= nangate45[i].strongest; drive *= 2) {
            char name[32];
            snprintf(name, sizeof name, "%s_X%u", nangate45[i].name, drive);
            kl_library_add_line(library, name, 0, nangate45[i].line);
        }
    kl_library_add_line(library, "CLKBUF_X3", 0, "A Z=A");
}

#define CLOCKED "Q=IQ :clock=%c "
#define RESET ":clear=%r&!%v :preset=%r&%v "
#define SET_RESET ":clear=%r :preset=%s "
#define ENABLED "(%e&D|!%e&IQ)"

/* A small letter in a name stands for N or P, the polarity of that pin, and v for 0 or 1. */
static const struct {
    const char *name, *line;
} yosys[] = {
    {"$_BUF_", "A Y=A"},
    {"$_NOT_", "A Y=!A"},
    {"$_AND_", "A B Y=A&B"},
    {"$_NAND_", "A B Y=!(A&B)"},
    {"$_OR_", "A B Y=A|B"},
    {"$_NOR_", "A B Y=!(A|B)"},
    {"$_XOR_", "A B Y=A^B"},
    {"$_XNOR_", "A B Y=!(A^B)"},
    {"$_ANDNOT_", "A B Y=A&!B"},
    {"$_ORNOT_", "A B Y=A|!B"},
    {"$_MUX_", "A B S Y=A&!S|B&S"},
    {"$_NMUX_", "A B S Y=!(A&!S|B&S)"},
    {"$_MUX4_", "A B C D S T Y=(A&!S|B&S)&!T|(C&!S|D&S)&T"},
    {"$_AOI3_", "A B C Y=!(A&B|C)"},
    {"$_OAI3_", "A B C Y=!((A|B)&C)"},
    {"$_AOI4_", "A B C D Y=!(A&B|C&D)"},
    {"$_OAI4_", "A B C D Y=!((A|B)&(C|D))"},
    {"$_FF_", "D Q=IQ :next=D"},
    {"$_DFF_c_", "D C " CLOCKED ":next=D"},
    {"$_DFFE_ce_", "D C E " CLOCKED ":next=" ENABLED},
    {"$_DFF_crv_", "D C R " CLOCKED RESET ":next=D"},
    {"$_DFFE_crve_", "D C R E " CLOCKED RESET ":next=" ENABLED},
    {"$_DFFSR_csr_", "C S R D " CLOCKED SET_RESET ":next=D"},
    {"$_DFFSRE_csre_", "C S R E D " CLOCKED SET_RESET ":next=" ENABLED},
    {"$_SDFF_crv_", "D C R " CLOCKED ":next=%r&%v|!%r&D"},
    {"$_SDFFE_crve_", "D C R E " CLOCKED ":next=%r&%v|!%r&" ENABLED},
    {"$_SDFFCE_crve_", "D C R E " CLOCKED ":next=%e&(%r&%v|!%r&D)|!%e&IQ"},
    {"$_DLATCH_e_", "E D Q=IQ :enable=%e :next=D"},
    {"$_DLATCH_erv_", "E R D Q=IQ :enable=%e " RESET ":next=D"},
    {"$_DLATCHSR_esr_", "E S R D Q=IQ :enable=%e " SET_RESET ":next=D"},
};

/* `choice` has a bit for each small letter of the name, from the left. */
static void add_variant(kl_library *library, const char *pattern, const char *template,
                        unsigned choice)
{
    char name[32] = {0}, line[160] = {0}, *end = line;
    bool high['z' + 1] = {0};
    for (size_t i = 0; pattern[i]; i++) {
        name[i] = pattern[i];
        if (islower((unsigned char)pattern[i])) {
            high[(size_t)pattern[i]] = choice & 1;
            name[i] = (pattern[i] == 'v' ? "01" : "NP")[choice & 1];
            choice >>= 1;
        }
    }
    for (const char *at = template; *at; at++) {
        if (*at != '%') {
            *end++ = *at;
        } else if (*++at == 'v') {
            *end++ = high['v'] ? '1' : '0';
        } else {
            if (!high[(size_t)*at])
                *end++ = '!';
            *end++ = (char)toupper(*at);
        }
    }
    kl_library_add_line(library, name, 0, line);
}

void kl_library_add_yosys(kl_library *library)
{
    for (size_t i = 0; i < KL_COUNT(yosys); i++) {
        unsigned variants = 1;
        for (const char *at = yosys[i].name; *at; at++)
            variants *= islower((unsigned char)*at) ? 2 : 1;
        for (unsigned choice = 0; choice < variants; choice++)
            add_variant(library, yosys[i].name, yosys[i].line, choice);
    }
}
