/* The frame of a report: one HTML file with no script, which loads nothing. */
#ifndef KL_REPORT_PAGE_H
#define KL_REPORT_PAGE_H

#include "draw/markup.h"
#include "formats/options.h"
#include "judge/verdict.h"

typedef struct {
    const char *path;
    bool show_key;        /* the page may give the key away, and is for its owner's eyes only */
    const char *command;  /* repeats the run; shown as it is, and may be NULL */
    kl_strings inputs;    /* files to list with their hashes; a short key's hash gives it away */
    const char **digests; /* set by kl_page_prepare */
} kl_page;

/* Call before the job: hashes the inputs into `pool`. */
kl_status kl_page_prepare(kl_page *page, kl_pool *pool, kl_error *err);

typedef struct {
    const char *kind, *subject; /* for the title: a word such as "Audit", and a path or NULL */
    kl_status (*body)(kl_markup *m, const void *context, kl_error *err);
    const void *context;
    const char *settings; /* of the run, in one line of plain text; may be NULL */
} kl_page_content;

/* Writes the file whole or not at all, and ends it with what reproduces the run. */
kl_status kl_page_write(const kl_page *page, const kl_page_content *content, kl_error *err);

/* Ends the last section and starts another. The arguments here and below are markup. */
void kl_page_section(kl_markup *m, const char *id, const char *heading);

/* Opens the first section, in the colour of a verdict. */
void kl_page_banner(kl_markup *m, kl_verdict verdict, const char *word, const char *headline);

/* Opens a table. `headings` has a `|` between columns, and a `#` before one of numbers. */
void kl_page_table(kl_markup *m, const char *headings);
void kl_page_table_end(kl_markup *m);

/* An entry of a <p class="legend">, and one of a <ul class="figures">. */
void kl_page_legend(kl_markup *m, const char *tone, const char *text);
void kl_page_figure(kl_markup *m, const char *value, const char *label);

/* Pieces of markup. Each gives a dash for NAN. */
const char *kl_page_percent(kl_markup *m, double share);
const char *kl_page_count(kl_markup *m, double count);
const char *kl_page_seconds(kl_markup *m, double seconds);

/* A count with its noun, which takes an "s" but for 1. */
const char *kl_page_things(kl_markup *m, size_t count, const char *noun);

/* A bar of that share of its track, in the colour of the class `tone`, and `text` beside it. */
const char *kl_page_bar(kl_markup *m, double share, const char *tone, const char *text);

const char *kl_page_badge(kl_markup *m, kl_verdict verdict);

/* A plain message, with what it has in backquotes as code. */
const char *kl_page_prose(kl_markup *m, const char *text);

/* A user's name as code, shortened if it is very long. Accepts NULL. */
const char *kl_page_name(kl_markup *m, const char *name);

#endif
