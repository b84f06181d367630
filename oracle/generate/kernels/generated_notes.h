/* What the kernels of generated workloads share. Each note_* function adds what it is shown to the words from `at` on,
 * and returns the word after them. No address is noted, since addresses differ between modes. */
#ifndef GENERATED_NOTES_H
#define GENERATED_NOTES_H

#include "wrp_workload.h"

#include <string.h>

#define U32(array, ...) WRP_AT(uint32_t, array, __VA_ARGS__)
/* Hundreds of kernels call these, and would take long to compile with a copy each. */
#define SHARED static __attribute__((noinline, unused))
#define VECTOR(bits, lanes)      \
    typedef struct {             \
        uint##bits##_t v[lanes]; \
    } u##bits##x##lanes

VECTOR(8, 2);
VECTOR(8, 3);
VECTOR(8, 4);
VECTOR(8, 8);
VECTOR(16, 2);
VECTOR(16, 3);
VECTOR(16, 4);
VECTOR(32, 2);
VECTOR(32, 3);
VECTOR(32, 4);
VECTOR(32, 9);
VECTOR(64, 2);
VECTOR(64, 3);

#define ALIGNED(size)                               \
    typedef struct __attribute__((aligned(size))) { \
        uint8_t v[size];                            \
    } aligned_##size

ALIGNED(16);
ALIGNED(32);
ALIGNED(64);

/* One to one, so that no difference is lost in it. */
WRP_FUNCTION uint32_t scramble(uint32_t word) {
    word = (word ^ word >> 15) * 0x2c1b3c6dU + 1;
    return word ^ word >> 13;
}

WRP_FUNCTION uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

WRP_FUNCTION uint32_t mark_of_thread(const int32_t *tid, int rank, uint32_t salt) {
    for (int axis = 0; axis < rank; axis++) salt = scramble(salt) + (uint32_t)tid[axis];
    return scramble(salt);
}

WRP_FUNCTION uint32_t mark_of_mesh(wrp_handle mesh) {
    return mesh ? bits_of(wrp_mesh_triangle(mesh, 0).corners[1].v[0]) + bits_of(wrp_mesh_velocity(mesh, 0).v[2]) : 1;
}

/* NULL in all threads but those at the origin, which go on to note the arguments. */
SHARED uint32_t *note_thread(uint32_t *at, const int32_t *tid, int rank, uint32_t salt) {
    WRP_ATOMIC_ADD(*at, mark_of_thread(tid, rank, salt));
    for (int axis = 0; axis < rank; axis++)
        if (tid[axis]) return NULL;
    return at + 1;
}

SHARED uint32_t *note_value(uint32_t *at, const void *value, size_t size) {
    for (size_t i = 0; i < size; i++) WRP_ATOMIC_ADD(at[i / 4], (uint32_t)((const uint8_t *)value)[i] << 8 * (i % 4));
    return at + (size + 3) / 4;
}

WRP_FUNCTION uint32_t mark_of_ends(wrp_array array, void *data) {
    int32_t last[4] = {0, 0, 0, 0};
    for (int axis = 0; axis < array.rank; axis++) last[axis] = array.shape[axis] - 1;
    array.data = data;
    return data ? scramble(U32(array, 0)) + U32(array, last[0], last[1], last[2], last[3]) : 0;
}

SHARED uint32_t *note_array(uint32_t *at, const wrp_array *array) {
    uint32_t rest[4] = {array->rank, array->flags, mark_of_ends(*array, array->data),
                        mark_of_ends(*array, array->grad)};
    at = note_value(at, array->shape, sizeof array->shape);
    at = note_value(at, array->strides, sizeof array->strides);
    return note_value(at, rest, sizeof rest);
}

SHARED uint32_t *note_indexed(uint32_t *at, const wrp_indexed_array *indexed) {
    int32_t last[4] = {0, 0, 0, 0};
    for (int axis = 0; axis < indexed->array.rank; axis++) last[axis] = indexed->shape[axis] - 1;
    uint32_t ends = scramble(WRP_INDEXED_AT(uint32_t, *indexed, 0)) +
                    WRP_INDEXED_AT(uint32_t, *indexed, last[0], last[1], last[2], last[3]);
    at = note_array(at, &indexed->array);
    at = note_value(at, indexed->shape, sizeof indexed->shape);
    return note_value(at, &ends, sizeof ends);
}

SHARED uint32_t *note_handle(uint32_t *at, const wrp_handle *mesh) {
    WRP_ATOMIC_ADD(*at, mark_of_mesh(*mesh));
    return at + 1;
}

#endif
