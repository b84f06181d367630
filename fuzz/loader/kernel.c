#include "fuzz/loader/kernel.h"

#include "engine/cpu/exec.h"
#include "engine/cpu/library.h"
#include "engine/graph/compile.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "fuzz/loader/queries.h"
#include "fuzz/support/target.h"
#include "wrp_kernel.h"

enum {
    ARRAY_POINTERS = 2,
    MOST_POINTERS_FOLLOWED = 3
};

static const wrp_exec *running;
static bool is_writing; /* in the second of its two passes */
static volatile uint64_t keep;

/* One argument, as the file describes it and as the kernel was given it. */
typedef struct given {
    const wrp_argument *argument;
    const uint8_t *value;
} given;

static uint8_t *pointer_at(given arg, uint32_t relocation) {
    uint8_t *pointer;
    memcpy(&pointer, arg.value + arg.argument->patches[relocation].at, sizeof pointer);
    return pointer;
}

static void reach(wrp_ref place, bool writes, unsigned pointers_left);

/* An operation may have overwritten it, and then it leads nowhere. */
static void follow(wrp_ref stored, bool writes, unsigned pointers_left) {
    const wrp_plan *plan = running->plan;
    uint64_t word;
    memcpy(&word, wrp_plan_address(plan, stored), sizeof word);
    if (!wrp_holds_pointer(&plan->program, stored)) {
        WRP_EACH (object, plan->objects)
            if (!is_writing && word == wrp_object_handle(*object)) keep = query_object(*object);
        return;
    }
    for (size_t i = 0; pointers_left && i < plan->placements.count; i++) {
        uint64_t offset = word - (uintptr_t)plan->placements.items[i].address;
        if (offset < plan->program.regions.items[i].size)
            reach((wrp_ref){(int32_t)i, offset}, writes, pointers_left - 1);
    }
}

static void reach(wrp_ref place, bool writes, unsigned pointers_left) {
    wrp_handle_places stored = wrp_handles_within(&running->plan->program, place, 1);
    uint8_t *byte = wrp_plan_address(running->plan, place);
    if (stored.count)
        follow(*stored.items, writes, pointers_left);
    else if (writes && is_writing)
        --*byte; /* counting down ends loops, and spoils the indices that later operations read */
    else
        keep = *byte;
}

/* ASan sees only what falls in a red zone, so the bounds are compared as well. */
static void touch(given arg, uint32_t relocation, int64_t distance, bool may_write) {
    const wrp_patch *patch = &arg.argument->patches[relocation];
    wrp_ref place = {patch->target.region, patch->target.offset + (uint64_t)distance};
    uint64_t size = running->plan->program.regions.items[place.region].size;
    FUZZ_REQUIRE(place.offset < size,
                 "a kernel reaches %" PRId64 " bytes from offset %" PRIu64 " of a region of %" PRIu64, distance,
                 patch->target.offset, size);
    reach(place, may_write && !patch->read_only, MOST_POINTERS_FOLLOWED);
}

static void check_named_values(given arg) {
    for (uint32_t i = 0; i < arg.argument->value_count; i++) {
        wrp_value_use use = arg.argument->values[i];
        const wrp_named_value *value = &running->plan->program.values.items[use.value];
        FUZZ_REQUIRE((uint64_t)use.at + value->size <= arg.argument->size, "a named value runs into the next argument");
        FUZZ_REQUIRE(memcmp(arg.value + use.at, value->bytes, value->size) == 0, "a kernel is not given the value '%s'",
                     value->name);
    }
}

