#include "engine/ops/handles.h"

#include "engine/ops/objects.h"

#include <stdlib.h>

static int by_place(const void *left, const void *right) {
    const wrp_ref *a = left, *b = right;
    return a->region != b->region ? WRP_COMPARE(a->region, b->region) : WRP_COMPARE(a->offset, b->offset);
}

/* How many handles start before a place. */
static size_t count_before(const wrp_program *program, wrp_ref place) {
    size_t low = 0, high = program->handles.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_place(&program->handles.items[middle], &place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

wrp_handle_places wrp_handles_within(const wrp_program *program, wrp_ref start, uint64_t size) {
    if (!size || !program->handles.count) return (wrp_handle_places){0};
    size_t first =
        count_before(program, (wrp_ref){start.region, start.offset - WRP_MIN(start.offset, WRP_HANDLE_SIZE - 1)});
    return (wrp_handle_places){program->handles.items + first,
                               count_before(program, (wrp_ref){start.region, start.offset + size}) - first};
}

bool wrp_holds_handle(const wrp_program *program, wrp_ref place) {
    size_t at = count_before(program, place);
    return at < program->handles.count && by_place(&program->handles.items[at], &place) == 0;
}

static wrp_status list_slot(wrp_program *program, const wrp_handle_slot *slot, wrp_error *err) {
    uint64_t room = program->regions.items[slot->first.region].size - slot->first.offset - WRP_HANDLE_SIZE;
    uint64_t count = slot->step ? room / slot->step + 1 : 1;
    if (!wrp_fits(program->handles.count, count, program->limits.handles))
        return WRP_FAIL(err, WRP_OVER_LIMIT, "too many stored handles; the limit handles is %" PRIu64,
                        program->limits.handles);
    if (!WRP_LIST_RESERVE(&program->arena.allocator, program->handles, count))
        return WRP_FAIL_NO_MEMORY(err, "the stored handles");
    for (uint64_t i = 0; i < count; i++)
        program->handles.items[program->handles.count++] =
            (wrp_ref){slot->first.region, slot->first.offset + i * slot->step};
    return WRP_OK;
}

/* Translating such a handle would change indices or positions that have already been checked and built on. */
static wrp_status check_objects(const wrp_program *program, wrp_status status, wrp_error *err) {
    WRP_EACH (object, program->objects)
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
            if (wrp_handles_within(program, object->arrays[which], wrp_object_array_size(&object->shape, which)).count)
                return WRP_FAIL(err, status, "a handle slot lies over the %s of a %s",
                                wrp_object_kinds[object->shape.type].array_names[which],
                                wrp_object_kinds[object->shape.type].name);
    return WRP_OK;
}

wrp_status wrp_handles_index(wrp_program *program, wrp_status status, wrp_error *err) {
    WRP_EACH (slot, program->slots) WRP_TRY(list_slot(program, slot, err));
    WRP_LIST_SORT(program->handles, by_place);
    size_t kept = 0;
    WRP_EACH (place, program->handles) {
        const wrp_ref *previous = kept ? &program->handles.items[kept - 1] : NULL;
        if (previous && by_place(previous, place) == 0) continue;
        if (previous && previous->region == place->region && place->offset - previous->offset < WRP_HANDLE_SIZE)
            return WRP_FAIL(err, status, "two handles overlap at offset %" PRIu64 " of region %" PRIu32, place->offset,
                            wrp_program_region_id(program, *place));
        program->handles.items[kept++] = *place;
    }
    program->handles.count = kept;
    return check_objects(program, status, err);
}

/* What a copy or fill writes: a pattern, or else what is at `src`. */
typedef struct transfer {
    wrp_ref dst, src;
    uint64_t size;
    wrp_bytes pattern;
} transfer;

/* Its size is 0 for any other operation. */
static transfer transfer_of(const wrp_op *op) {
    const wrp_write_op *write = op->fields;
    const wrp_memset_op *set = op->fields;
    const wrp_memtile_op *tile = op->fields;
    const wrp_memcpy_op *copy = op->fields;
    if (op->opcode == WRP_OP_WRITE) return (transfer){write->dst, WRP_NO_REF, write->size, write->data};
    if (op->opcode == WRP_OP_MEMSET) return (transfer){set->dst, WRP_NO_REF, set->size, {&set->value, 1}};
    if (op->opcode == WRP_OP_MEMTILE)
        return (transfer){tile->dst, WRP_NO_REF, tile->repeats * tile->pattern_size, tile->pattern};
    if (op->opcode == WRP_OP_MEMCPY) return (transfer){copy->dst, copy->src, copy->size, {0}};
    return (transfer){0};
}

static wrp_status check_written_handle(const wrp_program *program, wrp_contents contents, const transfer *moved,
                                       wrp_ref place, wrp_status status, wrp_error *err) {
    uint64_t first = WRP_MAX(place.offset, moved->dst.offset), along = first - moved->dst.offset, written = 0;
    size_t size = WRP_MIN(place.offset + WRP_HANDLE_SIZE, moved->dst.offset + moved->size) - first;
    if (moved->pattern.size) {
        for (size_t i = 0; i < size; i++)
            written |= ((const uint8_t *)moved->pattern.data)[(along + i) % moved->pattern.size];
    } else {
        wrp_ref source = {moved->src.region, moved->src.offset + along};
        if (size == WRP_HANDLE_SIZE && wrp_holds_handle(program, source)) return WRP_OK;
        WRP_TRY(contents.read(contents.user, source, &written, size, err));
    }
    if (!written) return WRP_OK;
    return WRP_FAIL(err, status,
                    "it writes a plain number over the handle at offset %" PRIu64
                    ", which a load cannot translate; store handles before the capture, with a kernel, or by a copy "
                    "from other handles",
                    place.offset);
}

wrp_status wrp_handles_check_writes(const wrp_program *program, wrp_contents contents, wrp_status status,
                                    wrp_error *err) {
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        wrp_handle_places places = wrp_handles_within(program, moved.dst, moved.size);
        WRP_EACH (place, places) {
            wrp_status found = check_written_handle(program, contents, &moved, *place, status, err);
            if (found != WRP_OK) wrp_op_locate_error(program, op, err);
            WRP_TRY(found);
        }
    }
    return WRP_OK;
}

static void note_use(void *region, wrp_ref *ref) {
    if (ref->region == *(int32_t *)region) *(int32_t *)region = WRP_NO_REGION;
}

static bool may_read(const wrp_op *op, const wrp_span *handle) {
    transfer moved = transfer_of(op);
    if (moved.size) return wrp_spans_overlap(&(wrp_span){.start = moved.src, .size = moved.size}, handle);
    int32_t region = handle->start.region;
    if (op->opcode != WRP_OP_ALLOC) wrp_op_each_ref(op, note_use, &region);
    return region == WRP_NO_REGION;
}

bool wrp_handle_is_overwritten_first(const wrp_program *program, wrp_ref place) {
    const wrp_span handle = {.start = place, .size = WRP_HANDLE_SIZE};
    const wrp_op *next_at_top = program->ops.items;
    WRP_EACH (op, program->ops) {
        if (may_read(op, &handle)) break;
        if (op != next_at_top) continue;
        next_at_top = wrp_op_next(op);
        transfer moved = transfer_of(op);
        if (moved.dst.region == place.region && moved.dst.offset <= place.offset &&
            wrp_fits(place.offset - moved.dst.offset, WRP_HANDLE_SIZE, moved.size))
            return true;
    }
    return false;
}
