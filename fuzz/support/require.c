#include "fuzz/support/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fuzz_fail_at(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fprintf(stderr, "PROPERTY FAILED at %s:%d: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}
