#include "conformance/unit/cuda_harness.h"

#include <stdlib.h>

driver_table driver;

static LIST(wrp_stream *) callers_streams;

wrp_device_options cuda_options(void) {
    const char *named = getenv("WRP_CUDA_DRIVER"), *model = getenv("WRP_MODEL");
    setenv("WRP_MODEL_TWINS", cuda_module(""), true);
    if (named)
        return WRP_SIZED(wrp_device_options, .name = "cuda", .cuda_driver = named,
                         .cub_library = getenv("WRP_CUB_LIBRARY"));
    cr_assert_not_null(model);
    model = pool_format(&memory, "%s/" WRP_MODEL_LIBRARY, model);
    return WRP_SIZED(wrp_device_options, .name = "cuda", .cuda_driver = model, .cub_library = model,
                     .nvrtc_library = model);
}

void set_up_cuda(void) {
    wrp_device_options options = cuda_options();
    CUcontext context;
    reopen_device(options);
    const char *missing = driver_table_open(&driver, options.cuda_driver);
    cr_assert(!missing, "%s", missing);
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxPushCurrent, context);
}

void tear_down_cuda(void) {
    CUcontext context;
    EACH (wrapper, callers_streams) {
        CUstream native = wrp_stream_native(*wrapper);
        wrp_stream_release(*wrapper);
        CU(cuStreamDestroy, native);
    }
    reopen_device((wrp_device_options){0});
    CU(cuCtxPopCurrent, &context);
    CU(cuDevicePrimaryCtxRelease, 0);
    cr_assert(!MODEL_CONTROL(wrp_model_has_context) || !MODEL_CONTROL(wrp_model_has_context)(), "the context leaked");
}

wrp_stream *callers_stream(void) {
    CUstream native;
    wrp_stream **wrapper = APPEND(&memory, callers_streams);
    CU(cuStreamCreate, &native, CU_STREAM_NON_BLOCKING);
    OK(wrp_stream_wrap(device, native, wrapper, &err));
    cr_assert_eq(wrp_stream_native(*wrapper), native);
    return *wrapper;
}

int32_t fetch(wrp_view view, int index) {
    int32_t value;
    OK(wrp_read(stream, wrp_view_slice(view, 0, index, 1, 1), &value, sizeof value, &err));
    return value;
}

void expect_ints(wrp_view view, const int32_t *wanted, size_t count, int line) {
    for (size_t i = 0; i < count; i++) {
        int32_t got = fetch(view, (int)i);
        cr_assert_eq(got, wanted[i], "line %d, entry %zu: want %d, got %d", line, i, wanted[i], got);
    }
}

static wrp_status add_and_count_down(wrp_stream *on, void *user, wrp_error *error) {
    wrp_view *views = user;
    wrp_status status =
        launch_1d(kernels(), "add_from", 1, (wrp_arg[]){wrp_arg_array(views[1]), wrp_arg_array(views[0])}, 2, error);
    return status == WRP_OK ? count_down(on, &views[0], error) : status;
}

wrp_graph *capture_triangle_sum(wrp_view counter, wrp_view total) {
    begin();
    OK(wrp_while(stream, counter, add_and_count_down, (wrp_view[]){counter, total}, &err));
    OK(wrp_capture_bind(stream, "counter", counter, &err));
    OK(wrp_capture_bind(stream, "total", total, &err));
    return end();
}

wrp_graph *saved_and_loaded(wrp_graph *graph) {
    OK(wrp_graph_save(graph, in_scratch("graph"), NULL, &err));
    return load(in_scratch("graph"));
}
