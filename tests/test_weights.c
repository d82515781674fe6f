#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "learn/layers.h"
#include "learn/weights.h"
#include "support/check.h"

static void declare(kl_params *params, size_t width, uint64_t seed)
{
    kl_linear_declare(params, 7, width, 1, "layer");
    kl_params_declare(params, 2, 2, (kl_init){.spread = 1e-6F}, "tiny");
    kl_params_declare(params, 2, 2, (kl_init){1e6F, 1e5F}, "huge");
    assert_ok(kl_params_allocate(params, seed, &err));
}

static void take_step(kl_params *params)
{
    for (size_t i = 0; i < 21; i++)
        params->gradients[i] = params->values[i] * (float)i;
    kl_adam_step(params, (kl_adam){.rate = 0.1F});
}

static const char *write_model(const kl_params *params, kl_weights_form form)
{
    json_auto_t *recipe = json_pack("{si}", "epochs", 12);
    const char *path = scratch_path("model.safetensors");
    assert_ok(kl_weights_write(path, "toy", recipe, params, form, &err));
    return path;
}

static const char *write_bytes(const char *bytes, size_t size)
{
    const char *path = scratch_path("altered.safetensors");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fwrite(bytes, 1, size, file);
    fclose(file);
    return path;
}

TEST(half_precision_is_close_and_keeps_the_recipe)
{
    KL_PARAMS(saved);
    KL_PARAMS(loaded);
    declare(&saved, 3, 1);
    declare(&loaded, 3, 2);
    KL_WEIGHTS(weights);
    assert_ok(kl_weights_open(write_model(&saved, KL_WEIGHTS_HALF), "toy", &weights, &err));
    assert_ok(kl_weights_load(&weights, &loaded, &err));
    assert_int_equal(json_integer_value(json_object_get(weights.recipe, "epochs")), 12);
    assert_false(weights.checkpoint);
    for (size_t i = 0; i < saved.count; i++)
        assert_true(fabsf(saved.values[i] - loaded.values[i]) <=
                    fabsf(saved.values[i]) * 0x1p-11F + 0x1p-24F);
}

TEST(a_checkpoint_resumes_exactly)
{
    KL_PARAMS(straight);
    KL_PARAMS(resumed);
    declare(&straight, 3, 1);
    declare(&resumed, 3, 2);
    take_step(&straight);
    assert_ok(
        kl_weights_read(write_model(&straight, KL_WEIGHTS_CHECKPOINT), "toy", &resumed, &err));
    take_step(&straight);
    take_step(&resumed);
    assert_memory_equal(straight.values, resumed.values, straight.count * sizeof(float));
}

TEST(wrong_files_are_named_as_such)
{
    KL_PARAMS(params);
    KL_PARAMS(wider);
    declare(&params, 3, 1);
    declare(&wider, 4, 1);
    const char *path = write_model(&params, KL_WEIGHTS_FULL);
    assert_refused(kl_weights_read(path, "gnn", &params, &err), "holds a 'toy' model");
    assert_refused(kl_weights_read(path, "toy", &wider, &err), "'layer.weight' of 7 x 4");
    assert_refused(
        kl_weights_read(write_scratch("a.bench", "INPUT(a)\nOUTPUT(a)\n"), "toy", &params, &err),
        "not a safetensors");
    assert_refused(kl_weights_read(write_bytes("\2\0\0\0\0\0\0\0{}", 10), "toy", &params, &err),
                   "not written by keylens");

    KL_SCRATCH(pool);
    kl_text file;
    assert_ok(kl_file_read(path, &pool, &file, &err));
    assert_refused(kl_weights_read(write_bytes(file.bytes, 40), "toy", &params, &err), "truncated");
    assert_refused(kl_weights_read(write_bytes(file.bytes, file.size - 1), "toy", &params, &err),
                   "truncated");
    file.bytes[file.size - 1] ^= 1;
    assert_refused(kl_weights_read(write_bytes(file.bytes, file.size), "toy", &params, &err),
                   "checksum");
    strstr(file.bytes + 8, "version\":\"1")[10] = '2';
    assert_refused(kl_weights_read(write_bytes(file.bytes, file.size), "toy", &params, &err),
                   "format version '2'");
}

TEST(random_damage_is_refused_or_harmless)
{
    KL_PARAMS(saved);
    KL_PARAMS(loaded);
    declare(&saved, 3, 1);
    declare(&loaded, 3, 2);
    KL_SCRATCH(pool);
    kl_text file;
    assert_ok(kl_file_read(write_model(&saved, KL_WEIGHTS_FULL), &pool, &file, &err));
    kl_random random = kl_random_seeded(3);
    for (int round = 0; round < 1000; round++) {
        char *bytes = kl_pool_copy(&pool, file.bytes, file.size, 1);
        bytes[kl_random_below(&random, file.size)] = "0189-\",[}\xff"[kl_random_below(&random, 11)];
        kl_error err;
        const kl_status status =
            kl_weights_read(write_bytes(bytes, file.size), "toy", &loaded, &err);
        if (status == KL_OK)
            assert_memory_equal(saved.values, loaded.values, saved.count * sizeof(float));
        else
            assert_int_equal(status, KL_BAD_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_precision_is_close_and_keeps_the_recipe),
        cmocka_unit_test(a_checkpoint_resumes_exactly),
        cmocka_unit_test(wrong_files_are_named_as_such),
        cmocka_unit_test(random_damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
