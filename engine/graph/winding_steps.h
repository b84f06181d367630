/* The moments of the triangles under a node, up to the second, for the far field of the winding number. The CPU and the
 * GPU both compile this. */
#ifndef WRP_GRAPH_WINDING_STEPS_H
#define WRP_GRAPH_WINDING_STEPS_H

#include "engine/graph/tree_steps.h"

#include <string.h>

/* With n a triangle's area normal and d a place on it less the centre: the sums of n, n d and n d d. */
typedef struct wrp_moments {
    wrp_box box;
    wrp_vec3 centre, weighted_centre, normal;
    float area, d[3][3], q[3][3][3], q_mixed;
} wrp_moments;

WRP_FUNCTION void wrp_moments_find_centre(wrp_moments *m) {
    for (int i = 0; i < 3; i++)
        m->centre.v[i] =
            m->area > 0 ? m->weighted_centre.v[i] / m->area : 0.5F * (m->box.lower.v[i] + m->box.upper.v[i]);
}

WRP_FUNCTION wrp_moments wrp_triangle_moments(wrp_triangle t) {
    const wrp_vec3 *corners = t.corners, zero = {{0, 0, 0}};
    wrp_moments m;
    memset(&m, 0, sizeof m);
    m.box = wrp_triangle_box(t);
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
    m.q_mixed = 2 * (m.q[0][1][2] + m.q[1][2][0] + m.q[2][0][1]);
    return m;
}

/* Adds a part's moments, moved from its own centre to that of the whole. */
WRP_FUNCTION void wrp_moments_add_moved(wrp_moments *whole, const wrp_moments *part) {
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

WRP_FUNCTION wrp_moments wrp_moments_combine(const wrp_moments *a, const wrp_moments *b) {
    wrp_moments whole;
    memset(&whole, 0, sizeof whole);
    whole.box = wrp_box_union(a->box, b->box);
    whole.area = a->area + b->area;
    whole.weighted_centre = wrp_vec3_step(a->weighted_centre, 1, b->weighted_centre);
    whole.normal = wrp_vec3_step(a->normal, 1, b->normal);
    wrp_moments_find_centre(&whole);
    wrp_moments_add_moved(&whole, a);
    wrp_moments_add_moved(&whole, b);
    return whole;
}

WRP_FUNCTION wrp_winding_record wrp_moments_record(const wrp_moments *m) {
    enum {
        X,
        Y,
        Z
    };
    const int w_axes[6][2] = {{X, Y}, {X, Z}, {Y, Z}, {Y, X}, {Z, X}, {Z, Y}};
    const int d_axes[6][2] = {{X, Y}, {Y, X}, {Y, Z}, {Z, Y}, {Z, X}, {X, Z}};
    wrp_winding_record record;
    record.centre = m->centre, record.weighted_centre = m->weighted_centre, record.normal = m->normal;
    record.box = m->box, record.area = m->area, record.q_mixed = m->q_mixed, record.reach = 0;
    for (int i = 0; i < 3; i++) {
        float below = m->centre.v[i] - m->box.lower.v[i], above = m->box.upper.v[i] - m->centre.v[i];
        float farthest = below > above ? below : above;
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

WRP_FUNCTION wrp_moments wrp_leaf_moments(const wrp_mesh *mesh, wrp_item_range items) {
    wrp_moments whole = wrp_triangle_moments(wrp_mesh_triangle((uintptr_t)mesh, mesh->tree.items[items.first]));
    for (int32_t at = items.first + 1; at < items.end; at++) {
        wrp_moments next = wrp_triangle_moments(wrp_mesh_triangle((uintptr_t)mesh, mesh->tree.items[at]));
        whole = wrp_moments_combine(&whole, &next);
    }
    return whole;
}

#endif
