/* The kernels that any generated workload may launch. They add to what is there, so that earlier work still shows. */
#include "generated_notes.h"

#define POINT(array, index) WRP_AT(wrp_vec3, array, index)

WRP_KERNEL(stir, 1, (wrp_array, dst), (wrp_array, src), (uint32_t, salt)) {
    U32(dst, tid[0]) = 3 * U32(dst, tid[0]) + scramble(U32(src, tid[0]) ^ salt);
}

WRP_BACKWARD(stir, 1, (wrp_array, dst), (wrp_array, src), (uint32_t, salt)) {
    wrp_array dst_grad = wrp_gradient(dst, adj_dst), src_grad = wrp_gradient(src, adj_src);
    U32(src_grad, tid[0]) += scramble(U32(dst_grad, tid[0]) ^ salt) + U32(src, tid[0]) + adj_salt;
    if (!(dst.flags & WRP_ARRAY_RETAIN_GRAD)) U32(dst_grad, tid[0]) = 0;
}

/* It has one thread, so its arrays may overlap in any way. */
WRP_KERNEL(smear, 1, (wrp_array, dst), (wrp_array, src)) {
    for (int32_t i = 0; i < dst.shape[0]; i++) U32(dst, i) += scramble(U32(src, i));
}

#define SPREAD(rank, ...)                                                                        \
    WRP_KERNEL(spread_##rank, rank, (wrp_array, dst), (wrp_array, src)) {                        \
        WRP_ATOMIC_ADD(U32(dst, __VA_ARGS__), mark_of_thread(tid, rank, U32(src, __VA_ARGS__))); \
    }

SPREAD(1, tid[0])
SPREAD(2, tid[0], tid[1])
SPREAD(3, tid[0], tid[1], tid[2])
SPREAD(4, tid[0], tid[1], tid[2], tid[3])

WRP_KERNEL(decide, 1, (wrp_array, flag), (wrp_array, source), (int32_t, truth)) {
    WRP_AT(int32_t, flag, 0) = scramble(U32(source, 0)) % 2 ? truth : 0;
}

WRP_KERNEL(count_down, 1, (wrp_array, counter)) {
    if (WRP_AT(int32_t, counter, 0) > 0) WRP_AT(int32_t, counter, 0)--;
}

/* Items come in no fixed order. */
WRP_FUNCTION uint32_t mark_of_items(wrp_query query) {
    uint32_t mark = 1;
    for (int32_t item; wrp_query_next(&query, &item);) mark += scramble((uint32_t)item);
    return mark;
}

WRP_FUNCTION wrp_vec3 moved(wrp_vec3 point, float distance) {
    return wrp_vec3_step(point, distance, wrp_vec3_of(1, 1, 1));
}

WRP_KERNEL(search_mesh, 1, (wrp_handle, mesh), (wrp_array, from), (wrp_array, out)) {
    wrp_vec3 p = POINT(from, tid[0]);
    wrp_mesh_hit nearest = wrp_mesh_closest_point(mesh, p, 2),
                 ahead = wrp_mesh_ray(mesh, p, wrp_vec3_of(-p.v[1], 0.3F, -p.v[2]), 9);
    uint32_t *words = &U32(out, tid[0]);
    words[0] += (uint32_t)nearest.face;
    words[1] += bits_of(nearest.distance);
    words[2] += (uint32_t)ahead.face;
    words[3] += bits_of(ahead.distance);
    words[4] += mark_of_items(wrp_mesh_query_box(mesh, p, moved(p, 0.5F)));
    words[5] += mark_of_mesh(mesh);
}

WRP_KERNEL(follow_handles, 1, (wrp_array, handles), (wrp_array, out)) {
    U32(out, tid[0]) += mark_of_mesh(WRP_AT(wrp_handle, handles, tid[0]));
}

WRP_KERNEL(rotate_handles, 1, (wrp_array, handles)) {
    wrp_handle first = WRP_AT(wrp_handle, handles, 0);
    for (int32_t i = 1; i < handles.shape[0]; i++) WRP_AT(wrp_handle, handles, i - 1) = WRP_AT(wrp_handle, handles, i);
    WRP_AT(wrp_handle, handles, handles.shape[0] - 1) = first;
}

WRP_KERNEL(search_bvh, 1, (wrp_handle, bvh), (wrp_array, from), (wrp_array, out)) {
    wrp_vec3 p = POINT(from, tid[0]);
    U32(out, tid[0]) += mark_of_items(wrp_bvh_query_box(bvh, p, moved(p, 0.5F))) +
                        3 * mark_of_items(wrp_bvh_query_ray(bvh, p, wrp_vec3_of(1, 0.5F, -p.v[0])));
}

WRP_KERNEL(search_grid, 1, (wrp_handle, grid), (wrp_array, from), (wrp_array, out)) {
    U32(out, tid[0]) += mark_of_items(wrp_hash_grid_query(grid, POINT(from, tid[0]), 1.25F));
}

typedef struct record {
    uint32_t tag;
    wrp_array words;
    uint32_t *word;
    wrp_handle mesh;
} record;

WRP_FUNCTION uint32_t mark_of_record(const record *r) {
    uint32_t mark = r->tag + mark_of_mesh(r->mesh) + (r->word ? scramble(*r->word) : 1);
    for (int32_t i = 0; i < r->words.shape[0]; i++) mark = scramble(mark) + U32(r->words, i);
    return scramble(mark) + (r->words.grad ? *(uint32_t *)r->words.grad : 1);
}

WRP_KERNEL(follow_records, 1, (wrp_array, records), (wrp_array, out)) {
    U32(out, tid[0]) += mark_of_record(&WRP_AT(record, records, tid[0]));
}

WRP_KERNEL(follow_directory, 1, (wrp_array, directory), (wrp_array, out)) {
    wrp_array records = WRP_AT(wrp_array, directory, tid[0]);
    for (int32_t i = 0; i < records.shape[0]; i++)
        U32(out, tid[0]) = 3 * U32(out, tid[0]) + mark_of_record(&WRP_AT(record, records, i));
}

/* It has one thread, since the records' arrays may overlap. */
WRP_KERNEL(write_through_records, 1, (wrp_array, records), (uint32_t, salt)) {
    for (int32_t i = 0; i < records.shape[0]; i++) {
        const record *r = &WRP_AT(record, records, i);
        for (int32_t k = 0; k < r->words.shape[0]; k++) U32(r->words, k) = scramble(U32(r->words, k) ^ salt);
        if (r->word) *r->word += r->tag;
    }
}

/* Word by word, since assigning a struct need not keep its padding. */
WRP_KERNEL(rotate_records, 1, (wrp_array, records)) {
    for (size_t k = 0; k < sizeof(record) / sizeof(uint64_t); k++) {
        uint64_t carried = (&WRP_AT(uint64_t, records, 0))[k];
        for (int32_t i = records.shape[0] - 1; i >= 0; i--) {
            uint64_t *word = &WRP_AT(uint64_t, records, i) + k, next = *word;
            *word = carried;
            carried = next;
        }
    }
}
