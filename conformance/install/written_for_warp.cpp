// Runs y = 0.5 y + gain x through Warp's C calls alone. Usage: program CAPTURE cpu|cuda|cuda-failing
#ifdef WITH_WARPS_HEADERS
#include <apic.h>
#include <warp.h>
#else
#include <wrp_apic.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <vector>

namespace {

void require(bool holds, const char *what) {
    if (holds) return;
    std::printf("%s: %s\n", what, wp_get_error_string());
    std::exit(1);
}
#define REQUIRE(condition) require(condition, #condition)

void fill(APICGraph *graph, const char *name, float value) {
    const std::vector<float> values(wp_apic_get_param_size(graph, name) / sizeof(float), value);
    REQUIRE(wp_apic_set_param(graph, name, values.data(), values.size() * sizeof(float)));
}

void print_y(APICGraph *graph) {
    std::vector<float> y(wp_apic_get_param_size(graph, "y") / sizeof(float));
    REQUIRE(wp_apic_get_param(graph, "y", y.data(), y.size() * sizeof(float)));
    REQUIRE(y.front() == y.back());
    std::printf("y[0] = %g\n", static_cast<double>(y[0]));
}

void run_on_cpu(APICGraph *graph) {
    for (int step = 0; step < 2; step++) {
        REQUIRE(wp_apic_cpu_replay_graph(graph));
        print_y(graph);
    }
    REQUIRE(*static_cast<float *>(wp_apic_get_param_ptr(graph, "x")) == 4);
}

template <typename... Arguments> void call_driver(const char *name, Arguments... arguments) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    require(function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0, name);
}

void launch_executable(APICGraph *graph) {
    call_driver("cuGraphLaunch", wp_apic_get_cuda_graph_exec(graph), static_cast<void *>(nullptr));
}

bool copy_y_to_x(APICGraph *graph) {
    return wp_apic_get_param(graph, "y", wp_apic_get_param_ptr(graph, "x"), wp_apic_get_param_size(graph, "x"));
}

void fail_on_cuda(APICGraph *graph) {
    launch_executable(graph);
    REQUIRE(!copy_y_to_x(graph) && std::strstr(wp_get_error_string(), "array_fill"));
    REQUIRE(wp_apic_launch(graph, nullptr));
    REQUIRE(!copy_y_to_x(graph));
    REQUIRE(copy_y_to_x(graph));
}

void run_on_cuda(APICGraph *graph) {
    REQUIRE(wp_apic_launch(graph, nullptr));
    print_y(graph);
    void *stream = nullptr;
    call_driver("cuStreamCreate", &stream, 1U);
    REQUIRE(wp_apic_launch(graph, stream));
    call_driver("cuStreamSynchronize", stream);
    call_driver("cuStreamDestroy_v2", stream);
    print_y(graph);
    REQUIRE(wp_apic_get_cuda_graph(graph));
    launch_executable(graph);
    print_y(graph);
    REQUIRE(wp_apic_set_param(graph, "x", wp_apic_get_param_ptr(graph, "y"), wp_apic_get_param_size(graph, "y")));
    REQUIRE(wp_apic_launch(graph, nullptr));
    print_y(graph);
}

void misuse(APICGraph *graph, bool is_cuda) {
    float one = 1;
    wp_set_error_output_enabled(0);
    REQUIRE(!wp_apic_set_param(graph, "x", &one, sizeof one) && std::strstr(wp_get_error_string(), "'x'"));
    REQUIRE(!wp_apic_get_param(graph, "z", &one, sizeof one) && std::strstr(wp_get_error_string(), "'z'"));
    REQUIRE(!wp_apic_get_param_size(graph, "z") && !wp_apic_get_param_ptr(graph, "z"));
    REQUIRE(!wp_apic_get_param_name(graph, -1) && !wp_apic_get_param_name(graph, 2));
    REQUIRE(is_cuda ? !wp_apic_cpu_replay_graph(graph) : !wp_apic_launch(graph, nullptr));
    REQUIRE(is_cuda || !wp_apic_get_cuda_graph_exec(graph));
    REQUIRE(!wp_apic_cpu_replay_graph(nullptr) && !wp_apic_load_graph(nullptr, nullptr, APIC_DEVICE_CPU));
    std::puts("every misuse is refused");
}

} // namespace

int main(int argc, char **argv) {
    REQUIRE(argc == 3 && wp_init(nullptr) == 0);
    const bool is_cuda = std::strcmp(argv[2], "cpu") != 0;
    void *context = is_cuda ? wp_cuda_device_get_primary_context(0) : nullptr;
    if (is_cuda) wp_cuda_context_set_current(context);
    APICGraph *graph = wp_apic_load_graph(context, argv[1], is_cuda ? APIC_DEVICE_CUDA : APIC_DEVICE_CPU);
    REQUIRE(graph);
    for (int i = 0; i < wp_apic_get_num_params(graph); i++) {
        const char *name = wp_apic_get_param_name(graph, i);
        std::printf("%s: %zu bytes\n", name, wp_apic_get_param_size(graph, name));
    }
    REQUIRE(wp_apic_get_num_kernels(graph) == 0);
    fill(graph, "x", 4);
    fill(graph, "y", 1);
    (std::strstr(argv[2], "failing") ? fail_on_cuda : is_cuda ? run_on_cuda : run_on_cpu)(graph);
    misuse(graph, is_cuda);
    wp_apic_destroy_graph(graph);
}
