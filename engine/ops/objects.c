#include "engine/ops/objects.h"

const wrp_object_kind wrp_object_kinds[WRP_OBJECT_TYPES] = {
    [WRP_OBJECT_MESH] = {"mesh", true, {"positions", "indices", "velocities"}},
    [WRP_OBJECT_BVH] = {"BVH", false, {"lowers", "uppers"}},
    [WRP_OBJECT_HASH_GRID] = {"hash grid", false, {NULL}},
};

wrp_status wrp_object_must_be(const wrp_object_entry *object, wrp_object_type type, wrp_error *err) {
    if (object->shape.type == type) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "the object is a %s, not a %s", wrp_object_kinds[object->shape.type].name,
                    wrp_object_kinds[type].name);
}

wrp_status wrp_mesh_check_indices(const wrp_object_shape *mesh, const void *indices, uint64_t first, uint64_t count,
                                  wrp_status status, wrp_error *err) {
    for (uint64_t i = 0; i < count; i++) {
        uint32_t vertex;
        memcpy(&vertex, (const uint8_t *)indices + i * sizeof vertex, sizeof vertex);
        if (vertex >= mesh->vertex_count)
            return WRP_FAIL(err, status, "mesh indices[%" PRIu64 "] is %" PRId32 ", and there are %" PRIu32 " vertices",
                            first + i, (int32_t)vertex, mesh->vertex_count);
    }
    return WRP_OK;
}

wrp_status wrp_slot_visit(const wrp_program *program, const wrp_handle_slot *slot, wrp_ref start, uint64_t size,
                          wrp_handle_visitor visit, void *user, wrp_error *err) {
    if (slot->first.region != start.region || !size) return WRP_OK;
    uint64_t region_size = program->regions.items[start.region].size, at = slot->first.offset;
    /* Offsets and sizes are below 2^63, and a step past the region is cut down to it, so nothing here wraps. */
    uint64_t step = slot->step && slot->step < region_size ? slot->step : region_size;
    if (!wrp_fits(at, sizeof(uint64_t), region_size)) return WRP_OK;
    if (at + sizeof(uint64_t) <= start.offset) at += ((start.offset - at - sizeof(uint64_t)) / step + 1) * step;
    for (; at < start.offset + size && wrp_fits(at, sizeof(uint64_t), region_size); at += step)
        WRP_TRY(visit(user, (wrp_ref){start.region, at}, err));
    return WRP_OK;
}

wrp_status wrp_slots_visit_all(const wrp_program *program, wrp_handle_visitor visit, void *user, wrp_error *err) {
    WRP_EACH (slot, program->slots)
        WRP_TRY(wrp_slot_visit(program, slot, (wrp_ref){slot->first.region, 0},
                               program->regions.items[slot->first.region].size, visit, user, err));
    return WRP_OK;
}

typedef struct fill {
    wrp_ref dst;
    uint64_t size;
    wrp_bytes pattern;
    wrp_status status;
} fill;

static wrp_status check_filled_handle(void *user, wrp_ref place, wrp_error *err) {
    const fill *filled = user;
    for (uint64_t at = WRP_MAX(place.offset, filled->dst.offset);
         at < WRP_MIN(place.offset + sizeof(uint64_t), filled->dst.offset + filled->size); at++)
        if (((const uint8_t *)filled->pattern.data)[(at - filled->dst.offset) % filled->pattern.size])
            return WRP_FAIL(err, filled->status,
                            "it writes a plain number over the handle at offset %" PRIu64
                            ", which a load cannot translate; store handles before the capture, or with a kernel",
                            place.offset);
    return WRP_OK;
}

static fill fill_of(const wrp_op *op) {
    const wrp_write_op *write = op->fields;
    const wrp_memset_op *set = op->fields;
    const wrp_memtile_op *tile = op->fields;
    if (op->opcode == WRP_OP_WRITE) return (fill){write->dst, write->size, write->data, WRP_OK};
    if (op->opcode == WRP_OP_MEMSET && set->value) return (fill){set->dst, set->size, {&set->value, 1}, WRP_OK};
    if (op->opcode == WRP_OP_MEMTILE)
        return (fill){tile->dst, tile->repeats * tile->pattern_size, tile->pattern, WRP_OK};
    return (fill){0};
}

wrp_status wrp_slots_check_fills(const wrp_program *program, wrp_status status, wrp_error *err) {
    WRP_EACH (slot, program->slots) {
        WRP_EACH (op, program->ops) {
            fill filled = fill_of(op);
            filled.status = status;
            if (wrp_slot_visit(program, slot, filled.dst, filled.size, check_filled_handle, &filled, err) == WRP_OK)
                continue;
            wrp_op_locate_error(program, op, err);
            return status;
        }
    }
    return WRP_OK;
}
