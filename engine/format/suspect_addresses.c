/* Under each relocation Warp leaves the address that the argument had, which shows where the regions were. */
#include "engine/format/objects.h"
#include "engine/format/suspicions.h"
#include "engine/ops/array_arguments.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORD = 8,
    PAGE = 4096,
    MALLOC_ALIGNMENT = 16,
    SMALL_NUMBER = 1 << 24, /* no mesh is below this, and each number that wrp gives an object is */
    HEAP_REACH = 1 << 30,
    LOW_HEAP_REACH = 1 << 27, /* of a program that is not position-independent, where ordinary numbers lie too */
    PIECE = 1 << 16,
    LOW_BUCKET_SHIFT = 16,
    BUCKET_SHIFT = 30,
    BUCKETS = 1 << 16 /* for addresses of 32 bits, and as many again for the rest */
};

#define REMEDY "pass arrays as arguments, and meshes as wp.handle, and recapture"

/* Where a region was. */
typedef struct extent {
    uint64_t start, end;
    const wrp_region *region;
    const struct extent *furthest; /* of those up to this one, the one that ends last */
} extent;

typedef struct old_memory {
    wrp_file *file;
    extent *items; /* by start */
    size_t count;
    uint8_t *marks; /* a bit for each bucket that a region or a mesh was in or near; most numbers need no more */
} old_memory;

static int by_start(const void *left, const void *right) {
    const extent *a = left, *b = right;
    return a->start != b->start ? WRP_COMPARE(a->start, b->start) : WRP_COMPARE(a->region, b->region);
}

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void note_extents(const wrp_program *program, const wrp_argument *argument, extent *of_regions) {
    for (const wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++) {
        if (patch->kind != WRP_PATCH_ADDRESS) continue;
        const wrp_region *region = &program->regions.items[patch->target.region];
        uint64_t address = word_at(argument->value + patch->at), start = address - patch->target.offset, end;
        if (address >= patch->target.offset && start >= PAGE && region->size && wrp_add(start, region->size, &end))
            of_regions[patch->target.region] = (extent){start, end, region, NULL};
    }
}

static size_t bucket_of(uint64_t address) {
    return address >> 32 ? BUCKETS + (address >> BUCKET_SHIFT) % BUCKETS : address >> LOW_BUCKET_SHIFT;
}

static bool is_marked(const old_memory *old, uint64_t address) {
    size_t bucket = bucket_of(address);
    return old->marks[bucket / CHAR_BIT] >> bucket % CHAR_BIT & 1;
}

static void mark_buckets(old_memory *old, size_t base, uint64_t first, uint64_t last) {
    for (uint64_t i = 0; first + i <= last && i < BUCKETS; i++) {
        size_t bucket = base + (first + i) % BUCKETS;
        old->marks[bucket / CHAR_BIT] |= (uint8_t)(1 << bucket % CHAR_BIT);
    }
}

static void mark_addresses(old_memory *old, uint64_t first, uint64_t last) {
    _Static_assert(HEAP_REACH <= 1 << BUCKET_SHIFT, "one more bucket on each side covers the reach");
    mark_buckets(old, 0, first >> LOW_BUCKET_SHIFT, WRP_MIN(last, UINT32_MAX) >> LOW_BUCKET_SHIFT);
    mark_buckets(old, BUCKETS, WRP_MAX(first >> BUCKET_SHIFT, 1) - 1, (last >> BUCKET_SHIFT) + 1);
}

static bool map_old_memory(old_memory *old, wrp_arena *scratch) {
    const wrp_program *program = &old->file->program;
    old->items = wrp_arena_take(scratch, program->regions.count, sizeof *old->items);
    old->marks = wrp_arena_take(scratch, 2 * BUCKETS / CHAR_BIT, 1);
    if (!old->items || !old->marks) return false;
    WRP_EACH (op, program->ops) {
        const wrp_launch_op *launch = op->fields;
        for (uint32_t i = 0; op->opcode == WRP_OP_LAUNCH && i < wrp_launch_argument_count(launch); i++)
            note_extents(program, &launch->arguments[i], old->items);
    }
    for (size_t i = 0; i < program->regions.count; i++)
        if (old->items[i].region) old->items[old->count++] = old->items[i];
    qsort(old->items, old->count, sizeof *old->items, by_start);
    WRP_EACH (each, *old)
        each->furthest = each > old->items && each[-1].furthest->end > each->end ? each[-1].furthest : each;
    WRP_EACH (each, *old) mark_addresses(old, each->start, each->end - 1);
    WRP_EACH (object, program->objects)
        if (object->old_handle >= SMALL_NUMBER) mark_addresses(old, object->old_handle, object->old_handle);
    return true;
}

