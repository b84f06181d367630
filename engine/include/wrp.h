/* libwrp: capture, replay, save and load compute graphs, in NVIDIA Warp's .wrp format.
 *
 * Conventions
 * - A fallible function returns a wrp_status and, on failure, fills `err`, which may be NULL. Its output handle is then
 *   NULL. The library never prints, exits or aborts.
 * - Handles are opaque and reference-counted. Whoever creates one holds one reference. `release` accepts NULL.
 * - A struct that starts with `struct_size` may grow in later releases. Build it with WRP_SIZED. Zero in any other
 *   member selects the default, and so does a NULL pointer to an options struct.
 * - What a call is given by pointer (names, values, patterns, descriptions) is copied, unless it says otherwise.
 * - Every handle may be used from several threads at once. Ordering work on shared memory is the caller's job.
 */
#ifndef WRP_H
#define WRP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WRP_API __attribute__((visibility("default")))
#define WRP_MUST_USE __attribute__((warn_unused_result))

#define WRP_VERSION "0.1.0"
#define WRP_MAX_RANK 4

/* In C: wrp_device_options options = WRP_SIZED(wrp_device_options, .name = "cpu"); */
#define WRP_SIZED(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})

typedef struct wrp_device wrp_device;
typedef struct wrp_stream wrp_stream;
typedef struct wrp_event wrp_event;
typedef struct wrp_buffer wrp_buffer;
typedef struct wrp_module wrp_module;
typedef struct wrp_object wrp_object;
typedef struct wrp_graph wrp_graph;
typedef struct wrp_file wrp_file;

typedef struct wrp_bytes {
    const void *data;
    size_t size;
} wrp_bytes;

/* The version of the library that is linked, as in WRP_VERSION. */
WRP_API const char *wrp_version(void);

/* ---- Errors ---------------------------------------------------------------------------------------------------- */

typedef enum wrp_status {
    WRP_OK = 0,
    WRP_INVALID_ARGUMENT = 1, /* the call is wrong in itself */
    WRP_BAD_STATE = 2,        /* the call is wrong at this point of a capture */
    WRP_NO_MEMORY = 3,
    WRP_NOT_FOUND = 4,     /* a path, kernel or binding that the caller named */
    WRP_IO_FAILED = 5,     /* the system refused a read or a write */
    WRP_MALFORMED = 6,     /* a capture or module is damaged or incomplete */
    WRP_UNSUPPORTED = 7,   /* well formed, but beyond this release, this device or the file format */
    WRP_MISMATCH = 8,      /* made for another kind of device or processor */
    WRP_OVER_LIMIT = 9,    /* see wrp_limits */
    WRP_UNAVAILABLE = 10,  /* this machine has no such device, or no linker */
    WRP_RUNAWAY_LOOP = 11, /* a loop wanted more turns than wrp_limits allows */
    WRP_RUN_FAILED = 12,   /* an operation met data that it cannot work on, or a kernel failed an assertion */
    WRP_ABORTED = 13,      /* the caller gave up; also for callbacks to return */
    WRP_RACE = 14          /* two operations conflict, and no event orders them */
} wrp_status;

typedef struct wrp_error {
    wrp_status status;
    char message[1020]; /* one line of UTF-8, with control characters escaped */
} wrp_error;

/* "ok", "malformed" and so on. */
WRP_API const char *wrp_status_name(wrp_status status);

/* ---- Devices and streams --------------------------------------------------------------------------------------- */

/* The source of host memory, CPU buffers included, but for pinned memory and the stacks of cooperative blocks. It must
 * be thread-safe and outlive all that it allocated. */
typedef struct wrp_allocator {
    void *(*allocate)(void *user, size_t size, size_t alignment); /* NULL on failure; size is never 0 */
    void (*free)(void *user, void *block, size_t size);
    void *user;
} wrp_allocator;

typedef struct wrp_limits {
    size_t struct_size;
    uint64_t loop_turns;   /* turns of one loop, each time it is entered; default 2^24 */
    uint64_t nesting;      /* depth of bodies; default, and at most, 1024 */
    uint64_t operations;   /* in one graph, bodies included; default 2^24 */
    uint64_t region_bytes; /* all regions of one file, with its meshes' trees and its scratch; default 256 GiB */
    uint64_t name_bytes;   /* one name or symbol; default, and at most, 65535 */
    uint64_t handles;      /* stored in one graph, and apart from that, copied or filled by it; default 2^24 */
    uint64_t module_bytes; /* all modules of one file; default 4 GiB */
} wrp_limits;

/* Open the device without capture support. See wrp_capture. */
#define WRP_DEVICE_NO_CAPTURE 1U
/* Let a load compile the modules that a file carries as source, which then run as any module does. */
#define WRP_DEVICE_COMPILES 2U

typedef struct wrp_device_options {
    size_t struct_size;
    const char *name; /* "cpu", the default; "cuda", or "cuda:N" for the GPU with that number */
    uint64_t flags;   /* WRP_DEVICE_* */
    const wrp_allocator *allocator;
    const wrp_limits *limits;
    const char
        *cache_dir; /* for linked and compiled modules; default $WRP_CACHE_DIR, $XDG_CACHE_HOME/wrp or ~/.cache/wrp */
    const char *compiler; /* it links modules, and compiles for the CPU; default $WRP_CC or "cc" */
    /* Libraries, as dlopen takes them. The second is opened by the first operation that needs it. */
    const char *cuda_driver; /* default "libcuda.so.1" */
    const char *cub_library; /* default "libwrp-cub.so" */
    /* For the engine's own work on the host. Neither changes a result, and kernels always run on the caller's thread.
     */
    uint64_t threads; /* with the caller's, and at most 16; default $WRP_THREADS, or the usable processors up to 8 */
    uint64_t vector_bits;      /* at most 128, 256 or 512; default $WRP_VECTOR_BITS, or the processor's widest */
    const char *nvrtc_library; /* it compiles source for a GPU; default $WRP_NVRTC or "libnvrtc.so.13" */
} wrp_device_options;

/* Each call makes a separate device, with capture state of its own. Buffers, modules and graphs belong to the device
 * that made them, and keep it alive. */
WRP_API WRP_MUST_USE wrp_status wrp_device_open(const wrp_device_options *options, wrp_device **out, wrp_error *err);
WRP_API wrp_device *wrp_device_retain(wrp_device *device);
WRP_API void wrp_device_release(wrp_device *device);
WRP_API const char *wrp_device_name(const wrp_device *device);
/* For people, such as "NVIDIA H100 80GB HBM3, sm_90, driver for CUDA 13.0". */
WRP_API const char *wrp_device_description(const wrp_device *device);
/* A GPU's compute capability, as major * 10 + minor; 0 for the CPU. */
WRP_API uint32_t wrp_device_arch(const wrp_device *device);
/* The width of the vectors that the engine uses on the host. */
WRP_API uint32_t wrp_device_vector_bits(const wrp_device *device);
WRP_API bool wrp_device_supports_capture(const wrp_device *device);

