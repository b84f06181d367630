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

typedef enum failure_kind {
    FAIL_OTHER, /* of the oracle's own means, such as a full disk, or of a case's files */
    FAIL_WRONG_ANSWER,
    FAIL_REFUSAL,
    FAIL_CRASH,
    FAIL_HANG,
    FAIL_LEAK,
    FAIL_NOT_REPEATABLE,
    FAIL_STRAY_WRITE,
    FAIL_DRIVER_BREACH,
    FAIL_BAD_WORKLOAD,
    FAIL_RACE,
    FAILURE_KINDS
} failure_kind;

/* As in JSON: "wrong-answer". */
extern const char *const failure_names[FAILURE_KINDS];

typedef struct outcome {
    verdict verdict;
    const char *detail;
    failure_kind kind;
    const char *location; /* from job_locate, or NULL */
} outcome;

/* Its detail starts with the kind, in words. */
PRINTF_LIKE(3) outcome failure(pool *memory, failure_kind kind, const char *format, ...);

/* A job passes by returning, and in no other way: one that calls exit(0) fails. */
outcome isolate(pool *memory, void (*job)(const void *input), const void *input, unsigned timeout_seconds);
/* For a fuzzer, whose coverage must be the job's: no process, no time limit, and a failure prints and aborts. It
 * returns a pass or a skip. */
verdict run_job_here(void (*job)(const void *input), const void *input);

/* Inside a job: */
_Noreturn PRINTF_LIKE(2) void job_end(verdict kind, const char *format, ...);
_Noreturn PRINTF_LIKE(2) void job_fail_as(failure_kind kind, const char *format, ...);
#define job_fail(...) job_fail_as(FAIL_OTHER, __VA_ARGS__)
#define wrong_answer(...) job_fail_as(FAIL_WRONG_ANSWER, __VA_ARGS__)
#define bad_workload(...) job_fail_as(FAIL_BAD_WORKLOAD, __VA_ARGS__)
#define job_skip(...) job_end(VERDICT_SKIP, __VA_ARGS__)
/* Adds a line to the detail of a job that passes. */
PRINTF_LIKE(1) void job_note(const char *format, ...);
/* JSON that says where the failure is that comes next. Too long a text is dropped. */
void job_locate(const char *json);
/* Says what the job is doing, such as "in round 2", should it crash or hang there. */
PRINTF_LIKE(1) void job_phase(const char *format, ...);
const char *job_present_phase(void);
/* For on_crash. */
void job_explain_crash(const char *words);
/* Fails the job, as a refusal, unless `status` is WRP_OK. */
void job_require(wrp_status status, const char *what, const wrp_error *err);
/* What `isolate` is made of, for workers. */
pid_t fork_for_job(void);
/* A new one, or for a descriptor that one emptied. -1 on failure. */
int blank_report_file(int descriptor);
void job_begin(int report_file, unsigned timeout_seconds);
void job_report_pass(void);
/* `status` is from waitpid. */
outcome job_judge(pool *memory, int report_file, int status, unsigned timeout_seconds);

#endif