/* A graph's own allocations, which are size-only, take turns at one address. */
static wrp_status warn_of_overlaps(const old_memory *old, wrp_error *err) {
    const extent *earlier = NULL;
    WRP_EACH (each, *old) {
        if (each->region->size_only) continue;
        if (earlier && each->start < earlier->end) {
            old->file->program.doubts |= WRP_DOUBT_OVERLAP;
            WRP_TRY(wrp_file_warn(old->file, err,
                                  "regions %" PRIu32 " and %" PRIu32 " overlapped by %" PRIu64
                                  " bytes in the recording process, and are apart once loaded; make both slices of "
                                  "one Warp array, and recapture",
                                  earlier->region->id, each->region->id,
                                  WRP_MIN(earlier->end, each->end) - each->start));
        }
        if (!earlier || each->end > earlier->end) earlier = each;
    }
    return WRP_OK;
}

/* The distance to the nearest region, which is 0 for one that held the address. */
static uint64_t find_nearest(const old_memory *old, uint64_t address, const extent **nearest) {
    size_t after = 0;
    for (size_t end = old->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (old->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    *nearest = after ? old->items[after - 1].furthest : NULL;
    uint64_t below = !after ? UINT64_MAX : address < (*nearest)->end ? 0 : address - (*nearest)->end + 1;
    return after < old->count ? WRP_MIN(below, old->items[after].start - address) : below;
}

/* Memory holds far more numbers than arguments do, so it takes more to suspect one there. */
static bool resembles_address(uint64_t word, uint64_t distance, bool is_argument) {
    bool is_like_a_block = is_argument && word % MALLOC_ALIGNMENT == 0;
    if (!(word >> 32)) return is_like_a_block && word % PAGE && distance <= LOW_HEAP_REACH;
    bool is_two_small_numbers = (uint32_t)word < SMALL_NUMBER && distance >= SMALL_NUMBER;
    if (word % sizeof(float) == 0 && distance <= HEAP_REACH && !is_two_small_numbers) return true;
    /* Linux puts heaps and mappings between these two. */
    return is_like_a_block && word >> 46 && !(word >> 48) && word % SMALL_NUMBER;
}

/* Any twelve indices and a 4 have the form of an array of rank 4, but not strides that keep its elements apart. */
static bool resembles_array(const uint8_t *bytes, size_t left) {
    if (!wrp_starts_with_array((wrp_bytes){bytes, left})) return false;
    wrp_array array;
    memcpy(&array, bytes, sizeof array);
    double elements = 1, span = 1;
    for (int axis = 0; axis < array.rank; axis++) {
        if (array.strides[axis]) elements *= array.shape[axis];
        span += (double)llabs(array.strides[axis]) * (array.shape[axis] - 1);
    }
    return elements <= span;
}

typedef struct finding {
    char text[120];
    bool rests_on_old_addresses; /* which a save erases */
} finding;

/* Whether the word at `bytes`, which has `left` bytes from there on, is suspect. If so it says what it is. */
static bool judge(const old_memory *old, const uint8_t *bytes, size_t left, bool is_argument, finding *out) {
    uint64_t word = word_at(bytes);
    if (word < PAGE || word >> 56) return false;
    const extent *nearest;
    uint64_t distance = find_nearest(old, word, &nearest);
    uint32_t mesh = word >= SMALL_NUMBER ? wrp_file_find_object(old->file, word) : WRP_MAP_ABSENT;
    if (!distance && nearest)
        snprintf(out->text, sizeof out->text, "the old address of byte %" PRIu64 " of region %" PRIu32,
                 word - nearest->start, nearest->region->id);
    else if (mesh != WRP_MAP_ABSENT)
        snprintf(out->text, sizeof out->text, "the old address of mesh %" PRIu32, mesh);
    else if (resembles_array(bytes, left))
        snprintf(out->text, sizeof out->text, "an array with the old address 0x%" PRIx64, word);
    else if (resembles_address(word, distance, is_argument))
        snprintf(out->text, sizeof out->text, "0x%" PRIx64 ", which looks like an old address,", word);
    else
        return false;
    out->rests_on_old_addresses = old->count || mesh != WRP_MAP_ABSENT;
    return true;
}

/* The offset of the first suspect word from `at` to before `end`, or else `end`. */
static size_t find_in_data(const old_memory *old, wrp_bytes data, size_t at, size_t end, finding *out) {
    for (; at < end && at + WORD <= data.size; at += WORD) {
        const uint8_t *bytes = (const uint8_t *)data.data + at;
        if ((is_marked(old, word_at(bytes)) || resembles_array(bytes, data.size - at)) &&
            judge(old, bytes, data.size - at, false, out))
            return at;
    }
    return end;
}

static void keep_doubt(const old_memory *old, const finding *found) {
    if (found->rests_on_old_addresses) old->file->program.doubts |= WRP_DOUBT_ADDRESS;
}

static bool judge_argument(const old_memory *old, const wrp_argument *argument, finding *out) {
    const wrp_patch *patch = argument->patches, *end = patch + argument->patch_count;
    for (uint32_t at = 0; wrp_fits(at, WORD, argument->size); at += WORD) {
        while (patch < end && (uint64_t)patch->at + WORD <= at) patch++;
        if (patch < end && patch->at < (uint64_t)at + WORD) continue;
        if (judge(old, argument->value + at, argument->size - at, argument->alignment >= WORD, out)) return true;
    }
    return false;
}

/* Once for each kernel, as a loop's launches would crowd out all else. */
static wrp_status scan_launch(const old_memory *old, const wrp_op *op, bool *kernel_was_warned_of, wrp_error *err) {
    const wrp_launch_op *launch = op->fields;
    if (kernel_was_warned_of[launch->kernel]) return WRP_OK;
    finding found;
    for (uint32_t i = 0; i < launch->param_count; i++) {
        if (!judge_argument(old, &launch->arguments[i], &found)) continue;
        kernel_was_warned_of[launch->kernel] = true;
        keep_doubt(old, &found);
        WRP_TRY(wrp_file_warn_at(old->file, op, err,
                                 "argument %" PRIu32 " holds %s as a plain number, with no relocation; " REMEDY, i,
                                 found.text));
    }
    return WRP_OK;
}

/* Once for each region. None of the value lands on a handle, as validation lets only zeros do that. */
static wrp_status scan_fill(const old_memory *old, const wrp_op *op, wrp_ref dst, wrp_bytes value,
                            bool *region_was_warned_of, wrp_error *err) {
    finding found;
    if (!wrp_ref_present(dst) || region_was_warned_of[dst.region] ||
        find_in_data(old, value, 0, value.size, &found) == value.size)
        return WRP_OK;
    region_was_warned_of[dst.region] = true;
    keep_doubt(old, &found);
    return wrp_file_warn_at(old->file, op, err, "its value holds %s as a plain number, with no relocation; " REMEDY,
                            found.text);
}

static wrp_status scan_operations(const old_memory *old, wrp_arena *scratch, wrp_error *err) {
    const wrp_program *program = &old->file->program;
    bool *kernels = wrp_arena_take(scratch, program->kernels.count, sizeof(bool));
    bool *regions = wrp_arena_take(scratch, program->regions.count, sizeof(bool));
    if (!kernels || !regions) return WRP_FAIL_NO_MEMORY(err, "looking for addresses");
    WRP_EACH (op, program->ops) {
        const wrp_write_op *write = op->fields;
        const wrp_memtile_op *tile = op->fields;
        const wrp_array_fill_op *fill = op->fields;
        if (op->opcode == WRP_OP_LAUNCH) WRP_TRY(scan_launch(old, op, kernels, err));
        if (op->opcode == WRP_OP_WRITE) WRP_TRY(scan_fill(old, op, write->dst, write->data, regions, err));
        if (op->opcode == WRP_OP_MEMTILE) WRP_TRY(scan_fill(old, op, tile->dst, tile->pattern, regions, err));
        if (op->opcode == WRP_OP_ARRAY_FILL) WRP_TRY(scan_fill(old, op, fill->dst, fill->value, regions, err));
    }
    return WRP_OK;
}

static wrp_status scan_region(const old_memory *old, int32_t index, const wrp_region_use *use, uint8_t *piece,
                              wrp_error *err) {
    const wrp_program *program = &old->file->program;
    const wrp_region *region = &program->regions.items[index];
    finding found;
    for (uint64_t first = 0; !region->size_only && first < region->size; first += PIECE) {
        size_t size = WRP_MIN(region->size - first, PIECE + sizeof(wrp_array));
        WRP_TRY(wrp_file_contents(old->file, (wrp_ref){index, first}, piece, size, err));
        for (size_t at = 0; (at = find_in_data(old, (wrp_bytes){piece, size}, at, PIECE, &found)) < PIECE; at += WORD) {
            wrp_ref place = {index, first + at};
            if (place.offset >= use->dead_from && place.offset + WORD <= use->dead_to) continue;
            if (wrp_handles_within(program, place, WORD).count) continue;
            keep_doubt(old, &found);
            return wrp_file_warn(old->file, err,
                                 "region %" PRIu32 ", at offset %" PRIu64 ", holds %s with no relocation; unless "
                                 "that is left over in uninitialised memory, " REMEDY,
                                 region->id, place.offset, found.text);
        }
    }
    return WRP_OK;
}

wrp_status wrp_suspect_addresses(wrp_file *file, const wrp_region_use *uses, wrp_arena *scratch, wrp_error *err) {
    const wrp_program *program = &file->program;
    old_memory old = {.file = file};
    uint8_t *piece = wrp_arena_take(scratch, PIECE + sizeof(wrp_array), 1);
    if (!piece || !map_old_memory(&old, scratch)) return WRP_FAIL_NO_MEMORY(err, "looking for addresses");
    WRP_TRY(warn_of_overlaps(&old, err));
    WRP_TRY(scan_operations(&old, scratch, err));
    for (size_t i = 0; i < program->regions.count; i++) WRP_TRY(scan_region(&old, (int32_t)i, &uses[i], piece, err));
    return WRP_OK;
}
