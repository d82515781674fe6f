#include "report/page_options.h"

#include <string.h>

#include "base/shell.h"

const kl_option kl_page_options[] = {
    {"report", KL_OPT_OUTPUT, "FILE.html", .help = "write a page that shows the results"},
    {0},
};

const kl_option kl_page_key_options[] = {
    {"report-key", KL_OPT_FLAG, .help = "let the page show the key; only you can then read it"},
    {0},
};

/* An oracle's command may well hold the key that it runs under. */
static const char *shown_value(const kl_value *value, bool seed_is_secret)
{
    const kl_option *option = value->option;
    if (option->type == KL_OPT_KEY && *value->text != '@')
        return "BITS";
    const bool secret =
        strcmp(option->name, "oracle-cmd") == 0 || (option->type == KL_OPT_SEED && seed_is_secret);
    return secret ? option->value : value->text;
}

static const char *command_line(const kl_invocation *call, bool show_key, kl_pool *pool)
{
    const char *line = kl_pool_printf(pool, "keylens %s", call->command);
    for (size_t i = 0; line && i < call->operands.count; i++)
        line = kl_pool_printf(pool, "%s %s", line, kl_shell_word(call->operands.at[i], pool));
    for (size_t i = 0; line && i < call->values->count; i++) {
        const kl_value *value = &call->values->at[i];
        const char *text = show_key ? value->text : shown_value(value, call->seed_is_secret);
        line = value->option->type == KL_OPT_FLAG
                   ? kl_pool_printf(pool, "%s --%s", line, value->option->name)
                   : kl_pool_printf(pool, "%s --%s %s", line, value->option->name,
                                    kl_shell_word(text, pool));
    }
    return line;
}

static kl_strings input_files(const kl_invocation *call, kl_pool *pool)
{
    KL_VECTOR(const char *) paths = {0};
    for (size_t i = 0; i < call->operands.count; i++)
        KL_PUSH(pool, paths, call->operands.at[i]);
    for (size_t i = 0; i < call->values->count; i++)
        if (call->values->at[i].option->type == KL_OPT_INPUT)
            KL_PUSH(pool, paths, call->values->at[i].text);
    return (kl_strings){paths.at, paths.count};
}

kl_status kl_page_read(const kl_invocation *call, kl_pool *pool, kl_page *page, kl_error *err)
{
    *page = (kl_page){.path = kl_values_text(call->values, "report"),
                      .show_key = kl_values_text(call->values, "report-key") != NULL};
    if (!page->path)
        return page->show_key ? kl_fail(err, KL_BAD_INPUT, "--report-key needs --report") : KL_OK;
    page->command = command_line(call, page->show_key, pool);
    page->inputs = input_files(call, pool);
    return kl_page_prepare(page, pool, err);
}
