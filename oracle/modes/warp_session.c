/* warp_server.py is the other end. */
#include "oracle/modes/warp_session.h"

#include "engine/base/embed.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

WRP_EMBED(server_source, "oracle/modes/warp_server.py")

enum {
    STARTING_SECONDS = 120,
    LONGEST_LOG = 1000
};

/* All sessions are asked for on this one socket, whose messages are whole whoever sends them. */
static int server = -1;
/* Its name, or why there is none. */
static char server_words[2 * LONGEST_LOG];

/* The end of what has been printed since the last call, or NULL. */
static char *take_log(pool *memory, int log) {
    off_t size = lseek(log, 0, SEEK_CUR);
    if (size <= 0) return NULL;
    char *text = pool_take(memory, LONGEST_LOG + 1, 1);
    ssize_t length = pread(log, text, LONGEST_LOG, size > LONGEST_LOG ? size - LONGEST_LOG : 0);
    while (length > 0 && text[length - 1] == '\n') text[--length] = '\0';
    (void)!ftruncate(log, 0);
    lseek(log, 0, SEEK_SET);
    return text;
}

static _Noreturn void become_server(const char *python, int requests, int log) {
    pool memory = {0};
    int script = memfd_create("warp_server.py", 0), nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    fcntl(requests, F_SETFD, 0);
    /* Neither CUDA nor a pool of threads survives a fork. */
    setenv("CUDA_VISIBLE_DEVICES", "", true);
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    if (write(script, server_source().data, server_source().size) == (ssize_t)server_source().size)
        execlp(python, python, pool_format(&memory, "/proc/self/fd/%d", script), pool_format(&memory, "%d", requests),
               (char *)NULL);
    dprintf(STDERR_FILENO, "%s", strerror(errno));
    _exit(1);
}

/* Returns why not, or NULL. */
static const char *start_server(pool *memory, const char *python) {
    int ends[2], log = memfd_create("warp-log", MFD_CLOEXEC);
    if (log < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return strerror(errno);
    pid_t process = fork_for_job();
    if (process == 0) become_server(python, ends[1], log);
    close(ends[1]);
    const char *why = process < 0 ? strerror(errno) : NULL;
    bool has_answered = TEMP_FAILURE_RETRY(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1000 * STARTING_SECONDS)) > 0;
    if (has_answered && recv(ends[0], server_words, sizeof server_words - 1, 0) > 0) {
        server = ends[0];
    } else if (process > 0) {
        /* It closes the socket before it prints its last words. */
        if (!has_answered) kill(process, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(process, NULL, 0));
        const char *printed = has_answered ? take_log(memory, log) : "it did not start in time";
        why = !printed ? "it ended without a word" : strrchr(printed, '\n') ? strrchr(printed, '\n') + 1 : printed;
    }
    if (why) close(ends[0]);
    close(log);
    return why;
}

static const char *why_no_server(pool *memory) {
    const char *python = getenv("WRP_WARP_PYTHON"), *self = absolute_path(memory, "/proc/self/exe");
    if (python && strcmp(python, "none") == 0) return "WRP_WARP_PYTHON is 'none'";
    if (!python || !*python) {
        python = self ? pool_format(memory, "%s/warp-venv/bin/python", folder_of(memory, folder_of(memory, self))) : "";
        if (!file_exists(python))
            return "Warp is not installed; run 'ci/setup warp', or set WRP_WARP_PYTHON to a Python that has Warp 1.17";
    }
    const char *why = start_server(memory, python);
    return why ? pool_format(memory, "cannot use the Warp of '%s': %s", python, why) : NULL;
}

outcome warp_start(pool *memory) {
    const char *why = *server_words ? NULL : why_no_server(memory);
    if (why) snprintf(server_words, sizeof server_words, "%s", why);
    return (outcome){.verdict = server < 0 ? VERDICT_CANNOT_RUN : VERDICT_PASS, .detail = server_words};
}

static bool send_to_server(const int descriptors[3]) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(3 * sizeof(int))] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    *CMSG_FIRSTHDR(&message) =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(3 * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), descriptors, 3 * sizeof(int));
    return TEMP_FAILURE_RETRY(sendmsg(server, &message, MSG_NOSIGNAL)) == 1;
}

static warp_session open_session(pool *memory) {
    int channel[2], leash[2], log = memfd_create("warp-log", MFD_CLOEXEC);
    if (log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, leash) != 0 ||
        !send_to_server((int[]){channel[1], leash[1], log}))
        job_fail("cannot start a process of Warp's: %s", strerror(errno));
    close(channel[1]);
    close(leash[1]);
    return (warp_session){memory, channel[0], leash[0], log};
}

static _Noreturn void report_death(const warp_session *session) {
    int status;
    if (send(session->leash, "", 1, MSG_NOSIGNAL) != 1 ||
        TEMP_FAILURE_RETRY(recv(session->leash, &status, sizeof status, MSG_WAITALL)) != sizeof status)
        job_fail("the process that holds Warp was lost");
    pool *memory = session->memory;
    const char *printed = take_log(memory, session->log);
    job_fail_as(FAIL_CRASH, "Warp %s, %s%s%s",
                WIFSIGNALED(status)
                    ? pool_format(memory, "died of %s (signal %d)", strsignal(WTERMSIG(status)), WTERMSIG(status))
                    : pool_format(memory, "exited with status %d", WEXITSTATUS(status)),
                job_present_phase(), printed ? ": " : "", printed ? printed : "");
}

static void send_all(const warp_session *session, wrp_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(session->channel, (const char *)bytes.data + done, bytes.size - done, MSG_NOSIGNAL));
        if (sent <= 0) report_death(session);
        done += (size_t)sent;
    }
}

static void receive_all(const warp_session *session, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(session->channel, (char *)bytes + done, size - done, 0));
        if (got <= 0) report_death(session);
        done += (size_t)got;
    }
}

typedef enum verb {
    LOAD,
    SET,
    GET,
    LAUNCH
} verb;

static const char *ask(const warp_session *session, verb what, const char *name, wrp_bytes given, void *answer,
                       size_t answer_size) {
    const uint64_t request[] = {what, strlen(name), given.size};
    send_all(session, (wrp_bytes){request, sizeof request});
    send_all(session, (wrp_bytes){name, strlen(name)});
    send_all(session, given);
    struct {
        uint64_t is_done, size;
    } reply;
    receive_all(session, &reply, sizeof reply);
    bool fits = reply.is_done && reply.size == answer_size;
    char *bytes = fits ? answer : pool_take(session->memory, reply.size + 1, 1);
    receive_all(session, bytes, reply.size);
    const char *printed = take_log(session->memory, session->log);
    if (fits) return printed;
    if (reply.is_done)
        return pool_format(session->memory, "it has %ju bytes, not %zu", (uintmax_t)reply.size, answer_size);
    return printed ? pool_format(session->memory, "%s; it printed: %s", bytes, printed) : bytes;
}

const char *warp_load(warp_session *session, pool *memory, const char *path) {
    *session = open_session(memory);
    return ask(session, LOAD, path, (wrp_bytes){0}, NULL, 0);
}

const char *warp_set(warp_session *session, const char *binding, const void *bytes, size_t size) {
    return ask(session, SET, binding, (wrp_bytes){bytes, size}, NULL, 0);
}

const char *warp_get(warp_session *session, const char *binding, void *bytes, size_t size) {
    return ask(session, GET, binding, (wrp_bytes){0}, bytes, size);
}

const char *warp_launch(warp_session *session) {
    return ask(session, LAUNCH, "", (wrp_bytes){0}, NULL, 0);
}
