#include "cli/drop_in.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>

#include "audit/verify.h"
#include "cli/endings.h"
#include "cli/netlist_options.h"
#include "cli/print.h"
#include "netlist/graph.h"

static const kl_option sld_options[] = {
    {"cpu-time", KL_OPT_INTEGER, "S", "limit the CPU time", 'c', .min = 1, .max = 1e9},
    {"memory", KL_OPT_INTEGER, "MB", "limit the address space", 'm', .min = 1, .max = 1e9},
    {"known", KL_OPT_TEXT, "BITS", "key bits that are known, with x for the rest", .letter = 'k'},
    {"keys", KL_OPT_INTEGER, "N", "keys to find, which must be 1", 'N', .min = 1, .max = 1},
    {"verbose", KL_OPT_FLAG, .help = "has no effect", .letter = 'v'},
    {"progress", KL_OPT_FLAG, .help = "has no effect", .letter = 'p'},
    {"slice", KL_OPT_FLAG, .help = "has no effect", .letter = 's'},
    {"test-vectors", KL_OPT_FLAG, .help = "has no effect", .letter = 't'},
    {0},
};

static kl_status set_limit(const cli_args *args, const char *name, int resource, rlim_t unit,
                           kl_error *err)
{
    struct rlimit limit;
    if (!cli_flag(args, name) || getrlimit(resource, &limit) != 0)
        return KL_OK;
    limit.rlim_cur = KL_MIN((rlim_t)cli_number(args, name, 0) * unit, limit.rlim_max);
    return setrlimit(resource, &limit) == 0
               ? KL_OK
               : kl_fail(err, KL_UNAVAILABLE, "cannot set --%s: %s", name, strerror(errno));
}

/* Turns the key inputs for which `known` has a digit into constants. */
static kl_status tie_known_bits(kl_netlist *locked, const char *known, kl_error *err)
{
    if (strlen(known) != locked->keys.count || known[strspn(known, "01x")])
        return kl_fail(err, KL_BAD_INPUT, "-k takes 0, 1 or x for each of the %zu key inputs",
                       locked->keys.count);
    size_t kept = 0;
    for (size_t i = 0; i < locked->input_ports.count; i++) {
        const kl_net net = locked->input_ports.at[i];
        const char digit = locked->gates.at[net].kind == KL_KEY ? *known++ : 'x';
        if (digit == 'x')
            locked->input_ports.at[kept++] = net;
        else
            kl_netlist_define(locked, net, digit == '1' ? KL_CONST1 : KL_CONST0, NULL, 0);
    }
    locked->input_ports.count = kept;
    return kl_netlist_finish(locked, err);
}

static double cpu_seconds(struct rusage *usage)
{
    getrusage(RUSAGE_SELF, usage);
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           1e-6 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
}

static void print_iteration(void *count, const uint8_t *key)
{
    (void)key;
    printf("iteration: %zu; cpu_time: %g\n", ++*(size_t *)count, cpu_seconds(&(struct rusage){0}));
}

static void print_key(const char *known, const uint8_t *found, size_t bits)
{
    fputs("finished solver loop.\nkey=", stdout);
    for (size_t bit = 0; bit < bits; bit++)
        putchar(known && known[bit] != 'x' ? known[bit] : '0' + *found++);
    putchar('\n');
}

/* The two counts of 0 are of work that this attack does not do. Scripts look for their names. */
static void print_status(size_t iterations)
{
    struct rusage usage;
    const double seconds = cpu_seconds(&usage);
    printf("iteration=%zu; backbones_count=0; cube_count=0; cpu_time=%g; maxrss=%g\n", iterations,
           seconds, (double)usage.ru_maxrss / 1024);
}

static kl_status attack(cli_args *args, kl_target *target, size_t bits, const kl_budget *budget,
                        kl_error *err)
{
    size_t iterations = 0;
    const kl_problem problem = {target->locked, target->oracle, .seed = target->seed,
                                .offer = print_iteration, .context = &iterations};
    KL_AUTO(kl_attack_result_free) kl_attack_result result = {0};
    KL_TRY(kl_attack_run(kl_attack_find("sat"), &problem, budget, &result, err));
    if (result.outcome == KL_PROVED)
        print_key(cli_text(args, "known"), result.key, bits);
    else if (result.outcome == KL_TIMEOUT)
        puts("timeout");
    else
        return kl_fail(err, KL_BAD_INPUT, "no key was proved: %s", result.note);
    print_status(iterations);
    args->check_failed = result.outcome != KL_PROVED;
    return KL_OK;
}

static kl_status open_target(cli_args *args, const char *original_path, const kl_budget *budget,
                             kl_target *target, kl_error *err)
{
    KL_NETLIST(original);
    KL_TRY(cli_read_oracle(args, original_path, &original, err));
    return kl_target_use_netlist(target, &original, KL_MATCH_NAME, budget, err);
}

static kl_status run_sld(cli_args *args, kl_error *err)
{
    KL_TRY(set_limit(args, "cpu-time", RLIMIT_CPU, 1, err));
    KL_TRY(set_limit(args, "memory", RLIMIT_AS, 1 << 20, err));
    cli_watch_memory();
    kl_budget budget = cli_budget(args, INFINITY);
    budget.threads = 1;
    KL_NETLIST(locked);
    KL_TARGET(target, &locked, 1);
    KL_TRY(cli_read_locked(args, args->operands[0], &locked, err));
    KL_TRY(kl_target_check(&target, &(kl_format_options){0}, err));
    const size_t bits = locked.keys.count;
    printf("inputs=%zu keys=%zu outputs=%zu gates=%zu\n", locked.inputs.count, bits,
           locked.outputs.count, kl_netlist_gate_count(&locked));
    if (cli_flag(args, "known"))
        KL_TRY(tie_known_bits(&locked, cli_text(args, "known"), err));
    KL_TRY(open_target(args, args->operands[1], &budget, &target, err));
    return attack(args, &target, bits, &budget, err);
}

static kl_status run_lcmp(cli_args *args, kl_error *err)
{
    const kl_budget budget = cli_budget(args, INFINITY);
    KL_NETLIST(locked);
    KL_TARGET(target, &locked, 1);
    KL_TRY(cli_read_locked(args, args->operands[1], &locked, err));
    KL_TRY(open_target(args, args->operands[0], &budget, &target, err));
    kl_verification found;
    KL_TRY(kl_verify(&target, args->operands[2], NULL, &budget, &found, err));
    if (found.judgement.equivalent == KL_UNDECIDED)
        return kl_fail(err, KL_UNAVAILABLE, "equivalence is undecided");
    puts(found.judgement.equivalent == KL_YES ? "equivalent" : "different");
    return KL_OK;
}

static const cli_command drop_ins[] = {
    {"sld",
     "LOCKED ORIGINAL",
     "Find a key with the SAT attack of keylens.",
     2,
     2,
     {sld_options},
     run_sld},
    {"lcmp", "ORIGINAL LOCKED key=BITS", "Have keylens prove a key right or wrong.", 3, 3,
     .run = run_lcmp},
};

const cli_command *cli_drop_in(const char *program)
{
    for (size_t i = 0; program && i < KL_COUNT(drop_ins); i++)
        if (strcmp(basename(program), drop_ins[i].name) == 0)
            return &drop_ins[i];
    return NULL;
}
