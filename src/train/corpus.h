/* The unlocked circuits that a model learns from. */
#ifndef KL_TRAIN_CORPUS_H
#define KL_TRAIN_CORPUS_H

#include "formats/formats.h"

/* Starts as {0}. */
typedef struct {
    kl_pool pool;
    KL_VECTOR(kl_netlist) circuits;
    kl_ids family_of_circuit;
    kl_names families; /* a family is a file's name up to its first dot */
} kl_corpus;

#define KL_CORPUS(name) KL_AUTO(kl_corpus_free) kl_corpus name = {0}

/* Reads one more circuit, or the netlists in a folder in the order of their names. Refuses a locked
 * circuit, and a file that the corpus already holds. */
kl_status kl_corpus_add(kl_corpus *corpus, const char *path, const kl_format_options *options,
                        kl_error *err);
void kl_corpus_free(kl_corpus *corpus);

bool kl_corpus_holds(const kl_corpus *corpus, const char *path);

/* The gates that reach an output, in all circuits. */
size_t kl_corpus_gates(const kl_corpus *corpus);

#endif
