/* What a helper thread owes to the caller whose work it shares. */
#include "conformance/unit/harness.h"

#include "engine/base/crew.h"

#include <unistd.h>

typedef struct meeting {
    wrp_crew crew;
    pthread_barrier_t both; /* so that the caller and the helper get one part each */
    pthread_t caller;
    void *owners[2];
    bool has_returned;
} meeting;

static void meet(meeting *m, void *(*call)(void *)) {
    m->crew.size = 2;
    wrp_crew_start(&m->crew);
    pthread_barrier_init(&m->both, NULL, 2);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, call, m), 0);
    pthread_join(thread, NULL);
    wrp_crew_stop(&m->crew);
}

static void note_owner(void *user, uint32_t part) {
    meeting *m = user;
    pthread_barrier_wait(&m->both);
    m->owners[part] = wrp_work_owner;
}

static void *call_for_an_owner(void *user) {
    wrp_work_owner = user;
    wrp_crew_run(&((meeting *)user)->crew, 2, note_owner, user);
    return NULL;
}

TEST(crew, a_helper_knows_whose_work_it_does) {
    meeting m = {0};
    meet(&m, call_for_an_owner);
    cr_assert(m.owners[0] == &m && m.owners[1] == &m);
}

static void cancel_the_caller(void *user, uint32_t part) {
    meeting *m = user;
    (void)part;
    pthread_barrier_wait(&m->both);
    if (pthread_equal(pthread_self(), m->caller))
        pthread_cancel(m->caller);
    else
        usleep(50000); /* until the caller has stopped spinning */
}

static void *call_and_be_cancelled(void *user) {
    meeting *m = user;
    m->caller = pthread_self();
    wrp_crew_run(&m->crew, 2, cancel_the_caller, m);
    m->has_returned = true;
    return NULL;
}

TEST(crew, a_cancelled_caller_waits_for_its_helper) {
    meeting m = {0};
    meet(&m, call_and_be_cancelled);
    cr_assert(m.has_returned);
}
