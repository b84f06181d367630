#include "engine/ops/handle_traffic.h"

#include "engine/ops/elements.h"

#include <stdlib.h>

/* What a copy or fill writes: a pattern, or else what is at `src`. */
typedef struct transfer {
    wrp_ref dst, src;
    uint64_t size, src_size;
    wrp_bytes pattern;
    wrp_elements scattered, gathered; /* of rank 0 unless only these elements are written, or read */
} transfer;

static transfer transfer_of_pattern(wrp_ref dst, uint64_t size, wrp_bytes pattern) {
    return (transfer){.dst = dst, .src = WRP_NO_REF, .size = size, .pattern = pattern};
}

/* Its size is 0 for any other operation. */
static transfer transfer_of(const wrp_op *op) {
    const wrp_write_op *write = op->fields;
    const wrp_memset_op *set = op->fields;
    const wrp_memtile_op *tile = op->fields;
    const wrp_memcpy_op *copy = op->fields;
    const wrp_array_fill_op *fill = op->fields;
    if (op->opcode == WRP_OP_WRITE) return transfer_of_pattern(write->dst, write->size, write->data);
    if (op->opcode == WRP_OP_MEMSET) return transfer_of_pattern(set->dst, set->size, (wrp_bytes){&set->value, 1});
    if (op->opcode == WRP_OP_MEMTILE)
        return transfer_of_pattern(tile->dst, tile->repeats * tile->pattern_size, tile->pattern);
    if (op->opcode == WRP_OP_MEMCPY) return (transfer){copy->dst, copy->src, copy->size, .src_size = copy->size};
    if (op->opcode == WRP_OP_ARRAY_FILL) {
        wrp_elements dst = wrp_fill_target(fill);
        return (transfer){fill->dst, WRP_NO_REF, wrp_elements_reach(&dst), .pattern = fill->value, .scattered = dst};
    }
    if (op->opcode != WRP_OP_ARRAY_COPY) return (transfer){0};
    wrp_elements dst = wrp_copy_target(op->fields), src = wrp_copy_source(op->fields);
    return (transfer){dst.lowest, src.lowest, wrp_elements_reach(&dst), wrp_elements_reach(&src), {0}, dst, src};
}

wrp_status wrp_handles_check_traffic(const wrp_program *program, wrp_error *err) {
    uint64_t total = 0, limit = program->limits.handles;
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        total += WRP_MAX(wrp_handles_within(program, moved.dst, moved.size).count,
                         wrp_handles_within(program, moved.src, moved.src_size).count);
        if (total <= limit) continue;
        wrp_error_set(err, WRP_OVER_LIMIT, "too many handles are copied or filled; the limit handles is %" PRIu64,
                      limit);
        wrp_op_locate_error(program, op, err);
        return WRP_OVER_LIMIT;
    }
    return WRP_OK;
}

static wrp_status refuse_plain_number(const wrp_program *program, wrp_ref place, wrp_status status, wrp_error *err) {
    const char *noun = wrp_holds_pointer(program, place) ? "pointer" : "handle";
    return WRP_FAIL(err, status,
                    "it writes a plain number over the %s at offset %" PRIu64
                    ", which a load cannot translate; store %ss before the capture, with a kernel, or by a copy "
                    "from other %ss",
                    noun, place.offset, noun, noun);
}

/* Whether some indices could make a fill put anything but 0 at this offset. Where elements share bytes, that is taken
 * to be so. */
static bool may_set_byte(const transfer *fill, uint64_t offset) {
    if (!wrp_elements_count_apart(&fill->scattered)) return true;
    return wrp_elements_locate(&fill->scattered, &offset) && ((const uint8_t *)fill->pattern.data)[offset];
}

static wrp_status check_written_handle(const wrp_program *program, wrp_contents contents, const transfer *moved,
                                       wrp_ref place, wrp_status status, wrp_error *err) {
    uint64_t first = WRP_MAX(place.offset, moved->dst.offset), along = first - moved->dst.offset, written = 0;
    size_t size = WRP_MIN(place.offset + WRP_HANDLE_SIZE, moved->dst.offset + moved->size) - first;
    if (moved->scattered.rank) {
        for (size_t i = 0; i < size; i++) written |= may_set_byte(moved, along + i);
    } else if (moved->pattern.size) {
        for (size_t i = 0; i < size; i++)
            written |= ((const uint8_t *)moved->pattern.data)[(along + i) % moved->pattern.size];
    } else {
        wrp_ref source = {moved->src.region, moved->src.offset + along};
        if (size == WRP_HANDLE_SIZE && wrp_holds_handle(program, source) &&
            wrp_holds_pointer(program, source) == wrp_holds_pointer(program, place))
            return WRP_OK;
        WRP_TRY(contents.read(contents.user, source, &written, size, err));
        /* A part of a handle is another number after a load, even if it is 0 now. */
        wrp_handle_places parted = wrp_handles_within(program, source, size);
        WRP_EACH (other, parted)
            if (!written) WRP_TRY(contents.read(contents.user, *other, &written, WRP_HANDLE_SIZE, err));
    }
    return written ? refuse_plain_number(program, place, status, err) : WRP_OK;
}

