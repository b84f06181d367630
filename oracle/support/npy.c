#include "oracle/support/npy.h"

#include "oracle/support/disk.h"
#include "oracle/support/npy_dictionary.h"

#include <string.h>
#include <sys/param.h>

static const char magic[] = "\x93NUMPY";
enum {
    MAGIC_SIZE = sizeof magic - 1,
    HEADER_ALIGNMENT = 64
};

static const struct {
    char kind;
    wrp_type type;
} known_types[] = {{'i', WRP_I8},  {'i', WRP_I16}, {'i', WRP_I32}, {'i', WRP_I64}, {'u', WRP_U8},  {'u', WRP_U16},
                   {'u', WRP_U32}, {'u', WRP_U64}, {'f', WRP_F16}, {'f', WRP_F32}, {'f', WRP_F64}, {'b', WRP_BOOL}};

bool is_npy_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

npy_array npy_of_bytes(wrp_bytes data) {
    return (npy_array){
        .descr = "'|u1'", .item_size = 1, .type = WRP_U8, .version = 1, .rank = 1, .shape = {data.size}, .data = data};
}

npy_array npy_of_type(pool *memory, wrp_type type) {
    npy_array array = {.item_size = wrp_type_size(type), .type = type == WRP_BF16 ? WRP_U16 : type, .version = 1};
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (known_types[i].type == array.type) array.kind = known_types[i].kind;
    array.descr = pool_format(memory, "'%c%c%zu'", array.item_size == 1 ? '|' : '<', array.kind, array.item_size);
    return array;
}

static wrp_type type_of(char kind, size_t size) {
    if (kind == 'c') return type_of('f', size / 2);
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (known_types[i].kind == kind && wrp_type_size(known_types[i].type) == size) return known_types[i].type;
    return WRP_U8;
}

const char *npy_type_text(pool *memory, const npy_array *array) {
    if (array->kind == 'b') return "bool";
    if (array->kind == 'V') return pool_format(memory, "%zu-byte records", array->item_size);
    const char *family = array->kind == 'c'   ? "complex"
                         : array->kind == 'f' ? "float"
                         : array->kind == 'i' ? "int"
                                              : "uint";
    return pool_format(memory, "%s%zu", family, 8 * array->item_size);
}

const char *npy_shape_text(pool *memory, const npy_array *array) {
    const char *axes = "";
    for (size_t axis = 0; axis < array->rank; axis++)
        axes = pool_format(memory, "%s%s%zu", axes, axis ? ", " : "", array->shape[axis]);
    return pool_format(memory, "(%s%s)", axes, array->rank == 1 ? "," : "");
}

/* Where the element that is index-th in C order lies in Fortran order. */
static size_t fortran_index(const npy_array *array, size_t index) {
    size_t result = 0;
    for (size_t axis = array->rank; axis--; index /= array->shape[axis])
        result = result * array->shape[axis] + index % array->shape[axis];
    return result;
}

static void reverse(uint8_t *bytes, size_t size) {
    for (uint8_t *last = bytes + size - 1; bytes < last; bytes++, last--) {
        uint8_t first = *bytes;
        *bytes = *last;
        *last = first;
    }
}

static void make_little_endian(uint8_t *item, const npy_layout *layout, size_t count) {
    for (; count--; item += layout->size) {
        for (size_t at = 0; layout->swap_size && at < layout->size; at += layout->swap_size)
            reverse(item + at, layout->swap_size);
        EACH (field, layout->big_endian_fields) make_little_endian(item + field->offset, field, field->repeats);
    }
}

static void normalise(pool *memory, npy_array *array, const npy_storage *storage) {
    const uint8_t *source = array->data.data;
    size_t size = array->item_size;
    uint8_t *result = pool_copy(memory, source, array->data.size);
    for (size_t i = 0; storage->is_fortran && i < storage->count; i++)
        memcpy(result + i * size, source + fortran_index(array, i) * size, size);
    if (npy_is_big_endian(&storage->element)) make_little_endian(result, &storage->element, storage->count);
    array->data.data = result;
}

