/* Threads that help a caller with work that comes in parts. The caller takes parts too and waits only for those that a
 * helper has begun, so the work gets done with no helpers, with busy ones, and in a child of fork. */
#ifndef WRP_BASE_CREW_H
#define WRP_BASE_CREW_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    WRP_MOST_THREADS = 16
};

typedef void (*wrp_part_work)(void *user, uint32_t part);

/* What this thread is working for, so that a crash can be located. A helper takes on its caller's. */
extern _Thread_local void *wrp_work_owner;

/* It must not move once it has started. */
typedef struct wrp_crew {
    uint32_t size; /* with the caller */
    atomic_bool is_taken;

    /* These belong to whoever has taken it. */
    pid_t started_in;
    uint32_t helper_count;
    pthread_t helpers[WRP_MOST_THREADS - 1];
    wrp_part_work work;
    void *user, *owner;
    uint32_t part_count;

    atomic_uint unclaimed, unfinished;
    atomic_bool is_stopping;
    sem_t called, finished;
} wrp_crew;

/* The caller sets `size`, and zeroes the rest. This starts the helpers once. Those that the system refuses are done
 * without. */
void wrp_crew_start(wrp_crew *crew);
void wrp_crew_stop(wrp_crew *crew);

/* Calls `work` once for each part, in any order. It allocates nothing. `crew` may be NULL. */
void wrp_crew_run(wrp_crew *crew, uint32_t part_count, wrp_part_work work, void *user);

/* Where a part begins if `count` items are dealt evenly. */
static inline uint64_t wrp_part_start(uint64_t count, uint32_t part, uint32_t part_count) {
    return count / part_count * part + count % part_count * part / part_count;
}

#endif
