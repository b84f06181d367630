/* Generated launches: of the common kernels, and of those that only show what arguments they got. */
#include "oracle/generate/builder.h"
#include "oracle/generate/kernels.h"
#include "oracle/generate/signatures.h"

#include <string.h>

static wrp_launch_desc choose_shape(builder *b, int rank, bool may_repeat) {
    wrp_launch_desc desc = WRP_SIZED(wrp_launch_desc, .rank = rank);
    for (int axis = 0; axis < rank; axis++)
        desc.extents[axis] = rank == 1 ? (1 + choose_length(b, 1500)) : 1 + choose(b, rank == 2 ? 9 : 4);
    if (chance(b, 6)) desc.extents[choose(b, (uint32_t)rank)] = 0;
    /* An odd count, so that adding a word that many times loses no bit of it. */
    if (may_repeat && chance(b, 15)) desc.repeat = 3 + 2 * choose(b, 2);
    if (chance(b, 20)) desc.block_size = CHOOSE(b, uint64_t, 32, 1, 7, 64, 512);
    if (chance(b, 10)) desc.max_blocks = 1 + choose(b, 3);
    return desc;
}

static void launch(builder *b, wrp_launch_desc desc, const char *kernel, const wrp_arg *args, size_t count) {
    desc.kernel = kernel;
    desc.args = args;
    desc.arg_count = count;
    if (desc.adjoints) desc.flags = WRP_LAUNCH_BACKWARD;
    wrp_case_launch(b->t, &desc);
}

static wrp_view words(builder *b, int64_t count, overlap rule) {
    return take_stepped(b, (need){.type = WRP_U32, .count = count, .rule = rule}, -2);
}

wrp_arg maybe_read_only(builder *b, wrp_arg arg) {
    return chance(b, b->fork_depth ? 80 : 5) ? wrp_arg_read_only(arg) : arg;
}

/* It then gets other bytes in each round. */
static wrp_arg maybe_named(builder *b, wrp_arg value) {
    if (!b->names_values || chance(b, 25)) return value;
    wrp_view block = fixed_block(b, wrp_case_input, "value", WRP_U8, (int64_t)value.size, 0, 256);
    return wrp_arg_named(b->t->blocks.items[buffer_of(block.buffer)->block].name, value);
}

static wrp_arg some_salt(builder *b) {
    wrp_arg salt = wrp_arg_u32((uint32_t)choose_seed(b));
    if (b->names_values && chance(b, 50) && b->salt_name) return wrp_arg_named(b->salt_name, salt);
    salt = maybe_named(b, salt);
    if (salt.name) b->salt_name = salt.name;
    return salt;
}

static void launch_on_words(builder *b, const char *kernel) {
    wrp_launch_desc desc = choose_shape(b, 1, false);
    wrp_view dst = words(b, desc.extents[0], NEVER), src = chance(b, 10) ? dst : words(b, desc.extents[0], FREELY);
    wrp_arg args[3] = {wrp_arg_array(dst), maybe_read_only(b, wrp_arg_array(src))};
    args[2] = some_salt(b);
    launch(b, desc, kernel, args, COUNT_OF(args));
}

void build_stir(builder *b) {
    launch_on_words(b, "stir");
}

void build_source(builder *b) {
    wrp_case_source_module(b->t, SOURCE_KERNELS);
    launch_on_words(b, "churn");
    wrp_case_module(b->t, NULL);
}

void build_named(builder *b) {
    b->names_values = !innermost_body(b->t)->child;
    (chance(b, 50) ? build_signature : build_stir)(b);
    b->names_values = false;
}

void build_smear(builder *b) {
    int64_t count = choose_size(b, 200);
    wrp_view dst = words(b, count, FREELY), src = words(b, count, FREELY);
    WRP_RUN(b->t, smear, (1), dst, src);
}

void build_spread(builder *b) {
    static const char *const kernels[] = {"spread_1", "spread_2", "spread_3", "spread_4"};
    int rank = 1 + (int)choose(b, WRP_MAX_RANK);
    wrp_launch_desc desc = choose_shape(b, rank, true);
    wrp_view dst = take_array(b, rank, desc.extents, NEVER, true),
             src = take_array(b, rank, desc.extents, FREELY, true);
    launch(b, desc, kernels[rank - 1], (wrp_arg[]){wrp_arg_array(dst), maybe_read_only(b, wrp_arg_array(src))}, 2);
}

