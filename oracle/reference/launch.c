/* The reference model's launches: it builds each parameter as a C value, and counts the threads itself. */
#include "oracle/reference/model.h"
#include "oracle/reference/promises.h"
#include "oracle/support/isolate.h"

#include <dlfcn.h>
#include <string.h>

struct wrp_reference_call_ {
    const model *m;
    const wrp_launch_desc *desc;
    size_t taken;
    uint64_t next_thread, thread_count;
    int32_t coordinates[WRP_MAX_RANK];
};

static size_t alignment_of(const wrp_arg *arg) {
    if (arg->kind == WRP_ARG_SCALAR || arg->kind == WRP_ARG_VALUE) return arg->alignment ? arg->alignment : 1;
    size_t widest = arg->kind == WRP_ARG_STRUCT ? 1 : _Alignof(void *);
    for (size_t i = 0; i < arg->member_count; i++) {
        size_t alignment = alignment_of(&arg->members[i]);
        if (alignment > widest) widest = alignment;
    }
    return widest;
}

static size_t padded(size_t size, const wrp_arg *next) {
    for (size_t alignment = alignment_of(next); size % alignment;) size++;
    return size;
}

static void build_array(const model *m, const wrp_view *view, wrp_array *array) {
    array->rank = (uint16_t)view->rank;
    array->flags = view->flags & WRP_VIEW_RETAIN_GRAD ? WRP_ARRAY_RETAIN_GRAD : 0;
    for (int axis = 0; axis < view->rank; axis++) {
        array->shape[axis] = (int32_t)view->shape[axis];
        array->strides[axis] = (int32_t)view->strides[axis];
    }
    if (!span_size(view)) return;
    array->data = model_at(m, view);
    array->grad = model_address(m, view->grad, view->grad_offset);
}

static void build_indexed(const model *m, const wrp_arg *arg, wrp_indexed_array *indexed) {
    build_array(m, &arg->view, &indexed->array);
    for (int axis = 0; axis < arg->view.rank; axis++) {
        const wrp_view *list = &arg->indices[axis];
        indexed->shape[axis] = list->buffer ? (int32_t)(span_size(list) / sizeof(int32_t)) : indexed->array.shape[axis];
        if (span_size(list)) indexed->indices[axis] = (const void *)model_at(m, list);
    }
}

/* Returns the value's size. It is stored only if `value` is not NULL. */
static size_t build(const model *m, const wrp_arg *arg, uint8_t *value) {
    wrp_indexed_array descriptor;
    memset(&descriptor, 0, sizeof descriptor);
    wrp_handle handle = arg->object ? (uintptr_t)&m->objects[object_of(arg->object)->index] : 0;
    wrp_bytes built = {&descriptor, 0};
    switch (arg->kind) {
    case WRP_ARG_SCALAR: built = (wrp_bytes){&arg->scalar, arg->size}; break;
    case WRP_ARG_VALUE: built = (wrp_bytes){arg->value, arg->size}; break;
    case WRP_ARG_HANDLE: built = (wrp_bytes){&handle, sizeof handle}; break;
    case WRP_ARG_ARRAY:
        build_array(m, &arg->view, &descriptor.array);
        built.size = sizeof descriptor.array;
        break;
    case WRP_ARG_INDEXED:
        build_indexed(m, arg, &descriptor);
        built.size = sizeof descriptor;
        break;
    case WRP_ARG_STRUCT:
        for (const wrp_arg *member = arg->members; member < arg->members + arg->member_count; member++) {
            built.size = padded(built.size, member);
            built.size += build(m, member, value ? value + built.size : NULL);
        }
        return padded(built.size, arg);
    }
    const case_block *named = value_block(m->t, arg);
    if (named) built.data = m->blocks[named->whole->block];
    if (value) memcpy(value, built.data, built.size);
    return built.size;
}

static size_t value_count(const wrp_launch_desc *desc) {
    return desc->flags & WRP_LAUNCH_BACKWARD ? 2 * desc->arg_count : desc->arg_count;
}

