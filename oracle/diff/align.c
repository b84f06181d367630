/* A search for the cheapest edits, by how far each cost reaches along each diagonal. It stops at a fixed cost, and
 * longer ways are cut at runs of keys that occur once on each side. */
#include "oracle/diff/align.h"

#include "oracle/diff/fields.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* One change is cheaper than a removal and an insertion, so that it stays in its place among equal neighbours. Two are
 * dearer, so that a key which moved by one is still found. */
enum {
    GAP_COST = 2,
    CHANGE_COST = 3,
    MOST_COST = 256,
    SHORT_COST = 24,
    ANCHOR_LENGTH = 16
};

typedef struct aligner {
    const uint64_t *a, *b;
    size_t *index_in_b;
    pool memory;
    long *reach; /* by cost and diagonal (b's index less a's): how many keys of `a` are behind, or -1 */
    long most_cost;
} aligner;

/* What is left to align. */
typedef struct window {
    long a, a_end, b, b_end;
} window;

typedef struct point {
    long cost, diagonal;
} point;

static long *reach_of(const aligner *with, point at) {
    return &with->reach[at.cost * (with->most_cost + 1) + with->most_cost / GAP_COST + at.diagonal];
}

/* How far the best last edit gets, before the equal keys that follow it; -1 if none leads here. */
static long after_edit(const aligner *with, window left, point at, point *from) {
    const point sources[] = {{at.cost - CHANGE_COST, at.diagonal},
                             {at.cost - GAP_COST, at.diagonal + 1},
                             {at.cost - GAP_COST, at.diagonal - 1}};
    long best = at.cost ? -1 : 0;
    for (const point *source = sources; source < sources + COUNT_OF(sources); source++) {
        if (labs(source->diagonal) * GAP_COST > source->cost || *reach_of(with, *source) < 0) continue;
        long reach = *reach_of(with, *source) + (source->diagonal >= at.diagonal);
        if (reach <= best || left.a + reach > left.a_end || left.b + reach + at.diagonal > left.b_end) continue;
        best = reach;
        *from = *source;
    }
    return best;
}

/* Returns whether the end can be reached. If not, `best` is the most promising point. */
static bool search(const aligner *with, window left, point *best) {
    long least_outlook = LONG_MAX;
    for (point at = {0}, from; at.cost <= with->most_cost; at.cost++)
        for (at.diagonal = -(at.cost / GAP_COST); at.diagonal <= at.cost / GAP_COST; at.diagonal++) {
            long reach = *reach_of(with, at) = after_edit(with, left, at, &from);
            if (reach < 0) continue;
            long a = left.a + reach, b = left.b + reach + at.diagonal;
            while (a < left.a_end && b < left.b_end && with->a[a] == with->b[b]) a++, b++;
            *reach_of(with, at) = a - left.a;
            long outlook = MAX(left.a_end - a, left.b_end - b) + labs((left.a_end - a) - (left.b_end - b));
            if (outlook <= least_outlook) {
                least_outlook = outlook;
                *best = at;
            }
            if (!outlook) return true;
        }
    return false;
}

/* Keeps the pairs on the way to a point, and returns what is left after it. */
static window follow(const aligner *with, window left, point goal) {
    for (point at = goal, from = {0};; at = from) {
        for (long k = after_edit(with, left, at, &from); k < *reach_of(with, at); k++)
            with->index_in_b[left.a + k] = (size_t)(left.b + k + at.diagonal);
        if (!at.cost) break;
    }
    long reach = *reach_of(with, goal);
    return (window){left.a + reach, left.a_end, left.b + reach + goal.diagonal, left.b_end};
}

static bool is_open(window left) {
    return left.a < left.a_end && left.b < left.b_end;
}

static window trim(const aligner *with, window left) {
    while (is_open(left) && with->a[left.a] == with->b[left.b]) with->index_in_b[left.a++] = (size_t)left.b++;
    while (is_open(left) && with->a[left.a_end - 1] == with->b[left.b_end - 1])
        with->index_in_b[--left.a_end] = (size_t)--left.b_end;
    return left;
}

