#include "conformance/unit/harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

counting_heap heap;
pool memory;
const char *scratch;
wrp_device *device;
wrp_stream *stream;
wrp_error err;

static LIST(wrp_buffer *) buffers;
static LIST(wrp_module *) modules;
static LIST(wrp_graph *) graphs;
static LIST(wrp_object *) objects;
static wrp_module *basic_kernels;

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    long number = ++heap.allocations;
    void *block;
    if (heap.fail_at && (number == heap.fail_at || (number > heap.fail_at && heap.keep_failing))) {
        heap.has_failed = true;
        return NULL;
    }
    if (size > (size_t)1 << 32 || posix_memalign(&block, alignment, size) != 0) return NULL;
    heap.live_blocks++;
    return memset(block, 0xcd, size);
}

static void give_back(void *user, void *block, size_t size) {
    (void)user, (void)size;
    heap.live_blocks--;
    free(block);
}

const wrp_allocator counting_allocator = {.allocate = allocate, .free = give_back};

static void release_all(void) {
    EACH (graph, graphs) wrp_graph_release(*graph);
    EACH (module, modules) wrp_module_release(*module);
    EACH (buffer, buffers) wrp_buffer_release(*buffer);
    EACH (object, objects) wrp_object_release(*object);
    objects.count = graphs.count = modules.count = buffers.count = 0;
    basic_kernels = NULL;
    wrp_device_release(device);
}

void reopen_device(wrp_device_options options) {
    release_all();
    options.struct_size = sizeof options;
    options.allocator = &counting_allocator;
    OK(wrp_device_open(&options, &device, &err));
    stream = wrp_device_stream(device);
}

void reopen_with_limits(wrp_limits limits) {
    limits.struct_size = sizeof limits;
    reopen_device((wrp_device_options){.limits = &limits});
}

void set_up(void) {
    scratch = make_scratch_folder(&memory);
    cr_assert_not_null(scratch);
    setenv("T", scratch, 1);
    reopen_device((wrp_device_options){0});
}

void tear_down(void) {
    release_all();
    remove_folder(scratch);
    pool_free(&memory);
    cr_assert_eq(heap.live_blocks, 0, "%ld blocks were leaked", (long)heap.live_blocks);
}

void check_status(wrp_status got, wrp_status wanted, const char *words, const char *call, int line) {
    cr_assert_eq(got, wanted, "line %d, %s: want '%s', got '%s': %s", line, call, wrp_status_name(wanted),
                 wrp_status_name(got), got == WRP_OK ? "" : err.message);
    if (wanted == WRP_OK) return;
    cr_assert_eq(err.status, wanted, "line %d: the error's status is not the one returned", line);
    cr_assert(strstr(err.message, words), "line %d: '%s' is not in: %s", line, words, err.message);
}

wrp_view int_buffer(const int32_t *values, size_t count) {
    wrp_buffer **buffer = APPEND(&memory, buffers);
    OK(wrp_alloc(stream, count * sizeof *values, 0, buffer, &err));
    OK(wrp_write(stream, wrp_view_of(*buffer, WRP_I32), values, count * sizeof *values, &err));
    return wrp_view_of(*buffer, WRP_I32);
}

int32_t peek(wrp_view view, int index) {
    return ((const int32_t *)((const char *)wrp_buffer_pointer(view.buffer) + view.offset))[index];
}

int32_t get_int(wrp_graph *graph, const char *binding) {
    int32_t value;
    OK(wrp_graph_get(graph, binding, &value, sizeof value, &err));
    return value;
}

const char *in_scratch(const char *name) {
    return pool_format(&memory, "%s/%s", scratch, name);
}

const char *compile_kernels(const char *name, const char *flags) {
    static int serial;
    const char *path = in_scratch(pool_format(&memory, "%s.%d", name, serial++));
    EXITS(0, "", "cc -O2 -Iengine/include %s conformance/unit/kernels/%s.c -o '%s'", flags, name, path);
    return path;
}

wrp_module *load_module(const char *path) {
    wrp_module **module = APPEND(&memory, modules);
    OK(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = path), module, &err));
    return *module;
}

wrp_status try_source(wrp_bytes text, wrp_module **out) {
    wrp_module_desc desc = WRP_SIZED(wrp_module_desc, .code = text, .name = "kernels", .flags = WRP_MODULE_SOURCE);
    wrp_status status = wrp_module_load(device, &desc, out, &err);
    *APPEND(&memory, modules) = *out;
    return status;
}

wrp_module *load_source(const char *text) {
    wrp_module *module;
    OK(try_source((wrp_bytes){text, strlen(text)}, &module));
    return module;
}

const char *cuda_module(const char *name) {
    const char *folder = getenv("WRP_CUDA_MODULES");
    cr_assert_not_null(folder);
    return pool_format(&memory, "%s/%s", folder, name);
}

wrp_module *kernels(void) {
    if (!basic_kernels)
        basic_kernels =
            load_module(wrp_device_arch(device) ? cuda_module("basic.ptx") : compile_kernels("basic", "-fPIC -c"));
    return basic_kernels;
}

wrp_status launch_1d(wrp_module *module, const char *kernel, int64_t count, const wrp_arg *args, size_t arg_count,
                     wrp_error *error) {
    return wrp_launch(stream,
                      &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = kernel, .extents = {count}, .args = args,
                                 .arg_count = arg_count),
                      error);
}

wrp_status add(wrp_view target, int32_t amount) {
    return LAUNCH(kernels(), "add", target.shape[0], wrp_arg_array(target), wrp_arg_i32(amount));
}

wrp_status count_down(wrp_stream *on, void *view, wrp_error *error) {
    (void)on;
    return launch_1d(kernels(), "add", 1, (const wrp_arg[]){wrp_arg_array(*(wrp_view *)view), wrp_arg_i32(-1)}, 2,
                     error);
}

void begin(void) {
    OK(wrp_capture_begin(stream, NULL, &err));
}

wrp_graph *end(void) {
    wrp_graph **graph = APPEND(&memory, graphs);
    OK(wrp_capture_end(stream, graph, &err));
    return *graph;
}

wrp_graph *load(const char *path) {
    wrp_graph **graph = APPEND(&memory, graphs);
    OK(wrp_graph_load(device, path, graph, &err));
    return *graph;
}

wrp_object *keep_object(wrp_object *object) {
    return *APPEND(&memory, objects) = object;
}

wrp_bytes contents(const char *path) {
    wrp_bytes bytes;
    cr_assert(read_file(&memory, path, &bytes), "cannot read %s", path);
    return bytes;
}

void put_file(const char *path, wrp_bytes bytes) {
    cr_assert(write_file(path, &bytes, 1), "cannot write %s", path);
}

void put_changed(const char *from, const char *right, const char *wrong, const char *to) {
    const char *source = contents(from).data, *at = strstr(source, right);
    cr_assert(at && !strstr(at + 1, right), "%s does not hold this once: %s", from, right);
    const char *changed = pool_format(&memory, "%.*s%s%s", (int)(at - source), source, wrong, at + strlen(right));
    put_file(to, (wrp_bytes){changed, strlen(changed)});
}

finished shell(const char *format, ...) {
    char command[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    /* Criterion recognises its own workers by this variable. */
    int status = system(pool_format(&memory, "unset BXFI_MAP; (%s) >\"$T/.output\" 2>&1", command));
    cr_assert(WIFEXITED(status), "%s", command);
    return (finished){WEXITSTATUS(status), contents(in_scratch(".output")).data};
}
