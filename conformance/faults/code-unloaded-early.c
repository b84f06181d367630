/* Loading a CPU module unloads the code of those that their caller has released, though captured graphs still run it.
 */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"
#include "engine/cpu/library.h"

#include <dlfcn.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WRP_LIST(const wrp_plan *) captured; /* NULL once released */

WRAP(wrp_status, wrp_cpu_prepare, const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err) {
    WRP_TRY(real_wrp_cpu_prepare(plan, eager, out, err));
    wrp_arena unseen = unseen_arena();
    pthread_mutex_lock(&lock);
    if (!eager && !plan->loaded) (void)WRP_LIST_PUSH(&unseen.allocator, captured, plan);
    pthread_mutex_unlock(&lock);
    return WRP_OK;
}

WRAP(void, wrp_cpu_destroy, wrp_exec *exec) {
    pthread_mutex_lock(&lock);
    WRP_EACH (plan, captured)
        if (*plan == exec->plan) *plan = NULL;
    pthread_mutex_unlock(&lock);
    real_wrp_cpu_destroy(exec);
}

static void unload_if_only_graphs_hold(const wrp_module *module) {
    size_t graphs = 0;
    WRP_EACH (plan, captured)
        for (size_t i = 0; *plan && i < (*plan)->modules.count; i++) graphs += (*plan)->modules.items[i] == module;
    wrp_cpu_module *loaded = module->loaded;
    if (module->references > graphs || !loaded->library) return;
    dlclose(loaded->library);
    loaded->library = NULL;
}

WRAP(wrp_status, wrp_cpu_load_module, wrp_module *module, wrp_error *err) {
    pthread_mutex_lock(&lock);
    WRP_EACH (plan, captured)
        for (size_t i = 0; *plan && i < (*plan)->modules.count; i++)
            unload_if_only_graphs_hold((*plan)->modules.items[i]);
    pthread_mutex_unlock(&lock);
    return real_wrp_cpu_load_module(module, err);
}
