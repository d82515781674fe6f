#include "report/page.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include <sha2.h>

#include "base/file.h"
#include "version.h"

enum { MAX_NAME_LETTERS = 120 };

static const unsigned char style[] = {
#include "page_style.inc"
    0};

/* A pipe can be read only once, so it gets no hash. */
static const char *digest_of(const char *path, kl_pool *pool)
{
    struct stat facts;
    char *digest = KL_NEW(pool, char, SHA256_DIGEST_STRING_LENGTH);
    return digest && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? SHA256File(path, digest)
                                                                       : NULL;
}

kl_status kl_page_prepare(kl_page *page, kl_pool *pool, kl_error *err)
{
    page->digests = KL_NEW(pool, const char *, page->inputs.count);
    for (size_t i = 0; page->digests && i < page->inputs.count; i++)
        page->digests[i] = digest_of(page->inputs.at[i], pool);
    return pool->failed ? kl_no_memory(err) : KL_OK;
}

static void write_head(kl_markup *m, const kl_page_content *content)
{
    const char *subject = content->subject ? kl_escape(m, basename(content->subject)) : "A netlist";
    kl_put(m,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" "
           "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
           "<link rel=\"icon\" href=\"data:,\">\n<title>%s: %s</title>\n<style>\n%s</style>\n"
           "</head>\n<body>\n<header><p class=\"brand\">keylens <span>%s</span></p>\n"
           "<h1>%s</h1></header>\n<main>\n",
           content->kind, subject, style, content->kind, subject);
}

static void write_origin(kl_markup *m, const kl_page *page, const kl_page_content *content)
{
    char date[32];
    struct tm parts;
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d %H:%M UTC", gmtime_r(&now, &parts));
    kl_page_section(m, "origin", "To repeat this run");
    if (page->command)
        kl_put(m, "<pre>%s</pre>\n", kl_escape(m, page->command));
    kl_put(m, "<dl>\n<dt>Version</dt><dd>keylens " KL_VERSION "</dd>\n");
    if (content->settings)
        kl_put(m, "<dt>Settings</dt><dd>%s</dd>\n", kl_escape(m, content->settings));
    kl_put(m, "<dt>Written</dt><dd>%s</dd>\n", date);
    for (size_t i = 0; i < page->inputs.count; i++)
        kl_put(m,
               "<dt>Input</dt><dd><code>%s</code><br><small>SHA-256 <code>%s</code></small></dd>\n",
               kl_escape(m, page->inputs.at[i]),
               page->digests[i] ? page->digests[i] : "none: it is not a regular file");
    kl_put(m, "</dl>\n</section>\n</main>\n</body>\n</html>\n");
}

static kl_status write_markup(kl_markup *m, const kl_page *page, const kl_page_content *content,
                              kl_error *err)
{
    write_head(m, content);
    KL_TRY(content->body(m, content->context, err));
    write_origin(m, page, content);
    return m->pool.failed ? kl_no_memory(err) : KL_OK;
}

