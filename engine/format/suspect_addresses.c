/* Under each relocation Warp leaves the address that the argument had, which shows where the regions were. */
#include "engine/format/objects.h"
#include "engine/format/suspicions.h"
#include "engine/ops/array_arguments.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WORD = 8,
    PAGE = 4096,
    MALLOC_ALIGNMENT = 16,
    SMALL_NUMBER = 1 << 24, /* no mesh is below this, and each number that wrp gives an object is */
    HEAP_REACH = 1 << 30,
    LOW_HEAP_REACH = 1 << 27, /* of a program that is not position-independent, where ordinary numbers lie too */
    PIECE = 1 << 16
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

static bool map_old_memory(old_memory *old, wrp_arena *scratch) {
    const wrp_program *program = &old->file->program;
    old->items = wrp_arena_take(scratch, program->regions.count, sizeof *old->items);
    if (!old->items) return false;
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
    else if (wrp_starts_with_array((wrp_bytes){bytes, left}))
        snprintf(out->text, sizeof out->text, "an array with the old address 0x%" PRIx64, word);
    else if (resembles_address(word, distance, is_argument))
        snprintf(out->text, sizeof out->text, "0x%" PRIx64 ", which looks like an old address,", word);
    else
        return false;
    out->rests_on_old_addresses = old->count || mesh != WRP_MAP_ABSENT;
    return true;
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

static wrp_status scan_region(const old_memory *old, int32_t index, const wrp_region_use *use, uint8_t *piece,
                              wrp_error *err) {
    const wrp_program *program = &old->file->program;
    const wrp_region *region = &program->regions.items[index];
    finding found;
    for (uint64_t first = 0; !region->size_only && first < region->size; first += PIECE) {
        size_t size = WRP_MIN(region->size - first, PIECE + sizeof(wrp_array));
        WRP_TRY(wrp_file_contents(old->file, (wrp_ref){index, first}, piece, size, err));
        for (size_t at = 0; at < PIECE && at + WORD <= size; at += WORD) {
            wrp_ref place = {index, first + at};
            if (place.offset >= use->dead_from && place.offset + WORD <= use->dead_to) continue;
            if (!judge(old, piece + at, size - at, false, &found) || wrp_handles_within(program, place, WORD).count)
                continue;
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
    bool *kernel_was_warned_of = wrp_arena_take(scratch, program->kernels.count, sizeof(bool));
    uint8_t *piece = wrp_arena_take(scratch, PIECE + sizeof(wrp_array), 1);
    if (!kernel_was_warned_of || !piece || !map_old_memory(&old, scratch))
        return WRP_FAIL_NO_MEMORY(err, "looking for addresses");
    WRP_TRY(warn_of_overlaps(&old, err));
    WRP_EACH (op, program->ops)
        if (op->opcode == WRP_OP_LAUNCH) WRP_TRY(scan_launch(&old, op, kernel_was_warned_of, err));
    for (size_t i = 0; i < program->regions.count; i++) WRP_TRY(scan_region(&old, (int32_t)i, &uses[i], piece, err));
    return WRP_OK;
}
