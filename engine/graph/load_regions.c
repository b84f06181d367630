#include "engine/graph/load_regions.h"

#include "engine/format/regions.h"

enum {
    USUAL_SCALAR = 4,
    LEAST_PART_SIZE = 16 << 20,
    MOST_PARTS = 32
};

static wrp_status place_region(wrp_plan *plan, size_t index, wrp_error *err) {
    const wrp_region *region = &plan->program.regions.items[index];
    uint64_t flags = (region->size_only ? 0 : WRP_ALLOC_UNINITIALIZED) | (region->on_host ? WRP_ALLOC_HOST : 0);
    wrp_buffer *buffer;
    /* An empty region gets an address too, since a pointer may refer to it. */
    WRP_TRY(wrp_buffer_create(plan->device, WRP_MAX(region->size, 1), flags, &buffer, err));
    wrp_status status = wrp_plan_place(plan, buffer, err);
    wrp_buffer_release(buffer);
    WRP_TRY(status);
    /* A file gives no types but its bindings'. Wider scalars are left to the type of the view that it is rebound to. */
    uint64_t size_bits = region->size | USUAL_SCALAR;
    plan->placements.items[index].alignment = size_bits & -size_bits;
    plan->placements.items[index].sealed = true;
    return WRP_OK;
}

static wrp_status upload_region(const wrp_plan *plan, const wrp_source *source, size_t index, void *piece,
                                wrp_error *err) {
    const wrp_region *region = &plan->program.regions.items[index];
    for (uint64_t at = 0; !region->size_only && at < region->size; at += WRP_PIECE_SIZE) {
        size_t size = WRP_MIN(region->size - at, WRP_PIECE_SIZE);
        WRP_TRY(wrp_source_read(source, region->contents_at + at, piece, size, err));
        WRP_TRY(wrp_plan_write(plan, (wrp_ref){(int32_t)index, at}, piece, size, err));
    }
    return WRP_OK;
}

static wrp_status upload_regions(const wrp_plan *plan, const wrp_source *source, wrp_error *err) {
    size_t piece_size = wrp_regions_piece_size(&plan->program);
    void *piece = wrp_block_create(wrp_plan_allocator(plan), piece_size, 1);
    wrp_status status = piece ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "loading regions");
    for (size_t i = 0; status == WRP_OK && i < plan->program.regions.count; i++)
        status = upload_region(plan, source, i, piece, err);
    wrp_block_destroy(wrp_plan_allocator(plan), piece, piece_size);
    return status;
}

/* Each part is a stretch of the file, which goes straight into the regions that it holds. */
typedef struct reading {
    const wrp_plan *plan;
    const wrp_source *source;
    uint32_t part_count;
    atomic_bool has_failed;
    wrp_error failure;
} reading;

static void read_part(void *user, uint32_t part) {
    reading *work = user;
    const wrp_plan *plan = work->plan;
    wrp_window window = {.source = work->source};
    uint64_t part_start = wrp_part_start(work->source->size, part, work->part_count),
             part_end = wrp_part_start(work->source->size, part + 1, work->part_count);
    for (size_t i = 0; !work->has_failed && i < plan->program.regions.count; i++) {
        const wrp_region *region = &plan->program.regions.items[i];
        if (region->size_only) continue;
        uint64_t start = WRP_MAX(region->contents_at, part_start),
                 end = WRP_MIN(region->contents_at + region->size, part_end);
        if (start >= end) continue;
        uint8_t *memory = wrp_plan_address(plan, (wrp_ref){(int32_t)i, start - region->contents_at});
        wrp_error failure;
        wrp_block_expect_writes(wrp_plan_allocator(plan), memory, end - start);
        if (wrp_window_read(&window, start, memory, end - start, &failure) != WRP_OK &&
            !atomic_exchange(&work->has_failed, true))
            work->failure = failure;
    }
}

static wrp_status read_regions(const wrp_plan *plan, const wrp_source *source, wrp_error *err) {
    reading work = {.plan = plan,
                    .source = source,
                    .part_count = (uint32_t)WRP_MIN(source->size / LEAST_PART_SIZE + 1, MOST_PARTS)};
    if (work.part_count > 1) wrp_crew_start(&plan->device->crew);
    wrp_crew_run(&plan->device->crew, work.part_count, read_part, &work);
    if (!work.has_failed) return WRP_OK;
    if (err) *err = work.failure;
    return work.failure.status;
}

wrp_status wrp_plan_load_regions(wrp_plan *plan, const wrp_source *source, wrp_error *err) {
    for (size_t i = 0; i < plan->program.regions.count; i++) WRP_TRY(place_region(plan, i, err));
    return (plan->device->backend->driver ? upload_regions : read_regions)(plan, source, err);
}
