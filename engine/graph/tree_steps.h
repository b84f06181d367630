/* What a tree's build and refit do for one node. The CPU and the GPU both compile this, and so get the same tree. Its
 * shape decides ties in Warp's queries, so each step, down to the rounding, is the one that Warp takes at a load: a
 * binned split by surface area. */
#ifndef WRP_GRAPH_TREE_STEPS_H
#define WRP_GRAPH_TREE_STEPS_H

#include "wrp_kernel.h"

/* Warp goes one level deeper, where its own queries can overrun their stack. */
enum {
    WRP_BINS = 16,
    WRP_DEEPEST_LEAF = WRP_TREE_DEPTH - 1
};

typedef struct wrp_item_range {
    int32_t first, end;
} wrp_item_range;

WRP_FUNCTION bool wrp_node_is_leaf(const wrp_tree *tree, int32_t node) {
    return tree->lowers[node].link & WRP_TREE_LEAF;
}

/* A leaf's items, or else the two children. */
WRP_FUNCTION wrp_item_range wrp_node_links(const wrp_tree *tree, int32_t node) {
    wrp_item_range links = {(int32_t)(tree->lowers[node].link & ~WRP_TREE_LEAF), (int32_t)tree->uppers[node].link};
    return links;
}

WRP_FUNCTION void wrp_node_make_leaf(wrp_tree *tree, int32_t node, int32_t parent, int32_t first, int32_t end) {
    tree->parents[node] = parent;
    tree->lowers[node].link = WRP_TREE_LEAF | (uint32_t)first;
    tree->uppers[node].link = (uint32_t)end;
}

WRP_FUNCTION wrp_box wrp_item_box(const wrp_tree *tree, int32_t position) {
    return wrp_box_of(tree->item_lowers[tree->items[position]], tree->item_uppers[tree->items[position]]);
}

WRP_FUNCTION float wrp_item_centre(const wrp_tree *tree, int32_t position, int axis) {
    wrp_box box = wrp_item_box(tree, position);
    return 0.5F * (box.lower.v[axis] + box.upper.v[axis]);
}

WRP_FUNCTION wrp_box wrp_range_box(const wrp_tree *tree, wrp_item_range items) {
    wrp_box box = wrp_box_empty();
    for (int32_t at = items.first; at < items.end; at++) box = wrp_box_union(box, wrp_item_box(tree, at));
    return box;
}

WRP_FUNCTION float wrp_box_area(wrp_box box) {
    wrp_vec3 edge = wrp_vec3_sub(box.upper, box.lower);
    return 2 * (edge.v[0] * edge.v[1] + edge.v[0] * edge.v[2] + edge.v[1] * edge.v[2]);
}

/* The last bin of the cheapest left side. */
WRP_FUNCTION int wrp_cheapest_bin(const wrp_box *boxes, const int32_t *counts, float node_area) {
    float right_costs[WRP_BINS], lowest = INFINITY, per_area = 1 / node_area;
    wrp_box side = wrp_box_empty();
    for (int32_t bin = WRP_BINS - 1, count = 0; bin > 0; bin--) {
        side = wrp_box_union(side, boxes[bin]);
        count += counts[bin];
        right_costs[bin] = wrp_box_area(side) * per_area * (float)count;
    }
    int cheapest = 0;
    side = wrp_box_empty();
    for (int32_t bin = 0, count = 0; bin < WRP_BINS - 1; bin++) {
        side = wrp_box_union(side, boxes[bin]);
        count += counts[bin];
        float cost = wrp_box_area(side) * per_area * (float)count + right_costs[bin + 1];
        if (cost < lowest) lowest = cost, cheapest = bin;
    }
    return cheapest;
}

