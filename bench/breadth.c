/* Runs one command through the public API alone, for bench/breadth.py. It takes the command line's
 * arguments, with each option as --name=value, and prints the same JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <keylens/keylens.h>

enum { MAX_WORDS = 32 };

typedef struct {
    keylens_context *context;
    const char *operands[MAX_WORDS], *options[MAX_WORDS]; /* each ends with NULL */
    keylens_netlist *netlist, *original;
    keylens_result *result;
} job;

static void check(const job *j, keylens_status status)
{
    if (status == KEYLENS_OK)
        return;
    fprintf(stderr, "%s\n", keylens_error(j->context));
    exit(2);
}

/* Removes the option, and returns its value, or NULL where it is absent. */
static const char *take(job *j, const char *name)
{
    const size_t length = strlen(name);
    const char **option = j->options, *value = NULL;
    for (; *option; option++) {
        if (!value && strncmp(*option, name, length) == 0 && strchr("=", (*option)[length]))
            value = *option + length + ((*option)[length] == '=');
        if (value)
            option[0] = option[1];
    }
    return value;
}

static void read_first(job *j, bool locked)
{
    const char *liberty = take(j, "liberty");
    char option[4096];
    snprintf(option, sizeof option, "liberty=%s", liberty ? liberty : "");
    const char *const options[] = {liberty ? option : NULL, NULL};
    check(j, (locked ? keylens_read_locked : keylens_read)(j->context, j->operands[0], options,
                                                           &j->netlist));
}

/* NULL where there is none. */
static const keylens_oracle *read_oracle(job *j, keylens_oracle *oracle)
{
    const char *path = take(j, "oracle");
    if (path)
        check(j, keylens_read(j->context, path, NULL, &j->original));
    *oracle = (keylens_oracle){.original = j->original, .key = take(j, "oracle-key")};
    return path || oracle->key ? oracle : NULL;
}

static keylens_status convert(job *j)
{
    const char *key = take(j, "key");
    read_first(j, key != NULL);
    if (key)
        check(j, keylens_unlock(j->context, j->netlist, key, &j->original));
    return keylens_write(j->context, key ? j->original : j->netlist, take(j, "output"), NULL);
}

static keylens_status protect(job *j, const char *command)
{
    const char *path = take(j, "output");
    char key_path[4096];
    snprintf(key_path, sizeof key_path, "%s.key", path);
    read_first(j, false);
    check(j, (strcmp(command, "lock") == 0 ? keylens_lock : keylens_harden)(
                 j->context, j->netlist, j->options, &j->result));
    check(j, keylens_write(j->context, keylens_result_netlist(j->result), path, NULL));
    return keylens_write_key(j->context, j->result, key_path);
}

static keylens_status examine(job *j, const char *command)
{
    keylens_oracle room;
    read_first(j, true);
    const keylens_oracle *oracle = read_oracle(j, &room);
    const char *key = take(j, "key"), *attack = take(j, "attack");
    if (strcmp(command, "info") == 0)
        return keylens_info(j->context, j->netlist, &j->result);
    if (strcmp(command, "predict") == 0)
        return keylens_predict(j->context, j->netlist, j->options, &j->result);
    if (key)
        return keylens_verify(j->context, j->netlist, oracle, key, j->options, &j->result);
    return attack ? keylens_attack(j->context, j->netlist, oracle, attack, j->options, &j->result)
                  : keylens_audit(j->context, j->netlist, oracle, j->options, &j->result);
}

static keylens_status dispatch(job *j, const char *command)
{
    if (strcmp(command, "convert") == 0)
        return convert(j);
    if (strcmp(command, "lock") == 0 || strcmp(command, "harden") == 0)
        return protect(j, command);
    if (strcmp(command, "study") == 0)
        return keylens_study(j->context, j->operands[0], j->options, &j->result);
    if (strcmp(command, "recommend") == 0) {
        read_first(j, false);
        return keylens_recommend(j->context, j->netlist, j->options, &j->result);
    }
    if (strcmp(command, "train") == 0)
        return keylens_train(j->context, j->operands[0], j->operands + 1, j->options, &j->result);
    return examine(j, command);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > MAX_WORDS)
        return 2;
    job j = {.context = keylens_context_new(NULL)};
    for (int i = 2, operands = 0, options = 0; i < argc; i++)
        if (strncmp(argv[i], "--", 2) == 0)
            j.options[options++] = argv[i] + 2;
        else
            j.operands[operands++] = argv[i];
    check(&j, dispatch(&j, argv[1]));
    puts(j.result ? keylens_result_json(j.result) : "{}");
    keylens_result_free(j.result);
    keylens_netlist_free(j.original);
    keylens_netlist_free(j.netlist);
    keylens_context_free(j.context);
    return 0;
}
