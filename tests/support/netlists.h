/* Netlists for the tests of formats, and an evaluator that shares no code with the library's. */
#ifndef TESTS_SUPPORT_NETLISTS_H
#define TESTS_SUPPORT_NETLISTS_H

#include "base/random.h"
#include "formats/formats.h"
#include "support/check.h"

#define TINY_LIBRARY SOURCE_DIR "/tests/data/tiny.lib"
#define OSU_LIBRARY "/usr/share/qflow/tech/osu035/osu035_stdcells.lib"

#define STRINGS(...) \
    ((kl_strings){(const char *[]){__VA_ARGS__}, KL_COUNT(((const char *[]){__VA_ARGS__}))})

/* Parses `text` as the file `name`. */
kl_status parse_text(const char *name, const char *text, const kl_format_options *options,
                     kl_netlist *netlist, kl_error *err);

/* Gates of every kind and width over the inputs i0, i1, ..., some keys and some flip-flops. */
void draw_netlist(kl_random *random, size_t keys, size_t flops, kl_netlist *netlist);

/* The two agree on 512 random patterns in each output, and in each flip-flop's data and, with
 * `controls`, its other pins. Ports pair by position and must agree in name; flip-flops pair by
 * name. `key`, unless NULL, holds the first netlist's key inputs, which the second then lacks. */
void assert_same_circuit(const kl_netlist *first, const uint8_t *key, const kl_netlist *second,
                         bool controls);

/* ABC proves two files in the scratch folder equivalent, pairing their ports by name. */
void assert_abc_proves(const char *first, const char *second);

/* Runs a shell command that must succeed, and returns its output. */
#define assert_runs(...) output_of_success(run_shell(__VA_ARGS__))
char *output_of_success(run_result result);

#endif
