/* Criterion maps its workers' memory at addresses that ThreadSanitizer reserves, and cannot start under it. The thread
 * tests are built against these few macros there, and run unchanged. */
#ifndef UNIT_TSAN_RUNNER_H
#define UNIT_TSAN_RUNNER_H

#include "oracle/support/isolate.h"

#include <string.h>

void add_test(const char *name, void (*body)(void));

#define Test(suite, name)                                       \
    static void name##_test(void);                              \
    __attribute__((constructor)) static void name##_add(void) { \
        add_test(#suite "/" #name, name##_test);                \
    }                                                           \
    static void name##_test(void)

/* The message is compiled, so that its arguments count as used, and the condition is what is reported. */
#define cr_assert(...) ASSERT_(__VA_ARGS__, "")
#define ASSERT_(condition, ...) \
    ((condition) ? (void)0 : (note_arguments(0, __VA_ARGS__), job_fail("%s:%d: %s", __FILE__, __LINE__, #condition)))
#define cr_assert_eq(a, ...) ASSERT_EQ_(a, __VA_ARGS__, "")
#define ASSERT_EQ_(a, b, ...) ASSERT_((a) == (b), __VA_ARGS__)
#define cr_assert_null(pointer) cr_assert((pointer) == NULL)
#define cr_assert_not_null(pointer) cr_assert((pointer) != NULL)
#define cr_skip_test(reason) job_skip(reason)

static inline void note_arguments(int first, ...) {
    (void)first;
}

#endif
