/* Queries on meshes, BVHs and hash grids, from inside a kernel. wrp_kernel.h includes this.
 *
 * No result depends on the shape of a tree, but for the order of a query's items and the last digits of a winding
 * number. A mesh's queries hold as long as its positions and indices are those that it was made from. */
#ifndef WRP_KERNEL_SPATIAL_H
#define WRP_KERNEL_SPATIAL_H

#include "wrp_kernel.h"

#include <math.h>
#include <stdbool.h>

typedef struct wrp_vec3 {
    float v[3];
} wrp_vec3;

typedef struct wrp_box {
    wrp_vec3 lower, upper;
} wrp_box;

/* A place on a triangle a, b, c: (1 - u - v) a + u b + v c. */
typedef struct wrp_mesh_hit {
    int32_t face; /* -1 if there is none; of several that are equally good, the lowest */
    float u, v;
    float distance; /* squared, for a closest point; in lengths of the direction, for a ray */
    wrp_vec3 position;
} wrp_mesh_hit;

/* ---- The objects, as kernels find them behind a handle. Meshes and trees have Warp's layout --------------------- */

#define WRP_TREE_DEPTH 32 /* leaves lie above it */
#define WRP_TREE_LEAF 0x80000000U

/* Half of a node: a corner of its box, and a child, or for a leaf one end of its range of items. */
typedef struct wrp_tree_half {
    wrp_vec3 corner;
    uint32_t link;
} wrp_tree_half;

typedef struct wrp_tree {
    wrp_tree_half *lowers, *uppers;
    int32_t *parents;
    void *refit_scratch;
    int32_t *items;
    int32_t depth, node_capacity, node_count, leaf_count;
    int32_t *root;
    wrp_vec3 *item_lowers, *item_uppers;
    int32_t *item_groups;
    int32_t item_count, leaf_size, builder;
    void *context;
} wrp_tree;

/* The far field of a node's triangles, after Barill et al., "Fast Winding Numbers for Soups and Clouds" (2018). */
typedef struct wrp_winding_record {
    wrp_vec3 centre, normal, d_diagonal, q_diagonal;
    float q_mixed;
    float w[6]; /* xy, xz, yz, yx, zx, zy */
    float d[6]; /* xy, yx, yz, zy, zx, xz */
    wrp_box box;
    wrp_vec3 weighted_centre;
    float area, reach;
} wrp_winding_record;

typedef struct wrp_mesh {
    wrp_array positions, velocities, indices;
    wrp_vec3 *triangle_lowers, *triangle_uppers;
    wrp_winding_record *winding;
    int32_t vertex_count, triangle_count;
    wrp_tree tree;
    void *context;
    float mean_edge_length;
} wrp_mesh;

typedef struct wrp_hash_grid {
    int32_t cells[3];
    float cell_width;
    int32_t *cell_starts; /* into the next two, with one entry more than there are cells */
    int32_t *items;
    wrp_vec3 *points;
} wrp_hash_grid;

// NOLINTNEXTLINE(bugprone-macro-parentheses,performance-no-int-to-ptr)
#define WRP_OBJECT_AT(type, handle) ((const type *)(uintptr_t)(handle))

/* ---- Geometry --------------------------------------------------------------------------------------------------- */

WRP_FUNCTION wrp_vec3 wrp_vec3_of(float x, float y, float z) {
    wrp_vec3 made = {{x, y, z}};
    return made;
}

WRP_FUNCTION wrp_vec3 wrp_vec3_sub(wrp_vec3 a, wrp_vec3 b) {
    return wrp_vec3_of(a.v[0] - b.v[0], a.v[1] - b.v[1], a.v[2] - b.v[2]);
}

/* a + scale * b */
WRP_FUNCTION wrp_vec3 wrp_vec3_step(wrp_vec3 a, float scale, wrp_vec3 b) {
    return wrp_vec3_of(a.v[0] + scale * b.v[0], a.v[1] + scale * b.v[1], a.v[2] + scale * b.v[2]);
}

WRP_FUNCTION float wrp_vec3_dot(wrp_vec3 a, wrp_vec3 b) {
    return a.v[0] * b.v[0] + a.v[1] * b.v[1] + a.v[2] * b.v[2];
}

