#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "formats/key.h"
#include "report/dump.h"

static bool fill(keylens_result *result, const kl_goods *goods, kl_error *err)
{
    kl_pool *pool = &result->pool;
    result->json = kl_json_dump(result->object, pool);
    if (goods->key) {
        result->key = kl_pool_copy(pool, goods->key, goods->key_bits, 1);
        result->key_bits = goods->key_bits;
        result->key_text = kl_key_text(goods->key, goods->key_bits, pool);
    }
    return result->json && !pool->failed &&
           (!goods->netlist ||
            kl_netlist_hand_over(goods->netlist, &result->netlist, err) == KL_OK);
}

kl_status kl_result_hand_over(kl_goods goods, keylens_result **result, kl_error *err)
{
    json_auto_t *object = goods.object;
    keylens_result *made = object ? calloc(1, sizeof *made) : NULL;
    if (made)
        made->object = json_incref(object);
    if (made && fill(made, &goods, err)) {
        *result = made;
        return KL_OK;
    }
    keylens_result_free(made);
    return kl_no_memory(err);
}

void keylens_result_free(keylens_result *result)
{
    if (!result)
        return;
    json_decref(result->object);
    keylens_netlist_free(result->netlist);
    kl_pool_free(&result->pool);
    free(result);
}

static const json_t *value_at(const keylens_result *result, const char *path)
{
    const json_t *value = result && path ? result->object : NULL;
    while (value && *path) {
        const size_t length = strcspn(path, ".");
        if (json_is_array(value) && length && strspn(path, "0123456789") == length)
            value = json_array_get(value, strtoul(path, NULL, 10));
        else
            value = json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return value;
}

const char *keylens_result_json(const keylens_result *result)
{
    return result ? result->json : NULL;
}

const char *keylens_result_text(const keylens_result *result, const char *path)
{
    return json_string_value(value_at(result, path));
}

double keylens_result_number(const keylens_result *result, const char *path)
{
    const json_t *value = value_at(result, path);
    if (json_is_array(value))
        return (double)json_array_size(value);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *keylens_result_key(const keylens_result *result)
{
    return result ? result->key_text : NULL;
}

const keylens_netlist *keylens_result_netlist(const keylens_result *result)
{
    return result ? result->netlist : NULL;
}

static kl_status write_key(kl_call *call, const keylens_result *result, const char *path,
                           kl_error *err)
{
    KL_NEED(result);
    KL_NEED(path);
    if (!result->key)
        return kl_fail(err, KL_BAD_INPUT, "%s: the result holds no key", call->name);
    const char *source = result->netlist ? result->netlist->netlist.path : NULL;
    KL_TRY(kl_values_check_output(&call->values, &source, 1, path, err));
    return kl_key_write(result->key, result->key_bits, path, err);
}

keylens_status keylens_write_key(keylens_context *context, const keylens_result *result,
                                 const char *path)
{
    KL_CALL(context, write_key(call, result, path, err));
}
