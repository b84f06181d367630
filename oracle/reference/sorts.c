/* Sorts, by qsort with the original position as the last word. */
#include "oracle/reference/model.h"
#include "oracle/support/isolate.h"

#include <stdlib.h>
#include <string.h>

typedef struct pair {
    uint64_t order, position, key, value;
} pair;

typedef struct sorted_array {
    uint8_t *bytes;
    size_t item_size;
} sorted_array;

static sorted_array array_of(const model *m, const wrp_view *view, uint64_t count, const char *name) {
    uint8_t *bytes = model_array(m, view, (int64_t)(2 * count * view->lanes), name);
    size_t item_size = count ? span_size(view) / (uint64_t)model_length(view) : 4;
    if (item_size != 4 && item_size != 8) bad_workload("an element of %s must have 4 or 8 bytes", name);
    return (sorted_array){bytes, item_size};
}

/* A key's place among all the bit patterns of its type. */
static uint64_t rank_of(uint64_t bits, wrp_type type, size_t size) {
    uint64_t half = size == 4 ? UINT64_C(0x80000000) : UINT64_C(0x8000000000000000);
    if (type == WRP_U32 || type == WRP_U64) return bits;
    if (bits < half) return half + bits;
    return type == WRP_I32 || type == WRP_I64 ? bits - half : half - 1 - (bits - half);
}

static int compare(const void *left, const void *right) {
    const pair *a = left, *b = right;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void sort_part(model *m, const wrp_radix_sort_desc *call, uint64_t first, uint64_t count) {
    sorted_array keys = array_of(m, &call->keys, call->count, "keys"),
                 values = array_of(m, &call->values, call->count, "values");
    uint64_t high_bit = call->high_bit ? call->high_bit : 8 * keys.item_size;
    if (!count || call->low_bit >= high_bit) return;
    pool memory = {0};
    pair *pairs = pool_take(&memory, count, sizeof *pairs);
    for (uint64_t i = 0; i < count; i++) {
        memcpy(&pairs[i].key, keys.bytes + (first + i) * keys.item_size, keys.item_size);
        memcpy(&pairs[i].value, values.bytes + (first + i) * values.item_size, values.item_size);
        uint64_t rank = rank_of(pairs[i].key, call->keys.type, keys.item_size);
        for (uint64_t bit = call->low_bit; bit < high_bit && bit < 64; bit++)
            pairs[i].order |= rank & UINT64_C(1) << bit;
        pairs[i].position = i;
    }
    qsort(pairs, count, sizeof *pairs, compare);
    for (uint64_t i = 0; i < count; i++) {
        memcpy(keys.bytes + (first + i) * keys.item_size, &pairs[i].key, keys.item_size);
        memcpy(values.bytes + (first + i) * values.item_size, &pairs[i].value, values.item_size);
    }
    model_leave_unspecified(m, keys.bytes + (call->count + first) * keys.item_size, count * keys.item_size);
    model_leave_unspecified(m, values.bytes + (call->count + first) * values.item_size, count * values.item_size);
    pool_free(&memory);
}

static bool overlap(const model *m, const wrp_radix_sort_desc *call) {
    sorted_array keys = array_of(m, &call->keys, call->count, "keys"),
                 values = array_of(m, &call->values, call->count, "values");
    uintptr_t a = (uintptr_t)keys.bytes, b = (uintptr_t)values.bytes;
    if (a == b && keys.item_size == values.item_size) return false;
    return a < b + 2 * call->count * values.item_size && b < a + 2 * call->count * keys.item_size;
}

wrp_status model_radix_sort(model *m, const wrp_radix_sort_desc *call) {
    m->work_done += call->count;
    if ((!call->high_bit || call->low_bit < call->high_bit) && overlap(m, call)) return WRP_RUN_FAILED;
    sort_part(m, call, 0, call->count);
    return WRP_OK;
}

wrp_status model_segmented_sort(model *m, const wrp_segmented_sort_desc *call) {
    int64_t segments = call->count ? model_scalars(&call->starts) : 0;
    const int32_t *starts = model_array(m, &call->starts, segments, "starts"),
                  *ends = model_array(m, &call->ends, segments, "ends");
    m->work_done += (uint64_t)segments;
    for (int64_t s = 0; s < segments; s++)
        if (starts[s] < ends[s] && (starts[s] < 0 || (uint64_t)ends[s] > call->count)) return WRP_RUN_FAILED;
    wrp_radix_sort_desc whole = {.keys = call->keys, .values = call->values, .count = call->count};
    if (segments && overlap(m, &whole)) return WRP_RUN_FAILED;
    for (int64_t s = 0; s < segments; s++)
        if (starts[s] < ends[s]) sort_part(m, &whole, (uint64_t)starts[s], (uint64_t)(ends[s] - starts[s]));
    return WRP_OK;
}
