#include "oracle/support/lanes.h"

#include "oracle/support/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct answer_header {
    uint64_t task, size;
} answer_header;

typedef struct dispatcher {
    const lane_work *work;
    _Atomic uint64_t *next_task; /* shared with the lanes */
    json_t *early;               /* answers that wait for those before them, by task */
    uint64_t taken;
    bool stopped;
} dispatcher;

unsigned core_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static _Noreturn void become_lane(const dispatcher *d, int descriptor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pool_keep_pages();
    FILE *answers = fdopen(descriptor, "wb");
    for (uint64_t task; answers && (task = atomic_fetch_add(d->next_task, 1)) < d->work->task_count;) {
        json_t *answer = d->work->run(d->work->user, task);
        char *text = json_dumps(answer, JSON_COMPACT);
        if (!text) break;
        fwrite(&(answer_header){task, strlen(text)}, sizeof(answer_header), 1, answers);
        fputs(text, answers);
        fflush(answers);
        free(text);
        json_decref(answer);
    }
    if (d->work->close_lane) d->work->close_lane(d->work->user);
    _exit(0);
}

static bool read_whole(int descriptor, void *bytes, size_t size) {
    ssize_t got = 1;
    for (size_t done = 0; done < size && got > 0; done += (size_t)got)
        got = TEMP_FAILURE_RETRY(read(descriptor, (char *)bytes + done, size - done));
    return got > 0;
}

static void hand_over(dispatcher *d) {
    for (json_t *answer; !d->stopped && (answer = json_object_getn(d->early, (char *)&d->taken, sizeof d->taken));
         d->taken++) {
        d->stopped = !d->work->take(d->work->user, d->taken, answer);
        json_object_deln(d->early, (char *)&d->taken, sizeof d->taken);
    }
}

/* False once the lane has ended. */
static bool receive(dispatcher *d, int descriptor) {
    answer_header header;
    if (!read_whole(descriptor, &header, sizeof header)) return false;
    pool memory = {0};
    char *text = pool_take(&memory, header.size, 1);
    bool is_whole = read_whole(descriptor, text, header.size) &&
                    json_object_setn_new_nocheck(d->early, (char *)&header.task, sizeof header.task,
                                                 json_loadb(text, header.size, 0, NULL)) == 0;
    pool_free(&memory);
    hand_over(d);
    return is_whole;
}

static void collect(dispatcher *d, struct pollfd *lanes, size_t count) {
    for (size_t open = count; open && !d->stopped && TEMP_FAILURE_RETRY(poll(lanes, count, -1)) > 0;) {
        for (struct pollfd *lane = lanes; lane < lanes + count; lane++) {
            if (!lane->revents || receive(d, lane->fd)) continue;
            /* Either no task is left, or one is lost and the rest are in vain. */
            *d->next_task = d->work->task_count;
            close(lane->fd);
            lane->fd = -1;
            open--;
        }
    }
}

bool run_lanes(const lane_work *work) {
    dispatcher d = {.work = work};
    d.next_task = mmap(NULL, sizeof *d.next_task, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (d.next_task == MAP_FAILED) return false;
    pool memory = {0};
    struct pollfd *lanes = pool_take(&memory, work->lane_count, sizeof *lanes);
    pid_t *processes = pool_take(&memory, work->lane_count, sizeof *processes);
    size_t count = 0;
    for (int ends[2]; count < work->lane_count && count < work->task_count && pipe2(ends, O_CLOEXEC) == 0;) {
        pid_t process = fork_for_job();
        if (process == 0) become_lane(&d, ends[1]);
        close(ends[1]);
        if (process < 0) {
            close(ends[0]);
            break;
        }
        processes[count] = process;
        lanes[count++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    }
    d.early = json_object();
    collect(&d, lanes, count);
    while (count--) {
        if (lanes[count].fd >= 0) kill(processes[count], SIGKILL), close(lanes[count].fd);
        TEMP_FAILURE_RETRY(waitpid(processes[count], NULL, 0));
    }
    json_decref(d.early);
    munmap((void *)d.next_task, sizeof *d.next_task);
    pool_free(&memory);
    return d.stopped || d.taken == work->task_count;
}
