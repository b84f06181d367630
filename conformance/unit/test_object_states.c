/* A file's list of objects, and the states that queries will trust. */
#include "conformance/unit/wire.h"
#include "wrp_kernel.h"

#define ABSENT NONE, U64(0)
#define BVH(count, uppers_offset) 1, count, 0, 1, 0, 0, 0, 1, U64(0), 1, U64(uppers_offset), ABSENT
#define GRID(capacity, cells) 2, capacity, 0, 1, cells, 1, 1, ABSENT, ABSENT, ABSENT
#define TWO_BOXES 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ONE

enum {
    ONE = 0x3f800000
};

static wrp_bytes file_with(wrp_bytes object, wrp_bytes state, wrp_bytes records) {
    return wrpx_file_of(
        JOIN(WORDS(2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1), object, WORDS(U64(state.size)), state, WORDS(0)),
        JOIN(WORDS(1, REGION(1, 48)), {(int32_t[12]){0}, 48}), records);
}

static const void *built_from(wrp_bytes object, wrp_bytes state) {
    return WRP_OBJECT_AT(void, wrp_object_handle(wrp_graph_object(load_bytes(file_with(object, state, WORDS(0))), 0)));
}

TEST(object_states, a_load_restores_what_the_arrays_do_not_give) {
    const wrp_tree *tree = built_from(WORDS(BVH(2, 24)), WORDS(3, 1, 0, 1, 0, 0, TWO_BOXES));
    cr_assert(tree->node_count == 3 && tree->items[0] == 1 && tree->items[1] == 0);
    cr_assert(tree->uppers[0].corner.v[2] == 1 && tree->uppers[1].corner.v[2] == 1 && tree->uppers[2].corner.v[2] == 0);
    const wrp_hash_grid *grid = built_from(WORDS(GRID(5, 2)), WORDS(2, ONE, ONE, 0, 0, 0, 0, 0));
    cr_assert(grid->cell_starts[1] == 1 && grid->cell_starts[2] == 2 && grid->items[0] == 1 && grid->items[1] == 0);
}

TEST(object_states, damage_is_refused) {
    const struct {
        wrp_bytes object, state;
        const char *words;
    } cases[] = {{WORDS(BVH(2, 24)), WORDS(3, 1, 1, 1, 0, 0, TWO_BOXES), "lists item 1 twice"},
                 {WORDS(BVH(2, 24)), WORDS(3, 0, 2, 1, 0, 0, TWO_BOXES), "no such item"},
                 {WORDS(BVH(2, 24)), WORDS(3, 0, 1, 2, 0, 0, TWO_BOXES), "node 0 splits items 0 to 2 at 2"},
                 {WORDS(BVH(2, 24)), WORDS(2, 0, 1, 1, 0, TWO_BOXES), "needs more than its 2 nodes"},
                 {WORDS(BVH(2, 24)), WORDS(3, 0, 1, 0, 0, 0, TWO_BOXES), "uses 1 of its 3 nodes"},
                 {WORDS(BVH(2, 24)), WORDS(4, 0, 1, 1, 0, 0, TWO_BOXES), "does not go with its counts"},
                 {WORDS(BVH(2, 28)), {0}, "uppers needs 24 bytes at offset 28"},
                 {WORDS(BVH(2, 22)), {0}, "not aligned"},
                 {WORDS(GRID(0, 2)), WORDS(1, ONE, 0, 0, 0), "its capacity is 0"},
                 {WORDS(GRID(1, 2)), WORDS(1, 0, 0, 0, 0), "cell_width is 0"},
                 {WORDS(GRID(1, 0)), {0}, "a cell on each axis"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(file_with(cases[i].object, cases[i].state, WORDS(0))), WRP_MALFORMED, cases[i].words);
    wrp_bytes grid = WORDS(GRID(1, 1)), none = {0};
    REFUSED(open_bytes(file_with(patched(grid, 0, WORDS(3)), none, WORDS(0))), WRP_UNSUPPORTED,
            "volumes and textures are not supported");
    REFUSED(open_bytes(file_with(grid, none, WORDS(1, 17, 16, 1, 0))), WRP_MALFORMED,
            "bvh is object 1, and there are 1");
    REFUSED(open_bytes(file_with(grid, none, WORDS(1, 129, 16, 0, 0))), WRP_MALFORMED, "a hash grid, not a mesh");
}

/* Each node gives one item to its left, so the tree has as many levels as items. */
static wrp_status open_chain(uint32_t count) {
    uint32_t *state = pool_take(&memory, 9 * (size_t)count, sizeof *state);
    state[0] = 2 * count - 1;
    for (uint32_t i = 0; i < count; i++) state[1 + i] = i, state[1 + count + 2 * i] = (i + 1) % count;
    return open_bytes(wrpx_file_of(JOIN(WORDS(2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, BVH(count, 0), U64(36 * count)),
                                        {state, 36 * (size_t)count}, WORDS(0)),
                                   WORDS(1, SIZE_ONLY_REGION(1, 400)), WORDS(0)));
}

TEST(object_states, a_tree_is_no_deeper_than_a_querys_stack) {
    OK(open_chain(WRP_TREE_DEPTH));
    REFUSED(open_chain(WRP_TREE_DEPTH + 1), WRP_MALFORMED, "over 32 levels");
}