kl_status kl_page_write(const kl_page *page, const kl_page_content *content, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_output_open(&out, page->path, page->show_key ? KL_MODE_SECRET : KL_MODE_PUBLIC, err));
    KL_MARKUP(m, out.stream);
    /* The caller's locale may write decimal commas, which would break the coordinates. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return kl_no_memory(err);
    locale_t callers = uselocale(plain);
    const kl_status status = write_markup(&m, page, content, err);
    freelocale(uselocale(callers));
    return status == KL_OK ? kl_output_commit(&out, err) : status;
}

void kl_page_section(kl_markup *m, const char *id, const char *heading)
{
    kl_put(m, "</section>\n<section id=\"%s\">\n<h2>%s</h2>\n", id, heading);
}

void kl_page_banner(kl_markup *m, kl_verdict verdict, const char *word, const char *headline)
{
    kl_put(m,
           "<section id=\"verdict\" class=\"%s\">\n<p class=\"word\">%s</p>\n"
           "<p class=\"headline\">%s</p>\n",
           kl_verdict_name(verdict), word, headline);
}

void kl_page_table(kl_markup *m, const char *headings)
{
    kl_put(m, "<div class=\"scroll\"><table>\n<thead><tr>");
    for (const char *next = headings; *next; next += *next == '|') {
        const bool numbers = *next == '#';
        next += numbers;
        const int length = (int)strcspn(next, "|");
        kl_put(m, "<th%s>%.*s</th>", numbers ? " class=\"n\"" : "", length, next);
        next += length;
    }
    kl_put(m, "</tr></thead>\n<tbody>\n");
}

void kl_page_table_end(kl_markup *m)
{
    kl_put(m, "</tbody></table></div>\n");
}

/* Only none is shown as 0%, and only all as 100%. */
const char *kl_page_percent(kl_markup *m, double share)
{
    const double size = fabs(share);
    if (isnan(share))
        return "&ndash;";
    if (share > 0.999 && share < 1)
        return "&gt;99.9%";
    if (share > 0 && share < 1e-5)
        return "&lt;0.001%";
    return size >= 1      ? kl_phrase(m, "%.0f%%", 100 * share)
           : size >= 0.01 ? kl_phrase(m, "%.1f%%", 100 * share)
                          : kl_phrase(m, "%.2g%%", 100 * share);
}

const char *kl_page_count(kl_markup *m, double count)
{
    if (!(count >= 0 && count < (double)INT64_MAX))
        return "&ndash;";
    const char *tail = "";
    long long rest = llround(count);
    for (; rest >= 1000; rest /= 1000)
        tail = kl_phrase(m, ",%03lld%s", rest % 1000, tail);
    return kl_phrase(m, "%lld%s", rest, tail);
}

const char *kl_page_seconds(kl_markup *m, double seconds)
{
    return isnan(seconds)     ? "&ndash;"
           : seconds < 0.001  ? "&lt;1&nbsp;ms"
           : seconds < 0.9995 ? kl_phrase(m, "%.0f&nbsp;ms", 1000 * seconds)
           : seconds < 100    ? kl_phrase(m, "%.3g&nbsp;s", seconds)
                              : kl_phrase(m, "%s&nbsp;s", kl_page_count(m, seconds));
}

const char *kl_page_things(kl_markup *m, size_t count, const char *noun)
{
    return kl_phrase(m, "%s %s%s", kl_page_count(m, (double)count), noun, count == 1 ? "" : "s");
}

const char *kl_page_bar(kl_markup *m, double share, const char *tone, const char *text)
{
    if (isnan(share))
        return "&ndash;";
    return kl_phrase(m, "<span class=\"bar %s\"><i style=\"width:%.1f%%\"></i></span>%s", tone,
                     100 * fmin(share, 1), text);
}

const char *kl_page_badge(kl_markup *m, kl_verdict verdict)
{
    const char *name = kl_verdict_name(verdict);
    return kl_phrase(m, "<span class=\"badge %s\">%s</span>", name, name);
}

const char *kl_page_name(kl_markup *m, const char *name)
{
    return name ? kl_phrase(m, "<code>%s</code>", kl_escape_short(m, name, MAX_NAME_LETTERS))
                : "<em>unnamed</em>";
}

void kl_page_legend(kl_markup *m, const char *tone, const char *text)
{
    kl_put(m, "<span><i class=\"%s\"></i>%s</span>\n", tone, text);
}

void kl_page_figure(kl_markup *m, const char *value, const char *label)
{
    kl_put(m, "<li><b>%s</b>%s</li>\n", value, label);
}

const char *kl_page_prose(kl_markup *m, const char *text)
{
    const char *done = "", *rest = kl_escape(m, text);
    for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
         rest = close + 1)
        done = kl_phrase(m, "%s%.*s<code>%.*s</code>", done, (int)(open - rest), rest,
                         (int)(close - open - 1), open + 1);
    return kl_phrase(m, "%s%s", done, rest);
}
