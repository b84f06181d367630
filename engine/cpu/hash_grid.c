#include "engine/cpu/exec.h"
#include "engine/cpu/spatial.h"

static size_t cell_count(const wrp_hash_grid *grid) {
    return (size_t)grid->cells[0] * (size_t)grid->cells[1] * (size_t)grid->cells[2];
}

wrp_status wrp_cpu_build_hash_grid(wrp_object *object, wrp_error *err) {
    wrp_hash_grid *grid = object->built = wrp_arena_take(&object->arena, 1, sizeof *grid);
    if (!grid) return WRP_FAIL_NO_MEMORY(err, "a hash grid");
    for (int axis = 0; axis < 3; axis++) grid->cells[axis] = (int32_t)object->shape.cells[axis];
    grid->cell_width = 1;
    grid->cell_starts = wrp_arena_take(&object->arena, cell_count(grid) + 1, sizeof *grid->cell_starts);
    grid->items = wrp_arena_take(&object->arena, object->shape.item_count, sizeof *grid->items);
    grid->points = wrp_arena_take(&object->arena, object->shape.item_count, sizeof *grid->points);
    return grid->cell_starts && grid->items && grid->points ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a hash grid");
}

static int32_t *start_of_cell(const wrp_hash_grid *grid, wrp_vec3 point) {
    int32_t cell[3];
    for (int axis = 0; axis < 3; axis++) cell[axis] = wrp_grid_cell(point.v[axis], grid->cell_width);
    return &grid->cell_starts[wrp_grid_slot(grid, cell)];
}

/* A counting sort. Each cell's entry goes from its count to its end, and then down to its start as it fills. */
wrp_status wrp_cpu_run_hash_grid_update(const wrp_exec *exec, const wrp_hash_grid_update_op *op, wrp_error *err) {
    (void)err;
    wrp_hash_grid *grid = exec->plan->objects.items[op->grid]->built;
    const wrp_vec3 *points = (const void *)wrp_cpu_at(exec, op->points);
    grid->cell_width = op->cell_width;
    memset(grid->cell_starts, 0, (cell_count(grid) + 1) * sizeof *grid->cell_starts);
    for (uint64_t i = 0; i < op->count; i++) ++*start_of_cell(grid, points[i]);
    for (size_t cell = 0; cell < cell_count(grid); cell++) grid->cell_starts[cell + 1] += grid->cell_starts[cell];
    for (uint64_t i = op->count; i--;) {
        int32_t at = --*start_of_cell(grid, points[i]);
        grid->items[at] = (int32_t)i;
        grid->points[at] = points[i];
    }
    return WRP_OK;
}
