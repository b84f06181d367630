/* Write a workload once, and `wrp check FILE.c` runs it in every mode and compares all of its memory.
 *
 *     WRP_WORKLOAD(accumulate) {
 *         wrp_view x = wrp_case_input(t, "x", WRP_F32, 100), y = wrp_case_state(t, "y", WRP_F32, 100);
 *         WRP_RUN(t, saxpy, (100), 2.0F, x, y);
 *     }
 *
 * The function declares memory and lists the work of one step. It is called for each round of the eager modes and once
 * for a capture, as a program's own step would be, and must declare the same memory each time.
 *
 * Shape its views with wrp_view_slice, select, transpose, reshape, retype and with_grad, and make arguments with the
 * wrp_arg_* functions. The views name the oracle's memory, so no other call of wrp.h takes them.
 */
#ifndef WRP_WORKLOAD_H
#define WRP_WORKLOAD_H

#include "wrp.h"

#ifndef WRP_KERNELS_ONLY
#define WRP_EXTERNAL_QUERIES
#define WRP_EXTRA_FORWARD_ENTRY WRP_REFERENCE_FORWARD_
#define WRP_EXTRA_BACKWARD_ENTRY WRP_REFERENCE_BACKWARD_
#endif

#include "wrp_kernel.h"

/* C++ can call the functions. The macros that list work are for C. */
#ifdef __cplusplus
extern "C" {
#endif

typedef struct wrp_case wrp_case;

/* ---- Memory: each of these is a block of `count` scalars, returned as a view of rank 1 ------------------------- */

/* Bound to `name`. It gets new values before each round: random ones, unless they are given below. */
WRP_API wrp_view wrp_case_input(wrp_case *t, const char *name, wrp_type type, int64_t count);
/* Bound to `name`, and poisoned before each round. */
WRP_API wrp_view wrp_case_output(wrp_case *t, const char *name, wrp_type type, int64_t count);
/* Bound to `name`. It gets values once, before the capture, and carries over from round to round. */
WRP_API wrp_view wrp_case_state(wrp_case *t, const char *name, wrp_type type, int64_t count);
/* State with no binding. */
WRP_API wrp_view wrp_case_table(wrp_case *t, const char *name, wrp_type type, int64_t count);
/* wrp_alloc and wrp_buffer_release, as steps of the work. */
WRP_API wrp_view wrp_case_alloc(wrp_case *t, const char *name, wrp_type type, int64_t count, uint64_t flags);
WRP_API void wrp_case_release(wrp_case *t, wrp_view temporary);

/* These apply to the whole block that the view is in, and return the view. */

/* Random values lie in [low, high), or are all `low` if the two are equal. The default is [-2, 2) for floats, and
 * [-1000, 1000) for integers. */
WRP_API wrp_view wrp_case_range(wrp_case *t, wrp_view view, double low, double high);
/* Random values then follow from this number, and no longer from the block's place or from `wrp check --seed`. */
WRP_API wrp_view wrp_case_seed(wrp_case *t, wrp_view view, uint64_t seed);
/* One or more images of the block, end to end. An input takes them in turn; state starts as the first. */
WRP_API wrp_view wrp_case_values(wrp_case *t, wrp_view view, const void *images, size_t size);
#define WRP_VALUES(t, view, type, ...) wrp_case_values(t, view, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
/* The oracle allocates the block itself, and the engine sees only wrapped spans. It loses its binding. */
WRP_API wrp_view wrp_case_foreign(wrp_case *t, wrp_view view);
/* The block is allocated with WRP_ALLOC_HOST, and read at its pointer. */
WRP_API wrp_view wrp_case_host(wrp_case *t, wrp_view view);
/* Before each launch of a graph, the block's binding is pointed at the other of two buffers. */
WRP_API wrp_view wrp_case_rebind(wrp_case *t, wrp_view view);

/* Each f32 or f64 of the block may differ from the reference's, or from a known answer, by absolute + relative *
 * |that|. Say why. */
WRP_API wrp_view wrp_case_tolerance(wrp_case *t, wrp_view view, double absolute, double relative, const char *reason);
/* The same on a GPU alone, with a reason such as "threads add to it in any order". */
WRP_API wrp_view wrp_case_gpu_tolerance(wrp_case *t, wrp_view view, double absolute, double relative,
                                        const char *reason);

/* The same contiguous span, through a wrp_buffer_wrap of its own. */
WRP_API wrp_view wrp_case_wrap(wrp_case *t, wrp_view span);
/* A further binding, of any view. */
WRP_API void wrp_case_bind(wrp_case *t, const char *name, wrp_view view);
/* Passes an input or state by value, with wrp_arg_named: any argument that has a block's name takes the block's bytes.
 * The block is then no memory for other work, and no child graph may use it. */
WRP_API wrp_arg wrp_case_named(wrp_case *t, wrp_view block);
/* The next of a fixed sequence of numbers, for making values. */
WRP_API uint64_t wrp_case_random(wrp_case *t);

/* ---- Objects. They are made before the capture, from the contents that their arrays have then ------------------ */

#define WRP_MESH(t, ...) wrp_case_mesh(t, &WRP_SIZED(wrp_mesh_desc, __VA_ARGS__))
WRP_API wrp_object *wrp_case_mesh(wrp_case *t, const wrp_mesh_desc *desc);
WRP_API wrp_object *wrp_case_bvh(wrp_case *t, wrp_view lowers, wrp_view uppers);
WRP_API wrp_object *wrp_case_hash_grid(wrp_case *t, const wrp_hash_grid_desc *desc);
/* Declares the view to hold handles, and stores one for each element whenever its block gets values. NULL, as an entry
 * or for all, stores 0. Handles compare equal when they are of the same object. Returns the view. */
WRP_API wrp_view wrp_case_handles(wrp_case *t, wrp_view slots, wrp_object *const *objects);
/* The same for wrp_declare_layout. `values` has each element's members in turn: a wrp_arg_handle, or a wrp_arg_array
 * for an array or for a pointer to its first element. NULL stores zeros. Pointers compare equal when they lead to the
 * same byte of the same block, which is not a temporary, foreign or rebound. A kernel may store a pointer only to a
 * block that one of these values leads to: any other is a plain address, and the workload is not repeatable. */
WRP_API wrp_view wrp_case_layout(wrp_case *t, wrp_view elements, const wrp_stored_member *members, size_t member_count,
                                 const wrp_arg *values);

/* ---- Work: each is the call of the same name in wrp.h ---------------------------------------------------------- */

/* Later launches take kernels from this C file, relative to the workload's; NULL is the workload's own file. */
WRP_API void wrp_case_module(wrp_case *t, const char *source);
/* The same, and the engine gets the file as WRP_MODULE_SOURCE. It includes wrp_kernel.h, and nothing of its own. */
WRP_API void wrp_case_source_module(wrp_case *t, const char *source);
/* Leave `module` NULL. */
WRP_API void wrp_case_launch(wrp_case *t, const wrp_launch_desc *desc);

/* WRP_RUN(t, kernel, (extents), arguments). An argument is a wrp_arg, a view, an object, or a scalar of 32 or 64 bits.
 * WRP_RUN_BACKWARD takes the arguments and then as many adjoints. */
#define WRP_RUN(t, kernel, ...) wrp_case_run_(t, #kernel, false, WRP_RUN_LISTS_(__VA_ARGS__))
#define WRP_RUN_BACKWARD(t, kernel, ...) wrp_case_run_(t, #kernel, true, WRP_RUN_LISTS_(__VA_ARGS__))
#define WRP_STRUCT(...) wrp_arg_struct(WRP_ARG_LIST_(0, __VA_ARGS__))
#define WRP_VALUE(type, ...) wrp_arg_value(&(type){__VA_ARGS__}, sizeof(type), _Alignof(type))
#define WRP_NULL_ARRAY ((wrp_view){0})
#define WRP_SHAPED(view, ...) wrp_view_reshape(view, WRP_EXTENTS_(__VA_ARGS__))

WRP_API void wrp_case_copy(wrp_case *t, wrp_view dst, wrp_view src);
WRP_API void wrp_case_fill_byte(wrp_case *t, wrp_view dst, uint8_t value);
WRP_API void wrp_case_fill(wrp_case *t, wrp_view dst, const void *pattern, size_t pattern_size);
WRP_API void wrp_case_write(wrp_case *t, wrp_view dst, const void *data, size_t size);

/* Any operation that takes a description: WRP_CALL(t, scan, .dst = y, .src = x) is wrp_scan. */
WRP_API void wrp_case_call(wrp_case *t, const char *name, const void *desc);
#define WRP_CALL(t, name, ...) wrp_case_call(t, #name, &WRP_SIZED(wrp_##name##_desc, __VA_ARGS__))

/* Each takes a block in braces. Do not leave one by break, return or goto. */
#define WRP_IF(t, condition) for (wrp_case_if_(t, condition); wrp_case_inside_(t);)
#define WRP_ELSE(t) for (wrp_case_else_(t); wrp_case_inside_(t);)
#define WRP_WHILE(t, condition) for (wrp_case_while_(t, condition); wrp_case_inside_(t);)
#define WRP_DO_WHILE(t, condition) for (wrp_case_do_while_(t, condition); wrp_case_inside_(t);)
/* Work done while the capture is paused. In every mode it happens once, before the first round. */
#define WRP_PAUSED(t) for (wrp_case_paused_(t); wrp_case_inside_(t);)

/* ---- Streams and events, which are numbered from 0. A workload with a race fails -------------------------------- */

/* Later work of this body goes on that stream. A workload starts on 0, and a body on the stream of its statement. */
WRP_API void wrp_case_stream(wrp_case *t, unsigned stream);
WRP_API void wrp_case_event_record(wrp_case *t, unsigned event);
WRP_API void wrp_case_event_wait(wrp_case *t, unsigned event);

/* ---- Child graphs. The eager modes just do their work ----------------------------------------------------------- */

/* The block is captured ahead as a graph of its own, and launched here. It shares no temporary with its parent. */
#define WRP_CHILD(t, name) for (wrp_case_child_(t, name, false); wrp_case_inside_(t);)
/* The same, saved and loaded first. It uses no object, and no memory that is foreign or holds handles or pointers. */
#define WRP_LOADED_CHILD(t, name) for (wrp_case_child_(t, name, true); wrp_case_inside_(t);)
WRP_API void wrp_case_child_again(wrp_case *t, const char *name);

/* ---- Known answers, which hold the reference model to account. Rounds count from 0 ------------------------------ */

WRP_API void wrp_case_expect(wrp_case *t, unsigned round, wrp_view span, const void *bytes, size_t size);
#define WRP_EXPECT(t, round, span, type, ...) \
    wrp_case_expect(t, round, span, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
/* Every other round must succeed. */
WRP_API void wrp_case_expect_failure(wrp_case *t, unsigned round, wrp_status status);
/* Saving must be refused with these words. Each loaded mode then asserts that, and is a skip. */
WRP_API void wrp_case_expect_unsaveable(wrp_case *t, const char *words);
/* Warp itself is wrong here, so `warp-loaded` must fail with these words. It is then a skip that gives the cause. */
WRP_API void wrp_case_expect_warp_fault(wrp_case *t, const char *words, const char *cause);

/* ---- How the modes drive the engine ---------------------------------------------------------------------------- */

#define WRP_CASE_CALLBACK 1U           /* capture with wrp_capture */
#define WRP_CASE_AFTER_FAILURES 2U     /* first abort a capture and fail some; try to nest another in the real one */
#define WRP_CASE_BUSY_PROCESS 4U       /* another thread and device work during the capture; other threads launch */
#define WRP_CASE_NO_CAPTURE 8U         /* `eager` captures each round on a device without capture support */
#define WRP_CASE_SHARED_LIBRARY 16U    /* CPU modules are .so files */
#define WRP_CASE_FROM_MEMORY 32U       /* the loaded modes load from memory */
#define WRP_CASE_BEYOND_WARP 64U       /* its file must be WRPX, as with array_fill; a .so implies that */
#define WRP_CASE_IDLE 128U             /* it is meant to change no memory, which is otherwise a failure */
#define WRP_CASE_CUBIN 256U            /* CUDA modules are cubins, not PTX */
#define WRP_CASE_MAY_FAIL 512U         /* any round may fail, if it does so in every mode */
#define WRP_CASE_SIBLING 1024U         /* first capture the same work on the same memory, with other values */
#define WRP_CASE_DAMAGED_FILES 2048U   /* the loaded modes first try damaged copies, which must be refused */
#define WRP_CASE_REUSED_MEMORY 4096U   /* before some launches, what was freed gets new owners */
#define WRP_CASE_LARGER_WORK 8192U     /* before some launches, larger work runs eagerly and in another graph */
#define WRP_CASE_EITHER_FORMAT 16384U  /* its file may be WRPX or not */
#define WRP_CASE_WARMED_UP 32768U      /* one step runs before the first round, and graphs are saved after launches */
#define WRP_CASE_EMPTY_BINDINGS 65536U /* `warp-loaded` sets and gets the empty ones too */
/* The device's vector_bits. The CPU modes skip a workload whose width the processor lacks. */
#define WRP_CASE_VECTORS_128 131072U
#define WRP_CASE_VECTORS_256 262144U
#define WRP_CASE_VECTORS_512 524288U
/* The device's threads, however many processors there are. */
#define WRP_CASE_ONE_THREAD 1048576U
#define WRP_CASE_FIVE_THREADS 2097152U
/* The loaded modes on CUDA and its model get a file from the CPU, so every launch is from a source module. */
#define WRP_CASE_SAVED_ON_CPU 4194304U
WRP_API void wrp_case_options(wrp_case *t, uint64_t options);
/* Before some launches of the graph, this file's kernels are loaded too. It is named as for wrp_case_module. */
WRP_API void wrp_case_load_later(wrp_case *t, const char *source);
WRP_API void wrp_case_loop_turns(wrp_case *t, uint64_t limit);
/* At least this many rounds, each of this many steps with nothing set or read between them. The default is 4 of 1. */
WRP_API void wrp_case_rounds(wrp_case *t, unsigned rounds, unsigned steps);

/* ---- The rest is how the macros work, and may change ------------------------------------------------------------ */

/* A file is compiled twice: with WRP_KERNELS_ONLY as the engine's module, and whole for the oracle. */
#ifdef WRP_KERNELS_ONLY
#define WRP_WORKLOAD(name) static inline __attribute__((unused)) void name##_workload(wrp_case *t)
#else
#define WRP_WORKLOAD(name)                                           \
    static void name##_workload(wrp_case *t);                        \
    __attribute__((constructor)) static void name##_register(void) { \
        wrp_case_register_(#name, __LINE__, name##_workload);        \
    }                                                                \
    static void name##_workload(wrp_case *t)
#endif

WRP_API void wrp_case_register_(const char *name, int line, void (*describe)(wrp_case *t));
WRP_API void wrp_case_run_(wrp_case *t, const char *kernel, bool backward, int rank, const int64_t *extents,
                           const wrp_arg *args, size_t count);
WRP_API void wrp_case_if_(wrp_case *t, wrp_view condition);
WRP_API void wrp_case_else_(wrp_case *t);
WRP_API void wrp_case_while_(wrp_case *t, wrp_view condition);
WRP_API void wrp_case_do_while_(wrp_case *t, wrp_view condition);
WRP_API void wrp_case_paused_(wrp_case *t);
WRP_API void wrp_case_child_(wrp_case *t, const char *name, bool is_loaded);
WRP_API bool wrp_case_inside_(wrp_case *t);

/* Work notes its place in the source, for reports. */
WRP_API wrp_case *wrp_case_at_(wrp_case *t, const char *file, int line);
#ifndef WRP_WITHOUT_PLACES_
#define WRP_HERE_(t) wrp_case_at_(t, __FILE__, __LINE__)
#define wrp_case_alloc(t, ...) wrp_case_alloc(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_launch(t, ...) wrp_case_launch(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_run_(t, ...) wrp_case_run_(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_copy(t, ...) wrp_case_copy(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_fill_byte(t, ...) wrp_case_fill_byte(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_fill(t, ...) wrp_case_fill(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_write(t, ...) wrp_case_write(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_call(t, ...) wrp_case_call(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_if_(t, ...) wrp_case_if_(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_while_(t, ...) wrp_case_while_(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_do_while_(t, ...) wrp_case_do_while_(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_event_record(t, ...) wrp_case_event_record(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_event_wait(t, ...) wrp_case_event_wait(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_child_(t, ...) wrp_case_child_(WRP_HERE_(t), __VA_ARGS__)
#define wrp_case_child_again(t, ...) wrp_case_child_again(WRP_HERE_(t), __VA_ARGS__)
#endif

static inline wrp_arg wrp_arg_same_(wrp_arg arg) {
    return arg;
}

// clang-format off
#define WRP_TO_ARG_(unused, x) , _Generic((x), wrp_arg: wrp_arg_same_, wrp_view: wrp_arg_array, wrp_object *: wrp_arg_handle, \
    float: wrp_arg_f32, double: wrp_arg_f64, int32_t: wrp_arg_i32, uint32_t: wrp_arg_u32, \
    int64_t: wrp_arg_i64, uint64_t: wrp_arg_u64)(x)
// clang-format on
#define WRP_ONE_MORE_(unused, x) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
#define WRP_ARG_LIST_(...) \
    (const wrp_arg[]){{0} WRP_FOLD_(WRP_TO_ARG_, , __VA_ARGS__)} + 1, (0 WRP_FOLD_(WRP_ONE_MORE_, , __VA_ARGS__))
#define WRP_EXTENTS_(...)                                                          \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (const int64_t[]) { \
        __VA_ARGS__                                                                \
    }
