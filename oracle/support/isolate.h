/* Runs a job in a process of its own, so that a crash or a hang is that job's failure and nothing more. */
#ifndef ORACLE_SUPPORT_ISOLATE_H
#define ORACLE_SUPPORT_ISOLATE_H

#include "oracle/support/pool.h"
#include "wrp.h"

#include <sys/types.h>

typedef enum verdict {
    VERDICT_FAIL,
    VERDICT_PASS,
    VERDICT_SKIP,
    VERDICT_CANNOT_RUN, /* a skip that this machine should not have needed */
    VERDICT_KINDS
} verdict;

typedef struct outcome {
    verdict verdict;
    const char *detail;
} outcome;

/* A job passes by returning, and in no other way: one that calls exit(0) fails. */
outcome isolate(pool *memory, void (*job)(const void *input), const void *input, unsigned timeout_seconds);

/* Inside a job: */
_Noreturn PRINTF_LIKE(2) void job_end(verdict kind, const char *format, ...);
#define job_fail(...) job_end(VERDICT_FAIL, __VA_ARGS__)
#define job_skip(...) job_end(VERDICT_SKIP, __VA_ARGS__)
/* Adds a line to the detail of a job that passes. */
PRINTF_LIKE(1) void job_note(const char *format, ...);
/* Fails the job unless `status` is WRP_OK. */
void job_require(wrp_status status, const char *what, const wrp_error *err);
/* What `isolate` is made of, for workers. */
pid_t fork_for_job(void);
void job_begin(int report_file, unsigned timeout_seconds);
WRP_MUST_USE bool job_report_pass(void);
/* `status` is from waitpid. */
outcome job_judge(pool *memory, int report_file, int status, unsigned timeout_seconds);

#endif
