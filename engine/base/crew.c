#include "engine/base/crew.h"

#include <signal.h>
#include <unistd.h>

/* About 100 microseconds, which bridges the steps of one operation. Waking a thread takes about as long. */
enum {
    SPINS = 4000
};

_Thread_local void *wrp_work_owner;

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

static void await(sem_t *posted) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (sem_trywait(posted) == 0) return;
        relax();
    }
    /* A caller that was cancelled here would leave helpers at work on its stack, and its locks held. */
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    while (sem_wait(posted) != 0) continue;
    pthread_setcancelstate(before, NULL);
}

/* A claimed part keeps its work from ending, so only then are the work's fields read. */
static void take_parts(wrp_crew *crew) {
    for (unsigned left = crew->unclaimed; left;) {
        if (!atomic_compare_exchange_weak(&crew->unclaimed, &left, left - 1)) continue;
        wrp_work_owner = crew->owner;
        crew->work(crew->user, crew->part_count - left);
        if (--crew->unfinished == 0) sem_post(&crew->finished);
        left = crew->unclaimed;
    }
}

static void *help(void *user) {
    wrp_crew *crew = user;
    pthread_setname_np(pthread_self(), "wrp-helper");
    for (await(&crew->called); !crew->is_stopping; await(&crew->called)) {
        take_parts(crew);
        wrp_work_owner = NULL;
    }
    return NULL;
}

static void start_helpers(wrp_crew *crew) {
    crew->started_in = getpid();
    sem_init(&crew->called, 0, 0);
    sem_init(&crew->finished, 0, 0);
    /* The process's signals are for its own threads, but for the faults that a helper itself meets. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    while (crew->helper_count + 1 < crew->size && !pthread_create(&crew->helpers[crew->helper_count], NULL, help, crew))
        crew->helper_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void wrp_crew_start(wrp_crew *crew) {
    if (atomic_exchange(&crew->is_taken, true)) return;
    if (!crew->started_in) start_helpers(crew);
    crew->is_taken = false;
}

void wrp_crew_stop(wrp_crew *crew) {
    if (!crew->started_in || crew->started_in != getpid()) return;
    crew->is_stopping = true;
    for (uint32_t i = 0; i < crew->helper_count; i++) sem_post(&crew->called);
    for (uint32_t i = 0; i < crew->helper_count; i++) pthread_join(crew->helpers[i], NULL);
    sem_destroy(&crew->called);
    sem_destroy(&crew->finished);
}

static bool run_together(wrp_crew *crew, uint32_t part_count, wrp_part_work work, void *user) {
    if (!crew->helper_count) return false;
    crew->work = work;
    crew->user = user;
    crew->owner = wrp_work_owner;
    crew->part_count = part_count;
    crew->unfinished = part_count;
    crew->unclaimed = part_count;
    for (uint32_t i = 0; i < crew->helper_count && i + 1 < part_count; i++) sem_post(&crew->called);
    take_parts(crew);
    await(&crew->finished);
    return true;
}

void wrp_crew_run(wrp_crew *crew, uint32_t part_count, wrp_part_work work, void *user) {
    if (crew && part_count > 1 && !atomic_exchange(&crew->is_taken, true)) {
        bool is_done = run_together(crew, part_count, work, user);
        crew->is_taken = false;
        if (is_done) return;
    }
    for (uint32_t part = 0; part < part_count; part++) work(user, part);
}
