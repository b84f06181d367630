#include "engine/graph/arguments.h"

#include "engine/base/options.h"
#include "engine/graph/binding.h"
#include "engine/graph/object.h"
#include "engine/graph/view.h"
#include "wrp_kernel.h"

enum {
    DEEPEST_STRUCT = 1024,
    LARGEST_ARGUMENT = 1 << 30,
    LARGEST_ALIGNMENT = 256
};

_Static_assert(sizeof(wrp_array) == 56 && sizeof(wrp_indexed_array) == 104, "Warp's array descriptors");
_Static_assert(WRP_VIEW_RETAIN_GRAD == WRP_ARRAY_RETAIN_GRAD, "view flags become array flags");

/* The type is for a binding to give, should it get a name. */
static wrp_arg scalar(const void *value, uint32_t size, wrp_type type) {
    wrp_arg arg = {.kind = WRP_ARG_SCALAR, .size = size, .alignment = size, .view.type = type};
    memcpy(&arg.scalar, value, size);
    return arg;
}

#define SCALAR_ARG(name, type, tag)               \
    wrp_arg wrp_arg_##name(type value) {          \
        return scalar(&value, sizeof value, tag); \
    }
SCALAR_ARG(i32, int32_t, WRP_I32)
SCALAR_ARG(u32, uint32_t, WRP_U32)
SCALAR_ARG(i64, int64_t, WRP_I64)
SCALAR_ARG(u64, uint64_t, WRP_U64)
SCALAR_ARG(f32, float, WRP_F32)
SCALAR_ARG(f64, double, WRP_F64)

wrp_arg wrp_arg_value(const void *value, size_t size, uint32_t alignment) {
    return (wrp_arg){.kind = WRP_ARG_VALUE, .value = value, .size = size, .alignment = alignment};
}

wrp_arg wrp_arg_array(wrp_view view) {
    return (wrp_arg){.kind = WRP_ARG_ARRAY, .view = view};
}

wrp_arg wrp_arg_indexed(wrp_view view, const wrp_view *indices) {
    return (wrp_arg){.kind = WRP_ARG_INDEXED, .view = view, .indices = indices};
}

wrp_arg wrp_arg_handle(wrp_object *object) {
    return (wrp_arg){.kind = WRP_ARG_HANDLE, .object = object};
}

wrp_arg wrp_arg_struct(const wrp_arg *members, size_t member_count) {
    return (wrp_arg){.kind = WRP_ARG_STRUCT, .members = members, .member_count = member_count};
}

wrp_arg wrp_arg_read_only(wrp_arg arg) {
    arg.flags |= WRP_ARG_READ_ONLY;
    return arg;
}

/* NULL would pass for no name at all, and the empty one is refused. */
wrp_arg wrp_arg_named(const char *name, wrp_arg arg) {
    arg.name = name ? name : "";
    return arg;
}

typedef struct layout {
    uint64_t size, alignment, patch_count, value_count;
} layout;

static wrp_status measure(const wrp_arg *arg, unsigned depth, layout *out, wrp_error *err);

static wrp_status measure_value(const wrp_arg *arg, layout *out, wrp_error *err) {
    if (arg->kind == WRP_ARG_SCALAR ? arg->size > sizeof arg->scalar : !arg->value)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it has no value of %zu bytes", arg->size);
    if (!wrp_is_power_of_two(arg->alignment) || arg->alignment > LARGEST_ALIGNMENT || arg->size % arg->alignment)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "its alignment %" PRIu32 " is not a power of two, up to %d, that divides its size %zu",
                        arg->alignment, LARGEST_ALIGNMENT, arg->size);
    *out = (layout){arg->size, arg->alignment, 0, 0};
    return WRP_OK;
}

static wrp_status measure_struct(const wrp_arg *arg, unsigned depth, layout *out, wrp_error *err) {
    if (!arg->members || !arg->member_count) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the struct has no members");
    if (depth >= DEEPEST_STRUCT) return WRP_FAIL(err, WRP_OVER_LIMIT, "structs nest over %d deep", DEEPEST_STRUCT);
    *out = (layout){.alignment = 1};
    for (size_t i = 0; i < arg->member_count && out->size <= LARGEST_ARGUMENT; i++) {
        layout member;
        WRP_TRY_AT(measure(&arg->members[i], depth + 1, &member, err), err, "member %zu", i);
        out->size = wrp_align_up(out->size, member.alignment) + member.size;
        out->alignment = WRP_MAX(out->alignment, member.alignment);
        out->patch_count += member.patch_count;
        out->value_count += member.value_count;
    }
    out->size = wrp_align_up(out->size, out->alignment);
    return WRP_OK;
}

