/* The tree of a mesh or BVH, numbered depth first as Warp numbers it. */
#include "engine/cpu/spatial.h"
#include "engine/graph/tree_steps.h"

_Static_assert(sizeof(wrp_tree) == 112 && offsetof(wrp_tree, root) == 56 && offsetof(wrp_tree, item_count) == 88,
               "Warp's tree");

bool wrp_tree_init(wrp_tree *tree, const wrp_object_shape *shape, wrp_arena *arena) {
    /* Even with no items there is a root, whose box meets nothing. */
    size_t items = WRP_MAX(shape->item_count, 1), nodes = 2 * items - 1;
    *tree = (wrp_tree){.node_capacity = (int32_t)nodes,
                       .item_count = (int32_t)shape->item_count,
                       .leaf_size = (int32_t)shape->leaf_size};
    tree->lowers = wrp_arena_take(arena, nodes, sizeof *tree->lowers);
    tree->uppers = wrp_arena_take(arena, nodes, sizeof *tree->uppers);
    tree->parents = wrp_arena_take(arena, nodes, sizeof *tree->parents);
    tree->root = wrp_arena_take(arena, 1, sizeof *tree->root);
    tree->items = wrp_arena_take(arena, items, sizeof *tree->items);
    tree->item_lowers = wrp_arena_take(arena, items, sizeof *tree->item_lowers);
    tree->item_uppers = wrp_arena_take(arena, items, sizeof *tree->item_uppers);
    return tree->lowers && tree->uppers && tree->parents && tree->root && tree->items && tree->item_lowers &&
           tree->item_uppers;
}

/* `splits` are those of a saved state, or NULL to choose them. */
static uint32_t build_node(wrp_tree *tree, wrp_item_range items, int32_t parent, int32_t depth, const uint8_t *splits) {
    int32_t node = tree->node_count++, middle;
    tree->depth = WRP_MAX(tree->depth, depth);
    wrp_node_make_leaf(tree, node, parent, items.first, items.end);
    if (splits)
        memcpy(&middle, splits + (size_t)node * sizeof middle, sizeof middle);
    else
        middle = wrp_leaf_divide(tree, node, depth);
    if (middle) {
        tree->lowers[node].link = build_node(tree, (wrp_item_range){items.first, middle}, node, depth + 1, splits);
        tree->uppers[node].link = build_node(tree, (wrp_item_range){middle, items.end}, node, depth + 1, splits);
    }
    tree->leaf_count += !middle;
    return (uint32_t)node;
}

void wrp_tree_build(wrp_tree *tree) {
    tree->depth = tree->node_count = tree->leaf_count = 0;
    for (int32_t i = 0; i < tree->item_count; i++) tree->items[i] = i;
    build_node(tree, (wrp_item_range){0, tree->item_count}, -1, 0, NULL);
}

void wrp_tree_refit(wrp_tree *tree) {
    /* Children come after their parent. */
    for (int32_t node = tree->node_count; node--;) wrp_node_fit(tree, node);
}

void wrp_tree_restore(wrp_tree *tree, const wrp_object_state *state) {
    size_t count = (size_t)tree->item_count;
    memcpy(tree->items, state->items, count * sizeof *tree->items);
    memcpy(tree->item_lowers, state->lowers, count * sizeof *tree->item_lowers);
    memcpy(tree->item_uppers, state->uppers, count * sizeof *tree->item_uppers);
    build_node(tree, (wrp_item_range){0, tree->item_count}, -1, 0, state->splits);
    wrp_tree_refit(tree);
}