static void read_argument(given arg) {
    const wrp_argument *argument = arg.argument;
    if (argument->size) keep = arg.value[0] ^ arg.value[argument->size - 1];
    check_named_values(arg);
    for (uint32_t i = 0; i < argument->patch_count; i++) {
        const wrp_patch *patch = &argument->patches[i];
        FUZZ_REQUIRE(patch->at + UINT64_C(8) <= argument->size, "a relocation runs into the next argument");
        uintptr_t value = (uintptr_t)pointer_at(arg, i), wanted = 0;
        if (patch->kind == WRP_PATCH_HANDLE) wanted = wrp_object_handle(running->plan->objects.items[patch->object]);
        if (patch->kind == WRP_PATCH_ADDRESS) {
            FUZZ_REQUIRE(patch->target.offset <= running->plan->program.regions.items[patch->target.region].size,
                         "a pointer is past the end of its region");
            wanted = (uintptr_t)wrp_plan_address(running->plan, patch->target);
        }
        FUZZ_REQUIRE(value == wanted, "relocation %" PRIu32 " holds another value than the file says", i);
        if (patch->kind == WRP_PATCH_HANDLE) keep = query_object(running->plan->objects.items[patch->object]);
    }
}

/* Whether `count` relocations, from the `first`, are the only ones in a struct at `at` that starts with pointers. */
static bool is_struct(const wrp_argument *argument, uint32_t first, uint32_t count, uint64_t at, uint64_t size) {
    for (uint32_t i = first; i < first + count; i++)
        if (i >= argument->patch_count || argument->patches[i].kind == WRP_PATCH_HANDLE ||
            argument->patches[i].at != at + (i - first) * sizeof(void *))
            return false;
    bool is_last = first + count == argument->patch_count;
    return at + size <= (is_last ? argument->size : argument->patches[first + count].at);
}

/* The first bytes of its lowest and highest elements. A file need not say how long an element is. */
static void touch_array(given arg, uint32_t relocation, const wrp_array *array) {
    if (arg.argument->patches[relocation].kind != WRP_PATCH_ADDRESS) return;
    int64_t ends[2] = {0, 0};
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) {
        if (axis < array->rank && !array->shape[axis]) return;
        int64_t reach = (int64_t)WRP_MAX(array->shape[axis] - 1, 0) * array->strides[axis];
        ends[reach > 0] = (int64_t)((uint64_t)ends[reach > 0] + (uint64_t)reach);
    }
    touch(arg, relocation, ends[0], true);
    if (ends[1] != ends[0]) touch(arg, relocation, ends[1], true);
}

static void touch_index_lists(given arg, uint32_t first, uint64_t at) {
    const wrp_patch *lists = &arg.argument->patches[first];
    /* Two null handles and an array look the same, so nothing is promised of them. */
    if (lists[0].kind == WRP_PATCH_NULL && lists[1].kind == WRP_PATCH_NULL &&
        is_struct(arg.argument, first + 2, ARRAY_POINTERS, lists[2].at, sizeof(wrp_array)))
        return;
    wrp_indexed_array indexed;
    memcpy(&indexed, arg.value + at, sizeof indexed);
    for (uint32_t axis = 0; axis < WRP_MAX_RANK; axis++)
        if (lists[axis].kind == WRP_PATCH_ADDRESS && indexed.shape[axis])
            touch(arg, first + axis, (int64_t)sizeof(int32_t) * indexed.shape[axis] - 1, false);
}

static void reach_through_argument(given arg) {
    const wrp_argument *argument = arg.argument;
    for (uint32_t i = 0; i < argument->patch_count;) {
        const wrp_patch *patch = &argument->patches[i];
        if (!is_struct(argument, i, ARRAY_POINTERS, patch->at, sizeof(wrp_array))) {
            if (patch->kind == WRP_PATCH_ADDRESS &&
                patch->target.offset != running->plan->program.regions.items[patch->target.region].size)
                touch(arg, i, 0, true);
            i++;
            continue;
        }
        wrp_array array;
        memcpy(&array, arg.value + patch->at, sizeof array);
        touch_array(arg, i++, &array);
        touch_array(arg, i++, &array);
        if (!is_struct(argument, i, WRP_MAX_RANK, patch->at + sizeof array, sizeof(wrp_indexed_array) - sizeof array))
            continue;
        touch_index_lists(arg, i, patch->at);
        i += WRP_MAX_RANK;
    }
}

