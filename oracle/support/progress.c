#include "oracle/support/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* It stays under the width of any terminal, since a line that has wrapped cannot be rewritten. */
static char shown[72];

void progress_show(const char *format, ...) {
    if (!isatty(STDERR_FILENO)) return;
    int before = (int)strlen(shown);
    va_list args;
    va_start(args, format);
    vsnprintf(shown, sizeof shown, format, args);
    va_end(args);
    fprintf(stderr, "\r%-*s", before, shown);
}

void progress_clear(void) {
    if (*shown) fprintf(stderr, "\r%*s\r", (int)strlen(shown), "");
    *shown = '\0';
}
