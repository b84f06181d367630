#include "oracle/support/isolate.h"

#include <errno.h>
#include <fcntl.h>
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
static int report_file = -1;

static _Noreturn void finish(const report *result) {
    fflush(NULL);
    _exit(pwrite(report_file, result, sizeof *result, 0) == sizeof *result ? 0 : 1);
}

void job_end(verdict kind, const char *format, ...) {
    report result = {.verdict = kind};
    va_list args;
    va_start(args, format);
    vsnprintf(result.detail, sizeof result.detail, format, args);
    va_end(args);
    finish(&result);
}

static report passed = {.verdict = VERDICT_PASS};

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

void job_restart(const char *const *arguments) {
    char descriptor[16];
    const char *argv[16] = {"wrp", JOB_VERB, descriptor};
    snprintf(descriptor, sizeof descriptor, "%d", report_file);
    for (size_t i = 0; arguments[i] && i + 4 < COUNT_OF(argv); i++) argv[3 + i] = arguments[i];
    fflush(NULL);
    fcntl(report_file, F_SETFD, 0);
    execv("/proc/self/exe", (char *const *)argv);
    job_fail("cannot start a fresh process: %s", strerror(errno));
}

void job_resume(int argc, char **argv, void (*job)(int argc, char **argv)) {
    if (argc < 1) exit(2);
    report_file = (int)strtol(argv[0], NULL, 10);
    job(argc - 1, argv + 1);
    finish(&passed);
}

static _Noreturn void run_child(int file, void (*job)(const void *), const void *input, unsigned timeout_seconds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(timeout_seconds);
    report_file = file;
    job(input);
    finish(&passed);
}

static outcome judge(pool *memory, int file, int status, unsigned timeout_seconds) {
    report result;
    const char *detail;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        detail = pool_format(memory, "hang: stopped after %u s", timeout_seconds);
    else if (WIFSIGNALED(status))
        detail = pool_format(memory, "crash: %s (signal %d)", strsignal(WTERMSIG(status)), WTERMSIG(status));
    else if (status != 0 || pread(file, &result, sizeof result, 0) != sizeof result)
        detail = pool_format(memory, "crash: it exited with status %d before it had finished", WEXITSTATUS(status));
    else
        return (outcome){result.verdict,
                         pool_copy(memory, result.detail, strnlen(result.detail, sizeof result.detail))};
    return (outcome){VERDICT_FAIL, detail};
}

outcome isolate(pool *memory, void (*job)(const void *input), const void *input, unsigned timeout_seconds) {
    int file = memfd_create("wrp-report", MFD_CLOEXEC), status;
    fflush(NULL);
    /* An ignored SIGCHLD is inherited, and would lose the job's status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = file < 0 ? -1 : fork();
    if (child == 0) run_child(file, job, input, timeout_seconds);
    outcome result;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        result = (outcome){VERDICT_FAIL, pool_format(memory, "cannot run a process: %s", strerror(errno))};
    else
        result = judge(memory, file, status, timeout_seconds);
    if (file >= 0) close(file);
    return result;
}