static const char *check_magic(wrp_bytes file) {
    if (!file.size) return "it is empty";
    if (is_lfs_pointer(file)) return LFS_POINTER_ADVICE;
    if (starts_with(file, "PK\3\4") || starts_with(file, "PK\5\6"))
        return "it is a zip archive, as numpy.savez writes; save the one array with numpy.save";
    if (memcmp(file.data, magic, MIN(file.size, MAGIC_SIZE)) != 0)
        return "it is not a NumPy .npy file; raw bytes need another extension";
    return NULL;
}

static const char *split(pool *memory, wrp_bytes file, wrp_bytes *header, npy_array *array) {
    static const char cut_short[] = "it is cut short inside its header";
    const uint8_t *bytes = file.data;
    if (file.size < MAGIC_SIZE + 2) return cut_short;
    uint8_t major = bytes[MAGIC_SIZE], minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor)
        return pool_format(memory, "its .npy version is %u.%u, not 1.0, 2.0 or 3.0", major, minor);
    size_t header_at = MAGIC_SIZE + 2 + (major == 1 ? 2U : 4U), header_size = 0;
    if (file.size >= header_at) memcpy(&header_size, bytes + MAGIC_SIZE + 2, header_at - MAGIC_SIZE - 2);
    if (file.size < header_at + header_size) return cut_short;
    *header = (wrp_bytes){bytes + header_at, header_size};
    array->version = major;
    array->data = (wrp_bytes){bytes + header_at + header_size, file.size - header_at - header_size};
    return NULL;
}

const char *npy_decode(pool *memory, wrp_bytes file, npy_array *array) {
    wrp_bytes header = {0};
    npy_storage storage = {0};
    const char *refusal = check_magic(file);
    if (!refusal) refusal = split(memory, file, &header, array);
    if (!refusal) refusal = npy_read_dictionary(memory, header, array, &storage);
    if (refusal) return refusal;
    array->type = type_of(array->kind, array->item_size);

    size_t size;
    if (__builtin_mul_overflow(storage.count, array->item_size, &size)) return "its shape overflows";
    if (size != array->data.size)
        return pool_format(memory, "%s: its shape needs %zu bytes of data, and it has %zu",
                           size > array->data.size ? "it is cut short" : "bytes follow its data", size,
                           array->data.size);
    if (size && (storage.is_fortran || npy_is_big_endian(&storage.element))) normalise(memory, array, &storage);
    return NULL;
}

const char *array_decode(pool *memory, const char *path, wrp_bytes file, npy_array *array) {
    *array = npy_of_bytes(file);
    if (is_npy_path(path)) return npy_decode(memory, file, array);
    return is_lfs_pointer(file) ? LFS_POINTER_ADVICE : NULL;
}

wrp_bytes npy_header(pool *memory, const npy_array *array) {
    const char *fields = pool_format(memory, "{'descr': %s, 'fortran_order': False, 'shape': %s, }", array->descr,
                                     npy_shape_text(memory, array));
    size_t length_size = array->version == 1 && strlen(fields) + HEADER_ALIGNMENT <= UINT16_MAX ? 2 : 4;
    size_t front = MAGIC_SIZE + 2 + length_size;
    size_t size = (front + strlen(fields)) / HEADER_ALIGNMENT * HEADER_ALIGNMENT + HEADER_ALIGNMENT;
    size_t length = size - front;
    char *header = pool_format(memory, "%s%*s%-*s\n", magic, (int)(front - MAGIC_SIZE), "", (int)length - 1, fields);
    header[MAGIC_SIZE] = (char)(array->version == 3 ? 3 : length_size / 2);
    header[MAGIC_SIZE + 1] = 0;
    memcpy(header + MAGIC_SIZE + 2, &length, length_size);
    return (wrp_bytes){header, size};
}