/* The device's default stream, valid as long as the device. Work on a stream runs in the order it was issued. */
WRP_API wrp_stream *wrp_device_stream(wrp_device *device);
WRP_API wrp_device *wrp_stream_device(const wrp_stream *stream);
/* A further stream. On the CPU its work is done when the call returns, so it matters only in a capture. */
WRP_API WRP_MUST_USE wrp_status wrp_stream_create(wrp_device *device, wrp_stream **out, wrp_error *err);
/* A stream of the caller's: a CUstream or cudaStream_t of the GPU's primary context. It must outlive the calls that are
 * given it, and stays the caller's to destroy. */
WRP_API WRP_MUST_USE wrp_status wrp_stream_wrap(wrp_device *device, void *native, wrp_stream **out, wrp_error *err);
WRP_API wrp_stream *wrp_stream_retain(wrp_stream *stream);
WRP_API void wrp_stream_release(wrp_stream *stream);
/* The CUstream for the calling thread's own CUDA work, which a capture then takes in too. It is another one while
 * some other thread captures on the stream, and the capture's own for a stream that has joined one. NULL on the CPU. */
WRP_API void *wrp_stream_native(wrp_stream *stream);
/* Waits for all work issued so far. Refused while recording.
 *
 * The CPU finishes work before the call that issued it returns. A GPU need not, so a graph's launch that fails there is
 * reported later, and once: by the first call that waits for it. That is this or wrp_read on its stream, or a call that
 * reads, writes or saves the graph's memory. Each call reports one graph's. A graph that was launched on several
 * streams in the meantime reports to each of them. What a released stream had left to report goes to the default one.
 */
WRP_API WRP_MUST_USE wrp_status wrp_stream_synchronize(wrp_stream *stream, wrp_error *err);

/* An event marks the work that a stream has been given so far, and a wait puts another stream's later work after that.
 * A wait goes by the event's last record. Outside a capture, one that was never recorded is waited for at once.
 *
 * In a capture, a stream joins by waiting for an event that was recorded there. Its work then runs beside that of the
 * others, in any order that the events allow. Each body stands alone: it starts on the stream that it is given, waits
 * only for events that it recorded itself, and like the capture must have waited on that stream for all of its work
 * by its end. A body uses at most 256 streams. */
