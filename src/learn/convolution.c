#include "learn/convolution.h"

#include <dnnl.h>
#include <string.h>

#include "base/headroom.h"
#include "base/memory.h"
#include "learn/compute.h"

enum { X, WEIGHTS, Y, SCRATCH, OPERANDS };

static const int roles[KL_CONV_PASSES][OPERANDS] = {
    [KL_CONV_FORWARD] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD},
    [KL_CONV_INT8] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD},
    [KL_CONV_TO_INPUT] = {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST,
                          DNNL_ARG_SCRATCHPAD},
    [KL_CONV_TO_WEIGHTS] = {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST,
                            DNNL_ARG_SCRATCHPAD},
};

struct kl_conv {
    kl_pool pool;
    kl_conv_shape shape;
    kl_conv_pass pass;
    dnnl_status_t status;
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_t convolve, reorder;
    dnnl_exec_arg_t operands[OPERANDS];
    dnnl_memory_t plain;  /* the caller's weights or gradient */
    float *packed, *sums; /* in oneDNN's order: the weights or one gradient, and the sum of those */
    size_t packed_bytes;
};

static bool succeeds(kl_conv *conv, dnnl_status_t status)
{
    if (conv->status == dnnl_success)
        conv->status = conv->pool.failed ? dnnl_out_of_memory : status;
    return conv->status == dnnl_success;
}

typedef struct {
    dnnl_dims_t sizes;
    dnnl_data_type_t type;
    dnnl_format_tag_t order;
} tensor;

static tensor tensor_of(const kl_conv *conv, int operand)
{
    const kl_conv_shape s = conv->shape;
    const bool int8 = conv->pass == KL_CONV_INT8;
    const dnnl_dim_t in = (dnnl_dim_t)s.side, out = (dnnl_dim_t)kl_conv_output_side(s);
    const dnnl_dim_t channels = (dnnl_dim_t)s.channels, filters = (dnnl_dim_t)s.filters;
    const dnnl_dim_t kernel = (dnnl_dim_t)s.kernel;
    if (operand == X)
        return (tensor){{1, channels, in, in}, int8 ? dnnl_u8 : dnnl_f32, dnnl_nhwc};
    if (operand == Y)
        return (tensor){{1, filters, out, out}, int8 ? dnnl_s32 : dnnl_f32, dnnl_nhwc};
    return (tensor){
        {filters, channels, kernel, kernel}, int8 ? dnnl_s8 : dnnl_f32, dnnl_format_tag_any};
}

/* oneDNN 2 and 3 differ in this section alone. */
#if DNNL_VERSION_MAJOR < 3
typedef dnnl_memory_desc_t layout;
typedef const dnnl_memory_desc_t *layout_handle;
#define HANDLE(layout) (&(layout))

static layout layout_of(tensor wanted)
{
    layout made = {0};
    dnnl_memory_desc_init_by_tag(&made, 4, wanted.sizes, wanted.type, wanted.order);
    return made;
}

static void layout_free(layout *old)
{
    (void)old;
}

static dnnl_status_t describe(dnnl_primitive_desc_t *plan, const kl_conv *conv, kl_conv_pass pass,
                              const layout *of, dnnl_primitive_attr_t attributes,
                              dnnl_primitive_desc_t forward)
{
    const dnnl_dim_t stride = (dnnl_dim_t)conv->shape.stride;
    const dnnl_dims_t strides = {stride, stride}, none = {0};
    dnnl_convolution_desc_t wanted;
    dnnl_status_t status;
    if (pass == KL_CONV_TO_INPUT)
        status = dnnl_convolution_backward_data_desc_init(
            &wanted, dnnl_convolution_direct, &of[X], &of[WEIGHTS], &of[Y], strides, none, none);
    else if (pass == KL_CONV_TO_WEIGHTS)
        status = dnnl_convolution_backward_weights_desc_init(&wanted, dnnl_convolution_direct,
                                                             &of[X], &of[WEIGHTS], NULL, &of[Y],
                                                             strides, none, none);
    else
        status = dnnl_convolution_forward_desc_init(&wanted, dnnl_forward_inference,
                                                    dnnl_convolution_direct, &of[X], &of[WEIGHTS],
                                                    NULL, &of[Y], strides, none, none);
    return status ? status
                  : dnnl_primitive_desc_create(plan, &wanted, attributes, conv->engine, forward);
}
#else
typedef dnnl_memory_desc_t layout;
typedef const_dnnl_memory_desc_t layout_handle;
#define HANDLE(layout) (layout)

