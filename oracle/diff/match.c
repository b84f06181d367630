#include "oracle/diff/match.h"

#include "oracle/diff/align.h"
#include "oracle/diff/fields.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct matcher {
    pool *memory;
    parted_file *files;
    part_links paired; /* those of the first file, in the order that they were */
} matcher;

typedef uint64_t key_function(const part *of);
enum {
    NO_KEY = 0 /* pair_by_key passes over the part */
};

static uint64_t mix(uint64_t seed, uint64_t value) {
    return hash_bytes((const uint64_t[]){seed, value}, 2 * sizeof value, 0);
}

static void pair_if_free(matcher *with, part *a, part *b) {
    if (a->partner || b->partner || a->kind != b->kind) return;
    a->partner = b;
    b->partner = a;
    *APPEND(with->memory, with->paired) = a;
    a->pair_number = b->pair_number = with->paired.count;
}

/* Also pairs what the two link to, and so on. */
static void pair(matcher *with, part *a, part *b) {
    size_t next = with->paired.count;
    for (pair_if_free(with, a, b); next < with->paired.count; next++) {
        part_links left = with->paired.items[next]->links, right = with->paired.items[next]->partner->links;
        for (size_t i = 0; i < MIN(left.count, right.count); i++) pair_if_free(with, left.items[i], right.items[i]);
    }
}

static uint64_t name_key(const part *of) {
    return hash_bytes(of->name, strlen(of->name), 0);
}

static uint64_t kernel_key(const part *of) {
    uint64_t module = of->links.items[0]->pair_number;
    return module ? mix(name_key(of), module) : NO_KEY;
}

static uint64_t identity(const part *of) {
    return of->partner ? of->pair_number : mix(of->fields->hash, of->digest);
}

static uint64_t contents_key(const part *of) {
    uint64_t key = identity(of);
    EACH (link, of->links) key = mix(key, identity(*link));
    return key;
}

static uint64_t handles_key(const part *region) {
    uint64_t key = identity(region);
    EACH (object, region->links) key = mix(key, contents_key(*object));
    return region->links.count ? key : NO_KEY;
}

static uint64_t id_key(const part *region) {
    return mix(region->region.id, region->fields->hash);
}

typedef struct keyed_part {
    uint64_t key;
    part *part;
} keyed_part;

static int by_key(const void *first, const void *second) {
    const keyed_part *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->part > b->part) - (a->part < b->part);
}

static void pair_by_key(matcher *with, part_kind kind, key_function *key_of) {
    LIST(keyed_part) unpaired[2] = {0};
    for (int side = 0; side < 2; side++) {
        EACH (each, with->files[side].parts[kind]) {
            uint64_t key = each->partner ? NO_KEY : key_of(each);
            if (key != NO_KEY) *APPEND(with->memory, unpaired[side]) = (keyed_part){key, each};
        }
        if (!unpaired[side].count) return;
        qsort(unpaired[side].items, unpaired[side].count, sizeof(keyed_part), by_key);
    }
    for (size_t a = 0, b = 0; a < unpaired[0].count && b < unpaired[1].count;) {
        keyed_part left = unpaired[0].items[a], right = unpaired[1].items[b];
        if (left.key == right.key) pair(with, left.part, right.part);
        a += left.key <= right.key;
        b += right.key <= left.key;
    }
}

/* A region with no partner yet is known by its contents, and by the operations that use it just before and after. So
 * an edit changes only its neighbours' keys, where numbering regions by first use would change all that follow. */
static void add_context(parted_file *file, uint64_t *keys, bool backward) {
    const part_list *ops = &file->parts[PART_OPERATION];
    EACH (op, *ops)
        EACH (link, op->links) (*link)->last_use = 0;
    for (size_t step = 0; step < ops->count; step++) {
        size_t index = backward ? ops->count - 1 - step : step;
        const part *op = &ops->items[index];
        keys[index] = mix(keys[index], op->fields->hash);
        for (size_t i = 0; i < op->links.count; i++) {
            part *link = op->links.items[i];
            if (link->kind == PART_MODULE) continue;
            keys[index] = mix(keys[index], identity(link) + (link->partner ? 0 : link->last_use));
            link->last_use = mix(op->fields->hash, i);
        }
    }
}

/* Whichever has a majority ends up as the candidate. */
static void vote(part *voter, part *choice) {
    if (!voter->votes) voter->candidate = choice;
    voter->votes = voter->candidate == choice ? voter->votes + 1 : voter->votes - 1;
}