static wrp_status measure(const wrp_arg *arg, unsigned depth, layout *out, wrp_error *err) {
    for (size_t i = 0; i < WRP_COUNT_OF(arg->reserved); i++)
        if (arg->reserved[i]) return WRP_FAIL(err, WRP_UNSUPPORTED, "it sets a reserved member of wrp_arg");
    WRP_TRY(wrp_flags_check(arg->flags, WRP_ARG_READ_ONLY, "argument", err));
    *out = (layout){0};
    switch (arg->kind) {
    case WRP_ARG_SCALAR:
    case WRP_ARG_VALUE: WRP_TRY(measure_value(arg, out, err)); break;
    case WRP_ARG_ARRAY: *out = (layout){sizeof(wrp_array), _Alignof(wrp_array), 2, 0}; break;
    case WRP_ARG_INDEXED: *out = (layout){sizeof(wrp_indexed_array), _Alignof(wrp_array), 2 + WRP_MAX_RANK, 0}; break;
    case WRP_ARG_HANDLE: *out = (layout){sizeof(wrp_handle), _Alignof(wrp_handle), 1, 0}; break;
    case WRP_ARG_STRUCT: WRP_TRY(measure_struct(arg, depth, out, err)); break;
    }
    if (!out->alignment) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it was not made by a wrp_arg_* function");
    if (arg->name && (out->patch_count || out->value_count++ || !out->size))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "'%.300s' cannot name what is empty, or holds an array, a handle or another name", arg->name);
    if (out->size > LARGEST_ARGUMENT || out->patch_count + out->value_count > UINT16_MAX)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "an argument may have at most 1 GiB and %d pointers and names",
                        UINT16_MAX);
    return WRP_OK;
}

static void add_pointer(wrp_argument *packed, uint64_t at, wrp_ref target, uint64_t element_size) {
    wrp_patch_kind kind = wrp_ref_present(target) ? WRP_PATCH_ADDRESS : WRP_PATCH_NULL;
    packed->patches[packed->patch_count++] =
        (wrp_patch){.at = (uint32_t)at,
                    .kind = kind,
                    .target = target,
                    .element_size = element_size > UINT32_MAX ? 0 : (uint32_t)element_size};
}

static wrp_status narrow(int64_t value, const char *what, int32_t *out, wrp_error *err) {
    *out = (int32_t)value;
    if (*out == value) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s of %" PRId64 " does not fit in an array's 32 bits", what, value);
}

static wrp_status pack_array(wrp_plan *plan, const wrp_view *view, wrp_argument *packed, uint64_t at, wrp_error *err) {
    WRP_TRY(wrp_view_check(view, plan->device, err));
    WRP_TRY(wrp_view_check_aligned(view, err));
    wrp_array array;
    memset(&array, 0, sizeof array);
    array.rank = (uint16_t)view->rank;
    array.flags = (uint16_t)view->flags;
    for (int axis = 0; axis < view->rank; axis++) {
        WRP_TRY(narrow(view->shape[axis], "an extent", &array.shape[axis], err));
        WRP_TRY(narrow(view->strides[axis], "a stride", &array.strides[axis], err));
    }
    memcpy(packed->value + at, &array, sizeof array);

    bool empty = wrp_view_is_empty(view);
    wrp_ref data, grad;
    WRP_TRY(wrp_plan_refer(plan, empty ? NULL : view->buffer, view->offset, wrp_type_size(view->type), &data, err));
    WRP_TRY(wrp_plan_refer(plan, empty ? NULL : view->grad, view->grad_offset, wrp_type_size(view->type), &grad, err));
    add_pointer(packed, at + offsetof(wrp_array, data), data, wrp_element_size(view));
    add_pointer(packed, at + offsetof(wrp_array, grad), grad, wrp_element_size(view));
    return WRP_OK;
}

