#include "oracle/support/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_KEPT_BLOCK = 16 << 20
};

/* One message on the channel. A byte comes back once the job has passed. */
typedef struct request {
    unsigned timeout_seconds;
    _Alignas(max_align_t) char job[32 << 10];
} request;

static _Noreturn void become_worker(int channel, int report_file) {
    char numbers[2][16];
    job_begin(report_file, 0);
    snprintf(numbers[0], sizeof numbers[0], "%d", channel);
    snprintf(numbers[1], sizeof numbers[1], "%d", report_file);
    fcntl(channel, F_SETFD, 0);
    fcntl(report_file, F_SETFD, 0);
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

outcome worker_run(worker *w, pool *memory, wrp_bytes job, unsigned timeout_seconds) {
    static request asked;
    if (job.size > sizeof asked.job) return failure(memory, FAIL_OTHER, "its paths are too long");
    asked.timeout_seconds = timeout_seconds;
    memcpy(asked.job, job.data, job.size);
    if ((!w->process && !start(w)) || blank_report_file(w->report_file) < 0)
        return failure(memory, FAIL_OTHER, "cannot run a process: %s", strerror(errno));
    char reply;
    if (send(w->channel, &asked, offsetof(request, job) + job.size, MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recv(w->channel, &reply, 1, 0)) == 1)
        return job_judge(memory, w->report_file, 0, timeout_seconds);
    outcome result = job_judge(memory, w->report_file, wait_for_exit(w), timeout_seconds);
    forget(w);
    return result;
}

void worker_stop(worker *w) {
    if (!w->process) return;
    wait_for_exit(w);
    forget(w);
}

void worker_serve(int argc, char **argv, void (*serve)(void *job)) {
    if (argc != 2) exit(2);
    int channel = (int)strtol(argv[0], NULL, 10), report_file = (int)strtol(argv[1], NULL, 10);
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    /* Each job would otherwise give its pages back, for the next one to fault them in again. */
    mallopt(M_MMAP_THRESHOLD, MOST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * MOST_KEPT_BLOCK);
    static request asked;
    while (TEMP_FAILURE_RETRY(recv(channel, &asked, sizeof asked, 0)) > 0) {
        job_begin(report_file, asked.timeout_seconds);
        serve(asked.job);
        alarm(0);
        job_report_pass();
        if (send(channel, "", 1, MSG_NOSIGNAL) != 1) _exit(1);
    }
    _exit(0);
}
