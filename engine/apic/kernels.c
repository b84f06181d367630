/* The calls with which a program finds a CPU graph's kernels for Warp. libwrp's load leaves none to find. */
#include "engine/apic/errors.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int wp_apic_get_num_kernels(APICGraph *graph) {
    (void)graph;
    return 0;
}

#define PAST_THE_LAST_KERNEL(field)                                       \
    const char *wp_apic_get_kernel_##field(APICGraph *graph, int index) { \
        (void)graph, (void)index;                                         \
        return NULL;                                                      \
    }
PAST_THE_LAST_KERNEL(key)
PAST_THE_LAST_KERNEL(module_hash)
PAST_THE_LAST_KERNEL(module_binary_filename)
PAST_THE_LAST_KERNEL(forward_name)
PAST_THE_LAST_KERNEL(backward_name)

void wp_apic_register_loaded_cpu_kernel(APICGraph *graph, const char *kernel_key, const char *module_hash,
                                        void *forward, void *backward) {
    (void)graph, (void)module_hash, (void)forward, (void)backward;
    wrp_apic_fail("the function registered for '%s' is not used: a graph runs the kernels of its own modules",
                  kernel_key ? kernel_key : "");
}

int wp_load_obj(const char *object_file, const char *module_name, bool use_legacy_linker) {
    (void)module_name, (void)use_legacy_linker;
    if (access(object_file, R_OK) == 0) return 0;
    wrp_apic_fail("cannot read '%s': %s", object_file, strerror(errno));
    return -1;
}

int wp_unload_obj(const char *module_name) {
    (void)module_name;
    return 0;
}

uint64_t wp_lookup(const char *module_name, const char *function_name) {
    (void)module_name;
    wrp_apic_fail("'%s' cannot be looked up: only a loaded graph reaches its kernels",
                  function_name ? function_name : "");
    return 0;
}
