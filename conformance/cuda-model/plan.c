/* Snapshots of graphs, and running them. */
#include "conformance/cuda-model/model.h"

static uint64_t current_launch;

/* Puts the steps in a random topological order. False if there is a cycle. Half of the time it follows a branch to its
 * end, since a choice at each step keeps branches abreast. */
static bool shuffle(plan *sorted) {
    size_t *order = sorted->order, ready = 0;
    for (size_t i = 0; i < sorted->steps.count; i++) {
        sorted->steps.at[i].waiting = sorted->steps.at[i].before.count;
        if (!sorted->steps.at[i].waiting) order[ready++] = i;
    }
    bool follows_branches = next_random() & 1;
    for (size_t done = 0, first_new = 0; done < ready; done++) {
        size_t from = follows_branches && first_new < ready ? first_new : done;
        size_t pick = ready - from > 1 ? from + next_random() % (ready - from) : from, index = order[pick];
        first_new = ready;
        order[pick] = order[done];
        order[done] = index;
        EACH (next, sorted->steps.at[index].after)
            if (--sorted->steps.at[*next].waiting == 0) order[ready++] = *next;
    }
    return ready == sorted->steps.count;
}

/* One order serves a whole launch, so that a loop's turn costs no more than its work. */
static void run_steps(const work *running) {
    plan *body = running->plan;
    if (body->shuffled_in != current_launch) shuffle(body);
    body->shuffled_in = current_launch;
    for (size_t i = 0; i < body->steps.count; i++) {
        const work *next = body->steps.at[body->order[i]].work;
        next->run(next);
    }
}

static bool take_value(condition *tested) {
    if (!tested->is_set) violate("[N5] a conditional node reads a handle that nothing has set for it");
    tested->is_set = false;
    return tested->value;
}

static void run_if(const work *running) {
    if (take_value(running->condition)) run_steps(running);
}

static void run_while(const work *running) {
    while (take_value(running->condition)) run_steps(running);
}

void set_conditional(unsigned long long handle, unsigned value) {
    condition *named = peek_handle(HANDLE_condition, as_pointer(handle));
    if (!named || named->launch != current_launch) violate("[N4] a kernel sets a handle that its graph does not have");
    named->value = value;
    named->is_set = true;
}

void run_launch(const work *launched) {
    current_launch++;
    if (launched->plan) {
        EACH (each, launched->plan->conditions) {
            (*each)->launch = current_launch;
            (*each)->is_set = (*each)->has_default;
            (*each)->value = (*each)->default_value;
        }
    }
    launched->run(launched);
}

void destroy_plan(plan *doomed) {
    EACH (each, doomed->steps) {
        release_work(each->work);
        free(each->before.at);
        free(each->after.at);
    }
    free(doomed->steps.at);
    free(doomed->order);
    free(doomed->conditions.at);
    free(doomed);
}

/* The whole keeps one use of each resource, which spans those of its parts. */
static void merge_use(work *whole, use part, uint64_t stamp) {
    if (part.of->stamp != stamp) {
        part.of->stamp = stamp;
        part.of->slot = whole->footprint.count;
        PUSH(whole->footprint, part);
    }
    use *merged = &whole->footprint.at[part.of->slot];
    if (part.start < merged->start) merged->start = part.start;
    if (part.end > merged->end) merged->end = part.end;
    merged->writes |= part.writes;
    merged->is_guess |= part.is_guess;
}

/* Works out what follows from the steps. False if they have a cycle. */
static bool complete(work *whole) {
    plan *made = whole->plan;
    uint64_t stamp = next_stamp();
    for (size_t i = 0; i < made->steps.count; i++) {
        const work *part = made->steps.at[i].work;
        EACH (before, made->steps.at[i].before) PUSH(made->steps.at[*before].after, i);
        EACH (used, part->footprint) merge_use(whole, *used, stamp);
        whole->illegal_in_body |= part->illegal_in_body;
        if (!part->condition) continue;
        PUSH(made->conditions, part->condition);
        EACH (inner, part->plan->conditions) PUSH(made->conditions, *inner);
    }
    made->order = NEW(size_t, made->steps.count);
    return shuffle(made);
}

static work *new_whole(void) {
    work *whole = new_work(CU_GRAPH_NODE_TYPE_GRAPH, "a graph", run_steps, NULL, 0);
    whole->plan = NEW(plan, 1);
    return whole;
}

static CUresult snapshot_conditional(const node *source, work **out) {
    if (!source->body->nodes.count) violate("[N12] a conditional's body is empty");
    work *made = NULL;
    TRY(snapshot(source->body, &made));
    if (made->illegal_in_body) {
        release_work(made);
        return REFUSE(INVALID_VALUE, "[N7] a body holds a host function, or a copy with pageable memory");
    }
    made->type = source->work->type;
    made->name = source->work->name;
    made->condition = source->work->condition;
    made->run = source->loops ? run_while : run_if;
    add_whole(made, made->condition->value_resource);
    *out = made;
    return CUDA_SUCCESS;
}

static CUresult add_steps(work *whole, const graph *source) {
    REQUIRE(!source->capture, ILLEGAL_STATE, "the graph is still being captured into");
    EACH (each, source->conditions) REQUIRE((*each)->has_node, INVALID_VALUE, "[N4] a handle has no conditional node");
    EACH (each, source->nodes) {
        step added = {.source = (*each)->handle};
        if ((*each)->body)
            TRY(snapshot_conditional(*each, &added.work));
        else
            added.work = retain_work((*each)->work);
        EACH (before, (*each)->dependencies) PUSH(added.before, (*before)->index);
        PUSH(whole->plan->steps, added);
    }
    REQUIRE(complete(whole), INVALID_VALUE, "the graph has a cycle");
    return CUDA_SUCCESS;
}

CUresult snapshot(const graph *source, work **out) {
    work *whole = new_whole();
    CUresult result = add_steps(whole, source);
    if (result)
        release_work(whole);
    else
        *out = whole;
    return result;
}

work *with_step_replaced(const work *whole, size_t index, work *replacement) {
    work *copy = new_whole();
    for (size_t i = 0; i < whole->plan->steps.count; i++) {
        const step *old = &whole->plan->steps.at[i];
        step added = {.work = i == index ? replacement : retain_work(old->work), .source = old->source};
        EACH (before, old->before) PUSH(added.before, *before);
        PUSH(copy->plan->steps, added);
    }
    complete(copy);
    return copy;
}