void build_backward(builder *b) {
    wrp_launch_desc desc = choose_shape(b, 1, false);
    need wanted = {.type = WRP_U32, .count = desc.extents[0], .rule = NEVER};
    wrp_arg args[3], adjoints[3];
    for (size_t i = 0; i < 2; i++) {
        wrp_view value = take(b, wanted), grad = take(b, wanted);
        bool is_attached = chance(b, 50);
        if (is_attached) value = wrp_view_with_grad(value, grad);
        if (chance(b, 40)) value.flags = WRP_VIEW_RETAIN_GRAD;
        args[i] = wrp_arg_array(value);
        adjoints[i] = wrp_arg_array(is_attached ? WRP_NULL_ARRAY : grad);
    }
    args[2] = wrp_arg_u32((uint32_t)choose_seed(b));
    adjoints[2] = wrp_arg_u32((uint32_t)choose_seed(b));
    if (chance(b, 50)) launch(b, desc, "stir", args, 3);
    desc.adjoints = adjoints;
    launch(b, desc, "stir", args, 3);
}

static wrp_view some_array(builder *b, bool may_be_empty) {
    if (!chance(b, 90) && may_be_empty) return WRP_NULL_ARRAY;
    int rank = 1 + (int)choose(b, WRP_MAX_RANK);
    int64_t shape[WRP_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) shape[axis] = 1 + choose(b, rank > 2 ? 3 : 6);
    if (chance(b, 10) && may_be_empty) shape[choose(b, (uint32_t)rank)] = 0;
    if (!chance(b, 25)) return take_array(b, rank, shape, FREELY, true);
    need wanted = {.type = WRP_U32, .count = shape[0]};
    wrp_view value = take(b, wanted);
    value = wrp_view_with_grad(value, take(b, wanted));
    value.flags = chance(b, 50) ? WRP_VIEW_RETAIN_GRAD : 0;
    return value;
}

static wrp_arg some_indexed(builder *b) {
    wrp_view view = some_array(b, false), *lists = pool_take(&b->t->memory, WRP_MAX_RANK, sizeof *lists);
    for (int axis = 0; axis < view.rank; axis++)
        if (chance(b, 50)) lists[axis] = own_input(b, "list", WRP_I32, 1 + choose(b, 5), 0, (double)view.shape[axis]);
    return wrp_arg_indexed(view, lists);
}

static wrp_arg some_value(builder *b, const value_type *type) {
    union {
        float f32;
        double f64;
        int32_t i32;
        int64_t i64;
    } scalar;
    const void *bytes = choose_bytes(b, type->size);
    if (type->scalar == WRP_NO_TYPE) return wrp_arg_value(bytes, type->size, type->alignment);
    memcpy(&scalar, bytes, type->size);
    if (type->scalar == WRP_F32) return wrp_arg_f32(scalar.f32);
    if (type->scalar == WRP_F64) return wrp_arg_f64(scalar.f64);
    return type->scalar == WRP_I32 ? wrp_arg_i32(scalar.i32) : wrp_arg_i64(scalar.i64);
}

static wrp_arg some_argument(builder *b, const parameter *p) {
    if (p->kind == PARAMETER_VALUE) return maybe_named(b, some_value(b, p->value));
    if (p->kind == PARAMETER_ARRAY) return wrp_arg_array(some_array(b, true));
    if (p->kind == PARAMETER_INDEXED) return some_indexed(b);
    if (p->kind == PARAMETER_HANDLE) return wrp_arg_handle(some_mesh(b));
    wrp_arg *members = pool_take(&b->t->memory, p->members.count, sizeof *members);
    for (size_t i = 0; i < p->members.count; i++) members[i] = some_argument(b, &p->members.items[i]);
    return wrp_arg_struct(members, p->members.count);
}

void build_signature(builder *b) {
    pool *memory = &b->t->memory;
    unsigned module = choose(b, SIGNATURE_MODULES), index = choose(b, KERNELS_IN_A_MODULE);
    /* These are alike in every module but for a constant. */
    if (chance(b, 15)) index %= SHARED_SIGNATURES;
    signature kernel = signature_of(memory, module, index);
    bool is_backward = chance(b, 50) && kernel.has_backward;
    wrp_launch_desc desc = choose_shape(b, kernel.rank, true);
    size_t count = kernel.parameters.count;
    wrp_arg *args = pool_take(memory, count, sizeof *args), *adjoints = pool_take(memory, count, sizeof *adjoints);
    args[kernel.out] =
        wrp_arg_array(TAKE(b, .type = WRP_U32, .count = words_written(&kernel, is_backward), .rule = NEVER));
    adjoints[kernel.out] = wrp_arg_array(WRP_NULL_ARRAY);
    for (size_t i = 0; i < count; i++) {
        const parameter *p = &kernel.parameters.items[i];
        if (i == kernel.out) continue;
        args[i] = maybe_read_only(b, some_argument(b, p));
        if (is_backward)
            adjoints[i] = some_argument(b, p->kind == PARAMETER_INDEXED ? &(parameter){.kind = PARAMETER_ARRAY} : p);
    }
    if (is_backward) desc.adjoints = adjoints;
    wrp_case_module(b->t, signature_file(memory, module));
    launch(b, desc, kernel.name, args, count);
    wrp_case_module(b->t, NULL);
}