WRP_FUNCTION wrp_vec3 wrp_vec3_cross(wrp_vec3 a, wrp_vec3 b) {
    return wrp_vec3_of(a.v[1] * b.v[2] - a.v[2] * b.v[1], a.v[2] * b.v[0] - a.v[0] * b.v[2],
                       a.v[0] * b.v[1] - a.v[1] * b.v[0]);
}

WRP_FUNCTION float wrp_vec3_length(wrp_vec3 a) {
    return sqrtf(wrp_vec3_dot(a, a));
}

WRP_FUNCTION wrp_box wrp_box_of(wrp_vec3 lower, wrp_vec3 upper) {
    wrp_box made = {lower, upper};
    return made;
}

WRP_FUNCTION wrp_box wrp_box_empty(void) {
    return wrp_box_of(wrp_vec3_of(INFINITY, INFINITY, INFINITY), wrp_vec3_of(-INFINITY, -INFINITY, -INFINITY));
}

/* A NaN in `more` is passed over. */
WRP_FUNCTION wrp_box wrp_box_union(wrp_box box, wrp_box more) {
    for (int k = 0; k < 3; k++) {
        if (more.lower.v[k] < box.lower.v[k]) box.lower.v[k] = more.lower.v[k];
        if (more.upper.v[k] > box.upper.v[k]) box.upper.v[k] = more.upper.v[k];
    }
    return box;
}

WRP_FUNCTION wrp_vec3 wrp_box_nearest(wrp_box box, wrp_vec3 point) {
    for (int k = 0; k < 3; k++)
        point.v[k] = point.v[k] < box.lower.v[k]   ? box.lower.v[k]
                     : point.v[k] > box.upper.v[k] ? box.upper.v[k]
                                                   : point.v[k];
    return point;
}

/* Where a ray enters a box, or NaN if it misses. Even after rounding, a larger box is never entered later. */
WRP_FUNCTION float wrp_box_entry(wrp_box box, wrp_vec3 origin, wrp_vec3 direction) {
    float entry = 0, leaving = INFINITY;
    for (int k = 0; k < 3; k++) {
        float low = box.lower.v[k] - origin.v[k], high = box.upper.v[k] - origin.v[k], speed = direction.v[k];
        if (!(low <= high) || (speed == 0 && !(low <= 0 && high >= 0))) return NAN;
        if (speed == 0) continue;
        float first = (speed > 0 ? low : high) / speed, last = (speed > 0 ? high : low) / speed;
        if (!(first <= last)) return NAN;
        if (first > entry) entry = first;
        if (last < leaving) leaving = last;
    }
    /* The margin keeps a ray that grazes a flat box. */
    return entry <= leaving * 1.000001F ? entry : NAN;
}

typedef struct wrp_triangle {
    wrp_vec3 corners[3];
} wrp_triangle;

WRP_FUNCTION wrp_box wrp_triangle_box(wrp_triangle t) {
    wrp_box box = wrp_box_empty();
    for (int i = 0; i < 3; i++) box = wrp_box_union(box, wrp_box_of(t.corners[i], t.corners[i]));
    return box;
}

/* Keeps the place (u, v) if it is nearer than `best`. It is held inside the triangle's box, which rounding could take
 * it out of, so that no box can seem farther away than what is in it. */
WRP_FUNCTION void wrp_triangle_try_(wrp_triangle t, wrp_vec3 point, float u, float v, wrp_mesh_hit *best) {
    wrp_vec3 a = t.corners[0];
    wrp_vec3 place =
        wrp_vec3_step(wrp_vec3_step(a, u, wrp_vec3_sub(t.corners[1], a)), v, wrp_vec3_sub(t.corners[2], a));
    place = wrp_box_nearest(wrp_triangle_box(t), place);
    wrp_vec3 gap = wrp_vec3_sub(place, point);
    wrp_mesh_hit hit = {0, u, v, wrp_vec3_dot(gap, gap), place};
    if (hit.distance < best->distance) *best = hit;
}

WRP_FUNCTION float wrp_segment_nearest_(wrp_vec3 from, wrp_vec3 to, wrp_vec3 point) {
    wrp_vec3 along = wrp_vec3_sub(to, from);
    float share = wrp_vec3_dot(wrp_vec3_sub(point, from), along) / wrp_vec3_dot(along, along);
    return share > 1 ? 1 : share > 0 ? share : 0;
}

