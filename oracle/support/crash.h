/* Says where a kernel crashed. */
#ifndef ORACLE_SUPPORT_CRASH_H
#define ORACLE_SUPPORT_CRASH_H

/* From now on a crash calls `report` with words that name the operation, its kernel and the signal. That is inside a
 * signal handler, and if it returns, the signal ends the process. */
void on_crash(void (*report)(const char *words));

#endif