/* Adjoints are laid out as their arguments are. */
static void each_argument(const wrp_launch_op *launch, void (*use)(given arg)) {
    const uint8_t *blocks[] = {running->running->args, running->extras[running->running - running->calls].adjoints};
    uint64_t at = 0;
    for (uint32_t i = 0; i < launch->param_count; at += launch->arguments[i++].size) {
        at = wrp_align_up(at, launch->arguments[i].alignment);
        for (uint32_t block = 0; block < (launch->forward ? 1U : 2U); block++) {
            const uint8_t *value = blocks[block] + at;
            FUZZ_REQUIRE((uintptr_t)value % launch->arguments[i].alignment == 0, "an argument is misaligned");
            use((given){&launch->arguments[block * launch->param_count + i], value});
        }
    }
}

static void check_bounds(const wrp_launch_op *launch, const uint8_t *bounds) {
    uint64_t counts[2], cells = 1;
    for (uint64_t axis = 0; axis < launch->rank; axis++) cells *= (uint32_t)wrp_get_i32(bounds, (int64_t)axis);
    uint64_t extent_count = launch->fixed_bounds ? WRP_MAX_RANK : launch->rank;
    memcpy(counts, bounds + wrp_align_up(extent_count * sizeof(int32_t), sizeof(uint64_t)), sizeof counts);
    /* Fixed bounds end in the rank and the threads; others in the threads, and how many share a cell. */
    FUZZ_REQUIRE(launch->fixed_bounds ? counts[0] == launch->rank && counts[1] == cells
                                      : counts[1] && counts[0] / counts[1] == cells && counts[0] % counts[1] == 0,
                 "a thread would get coordinates past its launch's extents");
}

static void run_kernel(const void *bounds) {
    const wrp_launch_op *launch = running->plan->program.ops.items[running->running - running->calls].fields;
    check_bounds(launch, bounds);
    /* All reads first: a kernel that spoils a mesh's indices and then follows them has only itself to blame. */
    each_argument(launch, read_argument);
    is_writing = false;
    each_argument(launch, reach_through_argument);
    is_writing = true;
    each_argument(launch, reach_through_argument);
}

wrp_status launch_with_stand_in_kernel(wrp_graph *graph, wrp_error *err) {
    running = graph->exec;
    return wrp_graph_launch(graph, NULL, err);
}

FUZZ_WRAP(wrp_cpu_load_module);
wrp_status wrapped_wrp_cpu_load_module(wrp_module *module, wrp_error *err) {
    static wrp_cpu_module nothing_loaded;
    module->loaded = &nothing_loaded;
    /* A capture that takes the module in goes by what this finds. */
    wrp_status status = wrp_elf_read(&module->elf, module->code, &module->arena.allocator, err);
    module->elf.has_state = false; /* or it would open a copy */
    return status;
}

FUZZ_WRAP(wrp_compile);
wrp_status wrapped_wrp_compile(const wrp_device *device, wrp_bytes source, wrp_arena *arena, wrp_bytes *code,
                               wrp_error *err) {
    (void)device, (void)source, (void)arena, (void)code, (void)err;
    FUZZ_FAIL("an input's source was to be compiled, which nobody asked for");
}

FUZZ_WRAP(wrp_cpu_unload_module);
void wrapped_wrp_cpu_unload_module(wrp_module *module) {
    module->loaded = NULL;
}

/* Both kinds of entry point start with the bounds, and the calling convention lets it ignore the rest. */
FUZZ_WRAP(wrp_cpu_find_entry);
void *wrapped_wrp_cpu_find_entry(void *library, const char *symbol) {
    (void)library, (void)symbol;
    return (void *)run_kernel;
}
