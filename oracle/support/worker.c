#include "oracle/support/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* One message on the channel. A wait status comes back, unless the job ends the worker. */
typedef struct request {
    unsigned timeout_seconds;
    bool in_fork;
    _Alignas(max_align_t) char job[32 << 10];
} request;

static _Noreturn void become_worker(int channel, int report_file) {
    char numbers[2][16];
    job_begin(report_file, 0);
    snprintf(numbers[0], sizeof numbers[0], "%d", channel);
    snprintf(numbers[1], sizeof numbers[1], "%d", report_file);
    fcntl(channel, F_SETFD, 0);
    fcntl(report_file, F_SETFD, 0);
    /* Page faults are most of what a fork costs. */
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", false);
    execl("/proc/self/exe", "wrp", WORKER_VERB, numbers[0], numbers[1], (char *)NULL);
    job_fail("cannot start a fresh process: %s", strerror(errno));
}

static bool start(worker *w) {
    int ends[2], report_file = blank_report_file(-1);
    if (report_file < 0) return false;
    bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t process = connected ? fork_for_job() : -1;
    if (process == 0) become_worker(ends[1], report_file);
    if (connected) close(ends[1]);
    if (process > 0) {
        *w = (worker){process, ends[0], report_file};
        return true;
    }
    if (connected) close(ends[0]);
    close(report_file);
    return false;
}

static void forget(worker *w) {
    close(w->channel);
    close(w->report_file);
    *w = (worker){0};
}

static int wait_for_exit(const worker *w) {
    int status = 0;
    shutdown(w->channel, SHUT_RDWR);
    TEMP_FAILURE_RETRY(waitpid(w->process, &status, 0));
    return status;
}

outcome worker_run(worker *w, pool *memory, const worker_job *job) {
    static request asked;
    if (job->message.size > sizeof asked.job) return failure(memory, FAIL_OTHER, "its paths are too long");
    asked.timeout_seconds = job->timeout_seconds;
    asked.in_fork = job->in_fork;
    memcpy(asked.job, job->message.data, job->message.size);
    if ((!w->process && !start(w)) || blank_report_file(w->report_file) < 0)
        return failure(memory, FAIL_OTHER, "cannot run a process: %s", strerror(errno));
    int status;
    if (send(w->channel, &asked, offsetof(request, job) + job->message.size, MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recv(w->channel, &status, sizeof status, 0)) == sizeof status)
        return job_judge(memory, w->report_file, status, job->timeout_seconds);
    outcome result = job_judge(memory, w->report_file, wait_for_exit(w), job->timeout_seconds);
    forget(w);
    return result;
}

void worker_stop(worker *w) {
    if (!w->process) return;
    wait_for_exit(w);
    forget(w);
}

/* Returns a wait status. */
static int serve_request(request *asked, int report_file, void (*serve)(void *job)) {
    int status = 0;
    pid_t child = asked->in_fork ? fork_for_job() : 0;
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child) return status;
    job_begin(report_file, asked->timeout_seconds);
    if (child) job_fail("cannot run a process: %s", strerror(errno));
    serve(asked->job);
    alarm(0);
    job_report_pass();
    if (asked->in_fork) _exit(0);
    return 0;
}

void worker_serve(int argc, char **argv, void (*serve)(void *job)) {
    if (argc != 2) exit(2);
    int channel = (int)strtol(argv[0], NULL, 10), report_file = (int)strtol(argv[1], NULL, 10);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    pool_keep_pages();
    static request asked;
    while (TEMP_FAILURE_RETRY(recv(channel, &asked, sizeof asked, 0)) > 0) {
        int status = serve_request(&asked, report_file, serve);
        if (send(channel, &status, sizeof status, MSG_NOSIGNAL) != sizeof status) _exit(1);
    }
    /* Not _exit, so that a sanitizer reports what the jobs leaked. */
    exit(0);
}
