#include "oracle/support/npy_dictionary.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_RECORD = 32
};

/* It keeps the first refusal, and from then on matches nothing. */
typedef struct parser {
    pool *memory;
    char *start, *at; /* in a copy, where each '>' of a type becomes '<' */
    const char *refusal;
} parser;

static void refuse(parser *p, const char *why) {
    if (!p->refusal) p->refusal = why;
}

static void refuse_for_want_of(parser *p, const char *wanted) {
    if (p->refusal) return;
    p->refusal = pool_format(p->memory, "its header is damaged: its byte %td is not %s", p->at - p->start, wanted);
}

static void skip_spaces(parser *p) {
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *word) {
    skip_spaces(p);
    if (p->refusal || strncmp(p->at, word, strlen(word)) != 0) return false;
    p->at += strlen(word);
    return true;
}

static void require(parser *p, const char *word) {
    if (!take(p, word)) refuse_for_want_of(p, pool_format(p->memory, "'%s'", word));
}

/* Steps to the next item of a list that ends with `close`, which a comma may come before. */
static bool has_next(parser *p, const char *close, bool is_first) {
    if (is_first || take(p, ",")) return !take(p, close) && !p->refusal;
    require(p, close);
    return false;
}

/* What is between the quotes, with its escapes as they are. */
static char *read_string(parser *p, size_t *size) {
    take(p, "u"); /* from Python 2 */
    char quote = *p->at, *text = p->at + 1;
    *size = 0;
    if (quote != '\'' && quote != '"') refuse_for_want_of(p, "a quote");
    if (p->refusal) return p->at;
    for (p->at = text; *p->at && *p->at != quote; p->at++) p->at += p->at[0] == '\\' && p->at[1];
    *size = (size_t)(p->at - text);
    require(p, (char[]){quote, '\0'});
    return text;
}

static size_t product(parser *p, size_t a, size_t b) {
    size_t result;
    if (__builtin_mul_overflow(a, b, &result)) refuse(p, "its shape overflows");
    return result;
}

/* Returns the number of elements. */
static size_t read_shape(parser *p, size_t shape[NPY_MOST_AXES], size_t *rank) {
    size_t count = 1;
    if (!take(p, "(")) refuse(p, "its shape is damaged");
    for (*rank = 0; has_next(p, ")", !*rank); ++*rank) {
        if (!isdigit((unsigned char)*p->at)) refuse(p, "its shape is damaged");
        if (*rank == NPY_MOST_AXES) refuse(p, "its shape has more axes than NumPy allows");
        if (p->refusal) break;
        errno = 0;
        shape[*rank] = strtoull(p->at, &p->at, 10);
        if (errno) refuse(p, "its shape overflows");
        take(p, "L"); /* from Python 2 */
        count = product(p, count, shape[*rank]);
    }
    return count;
}

static const char *why_no_number(char kind) {
    if (kind == 'O') return "it holds Python objects, not numbers";
    if (kind == 'U' || kind == 'S') return "it holds strings, not numbers";
    if (kind == 'M' || kind == 'm') return "it holds dates or durations, not numbers; save its view as int64";
    return NULL;
}

static bool is_known_size(char kind, size_t size) {
    bool is_power_of_two = size && !(size & (size - 1));
    if (kind == 'b') return size == 1;
    if (kind == 'i' || kind == 'u') return is_power_of_two && size <= 8;
    if (kind == 'f') return is_power_of_two && size >= 2 && size <= 16;
    if (kind == 'c') return is_power_of_two && size >= 8 && size <= 32;
    return kind == 'V' && size < SIZE_MAX;
}

