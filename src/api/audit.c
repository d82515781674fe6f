/* verify, attack and audit: the jobs on a locked netlist and its oracle. */
#include "api/handles.h"
#include "audit/settings.h"
#include "report/audit_page.h"
#include "report/verify_json.h"

typedef struct {
    const keylens_netlist *locked;
    const keylens_oracle *oracle; /* may be NULL */
} subject;

static bool ask_caller(void *context, size_t patterns, const uint8_t *inputs, uint8_t *outputs)
{
    const subject *s = context;
    const kl_netlist *locked = &s->locked->netlist;
    const keylens_batch batch = {patterns, locked->inputs.count, locked->outputs.count, inputs,
                                 outputs};
    return s->oracle->query(s->oracle->data, &batch);
}

static kl_status open_target(kl_call *call, subject *s, kl_target *target, kl_error *err)
{
    const keylens_oracle *o = s->oracle;
    target->seed = kl_values_seed(&call->values, 1);
    KL_TRY(kl_target_check(target, &call->format, err));
    if (!o)
        return KL_OK;
    if (!!o->original + !!o->key + !!o->command + !!o->query != 1)
        return kl_fail(err, KL_BAD_INPUT,
                       "%s: an oracle has just one of original, key, command and query",
                       call->name);
    if (o->original)
        return kl_target_use_netlist(target, &o->original->netlist,
                                     o->match_by_position ? KL_MATCH_POSITION : KL_MATCH_NAME,
                                     &call->budget, err);
    if (o->key)
        return kl_target_use_key_text(target, o->key, &call->budget, err);
    return o->command ? kl_target_use_command(target, o->command, &call->budget, err)
                      : kl_target_use_function(target, ask_caller, s, err);
}

static kl_status verify(kl_call *call, const keylens_netlist *locked, const keylens_oracle *oracle,
                        const char *key, keylens_options options, keylens_result **result,
                        kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(locked);
    KL_NEED(key);
    KL_TRY(kl_call_options(call, options, KL_GROUPS(kl_verify_options, kl_compute_options), err));
    KL_TRY(kl_call_budget(call, KL_VERIFY_DEFAULT_SECONDS, err));
    subject s = {locked, oracle};
    KL_TARGET(target, &locked->netlist, 0);
    KL_TRY(open_target(call, &s, &target, err));
    kl_verification found;
    KL_TRY(kl_verify(&target, key, kl_values_text(&call->values, "true-key"), &call->budget, &found,
                     err));
    return kl_result_hand_over((kl_goods){.object = kl_json_verification(target.locked, &found)},
                               result, err);
}

keylens_status keylens_verify(keylens_context *context, const keylens_netlist *locked,
                              const keylens_oracle *oracle, const char *key,
                              keylens_options options, keylens_result **result)
{
    KL_CALL(context, verify(call, locked, oracle, key, options, result, err));
}

static void pass_progress(void *call, const char *running, const kl_judgement *best)
{
    kl_call_progress(call, kl_audit_line(running, best));
}

static kl_status hand_over(const kl_netlist *locked, const kl_audit *audit, bool alone,
                           keylens_result **result, kl_error *err)
{
    KL_NETLIST(circuit);
    if (audit->best)
        KL_TRY(kl_audit_circuit(locked, audit, &circuit, err));
    json_t *object = alone ? kl_json_attack(locked, audit) : kl_json_audit(locked, audit);
    return kl_result_hand_over(
        (kl_goods){object, audit->key, locked->keys.count, audit->best ? &circuit : NULL}, result,
        err);
}

/* `only` is NULL for a whole audit. */
static kl_status run(kl_call *call, subject s, const kl_attack *only, keylens_result **result,
                     kl_error *err)
{
    kl_page page;
    KL_TRY(kl_call_outputs(call, s.locked, s.oracle ? s.oracle->original : NULL, &page, err));
    KL_TRY(kl_call_budget(call, KL_AUDIT_DEFAULT_SECONDS, err));
    KL_TARGET(target, &s.locked->netlist, 0);
    KL_TRY(open_target(call, &s, &target, err));
    kl_problem problem;
    KL_TRY(kl_problem_read(&call->values, &target, &call->pool, &problem, err));
    const kl_audit_options options = {.only = only, .progress = pass_progress, .context = call};
    KL_AUDIT(audit);
    KL_TRY(kl_audit_run(&problem, target.oracle ? &target.judge : NULL, &options, &call->budget,
                        &audit, err));
    if (page.path)
        KL_TRY(kl_audit_page_write(&page, &target, &audit, err));
    return hand_over(target.locked, &audit, only != NULL, result, err);
}

static kl_status run_attack(kl_call *call, const keylens_netlist *locked,
                            const keylens_oracle *oracle, const char *attack,
                            keylens_options options, keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(locked);
    KL_NEED(attack);
    if (!kl_attack_find(attack))
        return kl_fail(err, KL_BAD_INPUT, "'%s' is not an attack; see keylens attack --help",
                       attack);
    KL_TRY(kl_call_options(call, options, KL_GROUPS(kl_problem_options, kl_compute_options), err));
    return run(call, (subject){locked, oracle}, kl_attack_find(attack), result, err);
}

keylens_status keylens_attack(keylens_context *context, const keylens_netlist *locked,
                              const keylens_oracle *oracle, const char *attack,
                              keylens_options options, keylens_result **result)
{
    KL_CALL(context, run_attack(call, locked, oracle, attack, options, result, err));
}

static kl_status run_audit(kl_call *call, const keylens_netlist *locked,
                           const keylens_oracle *oracle, keylens_options options,
                           keylens_result **result, kl_error *err)
{
    KL_NEED_ROOM(result);
    KL_NEED(locked);
    KL_TRY(kl_call_options(
        call, options,
        KL_GROUPS(kl_problem_options, kl_page_options, kl_page_key_options, kl_compute_options),
        err));
    return run(call, (subject){locked, oracle}, NULL, result, err);
}

keylens_status keylens_audit(keylens_context *context, const keylens_netlist *locked,
                             const keylens_oracle *oracle, keylens_options options,
                             keylens_result **result)
{
    KL_CALL(context, run_audit(call, locked, oracle, options, result, err));
}
