/* What the unit tests share. Criterion gives each test a process of its own, so the fixture is global. */
#ifndef UNIT_HARNESS_H
#define UNIT_HARNESS_H

#include "oracle/support/disk.h"
#include "wrp.h"

#ifdef UNIT_PLAIN
#include "conformance/unit/plain/runner.h"
#else
#include <criterion/criterion.h>
#endif

#include <stdatomic.h>
#include <string.h>

#define CORPUS "corpus/warp-1.17.0/format-15/"

/* Counts what is allocated, and can fail one allocation, or that one and all after it. */
typedef struct counting_heap {
    atomic_long live_blocks, allocations, fail_at; /* fail_at counts from 1; 0 is never */
    atomic_bool keep_failing, has_failed;
} counting_heap;

extern counting_heap heap;
extern const wrp_allocator counting_allocator;

extern pool memory;
extern const char *scratch;
extern wrp_device *device;
extern wrp_stream *stream;
extern wrp_error err;

/* The second releases what the helpers below made, and fails if anything else is left. */
void set_up(void);
void tear_down(void);

/* Not Criterion's .fini, where a failure or a crash leaves the test passed. */
#define TEST(suite, name)   \
    static void name(void); \
    Test(suite, name) {     \
        set_up();           \
        name();             \
        tear_down();        \
    }                       \
    static void name(void)

void check_status(wrp_status got, wrp_status wanted, const char *words, const char *call, int line);
/* The call takes &err. A refusal must give this status, and a message with these words. */
#define OK(call) check_status(call, WRP_OK, NULL, #call, __LINE__)
#define REFUSED(call, status, words) check_status(call, status, words, #call, __LINE__)
#define CONTAINS(text, words) cr_assert(strstr(text, words), "'%s' is not in: %s", words, text)

/* Makes the fixture's device anew. */
void reopen_device(wrp_device_options options);
void reopen_with_limits(wrp_limits limits);

wrp_view int_buffer(const int32_t *values, size_t count);
#define INTS(...) int_buffer((const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t))
/* Straight from memory, whatever is being captured. */
int32_t peek(wrp_view view, int index);
int32_t get_int(wrp_graph *graph, const char *binding);

const char *in_scratch(const char *name);
/* Compiles kernels/NAME.c with these flags, and returns the product's path. */
const char *compile_kernels(const char *name, const char *flags);
wrp_module *load_module(const char *path);
/* As a source module named "kernels". The fixture releases it, if it loads. */
wrp_status try_source(wrp_bytes text, wrp_module **out);
wrp_module *load_source(const char *text);
/* A file of $WRP_CUDA_MODULES. */
const char *cuda_module(const char *name);
/* kernels/basic.c, for the fixture's device */
wrp_module *kernels(void);

wrp_status launch_1d(wrp_module *module, const char *kernel, int64_t count, const wrp_arg *args, size_t arg_count,
                     wrp_error *error);
#define LAUNCH(module, kernel, count, ...)                           \
    launch_1d(module, kernel, count, (const wrp_arg[]){__VA_ARGS__}, \
              sizeof((wrp_arg[]){__VA_ARGS__}) / sizeof(wrp_arg), &err)
wrp_status add(wrp_view target, int32_t amount);
/* A wrp_body whose `user` is a wrp_view. It subtracts 1. */
wrp_status count_down(wrp_stream *on, void *view, wrp_error *error);

void begin(void);
/* The fixture releases these. */
wrp_graph *end(void);
wrp_graph *load(const char *path);
wrp_object *keep_object(wrp_object *object);

wrp_bytes contents(const char *path);
void put_file(const char *path, wrp_bytes bytes);
/* Copies a text file that holds `right` once, with `wrong` in its place. */
void put_changed(const char *from, const char *right, const char *wrong, const char *to);

typedef struct finished {
    int status;
    const char *output; /* standard output and error together */
} finished;

/* Runs a shell command in which $WRP is the program under test, and $T the scratch folder. */
PRINTF_LIKE(1) finished shell(const char *format, ...);
#define EXITS(wanted, words, ...)                                                             \
    do {                                                                                      \
        finished ended = shell(__VA_ARGS__);                                                  \
        cr_assert_eq(ended.status, wanted, "exit status %d: %s", ended.status, ended.output); \
        CONTAINS(ended.output, words);                                                        \
    } while (0)

#endif