static layout layout_of(tensor wanted)
{
    layout made = NULL;
    dnnl_memory_desc_create_with_tag(&made, 4, wanted.sizes, wanted.type, wanted.order);
    return made;
}

static void layout_free(layout *old)
{
    dnnl_memory_desc_destroy(*old);
}

static dnnl_status_t describe(dnnl_primitive_desc_t *plan, const kl_conv *conv, kl_conv_pass pass,
                              const layout *of, dnnl_primitive_attr_t attributes,
                              dnnl_primitive_desc_t forward)
{
    const dnnl_dim_t stride = (dnnl_dim_t)conv->shape.stride;
    const dnnl_dims_t strides = {stride, stride}, none = {0};
    if (pass == KL_CONV_TO_INPUT)
        return dnnl_convolution_backward_data_primitive_desc_create(
            plan, conv->engine, dnnl_convolution_direct, of[X], of[WEIGHTS], of[Y], strides, none,
            none, none, forward, attributes);
    if (pass == KL_CONV_TO_WEIGHTS)
        return dnnl_convolution_backward_weights_primitive_desc_create(
            plan, conv->engine, dnnl_convolution_direct, of[X], of[WEIGHTS], NULL, of[Y], strides,
            none, none, none, forward, attributes);
    return dnnl_convolution_forward_primitive_desc_create(
        plan, conv->engine, dnnl_forward_inference, dnnl_convolution_direct, of[X], of[WEIGHTS],
        NULL, of[Y], strides, none, none, none, attributes);
}
#endif

/* It brings its own scratch memory: oneDNN's would tie it to the thread that made it. */
static bool plan_pass(kl_conv *conv, dnnl_primitive_desc_t *plan)
{
    layout of[SCRATCH];
    for (int i = 0; i < SCRATCH; i++)
        of[i] = layout_of(tensor_of(conv, i));
    const bool backward = conv->pass == KL_CONV_TO_INPUT || conv->pass == KL_CONV_TO_WEIGHTS;
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_primitive_desc_t forward = NULL;
    const bool done =
        succeeds(conv, dnnl_primitive_attr_create(&attributes)) &&
        succeeds(conv,
                 dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user)) &&
        (!backward ||
         succeeds(conv, describe(&forward, conv, KL_CONV_FORWARD, of, attributes, NULL))) &&
        succeeds(conv, describe(plan, conv, conv->pass, of, attributes, forward));
    dnnl_primitive_desc_destroy(forward);
    dnnl_primitive_attr_destroy(attributes);
    for (int i = 0; i < SCRATCH; i++)
        layout_free(&of[i]);
    return done;
}

static layout_handle chosen_layout(const kl_conv *conv, dnnl_primitive_desc_t plan, int operand)
{
    return dnnl_primitive_desc_query_md(plan, dnnl_query_exec_arg_md, roles[conv->pass][operand]);
}

static bool add_operands(kl_conv *conv, dnnl_primitive_desc_t plan)
{
    conv->packed_bytes = dnnl_memory_desc_get_size(chosen_layout(conv, plan, WEIGHTS));
    conv->packed = kl_pool_take(&conv->pool, conv->packed_bytes, 1);
    if (conv->pass == KL_CONV_TO_WEIGHTS)
        conv->sums = kl_pool_take(&conv->pool, conv->packed_bytes, 1);
    const size_t scratch = dnnl_memory_desc_get_size(chosen_layout(conv, plan, SCRATCH));
    void *const rooms[OPERANDS] = {
        [WEIGHTS] = conv->packed, [SCRATCH] = kl_pool_take(&conv->pool, scratch, 1)};
    for (int i = 0; i < OPERANDS; i++) {
        conv->operands[i].arg = roles[conv->pass][i];
        succeeds(conv, dnnl_memory_create(&conv->operands[i].memory, chosen_layout(conv, plan, i),
                                          conv->engine, rooms[i]));
    }
    return conv->status == dnnl_success;
}

