#include "engine/ops/object_state.h"

#include "wrp_kernel.h"

static uint32_t word_at(const uint8_t *words, size_t index) {
    uint32_t word;
    memcpy(&word, words + index * sizeof word, sizeof word);
    return word;
}

uint64_t wrp_object_state_size(const wrp_object_shape *shape, uint32_t count) {
    if (shape->type == WRP_OBJECT_HASH_GRID) return sizeof count + sizeof(float) + (uint64_t)count * WRP_POINT_SIZE;
    return sizeof count + shape->item_count * (sizeof(int32_t) + sizeof(wrp_box)) +
           count * (sizeof(uint32_t) + (shape->winding ? sizeof(wrp_winding_record) : 0)) +
           (shape->type == WRP_OBJECT_MESH ? sizeof(float) : 0);
}

wrp_object_state wrp_object_state_parts(const wrp_object_shape *shape, const void *bytes) {
    wrp_object_state parts = {.count = word_at(bytes, 0)};
    uint8_t *rest = (uint8_t *)bytes + sizeof parts.count;
    if (shape->type == WRP_OBJECT_HASH_GRID) {
        parts.cell_width = rest;
        parts.points = rest + sizeof(float);
        return parts;
    }
    parts.items = rest;
    parts.splits = parts.items + shape->item_count * sizeof(int32_t);
    parts.lowers = parts.splits + parts.count * sizeof(uint32_t);
    parts.uppers = parts.lowers + shape->item_count * sizeof(wrp_vec3);
    if (shape->type == WRP_OBJECT_MESH) parts.mean_edge = parts.uppers + shape->item_count * sizeof(wrp_vec3);
    if (shape->winding) parts.winding = parts.mean_edge + sizeof(float);
    return parts;
}

static wrp_status check_items(const uint8_t *items, uint32_t count, const wrp_allocator *allocator, wrp_error *err) {
    bool *is_listed = wrp_block_create_zero(allocator, count);
    if (!is_listed) return WRP_FAIL_NO_MEMORY(err, "an object");
    uint32_t at = 0;
    for (; at < count && word_at(items, at) < count && !is_listed[word_at(items, at)]; at++)
        is_listed[word_at(items, at)] = true;
    wrp_block_destroy(allocator, is_listed, count);
    if (at == count) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "its tree lists item %" PRIu32 " twice, or has no such item",
                    word_at(items, at));
}

static wrp_status check_node(const wrp_object_state *parts, uint32_t *node, uint32_t first, uint32_t end, int depth,
                             wrp_error *err) {
    if (*node == parts->count)
        return WRP_FAIL(err, WRP_MALFORMED, "its tree needs more than its %" PRIu32 " nodes", parts->count);
    uint32_t split = word_at(parts->splits, (*node)++);
    if (!split) return WRP_OK;
    if (split <= first || split >= end)
        return WRP_FAIL(err, WRP_MALFORMED, "node %" PRIu32 " splits items %" PRIu32 " to %" PRIu32 " at %" PRIu32,
                        *node - 1, first, end, split);
    if (depth + 1 == WRP_TREE_DEPTH) return WRP_FAIL(err, WRP_MALFORMED, "its tree has over %d levels", WRP_TREE_DEPTH);
    WRP_TRY(check_node(parts, node, first, split, depth + 1, err));
    return check_node(parts, node, split, end, depth + 1, err);
}

wrp_status wrp_object_state_check(const wrp_object_shape *shape, wrp_bytes state, const wrp_allocator *allocator,
                                  wrp_error *err) {
    if (state.size < sizeof(uint32_t) || state.size != wrp_object_state_size(shape, word_at(state.data, 0)))
        return WRP_FAIL(err, WRP_MALFORMED, "its state of %zu bytes does not go with its counts", state.size);
    wrp_object_state parts = wrp_object_state_parts(shape, state.data);
    if (shape->type == WRP_OBJECT_HASH_GRID) {
        if (parts.count > shape->item_count)
            return WRP_FAIL(err, WRP_MALFORMED, "it holds %" PRIu32 " points, and its capacity is %" PRIu32,
                            parts.count, shape->item_count);
        return wrp_cell_width_check(wrp_f32_of_bits(word_at(parts.cell_width, 0)), WRP_MALFORMED, err);
    }
    uint32_t node = 0;
    WRP_TRY(check_items(parts.items, shape->item_count, allocator, err));
    WRP_TRY(check_node(&parts, &node, 0, shape->item_count, 0, err));
    if (node == parts.count) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "its tree uses %" PRIu32 " of its %" PRIu32 " nodes", node, parts.count);
}
