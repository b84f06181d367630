/* The CPU builds an object from a copy of its arrays, so both devices have the same tree. It then moves to the GPU. */
#include "engine/cuda/objects.h"

#include "engine/cuda/memory.h"
#include "engine/graph/mesh_layout.h"

enum {
    MOST_PARTS = 8
};

/* The arrays that an object's struct points to. */
typedef struct parts {
    size_t root_size, count;
    struct {
        void *member;
        size_t size;
    } items[MOST_PARTS];
} parts;

#define ADD_PART(list, pointer, length)                \
    ((list)->items[(list)->count].member = &(pointer), \
     (list)->items[(list)->count++].size = (length) * sizeof *(pointer))

static void list_tree(parts *list, wrp_tree *tree) {
    size_t nodes = (size_t)tree->node_capacity, items = (size_t)WRP_MAX(tree->item_count, 1), one = 1;
    ADD_PART(list, tree->lowers, nodes), ADD_PART(list, tree->uppers, nodes), ADD_PART(list, tree->parents, nodes);
    ADD_PART(list, tree->root, one), ADD_PART(list, tree->items, items);
    ADD_PART(list, tree->item_lowers, items), ADD_PART(list, tree->item_uppers, items);
}

static parts list_parts(const wrp_object *host) {
    parts list = {0};
    if (host->shape.type == WRP_OBJECT_MESH) {
        wrp_mesh *mesh = host->built;
        list.root_size = sizeof(wrp_mesh_of_any_age);
        list_tree(&list, &mesh->tree);
        if (mesh->winding) ADD_PART(&list, mesh->winding, (size_t)mesh->tree.node_capacity);
    } else if (host->shape.type == WRP_OBJECT_BVH) {
        list.root_size = sizeof(wrp_tree);
        list_tree(&list, host->built);
    } else {
        wrp_hash_grid *grid = host->built;
        list.root_size = sizeof *grid;
        ADD_PART(&list, grid->cell_starts, wrp_cell_count(&host->shape) + 1);
        ADD_PART(&list, grid->items, (size_t)host->shape.item_count);
        ADD_PART(&list, grid->points, (size_t)host->shape.item_count);
    }
    return list;
}

static void point_at_regions(wrp_mesh *mesh, const wrp_object *object) {
    mesh->positions.data = wrp_object_array_at(object, WRP_POSITIONS);
    mesh->indices.data = wrp_object_array_at(object, WRP_INDICES);
    mesh->velocities.data = wrp_object_array_at(object, WRP_VELOCITIES);
    mesh->triangle_lowers = mesh->tree.item_lowers;
    mesh->triangle_uppers = mesh->tree.item_uppers;
}

static wrp_status move_to_gpu(wrp_gpu *gpu, wrp_object *object, const wrp_object *host, wrp_error *err) {
    parts list = list_parts(host);
    uint64_t offsets[MOST_PARTS], size = list.root_size;
    for (size_t i = 0; i < list.count; size = offsets[i] + list.items[i].size, i++)
        offsets[i] = wrp_align_up(size, WRP_WIDEST_ACCESS);
    CUdeviceptr base;
    WRP_TRY(wrp_gpu_allocate(gpu, size, 0, &base, err));
    object->built = wrp_device_pointer(base);
    for (size_t i = 0; i < list.count; i++) {
        const void *contents;
        CUdeviceptr address = base + offsets[i];
        memcpy(&contents, list.items[i].member, sizeof contents);
        memcpy(list.items[i].member, &address, sizeof address);
        WRP_TRY(wrp_gpu_put(gpu, address, contents, list.items[i].size, err));
    }
    if (host->shape.type == WRP_OBJECT_MESH) point_at_regions(host->built, object);
    return wrp_gpu_put(gpu, base, host->built, list.root_size, err);
}

static wrp_status build(wrp_object *object, wrp_object *host, wrp_buffer *copies, wrp_bytes state, wrp_stream *stream,
                        wrp_error *err) {
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
        if (!object->arrays[which].buffer) continue;
        uint64_t size = wrp_object_array_size(&object->shape, which);
        copies[which].memory = wrp_arena_take(&host->arena, size, 1);
        if (!copies[which].memory) return WRP_FAIL_NO_MEMORY(err, "an object");
        host->arrays[which].buffer = &copies[which];
        WRP_TRY(object->device->backend->download(stream, copies[which].memory, wrp_object_array_at(object, which),
                                                  size, err));
    }
    WRP_TRY(wrp_cpu_backend.build_object(host, state, stream, err));
    wrp_gpu *gpu = wrp_gpu_of(object->device);
    return WRP_ON_GPU(gpu, err, move_to_gpu(gpu, object, host, err));
}

wrp_status wrp_cuda_build_object(wrp_object *object, wrp_bytes state, wrp_stream *stream, wrp_error *err) {
    wrp_object host = {.arena.allocator = object->arena.allocator, .shape = object->shape};
    wrp_buffer copies[WRP_OBJECT_ARRAYS] = {0};
    wrp_status status = build(object, &host, copies, state, stream, err);
    wrp_arena_deinit(&host.arena);
    return status;
}