/* Pairs what most of the like operations agree on, so that one misdirected operation is reported alone. */
static void pair_by_use(matcher *with) {
    const part_list *a = &with->files[0].parts[PART_OPERATION], *b = &with->files[1].parts[PART_OPERATION];
    pool memory = {0};
    uint64_t *keys[] = {pool_take(&memory, a->count, sizeof(uint64_t)), pool_take(&memory, b->count, sizeof(uint64_t))};
    size_t *index_in_b = pool_take(&memory, a->count, sizeof *index_in_b);
    for (int side = 0; side < 2; side++) {
        add_context(&with->files[side], keys[side], false);
        add_context(&with->files[side], keys[side], true);
    }
    align_keys(keys[0], a->count, keys[1], b->count, index_in_b);
    for (size_t i = 0; i < a->count; i++) {
        if (index_in_b[i] == UNALIGNED) continue;
        part_links left = a->items[i].links, right = b->items[index_in_b[i]].links;
        for (size_t k = 0; k < MIN(left.count, right.count); k++) {
            vote(left.items[k], right.items[k]);
            vote(right.items[k], left.items[k]);
        }
    }
    EACH (op, *a)
        EACH (link, op->links)
            if ((*link)->candidate && (*link)->candidate->candidate == *link) pair(with, *link, (*link)->candidate);
    pool_free(&memory);
}

static void set_op_keys(part_list *ops) {
    for (size_t index = ops->count; index--;) {
        part *op = &ops->items[index];
        op->op.own_key = op->fields->hash;
        EACH (link, op->links) op->op.own_key = mix(op->op.own_key, (*link)->pair_number);
        op->op.deep_key = mix(op->op.own_key, op->op.split - index);
        for (size_t inner = index + 1; inner < op->op.end; inner = ops->items[inner].op.end)
            op->op.deep_key = mix(op->op.deep_key, ops->items[inner].op.deep_key);
    }
}

static uint64_t deep_key(const part *op) {
    return op->op.deep_key;
}

static uint64_t own_key(const part *op) {
    return op->op.own_key;
}

static uint64_t fields_key(const part *op) {
    return op->fields->hash;
}

/* Operations that are left between those paired by one key are tried with the next, which asks for less. */
static key_function *const op_keys[] = {deep_key, own_key, fields_key, name_key};

static void pair_operations(matcher *with, op_range a, op_range b, size_t level) {
    if (a.first == a.end || b.first == b.end || level == COUNT_OF(op_keys)) return;
    const part_list *ops[] = {&with->files[0].parts[PART_OPERATION], &with->files[1].parts[PART_OPERATION]};
    pool memory = {0};
    LIST(size_t) indices[2] = {0};
    LIST(uint64_t) keys[2] = {0};
    for (int side = 0; side < 2; side++)
        for (op_range rest = side ? b : a; rest.first < rest.end; rest.first = ops[side]->items[rest.first].op.end) {
            *APPEND(&memory, indices[side]) = rest.first;
            *APPEND(&memory, keys[side]) = op_keys[level](&ops[side]->items[rest.first]);
        }
    size_t *index_in_b = pool_take(&memory, keys[0].count, sizeof *index_in_b);
    align_keys(keys[0].items, keys[0].count, keys[1].items, keys[1].count, index_in_b);
    for (size_t i = 0; i < keys[0].count; i++) {
        if (index_in_b[i] == UNALIGNED) continue;
        size_t left_at = indices[0].items[i], right_at = indices[1].items[index_in_b[i]];
        part *left = &ops[0]->items[left_at], *right = &ops[1]->items[right_at];
        pair_operations(with, (op_range){a.first, left_at}, (op_range){b.first, right_at}, level + 1);
        pair(with, left, right);
        for (int which = 0; which < 2; which++)
            pair_operations(with, body_of(ops[0], left, which), body_of(ops[1], right, which), 0);
        a.first = left->op.end;
        b.first = right->op.end;
    }
    pool_free(&memory);
    pair_operations(with, a, b, level + 1);
}

void match_parts(pool *memory, parted_file files[2]) {
    matcher with = {.memory = memory, .files = files};
    part_list *a = &files[0].parts[PART_OPERATION], *b = &files[1].parts[PART_OPERATION];
    pair(&with, files[0].parts[PART_HEADER].items, files[1].parts[PART_HEADER].items);
    pair_by_key(&with, PART_BINDING, name_key);
    pair_by_use(&with);
    set_op_keys(a);
    set_op_keys(b);
    pair_operations(&with, (op_range){0, a->count}, (op_range){0, b->count}, 0);
    /* What no paired operation or binding reaches, with each part ahead of those that it links to. */
    pair_by_key(&with, PART_REGION, handles_key);
    pair_by_key(&with, PART_OBJECT, contents_key);
    pair_by_key(&with, PART_REGION, contents_key);
    pair_by_key(&with, PART_REGION, id_key);
    pair_by_key(&with, PART_MODULE, contents_key);
    pair_by_key(&with, PART_MODULE, name_key);
    pair_by_key(&with, PART_KERNEL, kernel_key);
}
