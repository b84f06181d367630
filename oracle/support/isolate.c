#include "oracle/support/isolate.h"

#include "oracle/support/text.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const failure_names[FAILURE_KINDS] = {
    "other",          "wrong-answer", "refusal",       "crash",        "hang", "leak",
    "not-repeatable", "stray-write",  "driver-breach", "bad-workload", "race"};
static const char *const failure_words[FAILURE_KINDS] = {
    "",       "wrong answer: ",   "refusal: ",     "crash: ",         "hang: ",
    "leak: ", "not repeatable: ", "stray write: ", "driver breach: ", "workload: ",
    "race: "};

typedef struct report {
    bool is_finished;
    verdict verdict;
    failure_kind kind;
    char phase[120], crash[1020], detail[3900], location[1024];
} report;

/* In a job, a mapping of the file that its parent reads. */
static report outside_jobs, *own_report = &outside_jobs;
/* Set during run_job_here. */
static jmp_buf *after_skip;

outcome failure(pool *memory, failure_kind kind, const char *format, ...) {
    char text[2 * sizeof own_report->detail];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return (outcome){VERDICT_FAIL, pool_format(memory, "%s%s", failure_words[kind], text), kind, NULL};
}

static _Noreturn void end_with(verdict result, failure_kind kind, const char *format, va_list args) {
    vsnprintf(own_report->detail, sizeof own_report->detail, format, args);
    own_report->verdict = result;
    own_report->kind = kind;
    own_report->is_finished = true;
    if (after_skip && result == VERDICT_SKIP) longjmp(*after_skip, 1);
    if (after_skip) {
        fprintf(stderr, "wrp: %s%s (%s)\n", failure_words[kind], own_report->detail, own_report->phase);
        abort();
    }
    if (own_report == &outside_jobs) fprintf(stderr, "wrp: %s\n", own_report->detail);
    fflush(NULL);
    _exit(own_report == &outside_jobs ? 2 : 0);
}

void job_end(verdict kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    end_with(kind, FAIL_OTHER, format, args);
}

void job_fail_as(failure_kind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    end_with(VERDICT_FAIL, kind, format, args);
}

void job_note(const char *format, ...) {
    size_t used = strlen(own_report->detail);
    if (used && used + 1 < sizeof own_report->detail) own_report->detail[used++] = '\n';
    va_list args;
    va_start(args, format);
    vsnprintf(own_report->detail + used, sizeof own_report->detail - used, format, args);
    va_end(args);
}

void job_locate(const char *json) {
    if (strlen(json) < sizeof own_report->location) memcpy(own_report->location, json, strlen(json) + 1);
}

void job_phase(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(own_report->phase, sizeof own_report->phase, format, args);
    va_end(args);
}

void job_explain_crash(const char *words) {
    memcpy(own_report->crash, words, strnlen(words, sizeof own_report->crash - 1));
}

const char *job_present_phase(void) {
    return own_report->phase;
}

void job_require(wrp_status status, const char *what, const wrp_error *err) {
    if (status != WRP_OK) job_fail_as(FAIL_REFUSAL, "%s failed (%s): %s", what, wrp_status_name(status), err->message);
}

void job_begin(int report_file, unsigned timeout_seconds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(timeout_seconds);
    if (own_report != &outside_jobs) munmap(own_report, sizeof *own_report);
    own_report = mmap(NULL, sizeof *own_report, PROT_READ | PROT_WRITE, MAP_SHARED, report_file, 0);
    if (own_report == MAP_FAILED) _exit(1);
}

void job_report_pass(void) {
    fflush(NULL);
    own_report->verdict = VERDICT_PASS;
    own_report->is_finished = true;
}

int blank_report_file(int descriptor) {
    static const report blank;
    int file = descriptor < 0 ? memfd_create("wrp-report", MFD_CLOEXEC) : descriptor;
    if (file < 0 || pwrite(file, &blank, sizeof blank, 0) == sizeof blank) return file;
    if (descriptor < 0) close(file);
    return -1;
}

pid_t fork_for_job(void) {
    fflush(NULL);
    /* An ignored SIGCHLD is inherited, and would lose the job's status. */
    signal(SIGCHLD, SIG_DFL);
    return fork();
}

outcome job_judge(pool *memory, int report_file, int status, unsigned timeout_seconds) {
    report result;
    if (pread(report_file, &result, sizeof result, 0) != sizeof result) result = (report){0};
    const char *phase = *result.phase ? pool_format(memory, ", %.*s", (int)sizeof result.phase, result.phase) : "";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return failure(memory, FAIL_HANG, "stopped after %u s%s", timeout_seconds, phase);
    if (WIFSIGNALED(status) && *result.crash)
        return failure(memory, FAIL_CRASH, "%s: %.*s", *phase ? phase + strlen(", ") : "in the job",
                       (int)sizeof result.crash, result.crash);
    if (WIFSIGNALED(status))
        return failure(memory, FAIL_CRASH, "%s (signal %d)%s%s", strsignal(WTERMSIG(status)), WTERMSIG(status), phase,
                       WTERMSIG(status) == SIGILL ? ": " ILLEGAL_INSTRUCTION_ADVICE : "");
    if (status != 0 || !result.is_finished || result.verdict >= VERDICT_KINDS || result.kind >= FAILURE_KINDS)
        return failure(memory, FAIL_CRASH, "it exited with status %d before it had finished%s", WEXITSTATUS(status),
                       phase);
    const char *detail = pool_copy(memory, result.detail, strnlen(result.detail, sizeof result.detail));
    if (result.verdict != VERDICT_FAIL) return (outcome){.verdict = result.verdict, .detail = detail};
    outcome failed = failure(memory, result.kind, "%s", detail);
    if (*result.location) failed.location = pool_format(memory, "%.*s", (int)sizeof result.location, result.location);
    return failed;
}

verdict run_job_here(void (*job)(const void *input), const void *input) {
    jmp_buf skipped;
    *own_report = (report){.verdict = VERDICT_PASS};
    after_skip = &skipped;
    if (!setjmp(skipped)) job(input);
    after_skip = NULL;
    return own_report->verdict;
}

outcome isolate(pool *memory, void (*job)(const void *input), const void *input, unsigned timeout_seconds) {
    int file = blank_report_file(-1), status;
    pid_t child = file < 0 ? -1 : fork_for_job();
    if (child == 0) {
        job_begin(file, timeout_seconds);
        job(input);
        job_report_pass();
        _exit(0);
    }
    outcome result;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        result = failure(memory, FAIL_OTHER, "cannot run a process: %s", strerror(errno));
    else
        result = job_judge(memory, file, status, timeout_seconds);
    if (file >= 0) close(file);
    return result;
}
