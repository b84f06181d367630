/* libwrp-apic: the C calls with which NVIDIA Warp 1.17 loads and runs a saved graph, done by libwrp.
 *
 * A program that includes Warp's apic.h and warp.h needs no change, and not this header: link it with -lwrp-apic in
 * place of warp.so. design/warp-c-calls.md lists the limits. A call that fails returns false, NULL or 0,
 * but for wp_load_obj. */
#ifndef WRP_APIC_H
#define WRP_APIC_H

#include "wrp.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct APICGraph APICGraph;

enum {
    APIC_DEVICE_CUDA = 0,
    APIC_DEVICE_CPU = 1
};

/* There is nothing to start, and no release of Warp to compare with, so it returns 0. */
WRP_API int wp_init(const char *expected_version);
/* Why the calling thread's last failed call failed. It is also printed to stderr, unless that is switched off. */
WRP_API const char *wp_get_error_string(void);
WRP_API void wp_set_error_output_enabled(int enable);
WRP_API int wp_is_error_output_enabled(void);

/* For CUDA, `context` is a GPU's primary context. NULL is the current one, or if there is none, GPU 0's. */
WRP_API APICGraph *wp_apic_load_graph(void *context, const char *path, int device_type);
WRP_API void wp_apic_destroy_graph(APICGraph *graph);

/* A parameter is a binding. Names come in byte order. On CUDA, `data` may be the host's memory or the GPU's, and a set
 * or get first waits for the legacy default stream. */
WRP_API int wp_apic_get_num_params(APICGraph *graph);
WRP_API const char *wp_apic_get_param_name(APICGraph *graph, int index);
WRP_API size_t wp_apic_get_param_size(APICGraph *graph, const char *name);
WRP_API void *wp_apic_get_param_ptr(APICGraph *graph, const char *name);
WRP_API bool wp_apic_set_param(APICGraph *graph, const char *name, const void *data, size_t size);
WRP_API bool wp_apic_get_param(APICGraph *graph, const char *name, void *data, size_t size);

WRP_API bool wp_apic_cpu_replay_graph(APICGraph *graph);
/* CUDA only. A failure on the GPU is reported by the next set or get. */
WRP_API bool wp_apic_launch(APICGraph *graph, void *stream);
WRP_API void *wp_apic_get_cuda_graph(APICGraph *graph);
WRP_API void *wp_apic_get_cuda_graph_exec(APICGraph *graph);

/* In Warp the program loads a CPU graph's modules, and registers each kernel that the graph lists. Here the load has
 * done that, so the list is empty, and a function that is registered all the same is not used. */
WRP_API int wp_apic_get_num_kernels(APICGraph *graph);
WRP_API const char *wp_apic_get_kernel_key(APICGraph *graph, int index);
WRP_API const char *wp_apic_get_kernel_module_hash(APICGraph *graph, int index);
WRP_API const char *wp_apic_get_kernel_module_binary_filename(APICGraph *graph, int index);
WRP_API const char *wp_apic_get_kernel_forward_name(APICGraph *graph, int index);
WRP_API const char *wp_apic_get_kernel_backward_name(APICGraph *graph, int index);
WRP_API void wp_apic_register_loaded_cpu_kernel(APICGraph *graph, const char *kernel_key, const char *module_hash,
                                                void *forward, void *backward);
/* These three are warp-clang.so's. A load returns 0 if the file can be read and -1 if not, and a lookup finds nothing.
 */
WRP_API int wp_load_obj(const char *object_file, const char *module_name, bool use_legacy_linker);
WRP_API int wp_unload_obj(const char *module_name);
WRP_API uint64_t wp_lookup(const char *module_name, const char *function_name);

/* 1 if there is a CUDA driver. */
WRP_API int wp_is_cuda_enabled(void);
WRP_API int wp_cuda_device_get_count(void);
/* It is retained for as long as the process. */
WRP_API void *wp_cuda_device_get_primary_context(int ordinal);
WRP_API void *wp_cuda_context_get_current(void);
WRP_API void wp_cuda_context_set_current(void *context);

#ifdef __cplusplus
}
#endif

#endif
