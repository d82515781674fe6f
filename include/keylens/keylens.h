/* keylens: tells whether a locked or camouflaged netlist holds.
 *
 * Each job below does what the command of its name does, and its result holds that command's JSON.
 * The library prints nothing, installs no signal handler and keeps no global state.
 *
 * A call that can fail takes a context first and returns a status. Its last argument receives a
 * new handle, which the caller frees, or NULL after a failure. Pointers may be NULL only where that
 * is said; any other NULL is refused as bad input. Each `..._free` accepts NULL.
 *
 * A context serves one call at a time. Netlists and results never change, so threads may share
 * them, and they depend on no other handle. */
#ifndef KEYLENS_KEYLENS_H
#define KEYLENS_KEYLENS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define KEYLENS_MUST_CHECK __attribute__((warn_unused_result))
#else
#define KEYLENS_MUST_CHECK
#endif

typedef struct keylens_context keylens_context;
typedef struct keylens_netlist keylens_netlist;
typedef struct keylens_result keylens_result;

/* A search that runs out of time, or is cancelled, succeeds with its best result so far. */
typedef enum {
    KEYLENS_OK,
    KEYLENS_BAD_INPUT,   /* a file, key, option, oracle or argument is at fault */
    KEYLENS_UNAVAILABLE, /* a tool or resource is missing, or a write failed */
    KEYLENS_NO_MEMORY,
    KEYLENS_INTERNAL,
    KEYLENS_CANCELLED, /* before there was any result */
} keylens_status;

/* The command's long options without their dashes, ending with NULL, as in
 * {"scheme=xor", "bits=64", "resynthesize", NULL}. NULL gives the defaults. An option that the
 * call does not take is refused, with a list of those that it does. */
typedef const char *const *keylens_options;

/* Such as "0.2.0". */
const char *keylens_version(void);

/* ---- Contexts ---- */

/* Any may be NULL. They may be called from the job's own threads, but one at a time, and must not
 * throw or use the context. Texts last until the callback returns, and never hold key bits. */
typedef struct {
    /* What the user should know, such as that full scan is assumed. */
    void (*note)(void *data, const char *text);
    /* One line on what a long job is doing, at most ten times a second. */
    void (*progress)(void *data, const char *text);
    /* Asked as a job starts and then twenty times a second; true stops that job. */
    bool (*cancel)(void *data);
    void *data;
} keylens_callbacks;

/* Copies `callbacks`, which may be NULL. Returns NULL where memory ran out; a call that is given
 * that NULL fails with KEYLENS_NO_MEMORY and touches nothing. */
keylens_context *keylens_context_new(const keylens_callbacks *callbacks);
void keylens_context_free(keylens_context *context);

/* Why the last call failed, as `file:line: cause` where there is a place; empty if it did not.
 * Valid until the next call. For a context of NULL, "out of memory". */
const char *keylens_error(const keylens_context *context);

/* ---- Netlists and keys ----
 *
 * A key is a text of 0s and 1s in the order of the key inputs, or `@FILE`. A file is written whole
 * or not at all, and never over an input of the call. */

/* Each reads Verilog, BENCH, BLIF or AIGER, plain or gzipped. Options: key-prefix, liberty,
 * include, top, camo. In a locked file, inputs such as `key[0]` count as the key too. */
KEYLENS_MUST_CHECK keylens_status keylens_read(keylens_context *context, const char *path,
                                               keylens_options options, keylens_netlist **netlist);
KEYLENS_MUST_CHECK keylens_status keylens_read_locked(keylens_context *context, const char *path,
                                                      keylens_options options,
                                                      keylens_netlist **netlist);
void keylens_netlist_free(keylens_netlist *netlist);

/* The suffix of `path` names the format. Option: plain-gates. */
KEYLENS_MUST_CHECK keylens_status keylens_write(keylens_context *context,
                                                const keylens_netlist *netlist, const char *path,
                                                keylens_options options);

/* Writes the result's key, with mode 0600. */
KEYLENS_MUST_CHECK keylens_status keylens_write_key(keylens_context *context,
                                                    const keylens_result *result, const char *path);

/* The circuit as `key` unlocks it, simplified. */
KEYLENS_MUST_CHECK keylens_status keylens_unlock(keylens_context *context,
                                                 const keylens_netlist *locked, const char *key,
                                                 keylens_netlist **unlocked);

/* Under full scan: flip-flops follow the data inputs, and their next states follow the outputs. */
typedef enum { KEYLENS_INPUTS, KEYLENS_OUTPUTS, KEYLENS_KEY_INPUTS } keylens_pins;

size_t keylens_pin_count(const keylens_netlist *netlist, keylens_pins pins);

/* A flip-flop's two pins bear the name of its output. NULL past the end. */
const char *keylens_pin_name(const keylens_netlist *netlist, keylens_pins pins, size_t index);