void wrp_reference_take_(wrp_reference_call_ *call, void *parameter, size_t size) {
    const wrp_launch_desc *desc = call->desc;
    if (call->taken == value_count(desc)) bad_workload("kernel '%s' is given too few arguments", desc->kernel);
    bool adjoint = call->taken >= desc->arg_count;
    size_t index = adjoint ? call->taken - desc->arg_count : call->taken;
    const wrp_arg *arg = adjoint ? &desc->adjoints[index] : &desc->args[index];
    size_t given = build(call->m, arg, NULL);
    if (given != (adjoint && desc->args[index].kind == WRP_ARG_INDEXED ? sizeof(wrp_array) : size))
        bad_workload("%s %zu of kernel '%s' has %zu bytes, and the kernel takes %zu", adjoint ? "adjoint" : "argument",
                     index, desc->kernel, given, size);
    memset(parameter, 0, size);
    build(call->m, arg, parameter);
    call->taken++;
}

const int32_t *wrp_reference_thread_(wrp_reference_call_ *call, int rank) {
    const wrp_launch_desc *desc = call->desc;
    if (call->taken != value_count(desc)) bad_workload("kernel '%s' is given too many arguments", desc->kernel);
    if (rank != desc->rank) bad_workload("kernel '%s' has rank %d, and its launch has not", desc->kernel, rank);
    if (call->next_thread == call->thread_count) return NULL;
    uint64_t rest = call->next_thread++ / desc->repeat;
    for (int axis = rank - 1; axis >= 0; axis--) {
        call->coordinates[axis] = (int32_t)(rest % (uint64_t)desc->extents[axis]);
        rest /= (uint64_t)desc->extents[axis];
    }
    return call->coordinates;
}

static bool stores_handle_of(const model *m, const wrp_view *view, const model_object *object) {
    uint64_t handle = (uintptr_t)object;
    bool found = false;
    EACH (slot, m->t->slots)
        found |= view->buffer && slot->block == buffer_of(view->buffer)->block &&
                 memcmp(m->blocks[slot->block] + slot->offset, &handle, sizeof handle) == 0;
    return found;
}

static bool reaches(const model *m, const wrp_arg *args, size_t count, const model_object *object) {
    for (const wrp_arg *arg = args; count && arg < args + count; arg++)
        if ((arg->object && &m->objects[object_of(arg->object)->index] == object) ||
            stores_handle_of(m, &arg->view, object) || reaches(m, arg->members, arg->member_count, object))
            return true;
    return false;
}

wrp_status model_launch(model *m, const statement *launch) {
    const wrp_launch_desc *desc = &launch->launch;
    wrp_reference_call_ call = {.m = m, .desc = desc, .thread_count = desc->repeat};
    for (int64_t axis = 0; axis < desc->rank; axis++) {
        if (desc->extents[axis] < 0) bad_workload("kernel '%s' is given a negative extent", desc->kernel);
        call.thread_count *= (uint64_t)desc->extents[axis];
    }
    for (const model_object *object = m->objects; call.thread_count && object < m->objects + m->t->objects.count;
         object++)
        if (reaches(m, desc->args, desc->arg_count, object) && !model_mesh_is_sound(object)) return WRP_RUN_FAILED;

    pool memory = {0};
    const char *direction = desc->flags & WRP_LAUNCH_BACKWARD ? "backward" : "forward";
    void *symbol =
        dlsym(m->libraries[launch->module], pool_format(&memory, "%s_reference_%s", desc->kernel, direction));
    if (!symbol) bad_workload("there is no %s kernel '%s'", direction, desc->kernel);
    void (*entry)(wrp_reference_call_ *);
    memcpy(&entry, &symbol, sizeof entry);
    read_only_memory promised = note_read_only(&memory, m, launch);
    entry(&call);
    check_read_only(m, launch, &promised);
    pool_free(&memory);
    m->work_done += call.thread_count;
    return WRP_OK;
}
