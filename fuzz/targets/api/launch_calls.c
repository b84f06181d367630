/* Modules and launches. The only code that is ever loaded is build/kernels.c. */
#include "engine/base/embed.h"
#include "fuzz/targets/api/world.h"

WRP_EMBED(api_kernels, "build/fuzz-kernels/api.so")

enum {
    MOST_ARGS = 4,
    DEEPEST_STRUCT = 2
};

static void load_module(world *w, const wrp_module_desc *desc) {
    wrp_module *module = UNSET(wrp_module);
    wrp_status status = wrp_module_load(w->on->device, desc, &module, w->err);
    if (!check_made(w, status, module)) return;
    wrp_module_release(w->on->module);
    w->on->module = module;
}

void call_load_module(world *w) {
    wrp_module_desc desc = WRP_SIZED(wrp_module_desc, .code = api_kernels(), .name = some_name(w));
    if (rarely(w)) desc.code.size = take_byte(&w->in);
    if (rarely(w)) desc.code = (wrp_bytes){0};
    if (rarely(w)) desc.path = "/dev/null/absent.o";
    load_module(w, lend_sized(w, &desc));
}

static wrp_launch_desc launch_of(world *w, const char *kernel, int64_t rank) {
    if (!w->on->module) load_module(w, &WRP_SIZED(wrp_module_desc, .code = api_kernels()));
    wrp_launch_desc desc = WRP_SIZED(wrp_launch_desc, .kernel = pool_format(w->lent, "%s", kernel), .rank = rank);
    desc.module = rarely(w) ? w->devices[choose(w, DEVICES)].module : w->on->module;
    for (int64_t axis = 0; axis < rank; axis++) desc.extents[axis] = (1 + choose(w, 3)) % 3;
    return desc;
}

static wrp_view some_array(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_U32, WRP_U8, WRP_F64);
    return some_view(w, type, 1, choose(w, 13));
}

static wrp_arg some_indexed(world *w) {
    wrp_view view = some_array(w);
    size_t rank = view.rank > 0 && view.rank <= WRP_MAX_RANK ? (size_t)view.rank : 0;
    wrp_view *lists = pool_take(w->lent, rank, sizeof *lists);
    for (size_t axis = 0; axis < rank; axis++) lists[axis] = optional_view(w, WRP_I32, choose(w, 4));
    return wrp_arg_indexed(view, rarely(w) ? NULL : lists);
}

static wrp_arg *lend_args(world *w, const wrp_arg *args, size_t count) {
    return memcpy(pool_take(w->lent, count, sizeof *args), args, count * sizeof *args);
}

/* Its arguments are of the right kinds, or else of the wrong sizes, which the engine promises to see. */
void call_poke(world *w) {
    wrp_launch_desc desc = launch_of(w, "poke", rarely(w) ? 1 : 2);
    wrp_arg args[MOST_ARGS], adjoints[MOST_ARGS];
    for (size_t i = 0; i < MOST_ARGS; i++) args[i] = adjoints[i] = wrp_arg_u32(1);
    args[0] = wrp_arg_array(some_array(w));
    args[1] = some_indexed(w);
    if (choose(w, 4) == 3) args[2] = wrp_arg_named("amount", args[2]);
    desc.flags = choose(w, 4);
    for (size_t i = 0; i < 2 && (desc.flags & WRP_LAUNCH_BACKWARD); i++)
        adjoints[i] = wrp_arg_array(optional_view(w, WRP_U32, 3));
    if (rarely(w)) args[choose(w, 3)] = wrp_arg_f64(1);
    if (rarely(w)) adjoints[choose(w, 3)] = wrp_arg_i64(1);
    desc.arg_count = rarely(w) ? choose(w, MOST_ARGS + 1) : 3;
    desc.args = lend_args(w, args, desc.arg_count);
    if (desc.flags & WRP_LAUNCH_BACKWARD) desc.adjoints = lend_args(w, adjoints, desc.arg_count);
    desc.repeat = choose(w, 3);
    ISSUE(w, launch, desc);
}

