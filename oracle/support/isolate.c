#include "oracle/support/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct report {
    verdict verdict;
    char detail[4000];
} report;

/* In a job, the file that its report goes to. */
static int own_report_file = -1;

static bool put_report(const report *result) {
    fflush(NULL);
    return pwrite(own_report_file, result, sizeof *result, 0) == sizeof *result;
}

void job_end(verdict kind, const char *format, ...) {
    report result = {.verdict = kind};
    va_list args;
    va_start(args, format);
    vsnprintf(result.detail, sizeof result.detail, format, args);
    va_end(args);
    _exit(!put_report(&result));
}

static report passed;

void job_note(const char *format, ...) {
    size_t used = strlen(passed.detail);
    if (used && used + 1 < sizeof passed.detail) passed.detail[used++] = '\n';
    va_list args;
    va_start(args, format);
    vsnprintf(passed.detail + used, sizeof passed.detail - used, format, args);
    va_end(args);
}

void job_require(wrp_status status, const char *what, const wrp_error *err) {
    if (status != WRP_OK) job_fail("%s failed (%s): %s", what, wrp_status_name(status), err->message);
}

void job_begin(int report_file, unsigned timeout_seconds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(timeout_seconds);
    own_report_file = report_file;
    passed = (report){.verdict = VERDICT_PASS};
}

bool job_report_pass(void) {
    return put_report(&passed);
}

pid_t fork_for_job(void) {
    fflush(NULL);
    /* An ignored SIGCHLD is inherited, and would lose the job's status. */
    signal(SIGCHLD, SIG_DFL);
    return fork();
}

outcome job_judge(pool *memory, int report_file, int status, unsigned timeout_seconds) {
    report result;
    const char *detail;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        detail = pool_format(memory, "hang: stopped after %u s", timeout_seconds);
    else if (WIFSIGNALED(status))
        detail = pool_format(memory, "crash: %s (signal %d)", strsignal(WTERMSIG(status)), WTERMSIG(status));
    else if (status != 0 || pread(report_file, &result, sizeof result, 0) != sizeof result)
        detail = pool_format(memory, "crash: it exited with status %d before it had finished", WEXITSTATUS(status));
    else
        return (outcome){result.verdict,
                         pool_copy(memory, result.detail, strnlen(result.detail, sizeof result.detail))};
    return (outcome){VERDICT_FAIL, detail};
}

outcome isolate(pool *memory, void (*job)(const void *input), const void *input, unsigned timeout_seconds) {
    int file = memfd_create("wrp-report", MFD_CLOEXEC), status;
    pid_t child = file < 0 ? -1 : fork_for_job();
    if (child == 0) {
        job_begin(file, timeout_seconds);
        job(input);
        _exit(!job_report_pass());
    }
    outcome result;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        result = (outcome){VERDICT_FAIL, pool_format(memory, "cannot run a process: %s", strerror(errno))};
    else
        result = job_judge(memory, file, status, timeout_seconds);
    if (file >= 0) close(file);
    return result;
}