WRP_FUNCTION wrp_mesh_hit wrp_no_hit(float distance) {
    wrp_mesh_hit none = {-1, 0, 0, distance, {{0, 0, 0}}};
    return none;
}

/* The nearest of the point's foot in the plane, if that is inside, and its feet on the three edges. */
WRP_FUNCTION wrp_mesh_hit wrp_triangle_closest(wrp_triangle t, wrp_vec3 point) {
    wrp_vec3 a = t.corners[0], b = t.corners[1], c = t.corners[2];
    wrp_vec3 ab = wrp_vec3_sub(b, a), ac = wrp_vec3_sub(c, a), ap = wrp_vec3_sub(point, a),
             normal = wrp_vec3_cross(ab, ac);
    float u = wrp_vec3_dot(wrp_vec3_cross(ap, ac), normal) / wrp_vec3_dot(normal, normal);
    float v = wrp_vec3_dot(wrp_vec3_cross(ab, ap), normal) / wrp_vec3_dot(normal, normal);
    float along_bc = wrp_segment_nearest_(b, c, point);
    wrp_mesh_hit best = wrp_no_hit(INFINITY);
    if (u >= 0 && v >= 0 && u + v <= 1) wrp_triangle_try_(t, point, u, v, &best);
    wrp_triangle_try_(t, point, wrp_segment_nearest_(a, b, point), 0, &best);
    wrp_triangle_try_(t, point, 0, wrp_segment_nearest_(a, c, point), &best);
    wrp_triangle_try_(t, point, 1 - along_bc, along_bc, &best);
    return best;
}

/* From either side, by Cramer's rule. A hit is never before the triangle's box, for the same reason as above. */
WRP_FUNCTION wrp_mesh_hit wrp_triangle_ray(wrp_triangle t, wrp_vec3 origin, wrp_vec3 direction) {
    wrp_vec3 ab = wrp_vec3_sub(t.corners[1], t.corners[0]), ac = wrp_vec3_sub(t.corners[2], t.corners[0]);
    wrp_vec3 back = wrp_vec3_sub(t.corners[0], origin), normal = wrp_vec3_cross(ab, ac),
             turn = wrp_vec3_cross(direction, back);
    float facing = wrp_vec3_dot(direction, normal), entry = wrp_box_entry(wrp_triangle_box(t), origin, direction);
    wrp_mesh_hit hit = {0, -wrp_vec3_dot(ac, turn) / facing, wrp_vec3_dot(ab, turn) / facing,
                        wrp_vec3_dot(back, normal) / facing, origin};
    if (!(hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1 && hit.distance >= 0 && entry >= 0))
        return wrp_no_hit(INFINITY);
    if (hit.distance < entry) hit.distance = entry;
    hit.position = wrp_vec3_step(origin, hit.distance, direction);
    return hit;
}

/* The cell that a coordinate is in, before the grid's copies are folded together. */
WRP_FUNCTION int32_t wrp_grid_cell(float coordinate, float cell_width) {
    const float farthest = 536870912.0F;
    float cells = coordinate / cell_width;
    cells = cells > farthest ? farthest : cells > -farthest ? cells : -farthest;
    return (int32_t)cells - ((float)(int32_t)cells > cells);
}

WRP_FUNCTION int32_t wrp_grid_slot(const wrp_hash_grid *grid, const int32_t cell[3]) {
    int32_t slot = 0;
    for (int k = 0; k < 3; k++)
        slot = slot * grid->cells[k] + (cell[k] % grid->cells[k] + grid->cells[k]) % grid->cells[k];
    return slot;
}

/* ---- Queries ---------------------------------------------------------------------------------------------------- */

typedef enum wrp_query_kind {
    WRP_QUERY_MESH_BOX,
    WRP_QUERY_BVH_BOX,
    WRP_QUERY_BVH_RAY,
    WRP_QUERY_GRID_BALL
} wrp_query_kind;

/* Made by one of the four functions below, and stepped by wrp_query_next. */
typedef struct wrp_query {
    wrp_query_kind kind;
    wrp_handle object;
    wrp_vec3 a, b; /* two corners; an origin and a direction; a centre */
    float radius;
    int32_t next, end; /* the items in hand */
    int32_t steps, depth, pending[WRP_TREE_DEPTH + 1];
} wrp_query;

