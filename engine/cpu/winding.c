/* The moments of the triangles under each node, up to the second, for the far field of the winding number. */
#include "engine/cpu/spatial.h"

_Static_assert(sizeof(wrp_winding_record) == 144 && offsetof(wrp_winding_record, box) == 100, "Warp's winding record");

enum {
    X,
    Y,
    Z
};

/* With n a triangle's area normal and d a place on it less the centre: the sums of n, n d and n d d. */
typedef struct moments {
    wrp_box box;
    wrp_vec3 centre, weighted_centre, normal;
    float area, d[3][3], q[3][3][3], q_mixed;
} moments;

static void find_centre(moments *m) {
    for (int i = 0; i < 3; i++)
        m->centre.v[i] =
            m->area > 0 ? m->weighted_centre.v[i] / m->area : 0.5F * (m->box.lower.v[i] + m->box.upper.v[i]);
}

static moments moments_of_triangle(wrp_triangle t) {
    const wrp_vec3 *corners = t.corners, zero = {{0, 0, 0}};
    moments m = {.box = wrp_triangle_box(t)};
    m.normal = wrp_vec3_step(
        zero, 0.5F, wrp_vec3_cross(wrp_vec3_sub(corners[1], corners[0]), wrp_vec3_sub(corners[2], corners[0])));
    m.area = wrp_vec3_length(m.normal);
    for (int i = 0; i < 3; i++) m.centre.v[i] = (corners[0].v[i] + corners[1].v[i] + corners[2].v[i]) / 3;
    m.weighted_centre = wrp_vec3_step(zero, m.area, m.centre);
    for (int j = 0; j < 3; j++) {
        for (int k = 0; k < 3; k++) {
            float spread = 0;
            for (int c = 0; c < 3; c++) spread += (corners[c].v[j] - m.centre.v[j]) * (corners[c].v[k] - m.centre.v[k]);
            for (int i = 0; i < 3; i++) m.q[i][j][k] = m.normal.v[i] * spread / 12;
        }
    }
    m.q_mixed = 2 * (m.q[X][Y][Z] + m.q[Y][Z][X] + m.q[Z][X][Y]);
    return m;
}

/* Adds a part's moments, moved from its own centre to that of the whole. */
static void add_moved(moments *whole, const moments *part) {
    wrp_vec3 shift = wrp_vec3_sub(part->centre, whole->centre);
    const float *s = shift.v, *n = part->normal.v;
    whole->q_mixed += part->q_mixed;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        /* The true sum counts the first moments twice here. Warp counts them once, and its answers are the ones wanted.
         */
        whole->q_mixed += s[i] * (part->d[next][last] + part->d[last][next]) + 2 * n[i] * s[next] * s[last];
        for (int j = 0; j < 3; j++) {
            whole->d[i][j] += part->d[i][j] + n[i] * s[j];
            for (int k = 0; k < 3; k++)
                whole->q[i][j][k] +=
                    part->q[i][j][k] + s[j] * part->d[i][k] + s[k] * part->d[i][j] + n[i] * s[j] * s[k];
        }
    }
}

static moments combine(const moments *a, const moments *b) {
    moments whole = {.box = wrp_box_union(a->box, b->box), .area = a->area + b->area};
    whole.weighted_centre = wrp_vec3_step(a->weighted_centre, 1, b->weighted_centre);
    whole.normal = wrp_vec3_step(a->normal, 1, b->normal);
    find_centre(&whole);
    add_moved(&whole, a);
    add_moved(&whole, b);
    return whole;
}

static wrp_winding_record record_of(const moments *m) {
    static const int w_axes[6][2] = {{X, Y}, {X, Z}, {Y, Z}, {Y, X}, {Z, X}, {Z, Y}};
    static const int d_axes[6][2] = {{X, Y}, {Y, X}, {Y, Z}, {Z, Y}, {Z, X}, {X, Z}};
    wrp_winding_record record = {.centre = m->centre,
                                 .normal = m->normal,
                                 .q_mixed = m->q_mixed,
                                 .box = m->box,
                                 .weighted_centre = m->weighted_centre,
                                 .area = m->area};
    for (int i = 0; i < 3; i++) {
        float farthest = WRP_MAX(m->centre.v[i] - m->box.lower.v[i], m->box.upper.v[i] - m->centre.v[i]);
        record.d_diagonal.v[i] = m->d[i][i];
        record.q_diagonal.v[i] = m->q[i][i][i];
        record.reach += farthest * farthest;
    }
    for (int pair = 0; pair < 6; pair++) {
        int i = w_axes[pair][0], j = w_axes[pair][1];
        record.w[pair] = 2 * m->q[i][i][j] + m->q[j][i][i];
        record.d[pair] = m->d[d_axes[pair][0]][d_axes[pair][1]];
    }
    return record;
}

static moments build_node(const wrp_mesh *mesh, uint32_t node) {
    const wrp_tree *tree = &mesh->tree;
    uint32_t first = tree->lowers[node].link & ~WRP_TREE_LEAF, second = tree->uppers[node].link;
    moments whole;
    if (tree->lowers[node].link & WRP_TREE_LEAF) {
        whole = moments_of_triangle(wrp_mesh_triangle((uintptr_t)mesh, tree->items[first]));
        for (uint32_t at = first + 1; at < second; at++) {
            moments next = moments_of_triangle(wrp_mesh_triangle((uintptr_t)mesh, tree->items[at]));
            whole = combine(&whole, &next);
        }
    } else {
        moments left = build_node(mesh, first), right = build_node(mesh, second);
        whole = combine(&left, &right);
    }
    mesh->winding[node] = record_of(&whole);
    return whole;
}

void wrp_winding_build(const wrp_mesh *mesh) {
    if (mesh->triangle_count) build_node(mesh, 0);
}
