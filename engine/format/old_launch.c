/* The launch records of formats 3 and 10, read as if they were today's. */
#include "engine/format/objects.h"
#include "engine/format/stream.h"
#include "engine/ops/array_arguments.h"

enum {
    SHARED_FRONT = 56, /* every layout agrees up to here */
    LOOPING_AT = 56,
    FORWARD_AT = 60,
    CLUSTER_SIZE_AT = 61,
    COUNTS_AT = 64,
    SHORT_COUNTS_SIZE = 16,
    FLAT_COUNTS_SIZE = 8,
    FLAT_ENTRY_SIZE = 88,
    LARGEST_FLAT_VALUE = 64,
    WIDEST_SCALAR = 8
};

wrp_reader wrp_old_launch_widen(const wrp_file *file, wrp_reader *record, uint8_t room[WRP_LAUNCH_FIXED_SIZE]) {
    wrp_reader fixed = {.data = room, .size = WRP_LAUNCH_FIXED_SIZE, .origin = record->origin};
    size_t counts_size = file->format->launch == WRP_LAUNCH_FLAT ? FLAT_COUNTS_SIZE : SHORT_COUNTS_SIZE;
    wrp_reader old = wrp_read_slice(record, SHARED_FRONT + 4 + counts_size);
    if (old.overrun) return old;
    memset(room, 0, WRP_LAUNCH_FIXED_SIZE);
    memcpy(room, old.data, SHARED_FRONT);
    room[LOOPING_AT] = file->program.target == WRP_TARGET_CUDA;
    room[FORWARD_AT] = old.data[SHARED_FRONT];
    room[CLUSTER_SIZE_AT] = 1;
    memcpy(room + COUNTS_AT, old.data + SHARED_FRONT + 4, counts_size);
    return fixed;
}

static wrp_status narrow(wrp_reader *in, uint8_t rank, const char *what, int32_t *out, wrp_error *err) {
    for (uint8_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        int64_t value = (int64_t)wrp_read_u64(in);
        if (axis >= rank) continue;
        if (value < INT32_MIN || value > INT32_MAX)
            return WRP_FAIL(err, WRP_MALFORMED, "%s %u is %" PRId64 ", beyond 32 bits", what, axis, value);
        out[axis] = (int32_t)value;
    }
    return WRP_OK;
}

static wrp_status keep(wrp_file *file, wrp_argument *argument, wrp_error *err) {
    wrp_arena *arena = &file->program.fields;
    argument->value = wrp_arena_copy(arena, argument->value, argument->size);
    argument->patches = wrp_arena_copy(arena, argument->patches, argument->patch_count * sizeof *argument->patches);
    return argument->value && argument->patches ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "an argument");
}

static wrp_status read_array(wrp_file *file, wrp_reader *entry, uint8_t rank, wrp_argument *argument, wrp_error *err) {
    if (rank > WRP_MAX_RANK) return WRP_FAIL(err, WRP_MALFORMED, "its rank is %u, above %d", rank, WRP_MAX_RANK);
    wrp_ref start = WRP_NO_REF;
    WRP_TRY(wrp_file_region(file, wrp_read_u32(entry), "an array", &start.region, err));
    uint64_t offset = wrp_read_u64(entry);
    if (wrp_ref_present(start)) start.offset = offset;
    wrp_array array;
    memset(&array, 0, sizeof array);
    array.rank = rank;
    WRP_TRY(narrow(entry, rank, "extent", array.shape, err));
    WRP_TRY(narrow(entry, rank, "stride", array.strides, err));
    wrp_patch pointers[] = {
        {offsetof(wrp_array, data), wrp_ref_present(start) ? WRP_PATCH_ADDRESS : WRP_PATCH_NULL, .target = start},
        {offsetof(wrp_array, grad), WRP_PATCH_NULL, .target = WRP_NO_REF}};
    *argument = (wrp_argument){(uint8_t *)&array, sizeof array, sizeof(void *), pointers,
                               .patch_count = WRP_COUNT_OF(pointers)};
    return keep(file, argument, err);
}

/* Warp 1.13 saves a struct as plain bytes, so an array in it keeps an address of the recording process. */
static bool holds_array(const wrp_argument *argument) {
    for (uint32_t at = 0; at < argument->size; at += sizeof(void *))
        if (wrp_starts_with_array((wrp_bytes){argument->value + at, argument->size - at})) return true;
    return false;
}

/* Warp 1.13 saves a mesh and never translates its handle. It does so only for a mesh that is passed as one, so a value
 * that equals a saved mesh's address is that mesh. A plain value's alignment is left as 0. */
