#include "audit/target.h"

#include "formats/key.h"

kl_status kl_target_check(const kl_target *target, const kl_format_options *format, kl_error *err)
{
    const kl_netlist *locked = target->locked;
    if (!locked->keys.count)
        return kl_fail_at(
            err, locked->path, 0,
            "has no key inputs; if they are not named keyinput..., give --key-prefix");
    if (locked->flops.count)
        kl_notify(format, NULL,
                  "full scan is assumed: %zu flip-flops are cut into inputs and outputs",
                  locked->flops.count);
    return KL_OK;
}

static kl_status start_judge(kl_target *target, const kl_logic *original, kl_error *err)
{
    return kl_judge_start(&target->judge, target->locked, target->oracle, original, target->seed,
                          err);
}

static kl_status use_original(kl_target *target, const kl_budget *budget, kl_error *err)
{
    KL_TRY(kl_oracle_from_logic(&target->original, budget->threads, &target->oracle, err));
    return start_judge(target, &target->original, err);
}

kl_status kl_target_use_key(kl_target *target, const uint8_t *key, const kl_budget *budget,
                            kl_error *err)
{
    KL_TRY(kl_logic_from_netlist(target->locked, key, &target->original, err));
    KL_TRY(use_original(target, budget, err));
    target->key = kl_pool_copy(&target->judge.pool, key, target->locked->keys.count, 1);
    return target->key ? KL_OK : kl_no_memory(err);
}

kl_status kl_target_use_key_text(kl_target *target, const char *text, const kl_budget *budget,
                                 kl_error *err)
{
    KL_SCRATCH(scratch);
    uint8_t *key;
    KL_TRY(kl_key_read(text, target->locked->keys.count, &scratch, &key, err));
    return kl_target_use_key(target, key, budget, err);
}

kl_status kl_target_use_netlist(kl_target *target, const kl_netlist *original, kl_port_match match,
                                const kl_budget *budget, kl_error *err)
{
    KL_TRY(kl_ports_align(target->locked, original, match, &target->original, err));
    return use_original(target, budget, err);
}

kl_status kl_target_use_command(kl_target *target, const char *command, const kl_budget *budget,
                                kl_error *err)
{
    KL_TRY(kl_oracle_from_command(command, target->locked->inputs.count,
                                  target->locked->outputs.count, &target->oracle, err));
    kl_oracle_set_budget(target->oracle, budget);
    return start_judge(target, NULL, err);
}

kl_status kl_target_use_function(kl_target *target, kl_oracle_function *answer, void *context,
                                 kl_error *err)
{
    KL_TRY(kl_oracle_from_function(answer, context, target->locked->inputs.count,
                                   target->locked->outputs.count, &target->oracle, err));
    return start_judge(target, NULL, err);
}

kl_status kl_target_audit(kl_target *target, const kl_audit_options *options,
                          const kl_budget *budget, kl_audit *audit, kl_error *err)
{
    const kl_problem problem = {
        .locked = target->locked, .oracle = target->oracle, .seed = target->seed};
    return kl_audit_run(&problem, target->oracle ? &target->judge : NULL, options, budget, audit,
                        err);
}

void kl_target_free(kl_target *target)
{
    kl_judge_free(&target->judge);
    kl_oracle_free(target->oracle);
    kl_logic_free(&target->original);
}
