#include "oracle/support/npy.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum {
    MAGIC_SIZE = sizeof magic - 1,
    HEADER_ALIGNMENT = 64
};

typedef struct element {
    size_t size;      /* 0 for a record, whose size is then taken from the data */
    size_t swap_size; /* of each part whose bytes must be reversed, or 0 */
} element;

bool is_npy_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

npy_array npy_of_bytes(wrp_bytes data) {
    return (npy_array){.descr = "'|u1'", .type = WRP_U8, .version = 1, .rank = 1, .shape = {data.size}, .data = data};
}

/* The header is a Python dictionary. This finds the text after one of its own keys, not one nested in a value. */
static const char *value_of(const char *header, const char *key) {
    int depth = 0;
    for (const char *at = header; *at; at++) {
        depth += (strchr("{[(", *at) != NULL) - (strchr("}])", *at) != NULL);
        if (*at != '\'' && *at != '"') continue;
        const char *text = at + 1;
        if (!(at = strchr(text, *at))) return NULL;
        const char *colon = at + 1 + strspn(at + 1, " ");
        if (depth == 1 && *colon == ':' && (size_t)(at - text) == strlen(key) && strncmp(text, key, strlen(key)) == 0)
            return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

static wrp_type type_of(char kind, size_t size) {
    static const struct {
        char kind;
        wrp_type type;
    } known[] = {{'i', WRP_I8},  {'i', WRP_I16}, {'i', WRP_I32}, {'i', WRP_I64}, {'u', WRP_U16}, {'u', WRP_U32},
                 {'u', WRP_U64}, {'f', WRP_F16}, {'f', WRP_F32}, {'f', WRP_F64}, {'b', WRP_BOOL}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].kind == kind && wrp_type_size(known[i].type) == size) return known[i].type;
    return WRP_U8;
}

static const char *read_record_descr(pool *memory, const char *text, npy_array *array) {
    const char *end = text;
    for (int depth = 0; (depth += (*end == '[') - (*end == ']')); end++) {
        if (*end == '\'' || *end == '"') end = strchr(end + 1, *end);
        if (!end || !*end) return "its header is damaged";
    }
    array->descr = pool_copy(memory, text, (size_t)(end + 1 - text));
    array->type = WRP_U8;
    if (strstr(array->descr, "'|O")) return "it holds Python objects, not numbers";
    return strstr(array->descr, "'>") ? "it holds big-endian records; save them as little-endian" : NULL;
}

static const char *read_descr(pool *memory, const char *text, npy_array *array, element *item) {
    if (*text == '[') return read_record_descr(memory, text, array);
    if (strnlen(text, 4) < 4 || !strchr("'\"", text[0]) || !strchr("<>|=", text[1])) return "its header is damaged";
    char kind = text[2], *end;
    if (kind == 'O') return "it holds Python objects, not numbers";
    item->size = strtoul(text + 3, &end, 10);
    if (!strchr("biufcV", kind) || !isdigit((unsigned char)text[3]) || !item->size || *end != text[0])
        return "its element type is not a kind of number";
    if (text[1] == '>' && kind != 'V') item->swap_size = kind == 'c' ? item->size / 2 : item->size;
    array->descr = pool_format(memory, "'%c%c%zu'", text[1] == '|' ? '|' : '<', kind, item->size);
    array->type = type_of(kind, item->size);
    return NULL;
}

static const char *read_shape(const char *text, npy_array *array, size_t *count) {
    *count = 1;
    if (*text++ != '(') return "its shape is damaged";
    for (array->rank = 0; *(text += strspn(text, ", L")) != ')'; array->rank++) {
        char *end;
        if (!isdigit((unsigned char)*text) || array->rank == NPY_MOST_AXES) return "its shape is damaged";
        errno = 0;
        array->shape[array->rank] = strtoull(text, &end, 10);
        if (errno || __builtin_mul_overflow(*count, array->shape[array->rank], count)) return "its shape overflows";
        text = end;
    }
    return NULL;
}

/* Where the element that is index-th in C order lies in Fortran order. */
static size_t fortran_index(const npy_array *array, size_t index) {
    size_t result = 0;
    for (size_t axis = array->rank; axis--; index /= array->shape[axis])
        result = result * array->shape[axis] + index % array->shape[axis];
    return result;
}

static void normalise(pool *memory, npy_array *array, size_t count, element item, bool fortran) {
    const uint8_t *source = array->data.data;
    uint8_t *result = pool_take(memory, count, item.size);
    size_t part = item.swap_size ? item.swap_size : 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0, from = (fortran ? fortran_index(array, i) : i) * item.size; k < item.size; k++)
            result[i * item.size + k] = source[from + (k / part * part + part - 1 - k % part) % item.size];
    array->data.data = result;
}

static const char *split(pool *memory, wrp_bytes file, const char **header, wrp_bytes *data) {
    const uint8_t *bytes = file.data;
    if (file.size < MAGIC_SIZE + 2 || memcmp(bytes, magic, MAGIC_SIZE) != 0)
        return "it is not a NumPy .npy file; raw bytes need another extension";
    uint8_t version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3) return pool_format(memory, "its .npy version is %u, not 1 to 3", version);
    size_t header_at = MAGIC_SIZE + 2 + (version == 1 ? 2U : 4U), header_size = 0;
    if (file.size >= header_at) memcpy(&header_size, bytes + MAGIC_SIZE + 2, header_at - MAGIC_SIZE - 2);
    if (file.size < header_at + header_size) return "it is cut short inside its header";
    *header = pool_copy(memory, bytes + header_at, header_size);
    *data = (wrp_bytes){bytes + header_at + header_size, file.size - header_at - header_size};
    return NULL;
}

const char *npy_decode(pool *memory, wrp_bytes file, npy_array *array) {
    const char *header = "", *refusal = split(memory, file, &header, &array->data);
    if (refusal) return refusal;
    array->version = ((const uint8_t *)file.data)[MAGIC_SIZE];
    const char *descr = value_of(header, "descr"), *order = value_of(header, "fortran_order");
    const char *shape = value_of(header, "shape");
    if (!descr || !order || !shape) return "its header lacks descr, fortran_order or shape";
    bool fortran = strncmp(order, "True", 4) == 0;
    if (!fortran && strncmp(order, "False", 5) != 0) return "its fortran_order is neither True nor False";

    element item = {0};
    size_t count, size;
    if ((refusal = read_descr(memory, descr, array, &item)) || (refusal = read_shape(shape, array, &count)))
        return refusal;
    if (!item.size && count) item.size = array->data.size / count;
    if (__builtin_mul_overflow(count, item.size, &size)) return "its shape overflows";
    if (size != array->data.size)
        return pool_format(memory, "its shape needs %zu bytes of data, and it has %zu", size, array->data.size);
    if (size && (fortran || item.swap_size)) normalise(memory, array, count, item, fortran);
    return NULL;
}

const char *array_decode(pool *memory, const char *path, wrp_bytes file, npy_array *array) {
    *array = npy_of_bytes(file);
    return is_npy_path(path) ? npy_decode(memory, file, array) : NULL;
}

wrp_bytes npy_header(pool *memory, const npy_array *array) {
    const char *shape = "";
    for (size_t axis = 0; axis < array->rank; axis++)
        shape =
            pool_format(memory, "%s%s%zu%s", shape, axis ? ", " : "", array->shape[axis], array->rank == 1 ? "," : "");
    const char *fields =
        pool_format(memory, "{'descr': %s, 'fortran_order': False, 'shape': (%s), }", array->descr, shape);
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
