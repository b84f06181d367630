/* A context, a stream, the kernels of kernels.cu and a few device words, on the model or on a real driver. */
#ifndef WRP_MODEL_RIG_H
#define WRP_MODEL_RIG_H

#include "conformance/cuda-model/driver_table.h"

enum {
    RIG_WORDS = 4
};

// clang-format off
#define RIG_KERNELS(X) \
    X(store) X(add) X(append) X(store_at) X(sign_in) X(count_calls) X(add_up) \
    X(set_condition) X(choose) X(set_within_budget)
// clang-format on
#define RIG_MEMBER_(name) CUfunction name;

typedef struct driver_rig {
    const char *folder;                                    /* holds kernels.ptx */
    void (*on_failure)(const char *what, const char *why); /* does not return */
    CUcontext context;
    CUstream stream; /* non-blocking */
    CUmodule module;
    RIG_KERNELS(RIG_MEMBER_)
    CUdeviceptr word[RIG_WORDS]; /* each an allocation of one int, at first 0 */
} driver_rig;

extern driver_table cu;
extern driver_rig rig;

/* The caller has filled `cu`, and set `folder` and `on_failure`. */
void rig_open(const char *module_file);
void rig_close(void);

const char *rig_name_of(CUresult result);
void rig_check(CUresult result, const char *call);
#define MUST(call) rig_check(cu.call, #call)

/* A file of the folder, with a NUL after it. The caller frees it. */
char *rig_read_image(const char *file);
CUstream rig_new_stream(void);
CUevent rig_new_event(void);

/* Both wait for the rig's stream. */
void rig_write(int word, int value);
int rig_read(int word);

/* Kernels get one thread. Their arguments are given by address. */
#define ARGS(...) ((void *[]){__VA_ARGS__})
#define WORD(index) (&rig.word[index])
#define INT(value) (&(int){value})
CUresult rig_try_launch(CUstream on, CUfunction kernel, void **args);
void rig_launch(CUstream on, CUfunction kernel, void **args);
CUDA_KERNEL_NODE_PARAMS rig_kernel_params(CUfunction kernel, void **args);

/* Captures the rig's stream in THREAD_LOCAL mode. */
void rig_begin(void);
CUgraph rig_end(void);
CUgraphExec rig_instantiate(CUgraph graph);

/* A graph being built, each node after the one before. */
typedef struct chain {
    CUgraph graph;
    CUgraphNode tail;
} chain;

chain chain_new(void);
CUgraphNode chain_kernel(chain *to, CUfunction kernel, void **args);
void chain_child(chain *to, CUgraph child);
CUgraphConditionalHandle chain_handle(const chain *in);
CUgraphNodeParams rig_conditional_params(CUgraphConditionalHandle handle, CUgraphConditionalNodeType type);
/* These return the body. The last two first add a kernel that sets the handle from the word. */
chain chain_conditional(chain *to, CUgraphConditionalHandle handle, CUgraphConditionalNodeType type);
chain chain_if(chain *to, int word);
chain chain_while(chain *to, int word, CUgraphConditionalHandle *handle);

#endif
