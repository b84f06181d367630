/* The shape of a recipe: growing it, and handing it to another process. */
#include "oracle/case/contents.h"
#include "oracle/generate/builder.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <errno.h>
#include <string.h>

enum {
    DEEPEST = 3,
    DEEPEST_CHAIN = 11 /* past the depth at which the CUDA backend flattens branches */
};

typedef struct grower {
    pool *memory;
    uint64_t random_state;
    unsigned weights[GENE_KINDS], total_weight;
    gene_list leaves;
} grower;

uint64_t seed_of_workload(uint64_t run_seed, uint64_t index) {
    /* Runs with nearby seeds, such as dates, must not share workloads. */
    return run_seed + index * UINT64_C(0xd1b54a32d192ed03);
}

static unsigned roll(grower *g, unsigned sides) {
    return (unsigned)(next_random(&g->random_state) % sides);
}

/* What Warp's format lacks. */
typedef enum family {
    NO_FAMILY,
    STRIDED,
    STREAMS,
    CHILDREN,
    OBJECTS,
    POINTERS,
    SOURCE,
    COMPRESSION,
    FAMILIES
} family;

static const family family_of[GENE_KINDS] = {[GENE_strided_copy] = STRIDED, [GENE_strided_fill] = STRIDED,
                                             [GENE_view_binding] = STRIDED, [GENE_host_copy] = STRIDED,
                                             [GENE_fork] = STREAMS,         [GENE_child] = CHILDREN,
                                             [GENE_bvh] = OBJECTS,          [GENE_hash_grid] = OBJECTS,
                                             [GENE_mesh_refit] = OBJECTS,   [GENE_records] = POINTERS,
                                             [GENE_named] = POINTERS,       [GENE_source] = SOURCE,
                                             [GENE_array_fill] = STRIDED,   [GENE_bsr_compress] = COMPRESSION};

static bool needs_no_binary(gene_kind kind) {
    return kind == GENE_fill || kind == GENE_copy || kind == GENE_if || kind == GENE_alloc || kind == GENE_release ||
           kind == GENE_radix_sort || (family_of[kind] && family_of[kind] != OBJECTS && family_of[kind] != POINTERS);
}

/* Each program leaves some kinds out, so that the others meet each other more often than an even mix would let them.
 * Most have none of the families, so that Warp can still be their witness. */
static void choose_weights(grower *g) {
#define WEIGHT(name, weight) weight,
    static const unsigned usual[GENE_KINDS] = {ALL_GENES(WEIGHT)};
#undef WEIGHT
    unsigned percent_kept = 25 + roll(g, 76);
    bool is_extended = roll(g, 100) < 45, has_family[FAMILIES];
    for (family each = STRIDED; each < FAMILIES; each++) has_family[each] = roll(g, 100) < 40 && is_extended;
    bool is_portable = roll(g, 4) == 0 && has_family[SOURCE];
    for (gene_kind kind = 0; kind < GENE_KINDS; kind++) {
        bool is_kept = roll(g, 100) < percent_kept || kind == GENE_stir || kind == GENE_release;
        if (family_of[kind]) is_kept = has_family[family_of[kind]];
        g->weights[kind] = is_kept && (!is_portable || needs_no_binary(kind)) ? usual[kind] : 0;
        g->total_weight += g->weights[kind];
    }
}

static gene *new_gene(grower *g, gene_list *list, gene_kind kind) {
    gene *added = *APPEND(g->memory, *list) = pool_take(g->memory, 1, sizeof *added);
    *added = (gene){.kind = kind, .random_state = next_random(&g->random_state)};
    return added;
}

static gene_kind roll_kind(grower *g) {
    gene_kind kind = 0;
    for (unsigned rest = roll(g, g->total_weight); rest >= g->weights[kind]; kind++) rest -= g->weights[kind];
    return kind;
}

static unsigned roll_body_length(grower *g, gene_kind kind) {
    unsigned length = roll(g, 4);
    return length + (kind == GENE_child && roll(g, 4));
}

static void grow_body(grower *g, gene_list *body, unsigned count, unsigned depth);

