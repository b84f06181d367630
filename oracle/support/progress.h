/* One line on standard error that rewrites itself, if that is a terminal. */
#ifndef ORACLE_SUPPORT_PROGRESS_H
#define ORACLE_SUPPORT_PROGRESS_H

#include "oracle/support/pool.h"

PRINTF_LIKE(1) void progress_show(const char *format, ...);
/* Before anything else is printed. */
void progress_clear(void);

#endif