/* Such as '<f4'. Returns its kind. */
static char read_scalar_type(parser *p, npy_layout *layout) {
    size_t length;
    char *text = read_string(p, &length), *end = NULL, kind = '\0';
    if (p->refusal) return kind;
    if (length >= 2 && strchr("<>|=", text[0])) kind = text[1];
    if (kind && isdigit((unsigned char)text[2])) layout->size = strtoull(text + 2, &end, 10);
    refuse(p, why_no_number(kind));
    if (end != text + length || !is_known_size(kind, layout->size))
        refuse(p, "its element type is not a kind of number that NumPy saves");
    if (text[0] != '>') return kind;
    text[0] = '<';
    if (kind != 'V') layout->swap_size = kind == 'c' ? layout->size / 2 : layout->size;
    return kind;
}

static char read_type(parser *p, npy_layout *layout, int depth);

/* (name, type) or (name, type, shape), where the name may be (title, name). Padding is a field with no name. */
static npy_layout read_field(parser *p, int depth) {
    npy_layout field;
    size_t unused, shape[NPY_MOST_AXES];
    require(p, "(");
    if (take(p, "("))
        for (bool is_first = true; has_next(p, ")", is_first); is_first = false) read_string(p, &unused);
    else
        read_string(p, &unused);
    require(p, ",");
    read_type(p, &field, depth + 1);
    if (!has_next(p, ")", false)) return field;
    field.repeats = read_shape(p, shape, &unused);
    take(p, ",");
    require(p, ")");
    return field;
}

static char read_type(parser *p, npy_layout *layout, int depth) {
    *layout = (npy_layout){.repeats = 1};
    if (!take(p, "[")) return read_scalar_type(p, layout);
    if (depth == DEEPEST_RECORD) refuse(p, pool_format(p->memory, "its records nest over %d deep", DEEPEST_RECORD));
    for (bool is_first = true; has_next(p, "]", is_first); is_first = false) {
        npy_layout field = read_field(p, depth);
        field.offset = layout->size;
        if (npy_is_big_endian(&field)) *APPEND(p->memory, layout->big_endian_fields) = field;
        if (__builtin_add_overflow(layout->size, product(p, field.size, field.repeats), &layout->size))
            refuse(p, "the size of its records overflows");
    }
    return 'V';
}

static void read_descr(parser *p, npy_array *array, npy_storage *storage) {
    skip_spaces(p);
    const char *text = p->at + (*p->at == 'u');
    array->kind = read_type(p, &storage->element, 0);
    array->item_size = storage->element.size;
    array->descr = pool_copy(p->memory, text, (size_t)(p->at - text));
}

static void read_order(parser *p, npy_array *array, npy_storage *storage) {
    (void)array;
    storage->is_fortran = take(p, "True");
    if (!storage->is_fortran && !take(p, "False")) refuse(p, "its fortran_order is neither True nor False");
}

static void read_array_shape(parser *p, npy_array *array, npy_storage *storage) {
    storage->count = read_shape(p, array->shape, &array->rank);
}

const char *npy_read_dictionary(pool *memory, wrp_bytes header, npy_array *array, npy_storage *storage) {
    struct {
        const char *key;
        void (*read)(parser *, npy_array *, npy_storage *);
        bool is_read;
    } entries[] = {
        {"descr", read_descr, false}, {"fortran_order", read_order, false}, {"shape", read_array_shape, false}};
    char *copy = pool_copy(memory, header.data, header.size);
    parser *p = &(parser){.memory = memory, .start = copy, .at = copy};
    require(p, "{");
    for (bool is_first = true; has_next(p, "}", is_first); is_first = false) {
        size_t size, i = 0;
        const char *text = read_string(p, &size), *key = pool_copy(memory, text, size);
        require(p, ":");
        if (p->refusal) break;
        while (i < COUNT_OF(entries) && strcmp(entries[i].key, key) != 0) i++;
        if (i == COUNT_OF(entries) || entries[i].is_read)
            return "its header has more than one each of descr, fortran_order and shape";
        entries[i].read(p, array, storage);
        entries[i].is_read = true;
    }
    skip_spaces(p);
    if (p->at != copy + header.size) refuse_for_want_of(p, "padding");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (!entries[i].is_read) refuse(p, pool_format(memory, "its header lacks %s", entries[i].key));
    return p->refusal;
}