static void align_in_steps(const aligner *with, window left) {
    aligner step = *with;
    point best = {0};
    for (left = trim(with, left); is_open(left);) {
        search(&step, left, &best);
        long first = left.a;
        left = follow(&step, left, best);
        while (first < left.a && with->index_in_b[first] == UNALIGNED) first++;
        /* A step costs the square of its length, so lists with nothing in common are crossed in short ones. */
        step.most_cost = first < left.a ? with->most_cost : MIN(with->most_cost, SHORT_COST);
    }
}

typedef struct run {
    uint64_t hash;
    long a, b; /* one of them is -1 */
} run;

static int by_hash(const void *first, const void *second) {
    const run *a = first, *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

/* For each index of `a`, counted from the window's start: where in `b` the same unique run starts, or -1. */
static long *find_unique_runs(aligner *with, window left) {
    size_t count = 0, run_size = ANCHOR_LENGTH * sizeof(uint64_t);
    run *runs = pool_take(&with->memory, (size_t)(left.a_end - left.a + left.b_end - left.b), sizeof *runs);
    for (long a = left.a; a + ANCHOR_LENGTH <= left.a_end; a++)
        runs[count++] = (run){hash_bytes(with->a + a, run_size, 0), a, -1};
    for (long b = left.b; b + ANCHOR_LENGTH <= left.b_end; b++)
        runs[count++] = (run){hash_bytes(with->b + b, run_size, 0), -1, b};
    qsort(runs, count, sizeof *runs, by_hash);
    long *in_b = pool_take(&with->memory, (size_t)(left.a_end - left.a), sizeof *in_b);
    for (long a = left.a; a < left.a_end; a++) in_b[a - left.a] = -1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && runs[end].hash == runs[first].hash) end++;
        long a = MAX(runs[first].a, runs[end - 1].a), b = MAX(runs[first].b, runs[end - 1].b);
        if (end - first == 2 && a >= 0 && b >= 0 && with->a[a] == with->b[b]) in_b[a - left.a] = b;
    }
    return in_b;
}

/* The anchors are the longest chain of unique runs that is in the same order on both sides. */
static void align_around_anchors(aligner *with, window left) {
    long *in_b = find_unique_runs(with, left), count = left.a_end - left.a, longest = 0;
    long *chain_end = pool_take(&with->memory, (size_t)count, sizeof(long));
    long *previous = pool_take(&with->memory, (size_t)count, sizeof(long));
    for (long k = 0; k < count; k++) {
        if (in_b[k] < 0) continue;
        long low = 0;
        for (long high = longest, middle; low < high;)
            if (in_b[chain_end[middle = (low + high) / 2]] < in_b[k])
                low = middle + 1;
            else
                high = middle;
        previous[k] = low ? chain_end[low - 1] : -1;
        chain_end[low] = k;
        longest = MAX(longest, low + 1);
    }
    for (long k = longest ? chain_end[longest - 1] : -1; k >= 0; k = previous[k]) {
        align_in_steps(with, (window){left.a + k, left.a_end, in_b[k], left.b_end});
        left = (window){left.a, left.a + k, left.b, in_b[k]};
    }
    align_in_steps(with, left);
}

void align_keys(const uint64_t *a, size_t a_count, const uint64_t *b, size_t b_count, size_t *index_in_b) {
    for (size_t i = 0; i < a_count; i++) index_in_b[i] = UNALIGNED;
    aligner with = {.a = a, .b = b, .index_in_b = index_in_b};
    window left = trim(&with, (window){0, (long)a_count, 0, (long)b_count});
    if (!is_open(left)) return;
    with.most_cost = MIN(MOST_COST, GAP_COST * (left.a_end - left.a + left.b_end - left.b));
    with.reach = pool_take(&with.memory, (size_t)((with.most_cost + 1) * (with.most_cost + 1)), sizeof(long));
    point end = {0};
    if (search(&with, left, &end))
        follow(&with, left, end);
    else
        align_around_anchors(&with, left);
    pool_free(&with.memory);
}