WRP_FUNCTION wrp_query wrp_query_of_(wrp_query_kind kind, wrp_handle object, wrp_vec3 a, wrp_vec3 b, float radius) {
    wrp_query query = {kind, object, a, b, radius, 0, 0, 0, 0, {0}};
    return query;
}

/* The triangles whose boxes touch a box. */
WRP_FUNCTION wrp_query wrp_mesh_query_box(wrp_handle mesh, wrp_vec3 lower, wrp_vec3 upper) {
    return wrp_query_of_(WRP_QUERY_MESH_BOX, mesh, lower, upper, 0);
}

/* The items that touch a box. */
WRP_FUNCTION wrp_query wrp_bvh_query_box(wrp_handle bvh, wrp_vec3 lower, wrp_vec3 upper) {
    return wrp_query_of_(WRP_QUERY_BVH_BOX, bvh, lower, upper, 0);
}

/* The items that a ray passes through. */
WRP_FUNCTION wrp_query wrp_bvh_query_ray(wrp_handle bvh, wrp_vec3 origin, wrp_vec3 direction) {
    return wrp_query_of_(WRP_QUERY_BVH_RAY, bvh, origin, direction, 0);
}

/* The points within `radius` of a centre. */
WRP_FUNCTION wrp_query wrp_hash_grid_query(wrp_handle grid, wrp_vec3 centre, float radius) {
    return wrp_query_of_(WRP_QUERY_GRID_BALL, grid, centre, centre, radius);
}

#ifdef WRP_EXTERNAL_QUERIES
/* The oracle's reference model answers these by brute force. */
#define WRP_QUERY_ extern __attribute__((visibility("default")))
#else
#define WRP_QUERY_ WRP_FUNCTION
#endif

/* Gives each item once, in no particular order, and then false. */
WRP_QUERY_ bool wrp_query_next(wrp_query *query, int32_t *item);
WRP_QUERY_ wrp_triangle wrp_mesh_triangle(wrp_handle mesh, int32_t face);
/* Zero if the mesh has no velocities. */
WRP_QUERY_ wrp_vec3 wrp_mesh_velocity(wrp_handle mesh, int32_t vertex);
/* Both look no farther than the last parameter. */
WRP_QUERY_ wrp_mesh_hit wrp_mesh_closest_point(wrp_handle mesh, wrp_vec3 point, float max_distance);
WRP_QUERY_ wrp_mesh_hit wrp_mesh_ray(wrp_handle mesh, wrp_vec3 origin, wrp_vec3 direction, float max_distance);
/* About 1 inside a closed mesh whose triangles turn anticlockwise seen from outside, and 0 outside. In a mesh made with
 * WRP_MESH_WINDING, parts that are `accuracy` times their own radius away are approximated; 2 is usual. */
WRP_QUERY_ float wrp_mesh_winding_number(wrp_handle mesh, wrp_vec3 point, float accuracy);

#ifndef WRP_EXTERNAL_QUERIES

WRP_FUNCTION wrp_box wrp_node_box_(const wrp_tree *tree, int32_t node) {
    return wrp_box_of(tree->lowers[node].corner, tree->uppers[node].corner);
}

/* Goes into a node: its children become pending, or its items are taken in hand. */
WRP_FUNCTION void wrp_node_enter_(const wrp_tree *tree, int32_t node, wrp_query *walk) {
    int32_t first = (int32_t)(tree->lowers[node].link & ~WRP_TREE_LEAF), second = (int32_t)tree->uppers[node].link;
    if (tree->lowers[node].link & WRP_TREE_LEAF) {
        walk->next = first;
        walk->end = second;
    } else {
        walk->pending[walk->depth++] = second;
        walk->pending[walk->depth++] = first;
    }
}

/* The root, and then the pending nodes; -1 at the end. */
WRP_FUNCTION int32_t wrp_node_next_(const wrp_tree *tree, wrp_query *walk) {
    if (walk->steps++ == 0) return tree->item_count ? *tree->root : -1;
    return walk->depth ? walk->pending[--walk->depth] : -1;
}

WRP_FUNCTION bool wrp_query_meets_(const wrp_query *query, wrp_box box) {
    if (query->kind == WRP_QUERY_BVH_RAY) return wrp_box_entry(box, query->a, query->b) >= 0;
    bool touches = true;
    for (int k = 0; k < 3; k++) touches = touches && box.lower.v[k] <= query->b.v[k] && query->a.v[k] <= box.upper.v[k];
    return touches;
}