static void grow_chain(grower *g, gene *outer, unsigned depth) {
    grow_body(g, &outer->bodies[1], roll(g, 2), DEEPEST);
    if (depth < DEEPEST_CHAIN) grow_chain(g, new_gene(g, &outer->bodies[roll(g, 16) == 0], GENE_if), depth + 1);
    grow_body(g, &outer->bodies[0], 1 + roll(g, 2), DEEPEST);
}

static void grow_body(grower *g, gene_list *body, unsigned count, unsigned depth) {
    int unreleased = 0;
    for (unsigned i = 0; i < count; i++) {
        gene_kind kind = roll_kind(g);
        if (kind == GENE_release && !unreleased) kind = roll_kind(g);
        unreleased += kind == GENE_alloc ? 1 : kind == GENE_release && unreleased ? -1 : 0;
        bool has_body = body_count(kind);
        if (has_body && depth >= DEEPEST) kind = GENE_stir, has_body = false;
        gene *added = new_gene(g, body, kind);
        if (!has_body && g->leaves.count && roll(g, 8) == 0) {
            added->echoes =
                g->leaves.items[g->leaves.count - 1 - (roll(g, 2) ? 0 : roll(g, (unsigned)g->leaves.count))];
            added->kind = added->echoes->kind;
        }
        if (!has_body)
            *APPEND(g->memory, g->leaves) = added;
        else if (kind == GENE_if && !depth && roll(g, 40) == 0)
            grow_chain(g, added, 1);
        else if (kind == GENE_fork)
            grow_body(g, &added->bodies[0], 2 + roll(g, depth ? 2 : 6), depth + 1);
        else
            for (size_t which = 0; which < body_count(kind); which++)
                if (depth || roll(g, 1000))
                    grow_body(g, &added->bodies[which], roll_body_length(g, kind), depth + 1);
                else
                    grow_body(g, &added->bodies[which], 260, DEEPEST);
    }
    for (; unreleased; unreleased--)
        if (roll(g, 3)) new_gene(g, body, GENE_release);
}

recipe *grow_recipe(pool *memory, uint64_t seed) {
    grower g = {.memory = memory, .random_state = next_random(&seed)};
    recipe *r = pool_take(memory, 1, sizeof *r);
    *r = (recipe){.memory = memory, .root.random_state = next_random(&g.random_state), .is_growing = true};
    choose_weights(&g);
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) new_gene(&g, &r->root.bodies[1], GENE_KINDS);
    grow_body(&g, &r->root.bodies[0], 2 + roll(&g, roll(&g, 10) ? 12 : roll(&g, 40) ? 40 : 300), 0);
    /* A gene makes its choices when it is first built. */
    measure_recipe(r);
    r->is_growing = false;
    return r;
}

static void put_gene(FILE *file, const gene *g) {
    uint32_t head[] = {g->kind, (uint32_t)g->choices.count, (uint32_t)g->bodies[0].count, (uint32_t)g->bodies[1].count};
    fwrite(head, sizeof head, 1, file);
    EACH (choice, g->choices) fwrite(choice, sizeof *choice, 1, file);
    for (size_t which = 0; which < 2; which++)
        EACH (child, g->bodies[which]) put_gene(file, *child);
}

bool recipe_write(const recipe *r, const char *path) {
    FILE *file = fopen(path, "wbe");
    if (file) put_gene(file, &r->root);
    return file && fclose(file) == 0;
}

static const uint32_t *take_gene(pool *memory, const uint32_t *words, gene *g) {
    const uint32_t *next = words + 4 + words[1];
    g->kind = words[0];
    for (uint32_t i = 0; i < words[1]; i++) *APPEND(memory, g->choices) = words[4 + i];
    for (size_t which = 0; which < 2; which++)
        for (uint32_t i = 0; i < words[2 + which]; i++)
            next = take_gene(memory, next, *APPEND(memory, g->bodies[which]) = pool_take(memory, 1, sizeof *g));
    return next;
}

recipe *recipe_read(pool *memory, const char *path) {
    wrp_bytes words;
    if (!read_file(memory, path, &words)) job_fail("cannot read '%s': %s", path, strerror(errno));
    recipe *r = pool_take(memory, 1, sizeof *r);
    r->memory = memory;
    take_gene(memory, words.data, &r->root);
    return r;
}
