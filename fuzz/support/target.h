/* What every target defines, and how it reports that a property does not hold. */
#ifndef FUZZ_SUPPORT_TARGET_H
#define FUZZ_SUPPORT_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* The project compiles with hidden visibility, and the engines look some of these up by name. */
#define FUZZ_EXPORT __attribute__((visibility("default")))

/* Returns 0. */
FUZZ_EXPORT int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* Optional, and called once. Returns 0. */
FUZZ_EXPORT int LLVMFuzzerInitialize(int *argc, char ***argv);

/* Prints the place and the message, and aborts. Finds from one place count as one bug. */
__attribute__((format(printf, 3, 4))) _Noreturn void fuzz_fail_at(const char *file, int line, const char *format, ...);

#define FUZZ_FAIL(...) fuzz_fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define FUZZ_REQUIRE(condition, ...) ((condition) ? (void)0 : FUZZ_FAIL(__VA_ARGS__))

/* Declares wrapped_NAME, which gets the calls to NAME in a target linked with $(call wrap,NAME), and real_NAME. */
#define FUZZ_WRAP(name) __typeof__(name) real_##name __asm__("__real_" #name), wrapped_##name __asm__("__wrap_" #name)

#endif