/* ---- Oracles ---- */

/* Up to 512 patterns. Each is a row of bytes, 0 or 1, in the order of the locked netlist's pins. */
typedef struct {
    size_t patterns, input_count, output_count;
    const uint8_t *inputs; /* `patterns` rows of `input_count` */
    uint8_t *outputs;      /* room for `patterns` rows of `output_count` */
} keylens_batch;

/* The working chip, which attacks may only query. Zero it, and set one of the first four. */
typedef struct {
    const keylens_netlist *original;
    const char *key;     /* the locked netlist under this key */
    const char *command; /* a shell command, as for --oracle-cmd */
    /* Fills in the outputs; false fails the job. The job's threads call it one at a time, though
     * perhaps beside a callback of the context. With this or a command, nothing can be proved. */
    bool (*query)(void *data, const keylens_batch *batch);
    void *data;
    bool match_by_position; /* pairs the original's ports by their order, not by their names */
} keylens_oracle;

/* ---- Jobs ----
 *
 * All but info and predict take the options `time` and `threads`. */

KEYLENS_MUST_CHECK keylens_status keylens_info(keylens_context *context,
                                               const keylens_netlist *netlist,
                                               keylens_result **result);

/* Needs `scheme`, and `bits` or `scale`; an original that is locked already needs its `key`. The
 * result holds the locked netlist and the only copy of its key. */
KEYLENS_MUST_CHECK keylens_status keylens_lock(keylens_context *context,
                                               const keylens_netlist *original,
                                               keylens_options options, keylens_result **result);

/* `oracle` may be NULL where the option `true-key` is given. A wrong key is no failure: look at
 * the field `equivalent`. */
KEYLENS_MUST_CHECK keylens_status keylens_verify(keylens_context *context,
                                                 const keylens_netlist *locked,
                                                 const keylens_oracle *oracle, const char *key,
                                                 keylens_options options, keylens_result **result);

/* `oracle` may be NULL. The result holds the best key and the best circuit, where there are any.
 * For an audit, the option `report=FILE.html` writes the page too. */
KEYLENS_MUST_CHECK keylens_status keylens_attack(keylens_context *context,
                                                 const keylens_netlist *locked,
                                                 const keylens_oracle *oracle, const char *attack,
                                                 keylens_options options, keylens_result **result);
KEYLENS_MUST_CHECK keylens_status keylens_audit(keylens_context *context,
                                                const keylens_netlist *locked,
                                                const keylens_oracle *oracle,
                                                keylens_options options, keylens_result **result);

/* Estimates an audit's label at once. */
KEYLENS_MUST_CHECK keylens_status keylens_predict(keylens_context *context,
                                                  const keylens_netlist *locked,
                                                  keylens_options options, keylens_result **result);

/* Unless the option `estimate` is given, the result holds the winner and its key. The option
 * `report=FILE.html` writes the page too. */
KEYLENS_MUST_CHECK keylens_status keylens_recommend(keylens_context *context,
                                                    const keylens_netlist *original,
                                                    keylens_options options,
                                                    keylens_result **result);

/* Needs `max-overhead`. The result holds the best protection and its key, also where none resisted:
 * look at the field `verdict`. The option `report=FILE.html` writes the last audit's page too. */
KEYLENS_MUST_CHECK keylens_status keylens_harden(keylens_context *context,
                                                 const keylens_netlist *original,
                                                 keylens_options options, keylens_result **result);

/* `data` lists files and folders, and ends with NULL. Needs `output=FILE`. A training that stops
 * early leaves a checkpoint, from which the option `resume` goes on. */
KEYLENS_MUST_CHECK keylens_status keylens_train(keylens_context *context, const char *model,
                                                const char *const *data, keylens_options options,
                                                keylens_result **result);

/* `path` names a plan, or results to export. Each job of a plan runs in a forked process. */
KEYLENS_MUST_CHECK keylens_status keylens_study(keylens_context *context, const char *path,
                                                keylens_options options, keylens_result **result);

/* ---- Results ----
 *
 * What these return lasts as long as the result. Each accepts a result of NULL. */

void keylens_result_free(keylens_result *result);

/* The object that the command prints with --json. */
const char *keylens_result_json(const keylens_result *result);

/* One value of it, by a path such as "verdict" or "attacks.0.seconds". What is absent, null or of
 * the other type gives NULL or NAN. As a number, true is 1, false is 0 and a list is its length;
 * so test a proof with `== 1`. */
const char *keylens_result_text(const keylens_result *result, const char *path);
double keylens_result_number(const keylens_result *result, const char *path);

/* The key and the netlist that the job made or recovered, or NULL. Do not free them. */
const char *keylens_result_key(const keylens_result *result);
const keylens_netlist *keylens_result_netlist(const keylens_result *result);

#ifdef __cplusplus
}
#endif

#endif
