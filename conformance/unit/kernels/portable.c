/* A source module with the C that C++ would read otherwise, and every spatial query. */
#include "wrp_kernel.h"

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CUDA has these two names too. */
typedef struct float3 {
    _Bool flag;
    _Alignas(8) float parts[3];
} float3;

static int32_t min(int32_t a, int32_t b) {
    return a < b ? a : b + 1;
}

_Static_assert(offsetof(float3, parts) == 8 && _Alignof(float3) == 8, "the layout is C's");

static const int32_t primes[] = {2, 3, 5, 7};

static void copy_bits(int32_t *restrict to, const float *restrict from) {
    memcpy(to, from, sizeof *to);
}

WRP_KERNEL(as_in_c, 1, (wrp_array, out), (float, two), (int32_t, three)) {
    float3 made = {.flag = true, .parts = {two, (float)three, FLT_MAX}};
    assert(out.data != NULL && isnan(NAN) && isinf(INFINITY));
    // NOLINTNEXTLINE(performance-type-promotion-in-math-fn): in float, the last digits differ.
    WRP_AT(int32_t, out, 0) = (int32_t)(sqrt(two) * 1e9);
    WRP_AT(int32_t, out, 1) = min(9, primes[three]);
    copy_bits(&WRP_AT(int32_t, out, 2), &made.parts[2]);
    WRP_AT(int32_t, out, 3) = abs(-three) + (INT_MIN + INT32_MAX) + (int32_t)(M_PI * 100);
}

WRP_KERNEL(multiply_add, 1, (wrp_array, out), (float, a), (float, b), (float, c)) {
    WRP_AT(float, out, 0) = a * b + c;
}

static int32_t count_of(wrp_query query) {
    int32_t count = 0, item;
    while (wrp_query_next(&query, &item)) count++;
    return count;
}

WRP_KERNEL(ask_mesh, 1, (wrp_array, out), (wrp_handle, mesh)) {
    wrp_vec3 point = wrp_vec3_of(1, 1, 3), down = wrp_vec3_of(0, 0, -1);
    WRP_ATOMIC_ADD(WRP_AT(int32_t, out, 0), (int32_t)wrp_mesh_closest_point(mesh, point, 10).distance);
    WRP_AT(int32_t, out, 1) = (int32_t)wrp_mesh_ray(mesh, point, down, 10).distance;
    WRP_AT(int32_t, out, 2) = count_of(wrp_mesh_query_box(mesh, down, point));
    WRP_AT(int32_t, out, 3) = (int32_t)roundf(2 * fabsf(wrp_mesh_winding_number(mesh, wrp_vec3_of(1, 1, 0.001F), 2)));
}

WRP_KERNEL(ask_others, 1, (wrp_array, out), (wrp_handle, bvh), (wrp_handle, grid), (wrp_vec3, a), (wrp_vec3, b)) {
    WRP_AT(int32_t, out, 0) = count_of(wrp_bvh_query_box(bvh, a, b)) + count_of(wrp_bvh_query_ray(bvh, a, b)) +
                              count_of(wrp_hash_grid_query(grid, a, 1));
}
