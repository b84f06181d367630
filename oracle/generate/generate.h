/* Generated workloads. A seed grows a recipe: a tree of genes, each with the numbers that it chose. Any tree, with any
 * numbers, builds a valid workload, and smaller numbers build a simpler one. So to shrink a workload is to cut genes
 * and lower numbers, knowing nothing of what they mean. */
#ifndef ORACLE_GENERATE_GENERATE_H
#define ORACLE_GENERATE_GENERATE_H

#include "oracle/case/case.h"

/* X(name, how often it is grown). It is built by build_NAME. */
// clang-format off
#define ALL_GENES(X) \
    X(fill, 8) X(copy, 8) X(stir, 8) X(smear, 3) X(spread, 5) X(signature, 14) X(backward, 4) X(decide, 3) \
    X(scan, 6) X(reduce, 5) X(radix_sort, 5) X(segmented_sort, 4) X(runlength_encode, 3) X(bsr_from_triplets, 4) \
    X(bsr_transpose, 4) X(alloc, 8) X(release, 8) X(mesh, 3) X(stored_handles, 3) X(bvh, 8) X(hash_grid, 8) \
    X(if, 9) X(loop, 8) X(pause, 3) X(bsr_compress, 9) X(array_fill, 9) X(strided_copy, 14) \
    X(strided_fill, 8) X(view_binding, 5) X(host_copy, 5) X(fork, 25) X(child, 22) X(mesh_refit, 8) X(records, 16) \
    X(named, 12) X(source, 16)
// clang-format on

#define GENE_KIND(name, weight) GENE_##name,
typedef enum gene_kind {
    ALL_GENES(GENE_KIND) GENE_KINDS
} gene_kind;
#undef GENE_KIND

static inline size_t body_count(gene_kind kind) {
    return kind == GENE_if ? 2 : kind == GENE_loop || kind == GENE_pause || kind == GENE_fork || kind == GENE_child;
}

typedef struct gene gene;
typedef LIST(gene *) gene_list;

struct gene {
    gene_kind kind;
    LIST(uint32_t) choices; /* those past the end are 0 */
    gene_list bodies[2];
    uint64_t reach; /* of a gene that declares shared memory: how many bytes the program uses */
    /* While it grows: */
    uint64_t random_state;
    const gene *echoes; /* an earlier one, whose choices it takes, perhaps but for one */
};

typedef struct recipe {
    pool *memory;
    /* It chooses the options. Its first body is the work, and its second has a gene for each shared block or object. */
    gene root;
    bool is_growing, is_measured;
} recipe;

/* The seed of a run's workload with this index. The first has the run's own. */
uint64_t seed_of_workload(uint64_t run_seed, uint64_t index);
recipe *grow_recipe(pool *memory, uint64_t seed);
/* The case's source must be the generator's common kernels. */
void build_recipe(recipe *r, wrp_case *t);
/* The same into a new case, after any change to the recipe. */
wrp_case *describe_recipe(recipe *r, const char *source);

WRP_MUST_USE bool recipe_write(const recipe *r, const char *path);
/* Inside a job. */
recipe *recipe_read(pool *memory, const char *path);

#endif