WRP_FUNCTION bool wrp_tree_next_(const wrp_tree *tree, wrp_query *query, int32_t *item) {
    for (;;) {
        while (query->next < query->end) {
            *item = tree->items[query->next++];
            if (wrp_query_meets_(query, wrp_box_of(tree->item_lowers[*item], tree->item_uppers[*item]))) return true;
        }
        int32_t node = wrp_node_next_(tree, query);
        if (node < 0) return false;
        if (wrp_query_meets_(query, wrp_node_box_(tree, node))) wrp_node_enter_(tree, node, query);
    }
}

/* Takes the items of the next cell in hand. No cell is visited twice, however often the ball wraps round the grid. */
WRP_FUNCTION bool wrp_grid_next_cell_(const wrp_hash_grid *grid, wrp_query *query) {
    /* The margins cover rounding and underflow in the squared distance. */
    float reach = fabsf(query->radius) * 1.001F + 1e-18F;
    int32_t cell[3], rest = query->steps;
    for (int k = 0; k < 3; k++) {
        int32_t first = wrp_grid_cell(query->a.v[k] - reach, grid->cell_width);
        int32_t span = wrp_grid_cell(query->a.v[k] + reach, grid->cell_width) - first + 1;
        if (span > grid->cells[k] || span < 1) span = grid->cells[k];
        cell[k] = first + rest % span;
        rest /= span;
    }
    if (rest) return false;
    int32_t slot = wrp_grid_slot(grid, cell);
    query->next = grid->cell_starts[slot];
    query->end = grid->cell_starts[slot + 1];
    query->steps++;
    return true;
}

WRP_QUERY_ bool wrp_query_next(wrp_query *query, int32_t *item) {
    if (query->kind == WRP_QUERY_MESH_BOX)
        return wrp_tree_next_(&WRP_OBJECT_AT(wrp_mesh, query->object)->tree, query, item);
    if (query->kind != WRP_QUERY_GRID_BALL) return wrp_tree_next_(WRP_OBJECT_AT(wrp_tree, query->object), query, item);
    const wrp_hash_grid *grid = WRP_OBJECT_AT(wrp_hash_grid, query->object);
    do {
        while (query->next < query->end) {
            wrp_vec3 gap = wrp_vec3_sub(grid->points[query->next], query->a);
            *item = grid->items[query->next++];
            if (wrp_vec3_dot(gap, gap) <= query->radius * query->radius) return true;
        }
    } while (wrp_grid_next_cell_(grid, query));
    return false;
}

WRP_QUERY_ wrp_triangle wrp_mesh_triangle(wrp_handle mesh, int32_t face) {
    const wrp_mesh *object = WRP_OBJECT_AT(wrp_mesh, mesh);
    wrp_triangle t;
    for (int i = 0; i < 3; i++)
        t.corners[i] = WRP_AT(wrp_vec3, object->positions, WRP_AT(int32_t, object->indices, 3 * face + i));
    return t;
}

WRP_QUERY_ wrp_vec3 wrp_mesh_velocity(wrp_handle mesh, int32_t vertex) {
    const wrp_mesh *object = WRP_OBJECT_AT(wrp_mesh, mesh);
    return object->velocities.data ? WRP_AT(wrp_vec3, object->velocities, vertex) : wrp_vec3_of(0, 0, 0);
}

/* How near a node can be: squared for a point, and along the ray, or NaN, for a ray. */
WRP_FUNCTION float wrp_node_bound_(const wrp_tree *tree, int32_t node, const wrp_query *walk) {
    if (walk->kind == WRP_QUERY_BVH_RAY) return wrp_box_entry(wrp_node_box_(tree, node), walk->a, walk->b);
    wrp_vec3 gap = wrp_vec3_sub(wrp_box_nearest(wrp_node_box_(tree, node), walk->a), walk->a);
    return wrp_vec3_dot(gap, gap);
}