static wrp_status read_value(wrp_file *file, wrp_reader *entry, wrp_argument *argument, wrp_error *err) {
    wrp_read_u32(entry);
    uint64_t size = wrp_read_u64(entry);
    if (size > LARGEST_FLAT_VALUE)
        return WRP_FAIL(err, WRP_MALFORMED, "it has %" PRIu64 " bytes, and room for %d", size, LARGEST_FLAT_VALUE);
    wrp_patch handle = {.kind = WRP_PATCH_HANDLE, .target = WRP_NO_REF};
    *argument = (wrp_argument){(uint8_t *)entry->data + entry->at, (uint32_t)size, .patches = &handle};
    if (holds_array(argument))
        return WRP_FAIL(
            err, WRP_UNSUPPORTED,
            "it is a struct with an array, for which Warp 1.13 saves a dead address; recapture with a later Warp");
    if (size == WRP_HANDLE_SIZE && wrp_file_object(file, wrp_read_u64(entry), &handle.object, NULL) == WRP_OK) {
        argument->alignment = WRP_HANDLE_SIZE;
        argument->patch_count = 1;
    }
    return keep(file, argument, err);
}

static uint32_t warps_guess(uint32_t size) {
    return size >= WIDEST_SCALAR ? WIDEST_SCALAR : size >= 4 ? 4 : 1;
}

static uint32_t widest_alignment_of(uint32_t size) {
    return (size | WIDEST_SCALAR) & -(size | WIDEST_SCALAR);
}

/* The first argument, if any, whose place is open, and the first that Warp 1.13 puts elsewhere. */
typedef struct doubts {
    const wrp_argument *ambiguous, *misplaced;
} doubts;

/* An alignment divides its size. Within that we guess as Warp 1.13 does. */
static doubts choose_alignments(wrp_launch_op *launch) {
    doubts found = {0};
    uint64_t ours = 0, warps = 0;
    for (wrp_argument *argument = launch->arguments; argument < launch->arguments + launch->param_count; argument++) {
        uint32_t widest = widest_alignment_of(argument->size), guess = warps_guess(argument->size);
        if (!argument->alignment && ours % widest && !found.ambiguous) found.ambiguous = argument;
        if (!argument->alignment) argument->alignment = WRP_MIN(widest, guess);
        ours = wrp_align_up(ours, argument->alignment) + argument->size;
        warps = wrp_align_up(warps, guess) + argument->size;
        if (ours != warps && !found.misplaced) found.misplaced = argument;
    }
    return found;
}

static wrp_status report(wrp_file *file, uint64_t position, const wrp_launch_op *launch, doubts found, wrp_error *err) {
    wrp_kernel_entry *kernel = &file->program.kernels.items[launch->kernel];
    const wrp_argument *argument = found.ambiguous ? found.ambiguous : found.misplaced;
    /* CUDA takes each argument apart from the others. */
    if (!argument || file->program.target == WRP_TARGET_CUDA) return WRP_OK;
    if (found.ambiguous && !file->program.guessed_at) file->program.guessed_at = position;
    if (kernel->was_warned_of) return WRP_OK;
    kernel->was_warned_of = true;
    return wrp_file_warn(file, err, "op %zu (launch of '%.200s') at byte %" PRIu64 ": argument %td has %" PRIu32 " %s",
                         file->program.ops.count, kernel->key, position, argument - launch->arguments, argument->size,
                         found.ambiguous
                             ? "bytes and an ambiguous alignment, which format 3 does not store. If Warp 1.13's guess "
                               "is wrong, the kernel gets shifted arguments; recapture with a later Warp"
                             : "bytes, which settles its alignment, and Warp 1.13's own replay would misplace it");
}

wrp_status wrp_flat_arguments_read(wrp_file *file, wrp_reader *tail, wrp_launch_op *launch, wrp_error *err) {
    if (!launch->forward) return WRP_FAIL(err, WRP_MALFORMED, "format 3 has no room for a backward launch's adjoints");
    WRP_TRY(wrp_reader_expect(tail, launch->param_count, FLAT_ENTRY_SIZE, "arguments", err));
    launch->arguments = wrp_arena_take(&file->program.fields, launch->param_count, sizeof *launch->arguments);
    if (!launch->arguments) return WRP_FAIL_NO_MEMORY(err, "the arguments");
    for (uint32_t i = 0; i < launch->param_count; i++) {
        wrp_reader entry = wrp_read_slice(tail, FLAT_ENTRY_SIZE);
        bool is_array = wrp_read_u8(&entry);
        uint8_t rank = wrp_read_u8(&entry);
        wrp_read_u16(&entry);
        WRP_TRY_AT(is_array ? read_array(file, &entry, rank, &launch->arguments[i], err)
                            : read_value(file, &entry, &launch->arguments[i], err),
                   err, "argument entry %" PRIu32, i);
    }
    return report(file, tail->origin, launch, choose_alignments(launch), err);
}
