#include "formats/key.h"

#include <ctype.h>
#include <string.h>

#include "netlist/simplify.h"

static const char *after_label(const char *text)
{
    if (strncasecmp(text, "key", 3) != 0)
        return text;
    const char *sign = text + 3 + strspn(text + 3, " \t");
    return *sign == '=' ? sign + 1 : text;
}

/* `path` is NULL for digits given directly. */
static kl_status parse(const char *text, const char *path, uint8_t *key, size_t bits, kl_error *err)
{
    size_t count = 0, line = 1;
    for (const char *c = text; *c; c++) {
        if (!count)
            c = after_label(c);
        if (*c == '#')
            c += strcspn(c, "\r\n");
        if (!*c)
            break;
        line += *c == '\n';
        if (isspace((unsigned char)*c))
            continue;
        if (*c != '0' && *c != '1')
            return kl_fail_at(err, path, line, "a key holds only the digits 0 and 1%s",
                              path ? "" : "; name a key file as @FILE");
        if (count < bits)
            key[count] = *c == '1';
        count++;
    }
    if (count != bits)
        return kl_fail_at(err, path, 1, "the key has %zu bits, but the netlist has %zu key inputs",
                          count, bits);
    return KL_OK;
}

kl_status kl_key_read(const char *argument, size_t bits, kl_pool *pool, uint8_t **key,
                      kl_error *err)
{
    *key = KL_NEW(pool, uint8_t, bits);
    if (!*key)
        return kl_no_memory(err);
    if (*argument != '@')
        return parse(argument, NULL, *key, bits, err);
    KL_SCRATCH(scratch);
    kl_text text;
    const char *path = argument + 1;
    KL_TRY(kl_file_read(path, &scratch, &text, err));
    KL_TRY(kl_text_check(&text, path, err));
    return parse(text.bytes, path, *key, bits, err);
}

char *kl_key_text(const uint8_t *key, size_t bits, kl_pool *pool)
{
    char *text = KL_NEW(pool, char, bits + 1);
    for (size_t i = 0; text && i < bits; i++)
        text[i] = (char)('0' + key[i]);
    return text;
}

kl_status kl_key_print(const uint8_t *key, size_t bits, const char *path, kl_output *out,
                       kl_error *err)
{
    KL_SCRATCH(scratch);
    const char *text = kl_key_text(key, bits, &scratch);
    if (!text)
        return kl_no_memory(err);
    KL_TRY(kl_output_open(out, path, KL_MODE_SECRET, err));
    fprintf(out->stream, "%s\n", text);
    return KL_OK;
}

kl_status kl_key_write(const uint8_t *key, size_t bits, const char *path, kl_error *err)
{
    KL_AUTO(kl_output_discard) kl_output out = {0};
    KL_TRY(kl_key_print(key, bits, path, &out, err));
    return kl_output_commit(&out, err);
}

kl_status kl_key_unlock(const kl_netlist *locked, const char *argument,
                        const kl_format_options *options, kl_netlist *unlocked, kl_error *err)
{
    if (!locked->keys.count)
        return kl_fail_at(err, locked->path, 0, "has no key inputs for --key; see --key-prefix");
    KL_SCRATCH(scratch);
    uint8_t *key;
    KL_TRY(kl_key_read(argument, locked->keys.count, &scratch, &key, err));
    KL_TRY(kl_netlist_apply_key(locked, key, unlocked, err));
    if (unlocked->feedback.count)
        kl_notify(options, NULL, "loops remain under this key");
    return KL_OK;
}
