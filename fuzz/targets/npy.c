/* The input is a .npy file. It is refused in words that are fit to print, or it is an array with exactly the bytes that
 * its shape says, which reads back the same however it is then written. */
#include "oracle/support/npy.h"
#include "fuzz/support/messages.h"

#include <stdlib.h>

static size_t element_count(const npy_array *array) {
    size_t count = 1;
    for (size_t axis = 0; axis < array->rank; axis++)
        if (!array->shape[axis]) return 0;
    for (size_t axis = 0; axis < array->rank; axis++)
        FUZZ_REQUIRE(!__builtin_mul_overflow(count, array->shape[axis], &count), "its shape overflows");
    return count;
}

/* Order and byte order only move bytes about, so the array has those at the end of the file. */
static void require_bytes_of(wrp_bytes file, const npy_array *array) {
    size_t size;
    FUZZ_REQUIRE(array->rank <= NPY_MOST_AXES &&
                     !__builtin_mul_overflow(element_count(array), array->item_size, &size) &&
                     size == array->data.size && size < file.size,
                 "it has %zu bytes, and its shape says otherwise", array->data.size);
    FUZZ_REQUIRE(array->item_size % wrp_type_size(array->type) == 0, "its elements are not made of its type");
    const uint8_t *ours = array->data.data, *theirs = (const uint8_t *)file.data + file.size - size;
    ptrdiff_t surplus[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < size; i++) surplus[ours[i]]++, surplus[theirs[i]]--;
    for (size_t i = 0; i < size; i++) FUZZ_REQUIRE(!surplus[ours[i]], "it has bytes that the file has not");
}

static uint8_t *joined(pool *memory, wrp_bytes header, wrp_bytes data) {
    uint8_t *file = memcpy(pool_take(memory, header.size + data.size, 1), header.data, header.size);
    if (data.size) memcpy(file + header.size, data.data, data.size);
    return file;
}

static void require_reads_as(pool *memory, wrp_bytes file, const npy_array *want, const char *how) {
    npy_array got;
    const char *refusal = npy_decode(memory, file, &got);
    FUZZ_REQUIRE(!refusal, "written %s, it is refused: %s", how, refusal);
    /* After the quote and the byte order, for which NumPy takes '<', '=' and '|' alike. */
    FUZZ_REQUIRE(strcmp(got.descr + 2, want->descr + 2) == 0 && got.type == want->type &&
                     got.item_size == want->item_size,
                 "written %s, it has another element", how);
    FUZZ_REQUIRE(got.rank == want->rank && memcmp(got.shape, want->shape, got.rank * sizeof *got.shape) == 0,
                 "written %s, it has another shape", how);
    FUZZ_REQUIRE(got.data.size == want->data.size && memcmp(got.data.data, want->data.data, got.data.size) == 0,
                 "written %s, it has other contents", how);
}

/* In Fortran order the first index counts fastest. This walks C order, and keeps that place as it goes. */
static void lay_in_fortran_order(const npy_array *array, uint8_t *out) {
    size_t index[NPY_MOST_AXES] = {0}, strides[NPY_MOST_AXES], place = 0;
    for (size_t axis = 0; axis < array->rank; axis++)
        strides[axis] = axis ? strides[axis - 1] * array->shape[axis - 1] : array->item_size;
    for (size_t at = 0; at < array->data.size; at += array->item_size) {
        memcpy(out + place, (const uint8_t *)array->data.data + at, array->item_size);
        for (size_t axis = array->rank; axis--; index[axis] = 0) {
            place += strides[axis];
            if (++index[axis] < array->shape[axis]) break;
            place -= strides[axis] * array->shape[axis];
        }
    }
}

static void swap_each(uint8_t *bytes, size_t size, size_t width) {
    for (uint8_t *scalar = bytes; scalar < bytes + size; scalar += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            uint8_t byte = scalar[low];
            scalar[low] = scalar[high];
            scalar[high] = byte;
        }
    }
}

static void require_round_trips(pool *memory, const npy_array *array) {
    wrp_bytes header = npy_header(memory, array);
    size_t size = header.size + array->data.size;
    uint8_t *file = joined(memory, header, array->data), *data = file + header.size;
    FUZZ_REQUIRE(header.size % 64 == 0, "a header of %zu bytes leaves the data unaligned", header.size);
    require_reads_as(memory, (wrp_bytes){file, size}, array, "plainly");
    FUZZ_REQUIRE(npy_decode(memory, (wrp_bytes){file, size - 1}, &(npy_array){0}), "it is accepted cut short");
    /* A record's field names could hold the words that are replaced below. */
    if (array->kind == 'V') return;

    memcpy(memmem(file, header.size, "False", 5), (char[]){'T', 'r', 'u', 'e', ' '}, 5);
    lay_in_fortran_order(array, data);
    require_reads_as(memory, (wrp_bytes){file, size}, array, "in Fortran order");
    if (array->item_size == 1) return;
    ((char *)memmem(file, header.size, array->descr, strlen(array->descr)))[1] = '>';
    swap_each(data, array->data.size, array->kind == 'c' ? array->item_size / 2 : array->item_size);
    require_reads_as(memory, (wrp_bytes){file, size}, array, "big-endian");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pool memory = {0};
    npy_array array;
    const char *refusal = npy_decode(&memory, (wrp_bytes){data, size}, &array);
    if (refusal) {
        require_one_line(refusal);
    } else {
        require_bytes_of((wrp_bytes){data, size}, &array);
        require_one_line(npy_type_text(&memory, &array));
        require_round_trips(&memory, &array);
    }
    pool_free(&memory);
    return 0;
}
