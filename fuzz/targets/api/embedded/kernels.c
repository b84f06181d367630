/* The kernels of the api target. Each is safe with any array that the engine accepts, of any element type. */
#include "wrp_kernel.h"

#include <string.h>

/* By way of the C library, where ASan sees it, since this module is not instrumented. */
static void add_to_byte(void *byte, uint32_t amount) {
    volatile size_t size = 1;
    uint8_t value;
    memmove(&value, byte, size);
    value = (uint8_t)(value + amount);
    memmove(byte, &value, size);
}

static void add_to_corners(wrp_array array, uint32_t amount) {
    for (unsigned corner = 0; array.data && corner < 1U << array.rank; corner++) {
        int32_t at[4] = {0, 0, 0, 0};
        for (unsigned axis = 0; axis < array.rank; axis++) at[axis] = corner >> axis & 1 ? array.shape[axis] - 1 : 0;
        add_to_byte(wrp_element(array, at[0], at[1], at[2], at[3]), amount);
    }
}

/* It reaches the ends of the index lists, and does not follow what is in them. */
WRP_KERNEL(poke, 2, (wrp_array, array), (wrp_indexed_array, indexed), (uint32_t, amount)) {
    add_to_corners(array, amount);
    add_to_corners(indexed.array, amount);
    for (int axis = 0; axis < indexed.array.rank; axis++)
        if (indexed.indices[axis]) add_to_byte((void *)&indexed.indices[axis][indexed.shape[axis] - 1], 0);
}

WRP_BACKWARD(poke, 2, (wrp_array, array), (wrp_indexed_array, indexed), (uint32_t, amount)) {
    add_to_corners(wrp_gradient(array, adj_array), adj_amount);
    add_to_corners(wrp_gradient(indexed.array, adj_indexed.array), adj_amount);
}

/* These write only when their query is done, since `out` may be the object's own memory. */
static uint32_t count_items(wrp_query query) {
    uint32_t count = 0;
    for (int32_t item; wrp_query_next(&query, &item);) count++;
    return count;
}

WRP_KERNEL(query_mesh, 1, (wrp_handle, mesh), (wrp_array, out)) {
    add_to_corners(out, (uint32_t)wrp_mesh_closest_point(mesh, wrp_vec3_of(0, 0, 0), 9).face +
                            (uint32_t)wrp_mesh_ray(mesh, wrp_vec3_of(0, 0, -1), wrp_vec3_of(0, 0, 1), 9).face);
}

WRP_KERNEL(query_bvh, 1, (wrp_handle, bvh), (wrp_array, out)) {
    add_to_corners(out, count_items(wrp_bvh_query_box(bvh, wrp_vec3_of(-1, -1, -1), wrp_vec3_of(1, 1, 1))));
}

WRP_KERNEL(query_hash_grid, 1, (wrp_handle, grid), (wrp_array, out)) {
    add_to_corners(out, count_items(wrp_hash_grid_query(grid, wrp_vec3_of(0, 0, 0), 1)));
}

/* It declares no signature, as Warp's do not, so it can be given any arguments and any number of threads. */
__attribute__((visibility("default"))) void ignore_cpu_forward(const void *bounds, const void *args);
__attribute__((visibility("default"))) void ignore_cpu_backward(const void *bounds, const void *args,
                                                                const void *adjoints);

void ignore_cpu_forward(const void *bounds, const void *args) {
    (void)bounds, (void)args;
}

void ignore_cpu_backward(const void *bounds, const void *args, const void *adjoints) {
    (void)bounds, (void)args, (void)adjoints;
}
