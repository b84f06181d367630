/* The tree of a mesh or BVH. Its shape decides ties in Warp's queries, so each step, down to the rounding, is the one
 * that Warp takes at a load: a binned split by surface area, numbered depth first. */
#include "engine/cpu/spatial.h"

/* Warp goes one level deeper, where its own queries can overrun their stack. */
enum {
    BINS = 16,
    DEEPEST_LEAF = WRP_TREE_DEPTH - 1
};

_Static_assert(sizeof(wrp_tree) == 112 && offsetof(wrp_tree, root) == 56 && offsetof(wrp_tree, item_count) == 88,
               "Warp's tree");

typedef struct range {
    int32_t first, end;
} range;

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

static wrp_box box_at(const wrp_tree *tree, int32_t position) {
    return (wrp_box){tree->item_lowers[tree->items[position]], tree->item_uppers[tree->items[position]]};
}

static float centre_at(const wrp_tree *tree, int32_t position, int axis) {
    wrp_box box = box_at(tree, position);
    return 0.5F * (box.lower.v[axis] + box.upper.v[axis]);
}

static wrp_box box_of_range(const wrp_tree *tree, range items) {
    wrp_box box = wrp_box_empty();
    for (int32_t at = items.first; at < items.end; at++) box = wrp_box_union(box, box_at(tree, at));
    return box;
}

static float area_of(wrp_box box) {
    wrp_vec3 edge = wrp_vec3_sub(box.upper, box.lower);
    return 2 * (edge.v[0] * edge.v[1] + edge.v[0] * edge.v[2] + edge.v[1] * edge.v[2]);
}

/* The last bin of the cheapest left side. */
static int cheapest_split(const wrp_box *boxes, const int32_t *counts, float node_area) {
    float right_costs[BINS], lowest = INFINITY, per_area = 1 / node_area;
    wrp_box side = wrp_box_empty();
    for (int32_t bin = BINS - 1, count = 0; bin > 0; bin--) {
        side = wrp_box_union(side, boxes[bin]);
        count += counts[bin];
        right_costs[bin] = area_of(side) * per_area * (float)count;
    }
    int cheapest = 0;
    side = wrp_box_empty();
    for (int32_t bin = 0, count = 0; bin < BINS - 1; bin++) {
        side = wrp_box_union(side, boxes[bin]);
        count += counts[bin];
        float cost = area_of(side) * per_area * (float)count + right_costs[bin + 1];
        if (cost < lowest) lowest = cost, cheapest = bin;
    }
    return cheapest;
}

static float choose_plane(const wrp_tree *tree, range items, wrp_box node_box, int *axis) {
    wrp_box centres = wrp_box_empty(), boxes[BINS];
    for (int32_t at = items.first; at < items.end; at++) {
        wrp_vec3 centre = wrp_vec3_of(centre_at(tree, at, 0), centre_at(tree, at, 1), centre_at(tree, at, 2));
        centres = wrp_box_union(centres, (wrp_box){centre, centre});
    }
    wrp_vec3 spread = wrp_vec3_sub(centres.upper, centres.lower);
    *axis = spread.v[1] > spread.v[0];
    if (spread.v[2] > spread.v[*axis]) *axis = 2;
    float least = centres.lower.v[*axis], width = spread.v[*axis];
    if (!(width > 0)) return least;

    int32_t counts[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++) boxes[bin] = wrp_box_empty();
    for (int32_t at = items.first; at < items.end; at++) {
        float place = BINS * (centre_at(tree, at, *axis) - least) / width;
        int bin = place >= BINS ? BINS - 1 : place > 0 ? (int)place : 0;
        boxes[bin] = wrp_box_union(boxes[bin], box_at(tree, at));
        counts[bin]++;
    }
    return least + (float)(cheapest_split(boxes, counts, area_of(node_box)) + 1) * width / BINS;
}

/* Returns where the right side starts. Neither side is empty. */
static int32_t split(wrp_tree *tree, range items, wrp_box node_box) {
    int axis;
    float plane = choose_plane(tree, items, node_box, &axis);
    int32_t left = items.first, right = items.end;
    for (;;) {
        while (left < right && centre_at(tree, left, axis) < plane) left++;
        while (left < right && !(centre_at(tree, right - 1, axis) < plane)) right--;
        if (left == right) break;
        int32_t item = tree->items[left];
        tree->items[left++] = tree->items[--right];
        tree->items[right] = item;
    }
    return left == items.first || left == items.end ? (items.first + items.end) / 2 : left;
}

static uint32_t build_node(wrp_tree *tree, range items, int32_t parent, int32_t depth) {
    int32_t node = tree->node_count++;
    wrp_box box = box_of_range(tree, items);
    tree->parents[node] = parent;
    tree->depth = WRP_MAX(tree->depth, depth);
    tree->lowers[node] = (wrp_tree_half){box.lower, WRP_TREE_LEAF | (uint32_t)items.first};
    tree->uppers[node] = (wrp_tree_half){box.upper, (uint32_t)items.end};
    if (items.end - items.first <= tree->leaf_size || depth == DEEPEST_LEAF) {
        tree->leaf_count++;
    } else {
        int32_t middle = split(tree, items, box);
        tree->lowers[node].link = build_node(tree, (range){items.first, middle}, node, depth + 1);
        tree->uppers[node].link = build_node(tree, (range){middle, items.end}, node, depth + 1);
    }
    return (uint32_t)node;
}

void wrp_tree_build(wrp_tree *tree) {
    tree->depth = tree->node_count = tree->leaf_count = 0;
    for (int32_t i = 0; i < tree->item_count; i++) tree->items[i] = i;
    build_node(tree, (range){0, tree->item_count}, -1, 0);
}

void wrp_tree_refit(wrp_tree *tree) {
    /* Children come after their parent. */
    for (int32_t node = tree->node_count; node--;) {
        int32_t first = (int32_t)(tree->lowers[node].link & ~WRP_TREE_LEAF), second = (int32_t)tree->uppers[node].link;
        wrp_box box = tree->lowers[node].link & WRP_TREE_LEAF
                          ? box_of_range(tree, (range){first, second})
                          : wrp_box_union(wrp_node_box_(tree, first), wrp_node_box_(tree, second));
        tree->lowers[node].corner = box.lower;
        tree->uppers[node].corner = box.upper;
    }
}
