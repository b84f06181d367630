/* Reads an object's state back from its device. Kernels can reach all of it, so nothing there is trusted. */
#include "engine/ops/object_state.h"
#include "engine/graph/object.h"
#include "engine/graph/tree_steps.h"

typedef struct reading {
    const wrp_object *object;
    wrp_stream *stream;
    wrp_arena *arena; /* for the result */
    wrp_arena scratch;
    wrp_bytes state;
    wrp_error *err;
} reading;

static wrp_status download(const reading *work, void *to, const void *from, size_t size) {
    return size ? work->object->device->backend->download(work->stream, to, from, size, work->err) : WRP_OK;
}

/* `member` points to a pointer on the device, which becomes one to a copy on the host. */
static wrp_status fetch(reading *work, void *member, size_t size) {
    void *on_device, *copy = wrp_arena_take(&work->scratch, size, 1);
    if (!copy) return WRP_FAIL_NO_MEMORY(work->err, "reading an object");
    memcpy(&on_device, member, sizeof on_device);
    memcpy(member, &copy, sizeof copy);
    return download(work, copy, on_device, size);
}

#define FETCH(work, pointer, count) fetch(work, &(pointer), (size_t)(count) * sizeof *(pointer))

static wrp_status make_room(reading *work, uint32_t count, wrp_object_state *parts) {
    size_t size = wrp_object_state_size(&work->object->shape, count);
    void *bytes = wrp_arena_take(work->arena, size, 1);
    if (!bytes) return WRP_FAIL_NO_MEMORY(work->err, "reading an object");
    work->state = (wrp_bytes){memcpy(bytes, &count, sizeof count), size};
    *parts = wrp_object_state_parts(&work->object->shape, bytes);
    return WRP_OK;
}

static wrp_status refuse_damage(const reading *work) {
    return WRP_FAIL(work->err, WRP_RUN_FAILED, "a kernel wrote over it");
}

static wrp_status read_grid(reading *work) {
    const wrp_object_shape *shape = &work->object->shape;
    wrp_hash_grid grid;
    wrp_object_state parts;
    uint32_t count;
    WRP_TRY(download(work, &grid, work->object->built, sizeof grid));
    WRP_TRY(download(work, &count, grid.cell_starts + wrp_cell_count(shape), sizeof count));
    if (count > shape->item_count) return refuse_damage(work);
    WRP_TRY(FETCH(work, grid.items, count));
    WRP_TRY(FETCH(work, grid.points, count));
    WRP_TRY(make_room(work, count, &parts));
    memcpy(parts.cell_width, &grid.cell_width, sizeof grid.cell_width);
    for (uint32_t at = 0; at < count; at++) {
        if ((uint32_t)grid.items[at] >= count) return refuse_damage(work);
        memcpy(parts.points + (size_t)grid.items[at] * sizeof(wrp_vec3), &grid.points[at], sizeof(wrp_vec3));
    }
    return WRP_OK;
}

/* The devices number nodes differently, and a file must not. */
typedef struct walk {
    const wrp_tree *tree;
    int32_t *nodes, *splits; /* depth first */
    uint32_t count;
} walk;

/* Returns where the node's items start, or -1 if it is no tree. */
static int32_t list_nodes(walk *found, int32_t node, int depth) {
    const wrp_tree *tree = found->tree;
    if (node < 0 || node >= tree->node_capacity || found->count == (uint32_t)tree->node_capacity ||
        depth == WRP_TREE_DEPTH)
        return -1;
    uint32_t place = found->count++;
    wrp_item_range links = wrp_node_links(tree, node);
    found->nodes[place] = node;
    if (wrp_node_is_leaf(tree, node)) return links.first;
    int32_t first = list_nodes(found, links.first, depth + 1);
    found->splits[place] = list_nodes(found, links.end, depth + 1);
    return found->splits[place] < 0 ? -1 : first;
}

/* Of a BVH, only `mesh->tree` is set. */
static wrp_status read_tree(reading *work, wrp_mesh *mesh) {
    const wrp_object_shape *shape = &work->object->shape;
    wrp_tree *tree = &mesh->tree;
    size_t items = shape->item_count, capacity = 2 * items - 1;
    walk found = {tree, wrp_arena_take(&work->scratch, capacity, sizeof(int32_t)),
                  wrp_arena_take(&work->scratch, capacity, sizeof(int32_t)), 0};
    wrp_object_state parts;
    if (!found.nodes || !found.splits) return WRP_FAIL_NO_MEMORY(work->err, "reading an object");
    WRP_TRY(FETCH(work, tree->lowers, capacity));
    WRP_TRY(FETCH(work, tree->uppers, capacity));
    if ((size_t)tree->node_capacity != capacity || list_nodes(&found, 0, 0)) return refuse_damage(work);
    WRP_TRY(make_room(work, found.count, &parts));
    memcpy(parts.splits, found.splits, found.count * sizeof *found.splits);
    WRP_TRY(download(work, parts.items, tree->items, items * sizeof *tree->items));
    WRP_TRY(download(work, parts.lowers, tree->item_lowers, items * sizeof *tree->item_lowers));
    WRP_TRY(download(work, parts.uppers, tree->item_uppers, items * sizeof *tree->item_uppers));
    if (parts.mean_edge) memcpy(parts.mean_edge, &mesh->mean_edge_length, sizeof mesh->mean_edge_length);
    if (!parts.winding) return WRP_OK;
    WRP_TRY(FETCH(work, mesh->winding, capacity));
    for (uint32_t i = 0; i < found.count; i++)
        memcpy(parts.winding + i * sizeof *mesh->winding, &mesh->winding[found.nodes[i]], sizeof *mesh->winding);
    return WRP_OK;
}

static wrp_status read_mesh(reading *work) {
    const wrp_object *object = work->object;
    wrp_digest now;
    WRP_TRY(wrp_object_digest(object, work->stream, &now, work->err));
    if (!object->has_own_tree && memcmp(&now, &object->built_from, sizeof now) == 0) return WRP_OK;
    const int32_t *indices = wrp_object_array_at(object, WRP_INDICES);
    uint64_t index_count = 3 * (uint64_t)object->shape.item_count;
    wrp_mesh mesh;
    WRP_TRY(FETCH(work, indices, index_count));
    WRP_TRY(wrp_mesh_check_indices(&object->shape, indices, 0, index_count, WRP_UNSUPPORTED, work->err));
    WRP_TRY(download(work, &mesh, object->built, sizeof mesh));
    return read_tree(work, &mesh);
}

static wrp_status read_any(reading *work) {
    const wrp_object *object = work->object;
    if (object->shape.type == WRP_OBJECT_HASH_GRID) return read_grid(work);
    if (!object->shape.item_count) return WRP_OK;
    if (object->shape.type == WRP_OBJECT_MESH) return read_mesh(work);
    wrp_mesh holder = {0};
    WRP_TRY(download(work, &holder.tree, object->built, sizeof holder.tree));
    return read_tree(work, &holder);
}

wrp_status wrp_object_read_state(const wrp_object *object, wrp_stream *stream, wrp_arena *arena, wrp_bytes *state,
                                 wrp_error *err) {
    reading work = {object, stream, arena, .scratch.allocator = arena->allocator, .err = err};
    wrp_status status = read_any(&work);
    wrp_arena_deinit(&work.scratch);
    *state = work.state;
    if (status == WRP_OK && state->size)
        status = wrp_object_state_check(&object->shape, *state, &arena->allocator, err);
    return status == WRP_MALFORMED ? refuse_damage(&work) : status;
}