enum {
    UNTOUCHED = -1,
    PARTED = -2
};

/* Twice the offset of a handle in its element, and 1 more for a pointer. */
static int64_t member_at(const wrp_program *program, const wrp_elements *elements, wrp_ref place) {
    if (!wrp_elements_count_apart(elements)) return PARTED;
    for (uint64_t byte = 0; byte < WRP_HANDLE_SIZE; byte++) {
        uint64_t offset = place.offset + byte - elements->lowest.offset;
        if (place.offset + byte < elements->lowest.offset || !wrp_elements_locate(elements, &offset)) continue;
        if (byte || !wrp_fits(offset, WRP_HANDLE_SIZE, elements->size)) return PARTED;
        return (int64_t)(2 * offset) + wrp_holds_pointer(program, place);
    }
    return UNTOUCHED;
}

static int ascending(const void *left, const void *right) {
    return WRP_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Leaves in `members` those that all elements have, in order, and returns how many that is. */
static size_t find_common_members(const wrp_program *program, const wrp_elements *elements, wrp_handle_places places,
                                  int64_t *members) {
    uint64_t element_count = wrp_elements_count_apart(elements);
    size_t kept = 0;
    for (size_t i = 0; i < places.count; i++) members[i] = member_at(program, elements, places.items[i]);
    qsort(members, places.count, sizeof *members, ascending);
    for (size_t i = 0; element_count && wrp_fits(i, element_count, places.count); i++)
        if (members[i] >= 0 && members[i] == members[i + element_count - 1]) members[kept++] = members[i];
    return kept;
}

/* Lists can take any element to any other, so each of the source must have the like of a handle that is written. */
static wrp_status check_copied_elements(const wrp_program *program, const transfer *moved, wrp_handle_places written,
                                        wrp_status status, wrp_error *err) {
    wrp_handle_places read = wrp_handles_within(program, moved->src, moved->src_size);
    int64_t *common = wrp_block_create(&program->arena.allocator, read.count * sizeof *common, sizeof *common);
    if (!common) return WRP_FAIL_NO_MEMORY(err, "the stored handles");
    size_t common_count = find_common_members(program, &moved->gathered, read, common);
    wrp_status found = WRP_OK;
    for (size_t i = 0; found == WRP_OK && i < written.count; i++) {
        int64_t member = member_at(program, &moved->scattered, written.items[i]);
        if (member != UNTOUCHED && !bsearch(&member, common, common_count, sizeof member, ascending))
            found = refuse_plain_number(program, written.items[i], status, err);
    }
    wrp_block_destroy(&program->arena.allocator, common, read.count * sizeof *common);
    return found;
}

static bool is_all_zeros(wrp_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (((const uint8_t *)bytes.data)[i]) return false;
    return true;
}

static wrp_status check_transfer(const wrp_program *program, wrp_contents contents, const transfer *moved,
                                 wrp_status status, wrp_error *err) {
    wrp_handle_places places = wrp_handles_within(program, moved->dst, moved->size);
    if (!places.count) return WRP_OK;
    if (moved->gathered.rank) return check_copied_elements(program, moved, places, status, err);
    if (moved->scattered.rank && is_all_zeros(moved->pattern)) return WRP_OK;
    WRP_EACH (place, places) WRP_TRY(check_written_handle(program, contents, moved, *place, status, err));
    return WRP_OK;
}

wrp_status wrp_handles_check_writes(const wrp_program *program, wrp_contents contents, wrp_status status,
                                    wrp_error *err) {
    WRP_EACH (op, program->ops) {
        transfer moved = transfer_of(op);
        wrp_status found = check_transfer(program, contents, &moved, status, err);
        if (found != WRP_OK) wrp_op_locate_error(program, op, err);
        WRP_TRY(found);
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
        /* What is scattered reads its lists, and may miss any handle in its span. */
        if ((!moved.size || moved.scattered.rank) && op->opcode != WRP_OP_ALLOC)
            wrp_op_each_ref(op, note_region, region_was_used);
        wrp_handle_places read = wrp_handles_within(program, moved.src, moved.src_size);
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