static wrp_status pack_indexed(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, uint64_t at, wrp_error *err) {
    if (!arg->indices) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "its indices are NULL");
    WRP_TRY(pack_array(plan, &arg->view, packed, at, err));
    int32_t shape[WRP_MAX_RANK] = {0};
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        wrp_ref list = WRP_NO_REF;
        int64_t extent = axis < arg->view.rank ? arg->view.shape[axis] : 0;
        if (axis < arg->view.rank && !wrp_view_is_null(&arg->indices[axis])) {
            uint64_t size;
            WRP_TRY(wrp_plan_refer_span(plan, &arg->indices[axis], "an index list", true, &list, &size, err));
            if (arg->indices[axis].type != WRP_I32)
                return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "an index list is of %s, not i32",
                                wrp_type_name(arg->indices[axis].type));
            extent = (int64_t)(size / sizeof(int32_t));
        }
        WRP_TRY(narrow(extent, "an index list", &shape[axis], err));
        add_pointer(packed, at + offsetof(wrp_indexed_array, indices) + (size_t)axis * sizeof(void *), list, 0);
    }
    memcpy(packed->value + at + offsetof(wrp_indexed_array, shape), shape, sizeof shape);
    return WRP_OK;
}

static wrp_status pack_handle(wrp_plan *plan, wrp_object *object, wrp_argument *packed, uint64_t at, wrp_error *err) {
    wrp_patch *patch = &packed->patches[packed->patch_count];
    add_pointer(packed, at, WRP_NO_REF, 0);
    if (!object) return WRP_OK;
    patch->kind = WRP_PATCH_HANDLE;
    return wrp_plan_use_object(plan, object, &patch->object, err);
}

static wrp_status pack(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, uint64_t at, uint64_t size,
                       wrp_error *err);

static wrp_status pack_contents(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, uint64_t at, wrp_error *err) {
    switch (arg->kind) {
    case WRP_ARG_SCALAR: memcpy(packed->value + at, &arg->scalar, arg->size); break;
    case WRP_ARG_VALUE: memcpy(packed->value + at, arg->value, arg->size); break;
    case WRP_ARG_ARRAY: return pack_array(plan, &arg->view, packed, at, err);
    case WRP_ARG_INDEXED: return pack_indexed(plan, arg, packed, at, err);
    case WRP_ARG_HANDLE: return pack_handle(plan, arg->object, packed, at, err);
    case WRP_ARG_STRUCT:
        for (size_t i = 0; i < arg->member_count; i++) {
            layout member;
            WRP_TRY(measure(&arg->members[i], 0, &member, err));
            at = wrp_align_up(at, member.alignment);
            WRP_TRY_AT(pack(plan, &arg->members[i], packed, at, member.size, err), err, "member %zu", i);
            at += member.size;
        }
        break;
    }
    return WRP_OK;
}

static wrp_status pack(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, uint64_t at, uint64_t size,
                       wrp_error *err) {
    uint32_t first_patch = packed->patch_count;
    WRP_TRY(pack_contents(plan, arg, packed, at, err));
    for (uint32_t i = first_patch; arg->flags & WRP_ARG_READ_ONLY && i < packed->patch_count; i++)
        packed->patches[i].read_only = true;
    if (!arg->name) return WRP_OK;
    bool is_typed = arg->kind == WRP_ARG_SCALAR && wrp_type_size(arg->view.type) == size;
    wrp_named_value value = {arg->name, is_typed ? arg->view.type : WRP_U8, packed->value + at, (uint32_t)size};
    wrp_value_use *use = &packed->values[packed->value_count++];
    use->at = (uint32_t)at;
    WRP_TRY(wrp_plan_name_value(plan, value, &use->value, err));
    memset(value.bytes, 0, size);
    return WRP_OK;
}

wrp_status wrp_argument_pack(wrp_plan *plan, const wrp_arg *arg, wrp_argument *packed, wrp_error *err) {
    layout whole;
    WRP_TRY(measure(arg, 0, &whole, err));
    *packed = (wrp_argument){.size = (uint32_t)whole.size, .alignment = (uint32_t)whole.alignment};
    packed->value = wrp_arena_take(&plan->program.fields, whole.size, 1);
    packed->patches = wrp_arena_take(&plan->program.fields, whole.patch_count, sizeof *packed->patches);
    if (whole.value_count)
        packed->values = wrp_arena_take(&plan->program.fields, whole.value_count, sizeof *packed->values);
    if (!packed->value || !packed->patches || (whole.value_count && !packed->values))
        return WRP_FAIL_NO_MEMORY(err, "an argument");
    return pack(plan, arg, packed, 0, whole.size, err);
}
