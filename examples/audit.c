/* Locks a circuit, and asks whether the lock holds.
 *
 *     cc audit.c $(pkg-config --cflags --libs keylens) -o audit && ./audit alu.v
 */
#include <keylens/keylens.h>
#include <stdio.h>

static void show(void *data, const char *text)
{
    (void)data;
    fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv)
{
    const char *const lock_options[] = {"scheme=camo-gate", "scale=15", NULL};
    const char *const audit_options[] = {"time=30", NULL};
    const keylens_callbacks callbacks = {show, show, NULL, NULL};
    keylens_context *context = keylens_context_new(&callbacks);
    keylens_netlist *original = NULL;
    keylens_result *lock = NULL, *audit = NULL;

    keylens_status status = keylens_read(context, argc > 1 ? argv[1] : "alu.v", NULL, &original);
    if (status == KEYLENS_OK)
        status = keylens_lock(context, original, lock_options, &lock);
    if (status == KEYLENS_OK) {
        const keylens_oracle oracle = {.original = original};
        status =
            keylens_audit(context, keylens_result_netlist(lock), &oracle, audit_options, &audit);
    }
    if (status == KEYLENS_OK)
        printf("%.0f key bits: %s, since %s.\n", keylens_result_number(lock, "key_bits"),
               keylens_result_text(audit, "verdict"), keylens_result_text(audit, "reason"));
    else
        fprintf(stderr, "%s\n", keylens_error(context));

    keylens_result_free(audit);
    keylens_result_free(lock);
    keylens_netlist_free(original);
    keylens_context_free(context);
    return status != KEYLENS_OK;
}
