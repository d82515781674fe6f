/* What a command printed: its refusal, or its JSON. */
#ifndef TESTS_SUPPORT_RUNS_H
#define TESTS_SUPPORT_RUNS_H

#include <jansson.h>

#include "support/check.h"

void assert_fails(run_result result, int code, const char *cause);

/* These fail the test where the text is not JSON, or the field has another type. */
json_t *json_in(const char *text);
const char *text_in(const json_t *object, const char *field);
double number_in(const json_t *object, const char *field);

#endif
