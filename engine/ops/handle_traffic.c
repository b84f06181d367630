#include "engine/ops/handle_traffic.h"

#include "engine/ops/fill_layout.h"

/* What a copy or fill writes: a pattern, or else what is at `src`. */
typedef struct transfer {
    wrp_ref dst, src;
    uint64_t size;
    wrp_bytes pattern;
    const wrp_array_fill_op *scattered; /* if the pattern goes only to the elements of this fill */
} transfer;

/* Its size is 0 for any other operation. */
static transfer transfer_of(const wrp_op *op) {
    const wrp_write_op *write = op->fields;
    const wrp_memset_op *set = op->fields;
    const wrp_memtile_op *tile = op->fields;
    const wrp_memcpy_op *copy = op->fields;
    const wrp_array_fill_op *fill = op->fields;
    if (op->opcode == WRP_OP_WRITE) return (transfer){write->dst, WRP_NO_REF, write->size, write->data, NULL};
    if (op->opcode == WRP_OP_MEMSET) return (transfer){set->dst, WRP_NO_REF, set->size, {&set->value, 1}, NULL};
    if (op->opcode == WRP_OP_MEMTILE)
        return (transfer){tile->dst, WRP_NO_REF, tile->repeats * tile->pattern_size, tile->pattern, NULL};
    if (op->opcode == WRP_OP_MEMCPY) return (transfer){copy->dst, copy->src, copy->size, {0}, NULL};
    if (op->opcode == WRP_OP_ARRAY_FILL)
        return (transfer){fill->dst, WRP_NO_REF, wrp_fill_reach(fill), fill->value, fill};
    return (transfer){0};
}

wrp_status wrp_handles_check_traffic(const wrp_program *program, wrp_error *err) {
    uint64_t total = 0, limit = program->limits.handles;
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        total += WRP_MAX(wrp_handles_within(program, moved.dst, moved.size).count,
                         wrp_handles_within(program, moved.src, moved.size).count);
        if (total <= limit) continue;
        wrp_error_set(err, WRP_OVER_LIMIT, "too many handles are copied or filled; the limit handles is %" PRIu64,
                      limit);
        wrp_op_locate_error(program, op, err);
        return WRP_OVER_LIMIT;
    }
    return WRP_OK;
}

static wrp_status check_written_handle(const wrp_program *program, wrp_contents contents, const transfer *moved,
                                       wrp_ref place, wrp_status status, wrp_error *err) {
    uint64_t first = WRP_MAX(place.offset, moved->dst.offset), along = first - moved->dst.offset, written = 0;
    size_t size = WRP_MIN(place.offset + WRP_HANDLE_SIZE, moved->dst.offset + moved->size) - first;
    if (moved->scattered) {
        for (size_t i = 0; i < size; i++) written |= wrp_fill_may_set_byte(moved->scattered, along + i);
    } else if (moved->pattern.size) {
        for (size_t i = 0; i < size; i++)
            written |= ((const uint8_t *)moved->pattern.data)[(along + i) % moved->pattern.size];
    } else {
        wrp_ref source = {moved->src.region, moved->src.offset + along};
        if (size == WRP_HANDLE_SIZE && wrp_holds_handle(program, source)) return WRP_OK;
        WRP_TRY(contents.read(contents.user, source, &written, size, err));
        /* A part of a handle is another number after a load, even if it is 0 now. */
        wrp_handle_places parted = wrp_handles_within(program, source, size);
        WRP_EACH (other, parted)
            if (!written) WRP_TRY(contents.read(contents.user, *other, &written, WRP_HANDLE_SIZE, err));
    }
    if (!written) return WRP_OK;
    return WRP_FAIL(err, status,
                    "it writes a plain number over the handle at offset %" PRIu64
                    ", which a load cannot translate; store handles before the capture, with a kernel, or by a copy "
                    "from other handles",
                    place.offset);
}

static bool is_all_zeros(wrp_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (((const uint8_t *)bytes.data)[i]) return false;
    return true;
}

wrp_status wrp_handles_check_writes(const wrp_program *program, wrp_contents contents, wrp_status status,
                                    wrp_error *err) {
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        if (moved.scattered && is_all_zeros(moved.pattern)) continue;
        wrp_handle_places places = wrp_handles_within(program, moved.dst, moved.size);
        WRP_EACH (place, places) {
            wrp_status found = check_written_handle(program, contents, &moved, *place, status, err);
            if (found != WRP_OK) wrp_op_locate_error(program, op, err);
            WRP_TRY(found);
        }
    }
    return WRP_OK;
}

static void note_region(void *region_was_used, wrp_ref *ref) {
    ((bool *)region_was_used)[ref->region] = true;
}

const wrp_handle_fate *wrp_handles_find_fates(const wrp_program *program, wrp_arena *arena) {
    wrp_handle_fate *fates = wrp_arena_take(arena, program->handles.count, sizeof *fates);
    bool *region_was_used = wrp_arena_take(arena, program->regions.count, sizeof *region_was_used);
    if (!fates || !region_was_used) return NULL;
    const wrp_op *next_at_top = program->ops.items;
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        /* A scattered fill reads its lists, and may miss any handle in its span. */
        if ((!moved.size || moved.scattered) && op->opcode != WRP_OP_ALLOC)
            wrp_op_each_ref(op, note_region, region_was_used);
        wrp_handle_places read = wrp_handles_within(program, moved.src, moved.size);
        WRP_EACH (place, read) fates[place - program->handles.items].may_be_read = true;
        if (op != next_at_top) continue;
        next_at_top = wrp_op_next(op);
        wrp_handle_places written = wrp_handles_within(program, moved.dst, moved.size);
        WRP_EACH (place, written) {
            wrp_handle_fate *fate = &fates[place - program->handles.items];
            fate->is_overwritten_first |= !fate->may_be_read && !region_was_used[place->region] &&
                                          moved.dst.offset <= place->offset &&
                                          wrp_fits(place->offset - moved.dst.offset, WRP_HANDLE_SIZE, moved.size);
        }
    }
    return fates;
}
