#include "engine/cpu/exec.h"
#include "engine/cpu/spatial.h"

/* A file may put the points at any byte. */
static wrp_vec3 point_at(const uint8_t *points, uint64_t index) {
    wrp_vec3 point;
    memcpy(&point, points + index * sizeof point, sizeof point);
    return point;
}

static int32_t *start_of_cell(const wrp_hash_grid *grid, wrp_vec3 point) {
    int32_t cell[3];
    for (int axis = 0; axis < 3; axis++) cell[axis] = wrp_grid_cell(point.v[axis], grid->cell_width);
    return &grid->cell_starts[wrp_grid_slot(grid, cell)];
}

/* A counting sort. Each cell's entry goes from its count to its end, and then down to its start as it fills. */
static void sort_points(const wrp_object *object, const uint8_t *points, uint64_t count) {
    wrp_hash_grid *grid = object->built;
    size_t cell_count = wrp_cell_count(&object->shape);
    memset(grid->cell_starts, 0, (cell_count + 1) * sizeof *grid->cell_starts);
    for (uint64_t i = 0; i < count; i++) ++*start_of_cell(grid, point_at(points, i));
    for (size_t cell = 0; cell < cell_count; cell++) grid->cell_starts[cell + 1] += grid->cell_starts[cell];
    for (uint64_t i = count; i--;) {
        int32_t at = --*start_of_cell(grid, point_at(points, i));
        grid->items[at] = (int32_t)i;
        grid->points[at] = point_at(points, i);
    }
}

wrp_status wrp_cpu_build_hash_grid(wrp_object *object, const wrp_object_state *state, wrp_error *err) {
    wrp_hash_grid *grid = object->built = wrp_arena_take(&object->arena, 1, sizeof *grid);
    if (!grid) return WRP_FAIL_NO_MEMORY(err, "a hash grid");
    for (int axis = 0; axis < 3; axis++) grid->cells[axis] = (int32_t)object->shape.cells[axis];
    grid->cell_width = 1;
    grid->cell_starts = wrp_arena_take(&object->arena, wrp_cell_count(&object->shape) + 1, sizeof *grid->cell_starts);
    grid->items = wrp_arena_take(&object->arena, object->shape.item_count, sizeof *grid->items);
    grid->points = wrp_arena_take(&object->arena, object->shape.item_count, sizeof *grid->points);
    if (!grid->cell_starts || !grid->items || !grid->points) return WRP_FAIL_NO_MEMORY(err, "a hash grid");
    if (!state) return WRP_OK;
    memcpy(&grid->cell_width, state->cell_width, sizeof grid->cell_width);
    sort_points(object, state->points, state->count);
    return WRP_OK;
}

wrp_status wrp_cpu_run_hash_grid_update(const wrp_exec *exec, const wrp_hash_grid_update_op *op, wrp_error *err) {
    (void)err;
    const wrp_object *object = exec->plan->objects.items[op->grid];
    ((wrp_hash_grid *)object->built)->cell_width = wrp_f32_of_bits(op->cell_width);
    sort_points(object, wrp_cpu_at(exec, op->points), op->count);
    return WRP_OK;
}