WRP_FUNCTION wrp_mesh_hit wrp_mesh_nearest_(wrp_query walk, float limit) {
    const wrp_tree *tree = &WRP_OBJECT_AT(wrp_mesh, walk.object)->tree;
    wrp_mesh_hit best = wrp_no_hit(limit);
    for (int32_t node; (node = wrp_node_next_(tree, &walk)) >= 0;) {
        if (!(wrp_node_bound_(tree, node, &walk) <= best.distance)) continue;
        wrp_node_enter_(tree, node, &walk);
        if (!(tree->lowers[node].link & WRP_TREE_LEAF)) {
            /* The nearer child goes first, so that its hit may rule the other out. */
            int32_t *children = &walk.pending[walk.depth - 2], later = children[0];
            if (wrp_node_bound_(tree, later, &walk) < wrp_node_bound_(tree, children[1], &walk))
                children[0] = children[1], children[1] = later;
        }
        while (walk.next < walk.end) {
            int32_t face = tree->items[walk.next++];
            wrp_triangle t = wrp_mesh_triangle(walk.object, face);
            wrp_mesh_hit hit =
                walk.kind == WRP_QUERY_BVH_RAY ? wrp_triangle_ray(t, walk.a, walk.b) : wrp_triangle_closest(t, walk.a);
            if (hit.face < 0 || !(hit.distance <= best.distance)) continue;
            if (hit.distance < best.distance || best.face < 0 || face < best.face) best = hit, best.face = face;
        }
    }
    return best;
}

WRP_QUERY_ wrp_mesh_hit wrp_mesh_closest_point(wrp_handle mesh, wrp_vec3 point, float max_distance) {
    return wrp_mesh_nearest_(wrp_mesh_query_box(mesh, point, point), max_distance * max_distance);
}

WRP_QUERY_ wrp_mesh_hit wrp_mesh_ray(wrp_handle mesh, wrp_vec3 origin, wrp_vec3 direction, float max_distance) {
    return wrp_mesh_nearest_(wrp_bvh_query_ray(mesh, origin, direction), max_distance);
}

/* The formula of Van Oosterom and Strackee. */
WRP_FUNCTION float wrp_solid_angle_(wrp_triangle t, wrp_vec3 point) {
    wrp_vec3 a = wrp_vec3_sub(t.corners[0], point), b = wrp_vec3_sub(t.corners[1], point),
             c = wrp_vec3_sub(t.corners[2], point);
    float la = wrp_vec3_length(a), lb = wrp_vec3_length(b), lc = wrp_vec3_length(c);
    return 2 * atan2f(wrp_vec3_dot(a, wrp_vec3_cross(b, c)),
                      la * lb * lc + wrp_vec3_dot(a, b) * lc + wrp_vec3_dot(b, c) * la + wrp_vec3_dot(c, a) * lb);
}

/* The first two terms of the expansion. `r` runs from the point to the node's centre. */
WRP_FUNCTION float wrp_far_solid_angle_(const wrp_winding_record *node, wrp_vec3 r) {
    const float *d = node->d, *diagonal = node->d_diagonal.v, x = r.v[0], y = r.v[1], z = r.v[2],
                squared = wrp_vec3_dot(r, r);
    float form = diagonal[0] * x * x + diagonal[1] * y * y + diagonal[2] * z * z + (d[0] + d[1]) * x * y +
                 (d[2] + d[3]) * y * z + (d[4] + d[5]) * z * x;
    return (wrp_vec3_dot(node->normal, r) + diagonal[0] + diagonal[1] + diagonal[2] - 3 * form / squared) /
           (squared * sqrtf(squared));
}

WRP_QUERY_ float wrp_mesh_winding_number(wrp_handle mesh, wrp_vec3 point, float accuracy) {
    const wrp_mesh *object = WRP_OBJECT_AT(wrp_mesh, mesh);
    wrp_query walk = wrp_mesh_query_box(mesh, point, point);
    float angle = 0;
    for (int32_t node; (node = wrp_node_next_(&object->tree, &walk)) >= 0;) {
        if (object->winding && !(object->tree.lowers[node].link & WRP_TREE_LEAF)) {
            wrp_vec3 r = wrp_vec3_sub(object->winding[node].centre, point);
            if (wrp_vec3_dot(r, r) > object->winding[node].reach * accuracy * accuracy) {
                angle += wrp_far_solid_angle_(&object->winding[node], r);
                continue;
            }
        }
        wrp_node_enter_(&object->tree, node, &walk);
        while (walk.next < walk.end)
            angle += wrp_solid_angle_(wrp_mesh_triangle(mesh, object->tree.items[walk.next++]), point);
    }
    return angle / 12.566370614F;
}

#endif

#endif
