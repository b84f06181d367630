/* Updates of meshes, BVHs and hash grids. They take the CPU's steps, and so leave the same answers to every query. */
#include "engine/cuda/device/common.cuh"
#include "engine/graph/mesh_layout.h"
#include "engine/graph/winding_steps.h"

enum {
    NO_NODE = -1
};

KERNEL(take_boxes, tree) {
    wrp_tree *tree = at<wrp_tree>(job.tree);
    EACH_INDEX (i, (uint64_t)tree->item_count) {
        tree->item_lowers[i] = at<wrp_vec3>(job.lowers)[i];
        tree->item_uppers[i] = at<wrp_vec3>(job.uppers)[i];
    }
}

KERNEL(measure_faces, tree) {
    const wrp_mesh *mesh = at<wrp_mesh>(job.mesh);
    EACH_INDEX (face, (uint64_t)mesh->triangle_count)
        at<float>(job.edges)[face] = wrp_triangle_measure(mesh, (int32_t)face);
}

/* One thread, since the order of the sum decides its last bits. */
KERNEL(average_edges, tree) {
    wrp_mesh_of_any_age *whole = at<wrp_mesh_of_any_age>(job.mesh);
    EACH_INDEX (only, 1) {
        float edges = 0;
        for (int32_t face = 0; face < whole->mesh.triangle_count; face++) edges += at<float>(job.edges)[face];
        whole->old_mean_edge_length = whole->mesh.mean_edge_length = edges / (float)(3 * whole->mesh.triangle_count);
    }
}

/* A node that is not in use has no parent, and is not the root. */
KERNEL(find_depths, tree) {
    const wrp_tree *tree = at<wrp_tree>(job.tree);
    EACH_INDEX (node, (uint64_t)tree->node_capacity) {
        int32_t depth = 0, top = (int32_t)node;
        bool is_counted = top < tree->node_count;
        for (; is_counted && tree->parents[top] != NO_NODE; depth++) top = tree->parents[top];
        at<int32_t>(job.depths)[node] = top ? NO_NODE : depth;
    }
}

KERNEL(fit_level, tree) {
    wrp_tree *tree = at<wrp_tree>(job.tree);
    wrp_moments *moments = at<wrp_moments>(job.moments);
    EACH_INDEX (i, (uint64_t)tree->node_capacity) {
        int32_t node = (int32_t)i;
        if (at<int32_t>(job.depths)[node] != (int32_t)job.level) continue;
        wrp_node_fit(tree, node);
        if (!job.moments) continue;
        const wrp_mesh *mesh = at<wrp_mesh>(job.mesh);
        wrp_item_range links = wrp_node_links(tree, node);
        moments[node] = wrp_node_is_leaf(tree, node) ? wrp_leaf_moments(mesh, links)
                                                     : wrp_moments_combine(&moments[links.first], &moments[links.end]);
        mesh->winding[node] = wrp_moments_record(&moments[node]);
    }
}

KERNEL(clear_tree, tree) {
    wrp_tree *tree = at<wrp_tree>(job.tree);
    EACH_INDEX (i, (uint64_t)tree->node_capacity) {
        int32_t node = (int32_t)i;
        if (node < tree->item_count) tree->items[node] = node;
        wrp_node_make_leaf(tree, node, NO_NODE, 0, node ? 0 : tree->item_count);
        at<int32_t>(job.depths)[node] = node ? NO_NODE : 0;
        if (!node) tree->node_count = tree->node_capacity;
    }
}

/* A node of k items has the 2 k - 1 numbers from its own on, so no thread needs another's count. Where a leaf has
 * several items, some of them stay unused. */
KERNEL(split_level, tree) {
    wrp_tree *tree = at<wrp_tree>(job.tree);
    int32_t *depths = at<int32_t>(job.depths), depth = (int32_t)job.level;
    EACH_INDEX (i, (uint64_t)tree->node_capacity) {
        int32_t node = (int32_t)i;
        if (depths[node] != depth) continue;
        wrp_item_range items = wrp_node_links(tree, node);
        int32_t middle = wrp_leaf_divide(tree, node, depth);
        if (!middle) continue;
        int32_t left = node + 1, right = node + 2 * (middle - items.first);
        wrp_node_make_leaf(tree, left, node, items.first, middle);
        wrp_node_make_leaf(tree, right, node, middle, items.end);
        depths[left] = depths[right] = depth + 1;
        tree->lowers[node].link = (uint32_t)left;
        tree->uppers[node].link = (uint32_t)right;
    }
}

KERNEL(grid_gather, grid) {
    EACH_INDEX (i, job.count) {
        int32_t cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = wrp_grid_cell(at<wrp_vec3>(job.points)[i].v[axis], __uint_as_float((uint32_t)job.cell_width));
        at<uint32_t>(job.slots)[i] = (uint32_t)wrp_grid_slot(at<wrp_hash_grid>(job.grid), cell);
        at<uint32_t>(job.items)[i] = (uint32_t)i;
    }
}

KERNEL(grid_finish, grid) {
    wrp_hash_grid *grid = at<wrp_hash_grid>(job.grid);
    const uint32_t *slots = at<uint32_t>(job.sorted_slots);
    EACH_INDEX (only, 1) grid->cell_width = __uint_as_float((uint32_t)job.cell_width);
    EACH_INDEX (i, job.count) {
        grid->items[i] = at<int32_t>(job.sorted_items)[i];
        grid->points[i] = at<wrp_vec3>(job.points)[grid->items[i]];
    }
    EACH_INDEX (cell, job.cell_count + 1)
        grid->cell_starts[cell] = (int32_t)first_where(0, job.count, [&](uint64_t i) { return slots[i] >= cell; });
}
