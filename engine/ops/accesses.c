#include "engine/ops/accesses.h"

#include "engine/ops/array_arguments.h"
#include "engine/ops/handles.h"
#include "engine/ops/objects.h"

static wrp_handle_places stored_in(const wrp_program *program, int32_t region) {
    return wrp_handles_within(program, (wrp_ref){region, 0}, program->regions.items[region].size);
}

static wrp_copied_table copy_of(const wrp_op *op) {
    const wrp_memcpy_op *copy = op->fields;
    const wrp_array_copy_op *array_copy = op->fields;
    if (op->opcode == WRP_OP_MEMCPY) return (wrp_copied_table){copy->dst.region, copy->src.region};
    if (op->opcode == WRP_OP_ARRAY_COPY) return (wrp_copied_table){array_copy->dst.region, array_copy->src.region};
    return (wrp_copied_table){WRP_NO_REGION, WRP_NO_REGION};
}

wrp_status wrp_access_finder_init(wrp_access_finder *finder, wrp_arena *arena) {
    const wrp_program *program = finder->program;
    size_t resources = program->regions.count + program->objects.count;
    finder->copies = wrp_arena_take(arena, program->handles.count ? program->ops.count : 0, sizeof *finder->copies);
    finder->reached_at = wrp_arena_take(arena, resources, sizeof *finder->reached_at);
    finder->followed_at = wrp_arena_take(arena, resources, sizeof *finder->followed_at);
    finder->pending = wrp_arena_take(arena, resources, sizeof *finder->pending);
    if (!finder->copies || !finder->reached_at || !finder->followed_at || !finder->pending)
        return WRP_FAIL_NO_MEMORY(finder->err, "looking for races");
    WRP_EACH (op, program->ops) {
        wrp_copied_table copy = copy_of(op);
        if (program->handles.count && copy.dst != WRP_NO_REGION && copy.src != WRP_NO_REGION)
            finder->copies[finder->copy_count++] = copy;
    }
    return WRP_OK;
}

static wrp_status use_span(wrp_access_finder *finder, wrp_ref start, uint64_t size, bool writes) {
    if (!size) return WRP_OK;
    return finder->visit(finder->user,
                         (wrp_resource_use){(uint32_t)start.region, writes, start.offset, start.offset + size});
}

static wrp_status use_object(wrp_access_finder *finder, uint64_t object, bool writes) {
    return finder->visit(finder->user,
                         (wrp_resource_use){(uint32_t)(finder->program->regions.count + object), writes, 0, 1});
}

/* A mesh's handle leads to its own arrays. The other objects hold copies. */
static wrp_status query_object(wrp_access_finder *finder, uint64_t index, bool writes) {
    const wrp_object_entry *object = &finder->program->objects.items[index];
    for (size_t which = 0; object->shape.type == WRP_OBJECT_MESH && which < WRP_OBJECT_ARRAYS; which++)
        if (wrp_ref_present(object->arrays[which]))
            WRP_TRY(use_span(finder, object->arrays[which], wrp_object_array_size(&object->shape, which), writes));
    return use_object(finder, index, false);
}

static void follow_later(wrp_access_finder *finder, uint32_t region) {
    if (finder->followed_at[region] == finder->stamp) return;
    finder->followed_at[region] = finder->stamp;
    finder->pending[finder->pending_count++] = region;
}

static wrp_status follow(wrp_access_finder *finder, int32_t region, wrp_handle_places places, bool writes) {
    const wrp_program *program = finder->program;
    finder->work += places.count + finder->copy_count;
    /* By the time that it runs, it may hold what was copied there, also by way of memory that is not marked. */
    for (size_t i = 0; i < finder->copy_count; i++)
        if (finder->copies[i].dst == region) follow_later(finder, (uint32_t)finder->copies[i].src);
    WRP_EACH (place, places) {
        uint32_t target = finder->stored[place - program->handles.items];
        if (target == WRP_NO_RESOURCE || finder->reached_at[target] == finder->stamp) continue;
        finder->reached_at[target] = finder->stamp;
        if (target >= program->regions.count) {
            WRP_TRY(query_object(finder, target - program->regions.count, writes));
            continue;
        }
        WRP_TRY(use_span(finder, (wrp_ref){(int32_t)target, 0}, program->regions.items[target].size, writes));
        follow_later(finder, target);
    }
    return WRP_OK;
}

static wrp_status use_argument_span(void *user, const wrp_span *span) {
    wrp_access_finder *finder = user;
    bool writes = span->access & WRP_WRITES;
    finder->stamp++;
    finder->pending_count = 0;
    wrp_handle_places places = wrp_handles_within(finder->program, span->start, span->size);
    if (places.count) WRP_TRY(follow(finder, span->start.region, places, writes));
    while (finder->pending_count) {
        int32_t region = (int32_t)finder->pending[--finder->pending_count];
        WRP_TRY(follow(finder, region, stored_in(finder->program, region), writes));
    }
    return use_span(finder, span->start, span->size, writes);
}

static wrp_status use_arguments(wrp_access_finder *finder, const wrp_launch_op *launch) {
    for (uint32_t i = 0; launch->thread_count && i < wrp_launch_argument_count(launch); i++) {
        const wrp_argument *argument = &launch->arguments[i];
        finder->work += 1 + argument->patch_count;
        WRP_TRY(wrp_argument_each_span(finder->program, argument, use_argument_span, finder));
        for (uint32_t k = 0; k < argument->patch_count; k++)
            if (argument->patches[k].kind == WRP_PATCH_HANDLE)
                WRP_TRY(query_object(finder, argument->patches[k].object, !argument->patches[k].read_only));
    }
    return WRP_OK;
}

wrp_status wrp_op_each_access(wrp_access_finder *finder, const wrp_op *op) {
    finder->work++;
    if (op->opcode == WRP_OP_LAUNCH) return use_arguments(finder, op->fields);
    wrp_footprint footprint;
    WRP_TRY(wrp_op_check(finder->program, op, &footprint, finder->err));
    for (const wrp_span *span = footprint.spans; span < footprint.spans + footprint.span_count; span++)
        WRP_TRY(use_span(finder, span->start, span->size, span->access & WRP_WRITES));
    for (const wrp_field *field = wrp_op_desc_of(op->opcode)->fields; field->name; field++)
        if (field->wire == WRP_WIRE_OBJECT) WRP_TRY(use_object(finder, *WRP_MEMBER(uint64_t, op->fields, field), true));
    return WRP_OK;
}