WRP_FUNCTION float wrp_choose_plane(const wrp_tree *tree, wrp_item_range items, wrp_box node_box, int *axis) {
    wrp_box centres = wrp_box_empty(), boxes[WRP_BINS];
    for (int32_t at = items.first; at < items.end; at++) {
        wrp_vec3 centre =
            wrp_vec3_of(wrp_item_centre(tree, at, 0), wrp_item_centre(tree, at, 1), wrp_item_centre(tree, at, 2));
        centres = wrp_box_union(centres, wrp_box_of(centre, centre));
    }
    wrp_vec3 spread = wrp_vec3_sub(centres.upper, centres.lower);
    *axis = spread.v[1] > spread.v[0];
    if (spread.v[2] > spread.v[*axis]) *axis = 2;
    float least = centres.lower.v[*axis], width = spread.v[*axis];
    if (!(width > 0)) return least;

    int32_t counts[WRP_BINS] = {0};
    for (int bin = 0; bin < WRP_BINS; bin++) boxes[bin] = wrp_box_empty();
    for (int32_t at = items.first; at < items.end; at++) {
        float place = (float)WRP_BINS * (wrp_item_centre(tree, at, *axis) - least) / width;
        int bin = place >= (float)WRP_BINS ? WRP_BINS - 1 : place > 0 ? (int)place : 0;
        boxes[bin] = wrp_box_union(boxes[bin], wrp_item_box(tree, at));
        counts[bin]++;
    }
    return least + (float)(wrp_cheapest_bin(boxes, counts, wrp_box_area(node_box)) + 1) * width / (float)WRP_BINS;
}

/* Returns where the right side starts. Neither side is empty. */
WRP_FUNCTION int32_t wrp_range_split(wrp_tree *tree, wrp_item_range items, wrp_box node_box) {
    int axis;
    float plane = wrp_choose_plane(tree, items, node_box, &axis);
    int32_t left = items.first, right = items.end;
    for (;;) {
        while (left < right && wrp_item_centre(tree, left, axis) < plane) left++;
        while (left < right && !(wrp_item_centre(tree, right - 1, axis) < plane)) right--;
        if (left == right) break;
        int32_t item = tree->items[left];
        tree->items[left++] = tree->items[--right];
        tree->items[right] = item;
    }
    return left == items.first || left == items.end ? (items.first + items.end) / 2 : left;
}

/* Its children have been fitted. */
WRP_FUNCTION void wrp_node_fit(wrp_tree *tree, int32_t node) {
    wrp_item_range links = wrp_node_links(tree, node);
    wrp_box box = wrp_node_is_leaf(tree, node)
                      ? wrp_range_box(tree, links)
                      : wrp_box_union(wrp_node_box_(tree, links.first), wrp_node_box_(tree, links.end));
    tree->lowers[node].corner = box.lower;
    tree->uppers[node].corner = box.upper;
}

/* Gives a leaf its box. Returns where its items have been split, or 0 if it is to stay a leaf. */
WRP_FUNCTION int32_t wrp_leaf_divide(wrp_tree *tree, int32_t node, int32_t depth) {
    wrp_item_range items = wrp_node_links(tree, node);
    wrp_node_fit(tree, node);
    if (items.end - items.first <= tree->leaf_size || depth == WRP_DEEPEST_LEAF) return 0;
    return wrp_range_split(tree, items, wrp_node_box_(tree, node));
}

/* Stores a triangle's box, and returns the length of its edges. */
WRP_FUNCTION float wrp_triangle_measure(const wrp_mesh *mesh, int32_t face) {
    wrp_triangle t = wrp_mesh_triangle((uintptr_t)mesh, face);
    wrp_box box = wrp_triangle_box(t);
    mesh->triangle_lowers[face] = box.lower;
    mesh->triangle_uppers[face] = box.upper;
    return wrp_vec3_length(wrp_vec3_sub(t.corners[0], t.corners[1])) +
           wrp_vec3_length(wrp_vec3_sub(t.corners[0], t.corners[2])) +
           wrp_vec3_length(wrp_vec3_sub(t.corners[2], t.corners[1]));
}

#endif
