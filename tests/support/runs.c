#include "support/runs.h"

void assert_fails(run_result result, int code, const char *cause)
{
    assert_contains(result.err, cause);
    assert_int_equal(result.code, code);
}

json_t *json_in(const char *text)
{
    json_t *value = json_loads(text, 0, NULL);
    if (!value)
        fail_now("not JSON: %s", text);
    return value;
}

const char *text_in(const json_t *object, const char *field)
{
    if (!json_is_string(json_object_get(object, field)))
        fail_now("no text in '%s'", field);
    return json_string_value(json_object_get(object, field));
}

double number_in(const json_t *object, const char *field)
{
    if (!json_is_number(json_object_get(object, field)))
        fail_now("no number in '%s'", field);
    return json_number_value(json_object_get(object, field));
}