static void add_reorder(kl_conv *conv, layout_handle packed)
{
    tensor weights = tensor_of(conv, WEIGHTS);
    weights.order = dnnl_hwio;
    layout plain = layout_of(weights);
    layout_handle from = HANDLE(plain), to = packed;
    if (conv->pass == KL_CONV_TO_WEIGHTS)
        KL_SWAP(from, to);
    dnnl_primitive_desc_t plan = NULL;
    if (succeeds(conv, dnnl_memory_create(&conv->plain, HANDLE(plain), conv->engine, NULL)) &&
        succeeds(conv, dnnl_reorder_primitive_desc_create(&plan, from, conv->engine, to,
                                                          conv->engine, NULL)))
        succeeds(conv, dnnl_primitive_create(&conv->reorder, plan));
    dnnl_primitive_desc_destroy(plan);
    layout_free(&plain);
}

kl_conv *kl_conv_new(kl_conv_shape shape, kl_conv_pass pass)
{
    kl_pool pool = {0};
    kl_conv *conv = KL_NEW(&pool, kl_conv, 1);
    if (!conv)
        return NULL;
    *conv = (kl_conv){.pool = pool, .shape = shape, .pass = pass};
    dnnl_primitive_desc_t plan = NULL;
    /* oneDNN's code generator crashes where an allocation fails. */
    if (succeeds(conv, kl_has_headroom() ? dnnl_success : dnnl_out_of_memory) &&
        succeeds(conv, dnnl_engine_create(&conv->engine, dnnl_cpu, 0)) &&
        succeeds(conv, dnnl_stream_create(&conv->stream, conv->engine, dnnl_stream_in_order)) &&
        plan_pass(conv, &plan) && succeeds(conv, dnnl_primitive_create(&conv->convolve, plan)) &&
        add_operands(conv, plan))
        add_reorder(conv, chosen_layout(conv, plan, WEIGHTS));
    dnnl_primitive_desc_destroy(plan);
    return conv;
}

void kl_conv_free(kl_conv **conv)
{
    kl_conv *old = *conv;
    if (!old)
        return;
    dnnl_primitive_destroy(old->convolve);
    dnnl_primitive_destroy(old->reorder);
    for (int i = 0; i < OPERANDS; i++)
        dnnl_memory_destroy(old->operands[i].memory);
    dnnl_memory_destroy(old->plain);
    dnnl_stream_destroy(old->stream);
    if (old->engine)
        dnnl_engine_destroy(old->engine);
    kl_pool pool = old->pool;
    kl_pool_free(&pool);
    *conv = NULL;
}

static bool is_sound(const kl_conv *conv)
{
    return conv && conv->status == dnnl_success;
}

kl_status kl_conv_status(const kl_conv *conv, kl_error *err)
{
    if (!conv || conv->status == dnnl_out_of_memory)
        return kl_no_memory(err);
    if (!is_sound(conv))
        return kl_fail(err, KL_INTERNAL, "oneDNN failed with status %d", (int)conv->status);
    return KL_OK;
}

static void reorder(kl_conv *conv, dnnl_memory_t from, dnnl_memory_t to)
{
    const dnnl_exec_arg_t operands[] = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    succeeds(conv, dnnl_primitive_execute(conv->reorder, conv->stream, 2, operands));
}

void kl_conv_set_weights(kl_conv *conv, const void *weights)
{
    if (!is_sound(conv))
        return;
    dnnl_memory_set_data_handle(conv->plain, (void *)weights);
    reorder(conv, conv->plain, conv->operands[WEIGHTS].memory);
}

void kl_conv_run(kl_conv *conv, void *x, void *y)
{
    if (!is_sound(conv))
        return;
    dnnl_memory_set_data_handle(conv->operands[X].memory, x);
    dnnl_memory_set_data_handle(conv->operands[Y].memory, y);
    succeeds(conv, dnnl_primitive_execute(conv->convolve, conv->stream, OPERANDS, conv->operands));
    if (conv->sums)
        kl_add_floats(conv->sums, conv->packed, conv->packed_bytes / sizeof(float));
}

void kl_conv_take_gradient(kl_conv *conv, float *gradient)
{
    if (!is_sound(conv))
        return;
    memcpy(conv->packed, conv->sums, conv->packed_bytes);
    memset(conv->sums, 0, conv->packed_bytes);
    dnnl_memory_set_data_handle(conv->plain, gradient);
    reorder(conv, conv->operands[WEIGHTS].memory, conv->plain);
}