void call_query(world *w) {
    static const char *const kernels[OBJECT_KINDS] = {"query_mesh", "query_bvh", "query_hash_grid"};
    const object_slot *slot = some_object(w, choose(w, OBJECT_KINDS));
    if (!slot->object || slot->kind == OBJECT_KINDS) return;
    wrp_launch_desc desc = launch_of(w, kernels[slot->kind], 1);
    /* A second thread would query what the first may have written to. */
    desc.extents[0] = 1;
    desc.flags = rarely(w) ? WRP_LAUNCH_BACKWARD : 0;
    desc.args = lend_args(w, (wrp_arg[]){wrp_arg_handle(slot->object), wrp_arg_array(some_array(w))}, 2);
    desc.arg_count = 2;
    ISSUE(w, launch, desc);
}

static wrp_arg *any_args(world *w, size_t count, unsigned depth);

static wrp_arg any_value(world *w) {
    uint32_t alignment = 1U << choose(w, 10);
    size_t size = rarely(w) ? choose(w, 100) : alignment * (size_t)choose(w, 3);
    const void *value = rarely(w) ? NULL : some_bytes(w, size);
    return wrp_arg_value(value, size, (uint32_t)mostly(w, alignment));
}

static wrp_arg any_arg(world *w, unsigned depth) {
    size_t count;
    switch (choose(w, depth < DEEPEST_STRUCT ? 9 : 8)) {
    case 0: return wrp_arg_i32(-1);
    case 1: return wrp_arg_f32(1);
    case 2: return wrp_arg_u64(UINT64_MAX);
    case 3: return any_value(w);
    case 4: return wrp_arg_array(some_array(w));
    case 5: return some_indexed(w);
    case 6: return wrp_arg_handle(w->objects[choose(w, OBJECTS)].object);
    case 7: return choose(w, 2) ? (wrp_arg){0} : (wrp_arg){.kind = WRP_ARG_HANDLE, .reserved[1] = 1};
    default: count = choose(w, MOST_ARGS); return wrp_arg_struct(any_args(w, count, depth + 1), count);
    }
}

static wrp_arg *any_args(world *w, size_t count, unsigned depth) {
    if (rarely(w)) return NULL;
    wrp_arg *args = pool_take(w->lent, count, sizeof *args);
    for (size_t i = 0; i < count; i++) {
        args[i] = any_arg(w, depth);
        unsigned mark = choose(w, 8);
        /* It is true of the kernel that gets these. */
        if (mark == 5 || mark == 6) args[i] = wrp_arg_read_only(args[i]);
        if (mark == 7) args[i] = wrp_arg_named(some_name(w), args[i]);
        if (mark == 4) args[i].flags = mostly(w, 0);
    }
    return args;
}

void call_ignore(world *w) {
    wrp_launch_desc desc = launch_of(w, "ignore", 1 + choose(w, WRP_MAX_RANK));
    if (rarely(w)) desc.kernel = some_name(w);
    /* Any other name must be that of no kernel, since the others cannot take what follows. */
    if (desc.kernel && (strncmp(desc.kernel, "poke", 4) == 0 || strncmp(desc.kernel, "query", 5) == 0)) return;
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++)
        desc.extents[axis] = (int64_t)mostly(w, (uint64_t)desc.extents[axis]);
    desc.rank = (int64_t)mostly(w, (uint64_t)desc.rank);
    desc.repeat = mostly(w, 0);
    desc.flags = mostly(w, choose(w, 2));
    desc.arg_count = choose(w, MOST_ARGS + 1);
    desc.args = any_args(w, desc.arg_count, 0);
    if (desc.flags == WRP_LAUNCH_BACKWARD || rarely(w))
        desc.adjoints = choose(w, 2) ? any_args(w, desc.arg_count, 0) : desc.args;
    ISSUE(w, launch, desc);
}
