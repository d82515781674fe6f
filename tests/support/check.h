/* cmocka, and assertions on keylens's own types. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/error.h"

/* cmocka 1.1 does not say that a failure never returns, which misleads the analyser. */
#define fail_now(...) \
    (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

/* Runs a call that takes `&err`, and fails with its message. */
#define assert_ok(call)                             \
    do {                                            \
        kl_error err;                               \
        if ((call) != KL_OK)                        \
            fail_now("%s: %s", #call, err.message); \
    } while (0)

/* Runs a call that takes `&err`, which must be refused as bad input with `text` in the message. */
#define assert_refused(call, text)              \
    do {                                        \
        kl_error err = {{0}};                   \
        assert_int_equal((call), KL_BAD_INPUT); \
        assert_contains(err.message, text);     \
    } while (0)

#define TEST(name) static void name(void **state __attribute__((unused)))

void assert_contains(const char *text, const char *part);

/* Strings from here stay valid until the test program ends. */
char *text_of(const char *format, ...) KL_PRINTF(1);

/* A path in a folder that is removed when the test program ends. */
char *scratch_path(const char *name);
char *write_scratch(const char *name, const char *text);
char *read_whole(const char *path);

/* A path under the shared folder; skips the test, saying so, where the file is absent. */
char *shared_path(const char *relative);

typedef struct {
    int code;
    char *out, *err;
} run_result;

/* Runs a shell command in the scratch folder, with the program under test as `keylens`. */
run_result run_shell(const char *format, ...) KL_PRINTF(1);

#endif
