/* Checks what a file's regions and arguments say of its objects, in time that grows with the file or is within a limit.
 */
#include "engine/format/objects.h"
#include "engine/ops/accesses.h"
#include "engine/ops/handle_traffic.h"
#include "engine/ops/pointers.h"

#include <stdlib.h>

/* How much has been read as indices from one place on. Many meshes may share it, and it is read once. */
typedef struct index_scan {
    wrp_ref start;
    uint64_t count;
    uint32_t largest;
    uint64_t largest_at;
} index_scan;

static wrp_status scan_indices(wrp_file *file, index_scan *scan, uint64_t total, wrp_error *err) {
    uint32_t piece[4096];
    if (file->program.regions.items[scan->start.region].size_only) return WRP_OK;
    for (uint64_t count; scan->count < total; scan->count += count) {
        count = WRP_MIN(total - scan->count, WRP_COUNT_OF(piece));
        wrp_ref start = {scan->start.region, scan->start.offset + scan->count * sizeof *piece};
        WRP_TRY(wrp_file_contents(file, start, piece, count * sizeof *piece, err));
        for (uint64_t i = 0; i < count; i++)
            if (piece[i] > scan->largest) scan->largest = piece[i], scan->largest_at = scan->count + i;
    }
    return WRP_OK;
}

static int by_indices(const void *left, const void *right) {
    const wrp_object_entry *a = *(const wrp_object_entry *const *)left, *b = *(const wrp_object_entry *const *)right;
    int places = wrp_refs_compare(&a->arrays[WRP_INDICES], &b->arrays[WRP_INDICES]);
    return places ? places : WRP_COMPARE(a->shape.item_count, b->shape.item_count);
}

static wrp_status check_meshes(wrp_file *file, wrp_error *err) {
    const wrp_program *program = &file->program;
    const wrp_object_entry **meshes = wrp_arena_take(&file->arena, program->objects.count, sizeof(void *));
    if (!meshes) return WRP_FAIL_NO_MEMORY(err, "the meshes");
    size_t count = 0;
    WRP_EACH (mesh, program->objects)
        if (mesh->shape.type == WRP_OBJECT_MESH && mesh->shape.item_count) meshes[count++] = mesh;
    qsort(meshes, count, sizeof(void *), by_indices);
    index_scan scan = {.start = WRP_NO_REF};
    for (size_t i = 0; i < count; i++) {
        const wrp_object_entry *mesh = meshes[i];
        if (wrp_refs_compare(&scan.start, &mesh->arrays[WRP_INDICES]))
            scan = (index_scan){.start = mesh->arrays[WRP_INDICES]};
        WRP_TRY(scan_indices(file, &scan, 3 * (uint64_t)mesh->shape.item_count, err));
        WRP_TRY_AT(wrp_mesh_check_indices(&mesh->shape, &scan.largest, scan.largest_at, 1, WRP_MALFORMED, err), err,
                   "mesh %td at byte %" PRIu64 ", whose indices start at byte %" PRIu64, mesh - program->objects.items,
                   mesh->position, program->regions.items[scan.start.region].contents_at + scan.start.offset);
    }
    return WRP_OK;
}

/* Warp saves an array that was allocated during the capture with whatever the heap held. That is no stale handle if the
 * graph overwrites it first, and loads as 0. */
static wrp_status check_stored_handles(wrp_file *file, wrp_error *err) {
    const wrp_program *program = &file->program;
    const wrp_handle_fate *fates = wrp_handles_find_fates(program, &file->arena);
    if (!fates) return WRP_FAIL_NO_MEMORY(err, "the stored handles");
    WRP_EACH (place, program->handles) {
        const wrp_region *region = &program->regions.items[place->region];
        uint64_t handle;
        uint32_t object;
        if (wrp_holds_pointer(program, *place)) continue;
        WRP_TRY(wrp_file_contents(file, *place, &handle, sizeof handle, err));
        if (!handle || fates[place - program->handles.items].is_overwritten_first) continue;
        WRP_TRY_AT(wrp_file_object(file, handle, &object, err), err,
                   "at byte %" PRIu64 ", in region %" PRIu32 ", offset %" PRIu64, region->contents_at + place->offset,
                   region->id, place->offset);
    }
    return WRP_OK;
}

wrp_status wrp_objects_check_contents(wrp_file *file, wrp_error *err) {
    wrp_program *program = &file->program;
    WRP_TRY(wrp_handles_index(program, WRP_MALFORMED, err));
    WRP_TRY(wrp_handles_check_traffic(program, err));
    WRP_TRY(check_meshes(file, err));
    WRP_TRY(check_stored_handles(file, err));
    wrp_contents contents = {wrp_file_contents, file};
    WRP_TRY(wrp_pointers_check(program, contents, WRP_MALFORMED, err));
    return wrp_handles_check_writes(program, contents, WRP_MALFORMED, err);
}

wrp_status wrp_objects_check_saveable(const wrp_program *program, wrp_contents contents, wrp_error *err) {
    WRP_TRY(wrp_handles_check_traffic(program, err));
    WRP_TRY(wrp_pointers_check(program, contents, WRP_UNSUPPORTED, err));
    return wrp_handles_check_writes(program, contents, WRP_UNSUPPORTED, err);
}

wrp_status wrp_file_stored_target(const wrp_file *file, wrp_ref place, uint32_t *resource, wrp_error *err) {
    const wrp_program *program = &file->program;
    uint64_t number;
    WRP_TRY(wrp_file_contents((void *)file, place, &number, sizeof number, err));
    uint32_t object = wrp_file_find_object(file, number);
    *resource = object == WRP_MAP_ABSENT ? WRP_NO_RESOURCE : (uint32_t)program->regions.count + object;
    if (wrp_holds_pointer(program, place)) *resource = (uint32_t)wrp_saved_pointer_target(program, number).region;
    return WRP_OK;
}
