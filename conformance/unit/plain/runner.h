/* Criterion cannot start under ThreadSanitizer, which reserves the addresses that it maps, and a machine with a GPU
 * need not have it. Tests are built against these few macros there, and run unchanged. */
#ifndef UNIT_PLAIN_RUNNER_H
#define UNIT_PLAIN_RUNNER_H

#include "oracle/support/isolate.h"

#include <string.h>

void add_test(const char *name, void (*body)(void));
_Noreturn void fail_assertion(const char *file, int line, const char *condition, const char *format, ...);

#define Test(suite, name)                                       \
    static void name##_test(void);                              \
    __attribute__((constructor)) static void name##_add(void) { \
        add_test(#suite "/" #name, name##_test);                \
    }                                                           \
    static void name##_test(void)

/* The empty text is the message where there is none, and otherwise a spare argument. */
#define cr_assert(...) ASSERT_(__VA_ARGS__, "")
#define ASSERT_(condition, ...) ((condition) ? (void)0 : fail_assertion(__FILE__, __LINE__, #condition, __VA_ARGS__))
#define cr_assert_eq(a, ...) ASSERT_EQ_(a, __VA_ARGS__, "")
#define ASSERT_EQ_(a, b, ...) ASSERT_((a) == (b), __VA_ARGS__)
#define cr_assert_null(pointer) cr_assert((pointer) == NULL)
#define cr_assert_not_null(pointer) cr_assert((pointer) != NULL)
#define cr_skip_test(reason) job_skip(reason)

#endif