WRP_API WRP_MUST_USE wrp_status wrp_event_create(wrp_device *device, wrp_event **out, wrp_error *err);
WRP_API wrp_event *wrp_event_retain(wrp_event *event);
WRP_API void wrp_event_release(wrp_event *event);
WRP_API WRP_MUST_USE wrp_status wrp_event_record(wrp_stream *stream, wrp_event *event, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_event_wait(wrp_stream *stream, wrp_event *event, wrp_error *err);

/* ---- Buffers and views ----------------------------------------------------------------------------------------- */

/* Leave the contents unspecified, which saves a fill at each launch of a graph. */
#define WRP_ALLOC_UNINITIALIZED 1U
/* Host memory that the device reaches too, pinned if that is a GPU. A copy into it is a copy back to the host that a
 * capture can record: read it at wrp_buffer_pointer once the stream has been waited for. A load allocates it alike. */
#define WRP_ALLOC_HOST 2U

/* Allocates `size` zero bytes, aligned to 64. This is an operation: inside a capture the buffer gets its address at
 * once, but its contents at each launch. A file then holds its size alone, and work done while that capture is paused
 * may not use it. */
WRP_API WRP_MUST_USE wrp_status wrp_alloc(wrp_stream *stream, uint64_t size, uint64_t flags, wrp_buffer **out,
                                          wrp_error *err);

/* Describes device memory that the engine did not allocate. Spans may overlap each other and any buffer.
 *
 * A graph retains the wrp_buffer, but cannot keep the memory alive: THE CALLER MUST KEEP IT until the last reference
 * is gone. `on_release`, if not NULL, is called at that moment, on whichever thread releases; not if this call fails.
 * On a GPU, the last release of any buffer, module or object first waits for the work that was issued. */
WRP_API WRP_MUST_USE wrp_status wrp_buffer_wrap(wrp_device *device, void *memory, uint64_t size,
                                                void (*on_release)(void *user), void *user, wrp_buffer **out,
                                                wrp_error *err);
WRP_API wrp_buffer *wrp_buffer_retain(wrp_buffer *buffer);
WRP_API void wrp_buffer_release(wrp_buffer *buffer);
WRP_API uint64_t wrp_buffer_size(const wrp_buffer *buffer);
/* The address on the device; NULL for an empty buffer. What the host does through it is never recorded. */
WRP_API void *wrp_buffer_pointer(const wrp_buffer *buffer);

typedef enum wrp_type {
    WRP_NO_TYPE = 0,
    WRP_I32 = 1,
    WRP_U32 = 2,
    WRP_I64 = 3,
    WRP_U64 = 4,
    WRP_F32 = 5,
    WRP_F64 = 6,
    WRP_I8 = 7,
    WRP_U8 = 8,
    WRP_I16 = 9,
    WRP_U16 = 10,
    WRP_F16 = 11,
    WRP_BF16 = 12,
    WRP_BOOL = 13
} wrp_type;

/* 0 and "none" for what is not a type. */
WRP_API size_t wrp_type_size(wrp_type type);
WRP_API const char *wrp_type_name(wrp_type type);

/* Asks a backward kernel to keep the array's gradient, where it would clear it once used. */
#define WRP_VIEW_RETAIN_GRAD 1U

/* An array inside a buffer. It is a plain value and holds no reference. All zero is the null array. */
typedef struct wrp_view {
    wrp_buffer *buffer;
    uint64_t offset;  /* in bytes, of the element whose indices are all 0 */
    wrp_buffer *grad; /* NULL, or the gradient, which has the same shape and strides */
    uint64_t grad_offset;
    int64_t shape[WRP_MAX_RANK];
    int64_t strides[WRP_MAX_RANK]; /* in bytes; may be 0 or negative */
    int32_t rank;
    wrp_type type;        /* of one scalar */
    uint32_t lanes;       /* scalars in an element: 3 for a vec3 */
    uint32_t flags;       /* WRP_VIEW_* */
    uint64_t reserved[2]; /* zero */
} wrp_view;

/* These cannot fail. Given something impossible, they return a view that every call refuses, with the reason. */

/* The whole buffer, at rank 1. */
WRP_API wrp_view wrp_view_of(wrp_buffer *buffer, wrp_type type);
WRP_API wrp_view wrp_view_bytes(wrp_buffer *buffer, uint64_t offset, uint64_t size);
/* `count` entries along `axis`: first, first + step, and so on. `step` may be 0 or negative. */
WRP_API wrp_view wrp_view_slice(wrp_view view, int axis, int64_t first, int64_t count, int64_t step);
/* One entry along `axis`, which is dropped. The rank must be 2 or more. */
WRP_API wrp_view wrp_view_select(wrp_view view, int axis, int64_t index);
WRP_API wrp_view wrp_view_transpose(wrp_view view, int axis_a, int axis_b);
/* A contiguous view with another shape, or at rank 1 with another element, over the same bytes. */
WRP_API wrp_view wrp_view_reshape(wrp_view view, int rank, const int64_t *shape);
WRP_API wrp_view wrp_view_retype(wrp_view view, wrp_type type, uint32_t lanes);
/* `grad` must have the element, shape and strides of `view`. */
WRP_API wrp_view wrp_view_with_grad(wrp_view view, wrp_view grad);

/* ---- Modules --------------------------------------------------------------------------------------------------- */

/* The module is C source, written with wrp_kernel.h and including no file of its own. It is compiled now, for this
 * device, and saved as source. A file whose modules are all source loads on any device that has WRP_DEVICE_COMPILES. */
#define WRP_MODULE_SOURCE 1U

/* For the CPU, a module is a position-independent ELF object (.o) or a shared library (.so), and for CUDA it is
 * PTX or a cubin, told apart by contents. It is native code, and runs with all the rights of the process. Give `path`
 * or `code`.
 *
 * A module's variables are no part of a graph's memory: each graph starts with a copy of them as they were compiled,
 * whatever eager launches have done to theirs. */
typedef struct wrp_module_desc {
    size_t struct_size;
    const char *path;
    wrp_bytes code;
    const char *name; /* for display and in file names; default: the stem of `path`, or "module" */
    uint64_t flags;   /* WRP_MODULE_* */
} wrp_module_desc;

WRP_API WRP_MUST_USE wrp_status wrp_module_load(wrp_device *device, const wrp_module_desc *desc, wrp_module **out,
                                                wrp_error *err);
WRP_API wrp_module *wrp_module_retain(wrp_module *module);
WRP_API void wrp_module_release(wrp_module *module);

/* ---- Kernel arguments ------------------------------------------------------------------------------------------ */

typedef enum wrp_arg_kind {
    WRP_ARG_SCALAR = 1,
    WRP_ARG_VALUE = 2,
    WRP_ARG_ARRAY = 3,
    WRP_ARG_INDEXED = 4,
    WRP_ARG_HANDLE = 5,
    WRP_ARG_STRUCT = 6
} wrp_arg_kind;

#define WRP_ARG_READ_ONLY 1U

/* Made by the functions below. What it points to must last until the launch call returns, and no longer. */
typedef struct wrp_arg {
    wrp_arg_kind kind;
    uint32_t alignment; /* scalar, value */
    size_t size;        /* scalar, value */
    uint64_t scalar;    /* its low `size` bytes */
    const void *value;
    wrp_view view; /* array, indexed */
    const wrp_view *indices;
    wrp_object *object;
    const struct wrp_arg *members;
    size_t member_count;
    const char *name;
    uint64_t flags;       /* WRP_ARG_READ_ONLY */
    uint64_t reserved[2]; /* zero */
} wrp_arg;

WRP_API wrp_arg wrp_arg_i32(int32_t value);
WRP_API wrp_arg wrp_arg_u32(uint32_t value);
WRP_API wrp_arg wrp_arg_i64(int64_t value);
WRP_API wrp_arg wrp_arg_u64(uint64_t value);
WRP_API wrp_arg wrp_arg_f32(float value);
WRP_API wrp_arg wrp_arg_f64(double value);
/* Any other value with no address in it. Every byte is saved, so zero its padding, or use wrp_arg_struct. */
WRP_API wrp_arg wrp_arg_value(const void *value, size_t size, uint32_t alignment);
#define WRP_ARG_OF(lvalue) wrp_arg_value(&(lvalue), sizeof(lvalue), __alignof__(__typeof__(lvalue)))
/* A wrp_array. Its extents and strides must fit in 32 bits. */
WRP_API wrp_arg wrp_arg_array(wrp_view view);
/* A wrp_indexed_array. `indices` has one view for each axis: a contiguous list of WRP_I32, or the null view. */
WRP_API wrp_arg wrp_arg_indexed(wrp_view view, const wrp_view *indices);
/* A wrp_handle. NULL gives the handle 0. */
WRP_API wrp_arg wrp_arg_handle(wrp_object *object);
/* A struct laid out as in C, with zero padding. Members may be of any kind, other structs included. */
WRP_API wrp_arg wrp_arg_struct(const wrp_arg *members, size_t member_count);
/* Promises that the kernel writes nothing through the argument: not to its arrays or their gradients, nor to what
 * pointers stored in those lead to, nor to a mesh's arrays. Only the search for races uses it. */
WRP_API wrp_arg wrp_arg_read_only(wrp_arg arg);
/* Makes a binding of an argument or member that holds no array or handle, so that wrp_graph_set changes it between
 * launches. Each use of one name in a capture has the same type and value. A launch with no threads still
 * makes it, and outside a capture it has no effect. */
WRP_API wrp_arg wrp_arg_named(const char *name, wrp_arg arg);

/* ---- Operations -------------------------------------------------------------------------------------------------
 * Each runs at once outside a capture, and is recorded, not run, inside one. One with nothing to do (no threads, no
 * bytes) is checked, and is then neither run nor recorded. */

/* Run the kernel's backward entry point. */
#define WRP_LAUNCH_BACKWARD 1U
/* On CUDA, each of the kernel's threads does one item, where those of wrp_kernel.h loop over the grid. */
#define WRP_LAUNCH_LEAN 2U

typedef struct wrp_launch_desc {
    size_t struct_size;
    wrp_module *module;
    const char *kernel; /* its name, without "_cpu_forward" or "_cuda_kernel_forward" */
    uint64_t flags;     /* WRP_LAUNCH_* */
    int64_t rank;       /* the rank that the kernel was compiled for; default 1 */
    int64_t extents[WRP_MAX_RANK];
    uint64_t repeat; /* consecutive threads that share their coordinates; default 1 */
    const wrp_arg *args;
    size_t arg_count;
    const wrp_arg *adjoints; /* backward only: one for each argument; an indexed array's is a plain array */
    /* The CPU ignores these, but records them for a source module. */
    uint64_t block_size;   /* default 256 */
    uint64_t max_blocks;   /* of a kernel that is not lean; default: no limit */
    uint64_t shared_size;  /* bytes of dynamic shared memory */
    uint64_t cluster_size; /* the one that the kernel was compiled with; default 1 */
} wrp_launch_desc;

/* Rank and argument layout are checked against kernels written with wrp_kernel.h; other kernels do not declare them.
 * On the CPU a kernel runs on the caller's stack, and one compiled by Warp needs more than 256 KiB of it. */
WRP_API WRP_MUST_USE wrp_status wrp_launch(wrp_stream *stream, const wrp_launch_desc *desc, wrp_error *err);

/* Contiguous views have the same size in bytes, and are either the same memory or disjoint. If one is not contiguous,
 * this is wrp_array_copy, and a contiguous one of as many bytes takes its element and shape. */
WRP_API WRP_MUST_USE wrp_status wrp_copy(wrp_stream *stream, wrp_view dst, wrp_view src, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_fill_byte(wrp_stream *stream, wrp_view dst, uint8_t value, wrp_error *err);
/* Lays the pattern end to end. Its size divides that of `dst`, or if that is not contiguous, of an element. */
WRP_API WRP_MUST_USE wrp_status wrp_fill(wrp_stream *stream, wrp_view dst, const void *pattern, size_t pattern_size,
                                         wrp_error *err);
/* Writes host bytes, as they are during this call. `dst` is contiguous, and `size` is its size. */
WRP_API WRP_MUST_USE wrp_status wrp_write(wrp_stream *stream, wrp_view dst, const void *data, size_t size,
                                          wrp_error *err);
/* Waits for the stream, then copies the view's elements to the host, in row-major order. It cannot be recorded, so it
 * fails a capture that is not paused; see WRP_ALLOC_HOST for a copy that can. */
WRP_API WRP_MUST_USE wrp_status wrp_read(wrp_stream *stream, wrp_view src, void *data, size_t size, wrp_error *err);

/* Issues work on `stream`. `err` is never NULL. Any status but WRP_OK fails the call that ran the body. */
typedef wrp_status (*wrp_body)(wrp_stream *stream, void *user, wrp_error *err);

/* A condition is a view of one WRP_I32, true unless 0, read when the operation runs. Inside a capture each body is
 * called exactly once, to record it; outside, as often as the condition says. A NULL body is empty.
 *
 * A loop that wants more than `loop_turns` turns fails the call, or the launch, with WRP_RUNAWAY_LOOP; work done until
 * then stays done. A loop whose body issues no work ends at once; one that is run now cannot tell that on a stream
 * whose native handle the caller has, unless its body is NULL. A do-while is its body and then a while. */
WRP_API WRP_MUST_USE wrp_status wrp_if(wrp_stream *stream, wrp_view condition, wrp_body on_true, wrp_body on_false,
                                       void *user, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_while(wrp_stream *stream, wrp_view condition, wrp_body body, void *user,
                                          wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_do_while(wrp_stream *stream, wrp_view condition, wrp_body body, void *user,
                                             wrp_error *err);

/* ---- Array operations -------------------------------------------------------------------------------------------
 * Each is one operation, and gives Warp's CPU result; design/operations.md has the details. Views are
 * contiguous unless they say otherwise, and an optional one is left as the null view.
 *
 * Indices that an operation reads from memory are checked each time it runs. A bad one fails the call, or the launch,
 * with WRP_RUN_FAILED, before the operation has written anything. */

#define WRP_SCAN_INCLUSIVE 1U

/* Running totals of each lane. `dst` may be `src`. */
typedef struct wrp_scan_desc {
    size_t struct_size;
    wrp_view dst, src; /* equally many elements of i32, i64, f32 or f64; at rank 1, with any stride from 0 up */
    uint64_t flags;    /* WRP_SCAN_* */
} wrp_scan_desc;

/* The sum of each lane of `a`, or with `b`, the inner product of the two. */
typedef struct wrp_reduce_desc {
    size_t struct_size;
    wrp_view out;  /* one element like those of `a` for a sum; one scalar for an inner product */
    wrp_view a, b; /* f32 or f64; at rank 1, with any stride from 0 up */
} wrp_reduce_desc;

/* A stable sort of the first `count` pairs. The next `count` entries of both arrays are scratch, and end unspecified.
 * Floats are ordered by their bits: -NaN, -infinity, -0, +0, +infinity, +NaN. */
typedef struct wrp_radix_sort_desc {
    size_t struct_size;
    wrp_view keys;   /* i32, u32, i64, u64, f32 or f64 */
    wrp_view values; /* elements of 4 or 8 bytes; either the same memory as `keys`, or apart from it */
    uint64_t count;
    uint64_t low_bit, high_bit; /* only bits from the first to before the second count; default: all */
} wrp_radix_sort_desc;

/* Sorts entries starts[s] to ends[s] - 1, for each s in turn. A segment that is empty or reversed is skipped, and any
 * other lies within `count`. The entries `count` further on are its scratch. */
typedef struct wrp_segmented_sort_desc {
    size_t struct_size;
    wrp_view keys;   /* 2 * count of i32 or f32 */
    wrp_view values; /* 2 * count elements of 4 bytes */
    uint64_t count;
    wrp_view starts, ends; /* equally many i32 */
} wrp_segmented_sort_desc;

/* All are i32. The run arrays are as long as the input, and keep their contents past the last run. */
typedef struct wrp_runlength_encode_desc {
    size_t struct_size;
    wrp_view input, run_values, run_lengths, run_count;
} wrp_runlength_encode_desc;

/* Keep only triplets that are already blocks of the matrix in row_starts, row_lengths and out_cols. */
#define WRP_TRIPLETS_MASKED 1U

/* Builds the structure of a block-sparse-row matrix from N triplets, dropping those outside it. It moves no values:
 * block j is the sum of the triplets order[ends[j - 1]] to order[ends[j] - 1]. All but `blocks` are i32. */
typedef struct wrp_bsr_from_triplets_desc {
    size_t struct_size;
    uint64_t row_count, column_count;
    uint64_t flags;        /* WRP_TRIPLETS_* */
    wrp_view rows, cols;   /* N each */
    wrp_view live_count;   /* optional: how many of the N are in use */
    wrp_view blocks;       /* optional: N blocks; one with none of `nonzero_bits` in any scalar is dropped */
    uint64_t nonzero_bits; /* 0 keeps every block */
    wrp_view ends, order;  /* N each */
    wrp_view row_starts;   /* row_count + 1 */
    wrp_view row_lengths;  /* optional: row_count, for a mask with padded rows */
    wrp_view out_cols;     /* N or more; a mask may reach to the end of its buffer */
    wrp_view block_total;  /* optional: 1 */
} wrp_bsr_from_triplets_desc;

/* Transposes the structure of a matrix of up to N blocks, and puts each block's position in the source in `origin`.
 * With `dst_lengths` the result is padded: `dst_starts` is then an input, and a row that does not fit is left empty.
 * All are i32. */
typedef struct wrp_bsr_transpose_desc {
    size_t struct_size;
    uint64_t row_count, column_count; /* of the source */
    wrp_view src_starts;              /* row_count + 1 */
    wrp_view src_lengths;             /* optional: row_count */
    wrp_view src_cols;                /* N */
    wrp_view dst_starts;              /* column_count + 1 */
    wrp_view dst_lengths;             /* optional: column_count */
    wrp_view dst_cols, origin;        /* N or more; padded rows may reach to the end of their buffers */
    wrp_view status;                  /* optional: 1, raised to at least 1 when a padded row does not fit */
} wrp_bsr_transpose_desc;

/* Close the gaps between rows, and write row_starts. Without it rows stay in place, and row_lengths is written. */
#define WRP_COMPRESS_PACK 1U
/* First drop each block whose scalars are all 0 or -0. */
#define WRP_COMPRESS_DROP_ZEROS 2U
/* Blocks move with their columns, and those of one column are added up. Without it they are only read. */
#define WRP_COMPRESS_MOVE_BLOCKS 4U

/* In place, sorts each row of a matrix of up to N blocks by column, merges equal columns, and drops those outside the
 * matrix. All but `blocks` are i32. A matrix with no rows is left as it is. */
typedef struct wrp_bsr_compress_desc {
    size_t struct_size;
    uint64_t row_count, column_count;
    uint64_t flags;       /* WRP_COMPRESS_* */
    wrp_view row_starts;  /* row_count + 1 */
    wrp_view row_lengths; /* row_count; optional when packing */
    wrp_view cols;        /* N */
    wrp_view blocks;      /* N blocks, if a flag needs them; f32 or f64 to be moved */
} wrp_bsr_compress_desc;

/* Stores `value` in each element of `dst`. Along an axis that has a list, only the entries that it names are filled. */
typedef struct wrp_array_fill_desc {
    size_t struct_size;
    wrp_view dst;                   /* any rank and strides; extents and the strides' sizes are below 2^31 */
    wrp_view indices[WRP_MAX_RANK]; /* optional: i32, in any order and with repeats */
    wrp_bytes value;                /* one element */
} wrp_array_fill_desc;

/* Copies between two views of one rank and size of element, which have equally many entries along each axis: those that
 * its list names, or else all. They may overlap. All is read first, and then written in row-major order. */
typedef struct wrp_array_copy_desc {
    size_t struct_size;
    wrp_view dst, src;                                             /* as for a fill */
    wrp_view dst_indices[WRP_MAX_RANK], src_indices[WRP_MAX_RANK]; /* likewise */
} wrp_array_copy_desc;

WRP_API WRP_MUST_USE wrp_status wrp_scan(wrp_stream *stream, const wrp_scan_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_reduce(wrp_stream *stream, const wrp_reduce_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_radix_sort(wrp_stream *stream, const wrp_radix_sort_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_segmented_sort(wrp_stream *stream, const wrp_segmented_sort_desc *desc,
                                                   wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_runlength_encode(wrp_stream *stream, const wrp_runlength_encode_desc *desc,
                                                     wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bsr_from_triplets(wrp_stream *stream, const wrp_bsr_from_triplets_desc *desc,
                                                      wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bsr_transpose(wrp_stream *stream, const wrp_bsr_transpose_desc *desc,
                                                  wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bsr_compress(wrp_stream *stream, const wrp_bsr_compress_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_array_fill(wrp_stream *stream, const wrp_array_fill_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_array_copy(wrp_stream *stream, const wrp_array_copy_desc *desc, wrp_error *err);

/* ---- Objects ----------------------------------------------------------------------------------------------------
 * Kernels query an object through its handle; see wrp_kernel_spatial.h. An object retains the buffers that it is made
 * from. It is built at once from their contents, so making one fails a capture that is not paused.
 *
 * A point is 3 f32, and a view of points is any contiguous view of that many f32. */

/* Also build what wrp_mesh_winding_number needs. */
#define WRP_MESH_WINDING 1U

/* After its positions or indices change, refit it before the next query. */
typedef struct wrp_mesh_desc {
    size_t struct_size;
    wrp_view positions;
    wrp_view indices;    /* 3 i32 for each triangle; they are checked now, and before a launch that can reach them */
    wrp_view velocities; /* optional: one for each position */
    uint64_t flags;      /* WRP_MESH_* */
} wrp_mesh_desc;

/* A tree of boxes. Queries see the boxes as they were at its last build, refit or rebuild. */
typedef struct wrp_bvh_desc {
    size_t struct_size;
    wrp_view lowers, uppers; /* equally many points */
} wrp_bvh_desc;

/* It is empty until updated. Space is tiled with copies of the grid, so points may lie anywhere. */
typedef struct wrp_hash_grid_desc {
    size_t struct_size;
    uint64_t cells[3];
    uint64_t capacity; /* the most points in one update */
} wrp_hash_grid_desc;

WRP_API WRP_MUST_USE wrp_status wrp_mesh_create(wrp_stream *stream, const wrp_mesh_desc *desc, wrp_object **out,
                                                wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bvh_create(wrp_stream *stream, const wrp_bvh_desc *desc, wrp_object **out,
                                               wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_hash_grid_create(wrp_stream *stream, const wrp_hash_grid_desc *desc,
                                                     wrp_object **out, wrp_error *err);
WRP_API wrp_object *wrp_object_retain(wrp_object *object);
WRP_API void wrp_object_release(wrp_object *object);
/* For storing in memory that wrp_declare_handles marks. Pass an object to a kernel with wrp_arg_handle: as a plain
 * number it is neither retained nor saved. */
WRP_API uint64_t wrp_object_handle(const wrp_object *object);

/* Marks the memory of each element of a view of WRP_U64, at rank 1 and any stride from 8 up, as holding a handle or 0,
 * for as long as its buffer lives. Do so before the capture ends: the graph then retains the objects whose handles are
 * there. Saving fails if any other number is there, and loading puts the new objects' handles in their places. */
WRP_API WRP_MUST_USE wrp_status wrp_declare_handles(wrp_view slots, wrp_error *err);

typedef enum wrp_stored_kind {
    WRP_STORED_HANDLE = 1,  /* a wrp_handle, or 0 */
    WRP_STORED_POINTER = 2, /* the address of a byte of a buffer, so not its end, or NULL */
    WRP_STORED_ARRAY = 3    /* a wrp_array, whose data and gradient are such pointers */
} wrp_stored_kind;

typedef struct wrp_stored_member {
    uint64_t offset; /* in an element */
    wrp_stored_kind kind;
} wrp_stored_member;

/* As wrp_declare_handles, for elements that are structs: a view at rank 1 whose stride is its element's size or more.
 * The graph also retains the buffers that the pointers lead to, and theirs in turn, and a load relocates them. */
WRP_API WRP_MUST_USE wrp_status wrp_declare_layout(wrp_view elements, const wrp_stored_member *members,
                                                   size_t member_count, wrp_error *err);

/* These four are operations. A file holds each object as it is when saved, and a load builds the same again. */

/* Fits the mesh's tree, and what goes with it, to the present positions and indices. */
typedef struct wrp_mesh_refit_desc {
    size_t struct_size;
    wrp_object *mesh;
} wrp_mesh_refit_desc;

/* Fits the tree's nodes to the present boxes. A rebuild also chooses a new tree. */
typedef struct wrp_bvh_refit_desc {
    size_t struct_size;
    wrp_object *bvh;
} wrp_bvh_refit_desc;

typedef struct wrp_bvh_rebuild_desc {
    size_t struct_size;
    wrp_object *bvh;
} wrp_bvh_rebuild_desc;

/* Replaces the grid's points with a copy of these. */
typedef struct wrp_hash_grid_update_desc {
    size_t struct_size;
    wrp_object *grid;
    wrp_view points;
    double cell_width; /* about the radius of the queries */
} wrp_hash_grid_update_desc;

WRP_API WRP_MUST_USE wrp_status wrp_mesh_refit(wrp_stream *stream, const wrp_mesh_refit_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bvh_refit(wrp_stream *stream, const wrp_bvh_refit_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_bvh_rebuild(wrp_stream *stream, const wrp_bvh_rebuild_desc *desc, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_hash_grid_update(wrp_stream *stream, const wrp_hash_grid_update_desc *desc,
                                                     wrp_error *err);

/* ---- Capture ----------------------------------------------------------------------------------------------------
 * A capture belongs to one thread and one device. Work from other threads, or for other devices, runs at once. A
 * thread that exits aborts its captures.
 *
 * The first operation, body or binding that fails also fails the capture: what follows is refused, and wrp_capture_end
 * returns that first error and no graph. So it is enough to check the end, unless a call was given no stream to find
 * the capture by. Work that fails while paused is no part of the graph, and leaves the capture as it was.
 *
 * On CUDA the stream is in stream capture while it records. The caller's own work on it, outside bodies, enters the
 * graph in its place, and saving is then refused. A call that CUDA forbids in a capture fails this one. */

/* Keep no stream of operations beside the device's own graph. The graph launches and rebinds, but cannot be saved,
 * issued, traced, searched for races or made a child. */
#define WRP_CAPTURE_NATIVE_ONLY 1U

typedef struct wrp_capture_options {
    size_t struct_size;
    uint64_t flags; /* WRP_CAPTURE_NATIVE_ONLY */
} wrp_capture_options;

typedef enum wrp_capture_state {
    WRP_CAPTURE_NONE = 0,
    WRP_CAPTURE_RECORDING = 1,
    WRP_CAPTURE_PAUSED = 2,
    WRP_CAPTURE_FAILED = 3, /* waiting for end or abort */
    WRP_CAPTURE_EAGER = 4   /* inside wrp_capture, on a device without capture support */
} wrp_capture_state;

/* Captures do not nest: a second begin is refused, paused or not, and the first capture goes on. */
WRP_API WRP_MUST_USE wrp_status wrp_capture_begin(wrp_stream *stream, const wrp_capture_options *options,
                                                  wrp_error *err);
/* Closes the capture, paused or not, whether or not it succeeds. Inside a body it closes nothing and is a failure. */
WRP_API WRP_MUST_USE wrp_status wrp_capture_end(wrp_stream *stream, wrp_graph **out, wrp_error *err);
/* Discards the capture, if there is one. Inside a body, that happens as the outermost body returns. */
WRP_API void wrp_capture_abort(wrp_stream *stream);
/* Work issued while paused runs at once and is not recorded. The body of an if or a loop must resume before it returns.
 */
WRP_API WRP_MUST_USE wrp_status wrp_capture_pause(wrp_stream *stream, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_capture_resume(wrp_stream *stream, wrp_error *err);
/* The state of the calling thread's capture. */
WRP_API wrp_capture_state wrp_capture_query(wrp_stream *stream);

/* Names memory of the graph being captured, whether or not an operation uses it. It keeps the view's type and shape, in
 * a file too. Any view will do, but Warp's format holds, and rebinding moves, only a binding of a whole region: a whole
 * buffer, or for wrapped memory all the spans that overlap it. */
WRP_API WRP_MUST_USE wrp_status wrp_capture_bind(wrp_stream *stream, const char *name, wrp_view view, wrp_error *err);

/* Begin, `body`, end. On a device without capture support, where wrp_capture_begin is refused, the body's work runs at
 * once, and the graph has its bindings but does not replay: launching it does nothing, and saving it is refused. */
WRP_API WRP_MUST_USE wrp_status wrp_capture(wrp_stream *stream, const wrp_capture_options *options, wrp_body body,
                                            void *user, wrp_graph **out, wrp_error *err);

/* ---- Graphs -----------------------------------------------------------------------------------------------------
 * A captured graph works on the very memory that it was captured with. It retains its device and every buffer, module
 * and object that it uses, so the caller may release them all. The caller must keep only wrapped memory (see
 * wrp_buffer_wrap) and the allocator. A loaded graph owns all its memory, and needs its file no longer.
 *
 * Memory keeps its contents from one launch to the next. Calls on one graph take turns; different graphs run at once,
 * even with a module in common. Only wrp_graph_launch is an operation. A trace or an issue fails a capture that is not
 * paused, and the other calls act at once. */

WRP_API wrp_graph *wrp_graph_retain(wrp_graph *graph);
WRP_API void wrp_graph_release(wrp_graph *graph);
/* Equal to wrp_device_supports_capture of its device. */
WRP_API bool wrp_graph_replays(const wrp_graph *graph);
/* How many times the graph has been prepared or instantiated for its device. CUDA instantiates a loaded graph at its
 * first launch. */
WRP_API uint64_t wrp_graph_builds(wrp_graph *graph);

/* NULL is the default stream. The first operation that fails ends the launch, with the earlier ones done, and the
 * graph can be launched again. What other streams of the graph have done by then is unspecified.
 *
 * In a capture this records the graph as a child: its work as it is now, on the memory that it has now. Later changes
 * to its bindings' places and to its named values do not reach the parent, which has none of its names. The parent
 * and all its children share one copy of a module's variables. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_launch(wrp_graph *graph, wrp_stream *stream, wrp_error *err);

/* Chooses the order in which the CPU runs the work of several streams: 0 is that of the calls, 1 is as far from that as
 * the events allow, and any other number seeds a random one. A GPU chooses for itself. */
WRP_API void wrp_graph_set_order(wrp_graph *graph, uint64_t seed);

/* WRP_RACE, naming both, if an operation may write what another reads or writes, and no event orders the two. A kernel
 * may write all that it is given, but for wrp_arg_read_only. WRP_OVER_LIMIT if there are too many pairs to compare.
 *
 * Stored handles and pointers are followed as they are now, and through the graph's copies, but not to where a kernel
 * will make them lead. Those that a save would refuse are refused here too. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_check_races(wrp_graph *graph, wrp_error *err);

/* One operation of a trace. An if or a loop is a step each time that its condition is read. Streams run in the order of
 * the calls, and neither their events nor a child graph as a whole are steps. */
typedef struct wrp_step {
    size_t struct_size;
    uint64_t index;     /* as wrp_file_describe and error messages count */
    uint64_t depth;     /* how many bodies it is inside */
    const char *name;   /* "launch", "memset" and so on */
    const char *kernel; /* NULL unless it is a launch */
    /* The regions that it may write, by their index for wrp_graph_region, ascending. For a launch, all it is given. */
    const size_t *written;
    size_t written_count;
    uint64_t holds; /* after an if's or a loop's step: 1 if the condition was true */
} wrp_step;

/* The step lasts for the call only. `err` is never NULL. Any status but WRP_OK ends the trace, which returns it. */
typedef wrp_status (*wrp_step_visit)(void *user, const wrp_step *step, wrp_error *err);

typedef struct wrp_trace_desc {
    size_t struct_size;
    wrp_step_visit before, after; /* either may be NULL; they may read and write the graph's memory */
    void *user;
} wrp_trace_desc;

/* Does the work of one launch on the default stream, waiting for each operation. On CUDA that is not the native graph,
 * but its kernels one by one. Other calls on the graph may come between two steps. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_trace(wrp_graph *graph, const wrp_trace_desc *desc, wrp_error *err);

/* For the handler of a crash. If this thread is running an operation on the CPU, it puts "op 7 (launch of 'blend'): "
 * in front of the message, and returns true. It takes no lock and allocates nothing. */
WRP_API bool wrp_locate_crash(wrp_error *err);

/* The CUgraph and the CUgraphExec, which stay the graph's. Either output may be NULL. The caller may launch the second,
 * and must then wait for it before any other call on the graph. After rebinding, or setting a named value, ask again.
 * No stream hears of such a launch's failure: only the calls on the graph's memory do. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_native(wrp_graph *graph, void **native_graph, void **native_executable,
                                                 wrp_error *err);
/* Adds the graph's work, on its present memory, to a CUDA stream capture that the caller began on `stream`. Keep the
 * graph until the last launch of the result has finished, and wait for those launches before reaching its memory. Their
 * failures go to `stream`. Each call takes device memory until the graph is released. If it fails, discard the capture.
 */
WRP_API WRP_MUST_USE wrp_status wrp_graph_issue(wrp_graph *graph, wrp_stream *stream, wrp_error *err);

/* Names come in byte order, and last as long as the graph. NULL past the last. */
WRP_API size_t wrp_graph_binding_count(const wrp_graph *graph);
WRP_API const char *wrp_graph_binding_name(const wrp_graph *graph, size_t index);

/* It names a part of its region, or the region's bytes in another order. */
#define WRP_BINDING_VIEW 1U
/* It is from wrp_arg_named, and has no memory. */
#define WRP_BINDING_VALUE 2U

typedef struct wrp_binding_info {
    size_t struct_size;
    uint64_t size;
    wrp_type type; /* WRP_NO_TYPE, with the rest 0, if the graph is from a file that does not say, as Warp's do not */
    uint32_t lanes;
    int64_t rank;
    int64_t shape[WRP_MAX_RANK];
    uint64_t region_id; /* 0 for an empty binding, and for a value */
    uint64_t flags;     /* WRP_BINDING_* */
    /* Of a view, in bytes: */
    uint64_t offset;
    int64_t strides[WRP_MAX_RANK];
} wrp_binding_info;

WRP_API WRP_MUST_USE wrp_status wrp_graph_binding(const wrp_graph *graph, const char *name, wrp_binding_info *info,
                                                  wrp_error *err);

/* `size` is exactly the binding's, and the elements are in row-major order. But for a named value, both wait for
 * earlier launches, and for work on the default stream and on the one that captured the graph, or on any once it is a
 * child. Where memory is declared to hold handles or pointers, only 0, the handle of one of the graph's objects, or an
 * address in its memory may be set. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_set(wrp_graph *graph, const char *name, const void *data, size_t size,
                                              wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_graph_get(wrp_graph *graph, const char *name, void *data, size_t size,
                                              wrp_error *err);
/* The present address of the binding's first element, and its size. Either output may be NULL. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_pointer(wrp_graph *graph, const char *name, void **pointer, uint64_t *size,
                                                  wrp_error *err);
/* The binding's present memory as a view, for work beside the graph or around it in a capture. It is bytes if the graph
 * has no types. Release the view's buffer, which keeps that memory alive, and is NULL for an empty binding. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_view(wrp_graph *graph, const char *name, wrp_view *out, wrp_error *err);
/* For later launches, points the binding, and every use of its region, at a contiguous view of the same size, aligned
 * for the scalars that the graph keeps there. Its type is the binding's, unless one of the two is WRP_U8. Nothing is
 * copied and nothing is rebuilt. CUDA calls that the caller made in the capture keep their addresses.
 *
 * The graph retains that buffer until it is replaced and the launches that use it have finished, and its first memory
 * for good. While two regions share memory, the graph runs but cannot be saved. Memory that an object was made from
 * cannot move, and nothing can move onto it. Nor can memory move while a declared pointer leads into it. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_rebind(wrp_graph *graph, const char *name, wrp_view view, wrp_error *err);

/* The objects that the graph holds, in an order that saving and loading keep. It is a borrowed reference, or NULL past
 * the last. */
WRP_API size_t wrp_graph_object_count(const wrp_graph *graph);
WRP_API wrp_object *wrp_graph_object(const wrp_graph *graph, size_t index);

/* A region is one block of a graph's memory, named or not. Its id is the same after saving and loading. */
typedef struct wrp_region_info {
    size_t struct_size;
    uint64_t id;
    uint64_t size;
    uint64_t size_only;       /* 1 if a file holds no contents for it */
    uint64_t on_host;         /* 1 if it is from WRP_ALLOC_HOST */
    void *pointer;            /* its present address */
    uint64_t stores_pointers; /* 1 if some of it is declared to */
} wrp_region_info;

WRP_API size_t wrp_graph_region_count(const wrp_graph *graph);
WRP_API WRP_MUST_USE wrp_status wrp_graph_region(const wrp_graph *graph, size_t index, wrp_region_info *info,
                                                 wrp_error *err);
/* Finds the region that holds all of a buffer; WRP_NOT_FOUND if there is none. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_locate(wrp_graph *graph, const wrp_buffer *buffer, uint64_t *region_id,
                                                 uint64_t *offset, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_graph_read(wrp_graph *graph, uint64_t region_id, uint64_t offset, void *data,
                                               size_t size, wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_graph_write(wrp_graph *graph, uint64_t region_id, uint64_t offset, const void *data,
                                                size_t size, wrp_error *err);

/* ---- Files ------------------------------------------------------------------------------------------------------
 * A capture is NAME.wrp and the folder NAME_modules beside it. A path may leave out ".wrp". */

/* Do not wait for the disk. The save is still atomic, unless the machine itself goes down. */
#define WRP_SAVE_NO_SYNC 1U

typedef struct wrp_save_options {
    size_t struct_size;
    uint64_t flags; /* WRP_SAVE_* */
} wrp_save_options;

/* Saves the graph with the present contents of its memory: as Warp's format 15 if that can hold it, otherwise as WRPX.
 * One that was loaded from a later format of Warp's keeps that format.
 * The same program gives the same bytes. Whatever happens, the path holds either the old capture or the new, whole. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_save(wrp_graph *graph, const char *path, const wrp_save_options *options,
                                               wrp_error *err);

/* A file of the modules folder. */
typedef struct wrp_named_bytes {
    const char *name;
    wrp_bytes contents;
} wrp_named_bytes;

/* Give `path`, or `bytes` and `modules`, which must stay as they are until the file is released. */
typedef struct wrp_file_desc {
    size_t struct_size;
    const char *path;
    wrp_bytes bytes;
    const wrp_named_bytes *modules;
    size_t module_count;
    const wrp_allocator *allocator;
    const wrp_limits *limits;
    /* If not NULL, it is called with each of wrp_file_warning, once the file has proved valid. Loading is then slower,
     * since it searches the regions for addresses. */
    void (*on_warning)(void *user, const char *warning);
    void *user;
} wrp_file_desc;

/* Validates a capture and its modules, as data: it needs no device, allocates no region and loads no code. Any bytes
 * are safe to give it. A refusal has the cause and the byte offset. */
WRP_API WRP_MUST_USE wrp_status wrp_file_open(const wrp_file_desc *desc, wrp_file **out, wrp_error *err);
WRP_API wrp_file *wrp_file_retain(wrp_file *file);
WRP_API void wrp_file_release(wrp_file *file);

/* What is valid but suspect. The text lasts as long as the file. NULL past the last. */
WRP_API size_t wrp_file_warning_count(const wrp_file *file);
WRP_API const char *wrp_file_warning(const wrp_file *file, size_t index);

/* As wrp_graph_check_races. A file with a race is valid, and loads. */
WRP_API WRP_MUST_USE wrp_status wrp_file_check_races(const wrp_file *file, wrp_error *err);

typedef enum wrp_item_kind {
    WRP_ITEM_RECORD = 1, /* opens items with keys */
    WRP_ITEM_LIST = 2,   /* opens items without */
    WRP_ITEM_END = 3,    /* closes the innermost of the two */
    WRP_ITEM_NUMBER = 4,
    WRP_ITEM_FLAG = 5, /* `number` is 0 or 1 */
    WRP_ITEM_TEXT = 6, /* `bytes` is UTF-8 */
    WRP_ITEM_BYTES = 7
} wrp_item_kind;

typedef struct wrp_item {
    wrp_item_kind kind;
    const char *key;
    int64_t number;
    wrp_bytes bytes;
} wrp_item;

/* Walks all that the file says, but for the contents of regions and modules, as one record: the tree that
 * `wrp inspect --json` prints. An item lasts for its call only. Later releases add keys. */
WRP_API void wrp_file_describe(const wrp_file *file, void (*visit)(void *user, const wrp_item *item), void *user);

/* What a region holds once loaded, so zeros if it is size-only. No address shows in a handle slot: it reads as its
 * object's place in the description's "objects", counted from 1, or as 0 for none. A stored pointer reads as its place,
 * likewise, in all regions laid end to end. */
WRP_API WRP_MUST_USE wrp_status wrp_file_read(const wrp_file *file, uint64_t region_id, uint64_t offset, void *data,
                                              size_t size, wrp_error *err);
/* The code of an entry of the description's "modules". It lasts as long as the file. Empty past the last. */
WRP_API wrp_bytes wrp_file_module_code(const wrp_file *file, size_t index);

/* Writes the capture again, as wrp_graph_save would once it was loaded, and with what was linked ahead of time. It
 * needs no device and loads no code. `path` may be the file's own. */
WRP_API WRP_MUST_USE wrp_status wrp_file_save(const wrp_file *file, const char *path, const wrp_save_options *options,
                                              wrp_error *err);

/* Validates the file, and only then allocates regions and loads modules. With NULL in the description's allocator or
 * limits, the device's apply. Loading is not an operation, and acts at once. */
WRP_API WRP_MUST_USE wrp_status wrp_graph_load_from(wrp_device *device, const wrp_file_desc *desc, wrp_graph **out,
                                                    wrp_error *err);
WRP_API WRP_MUST_USE wrp_status wrp_graph_load(wrp_device *device, const char *path, wrp_graph **out, wrp_error *err);

/* Validates the capture at the description's path, links its objects with the CPU device's compiler, and keeps the
 * results in its modules folder, so that loading needs no compiler and no cache. It runs none of their code. */
WRP_API WRP_MUST_USE wrp_status wrp_file_link(wrp_device *device, const wrp_file_desc *desc, wrp_error *err);

#ifdef __cplusplus
}
#endif

#endif
