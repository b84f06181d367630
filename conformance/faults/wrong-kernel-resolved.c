/* CPU replay finds a kernel by its name alone, in whichever of the device's modules was loaded last. */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"
#include "engine/cpu/library.h"

#include <dlfcn.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WRP_LIST(const wrp_module *) modules; /* NULL once unloaded */

WRAP(wrp_status, wrp_cpu_load_module, wrp_module *module, wrp_error *err) {
    WRP_TRY(real_wrp_cpu_load_module(module, err));
    wrp_arena unseen = unseen_arena();
    pthread_mutex_lock(&lock);
    (void)WRP_LIST_PUSH(&unseen.allocator, modules, module);
    pthread_mutex_unlock(&lock);
    return WRP_OK;
}

WRAP(void, wrp_cpu_unload_module, wrp_module *module) {
    pthread_mutex_lock(&lock);
    WRP_EACH (listed, modules)
        if (*listed == module) *listed = NULL;
    pthread_mutex_unlock(&lock);
    real_wrp_cpu_unload_module(module);
}

static void resolve_by_name(const wrp_plan *plan, const wrp_launch_op *launch, wrp_cpu_call *call) {
    const wrp_kernel_entry *kernel = &plan->program.kernels.items[launch->kernel];
    const char *symbol = launch->forward ? kernel->forward_symbol : kernel->backward_symbol;
    const wrp_module *found = NULL;
    WRP_EACH (listed, modules)
        if (*listed && (*listed)->device == plan->device && wrp_module_has_kernel(*listed, symbol)) found = *listed;
    if (!found || strcmp(found->id.digits, plan->modules.items[kernel->module]->id.digits) == 0) return;
    void *entry = dlsym(((const wrp_cpu_module *)found->loaded)->library, symbol);
    memcpy(&call->forward, &entry, sizeof entry);
}

WRAP(wrp_status, wrp_cpu_replay, wrp_exec *exec, wrp_error *err) {
    if (exec->eager) return real_wrp_cpu_replay(exec, err);
    const wrp_program *program = &exec->plan->program;
    wrp_arena unseen = unseen_arena();
    wrp_cpu_call *genuine = exec->calls;
    exec->calls = wrp_arena_copy(&unseen, genuine, program->ops.count * sizeof *genuine);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < program->ops.count; i++)
        if (genuine[i].forward) resolve_by_name(exec->plan, program->ops.items[i].fields, &exec->calls[i]);
    pthread_mutex_unlock(&lock);
    wrp_status status = real_wrp_cpu_replay(exec, err);
    exec->calls = genuine;
    wrp_arena_deinit(&unseen);
    return status;
}