#define WRP_FIRST_EXTENTS_(extents, ...) WRP_EXTENTS_ extents
#define WRP_RUN_LISTS_(...) WRP_FIRST_EXTENTS_(__VA_ARGS__, ), WRP_ARG_LIST_(__VA_ARGS__)

/* The reference model calls one thread at a time and hands over each parameter by itself, so it depends neither on the
 * entry point's loop nor on the layout of an argument block. */
typedef struct wrp_reference_call_ wrp_reference_call_;
WRP_API const int32_t *wrp_reference_thread_(wrp_reference_call_ *call, int rank);
WRP_API void wrp_reference_take_(wrp_reference_call_ *call, void *parameter, size_t size);

#define WRP_TAKE_(type, name) \
    type name;                \
    wrp_reference_take_(wrp_call_, &(name), sizeof(name));
#define WRP_ADJ_TAKE_(type, name) WRP_TAKE_(type, adj_##name)

#define WRP_REFERENCE_FORWARD_(name, ...)                                                                     \
    WRP_EXPORT_ void name##_reference_forward(wrp_reference_call_ *);                                         \
    void name##_reference_forward(wrp_reference_call_ *wrp_call_) {                                           \
        WRP_MAP_(WRP_TAKE_, __VA_ARGS__)                                                                      \
        for (const int32_t *wrp_tid_; (wrp_tid_ = wrp_reference_thread_(wrp_call_, WRP_RANK_(__VA_ARGS__)));) \
            name##_forward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__));                                 \
    }

#define WRP_REFERENCE_BACKWARD_(name, ...)                                                                          \
    WRP_EXPORT_ void name##_reference_backward(wrp_reference_call_ *);                                              \
    void name##_reference_backward(wrp_reference_call_ *wrp_call_) {                                                \
        WRP_MAP_(WRP_TAKE_, __VA_ARGS__)                                                                            \
        WRP_MAP_(WRP_ADJ_TAKE_, __VA_ARGS__)                                                                        \
        for (const int32_t *wrp_tid_; (wrp_tid_ = wrp_reference_thread_(wrp_call_, WRP_RANK_(__VA_ARGS__)));)       \
            name##_backward_thread(wrp_tid_ WRP_MAP_(WRP_PASS_, __VA_ARGS__) WRP_MAP_(WRP_ADJ_PASS_, __VA_ARGS__)); \
    }

#ifdef __cplusplus
}
#endif

#endif
