#include "fuzz/targets/roundtrip/parent.h"

#include "engine/format/file.h"
#include "engine/graph/graph.h"
#include "engine/ops/handles.h"
#include "fuzz/loader/faults.h"
#include "fuzz/loader/loading.h"
#include "fuzz/loader/races.h"

enum {
    PIECE_SIZE = 256
};

/* An inline write is saved as a pattern fill. */
static wrp_opcode saved_opcode(const wrp_op *op) {
    return op->opcode == WRP_OP_WRITE ? WRP_OP_MEMTILE : op->opcode;
}

static void require_same_work(const wrp_program *child, const wrp_program *parent) {
    FUZZ_REQUIRE(parent->ops.count == child->ops.count + 1 && parent->ops.items->opcode == WRP_OP_GRAPH &&
                     parent->ops.items->body_ops[0] == child->ops.count,
                 "a saved parent is not one graph around its child's work");
    for (size_t i = 0; i < child->ops.count; i++) {
        const wrp_op *given = &child->ops.items[i], *saved = &parent->ops.items[i + 1];
        FUZZ_REQUIRE(saved_opcode(given) == saved->opcode &&
                         !memcmp(given->body_ops, saved->body_ops, sizeof given->body_ops),
                     "operation %zu of a child changes when saved", i);
    }
}

/* Regions and objects are numbered anew, so of what is stored it compares only whether it is 0. */
static void require_same_contents(const wrp_file *original, int32_t region, const wrp_file *saved, uint64_t saved_id) {
    const wrp_program *program = &original->program;
    const wrp_region *given = &program->regions.items[region];
    uint8_t pieces[2][PIECE_SIZE];
    for (uint64_t at = 0, size; at < given->size; at += size) {
        size = WRP_MIN(given->size - at, PIECE_SIZE);
        wrp_handle_places stored = wrp_handles_within(program, (wrp_ref){region, at}, size);
        bool is_stored = stored.count && stored.items->offset == at;
        if (stored.count) size = is_stored ? sizeof(uint64_t) : stored.items->offset - at;
        FUZZ_REQUIRE(wrp_file_read(original, given->id, at, pieces[0], size, NULL) == WRP_OK &&
                         wrp_file_read(saved, saved_id, at, pieces[1], size, NULL) == WRP_OK,
                     "a region cannot be read");
        FUZZ_REQUIRE(is_stored ? !number_at(pieces[0], 0, size) == !number_at(pieces[1], 0, size)
                               : memcmp(pieces[0], pieces[1], size) == 0,
                     "region %" PRIu32 " of a child changes when saved", given->id);
    }
}

static void require_same_memory(const wrp_file *original, const wrp_graph *child, wrp_graph *parent,
                                const wrp_file *saved) {
    for (size_t i = 0; i < original->program.regions.count; i++) {
        uint64_t id, offset;
        FUZZ_REQUIRE(wrp_graph_locate(parent, child->plan.buffers.items[i], &id, &offset, NULL) == WRP_OK && !offset,
                     "a parent lacks a region of its child");
        require_same_contents(original, (int32_t)i, saved, id);
        FUZZ_REQUIRE(saved->program.regions.items[wrp_program_find_region(&saved->program, id)].on_host ==
                         original->program.regions.items[i].on_host,
                     "a child's region moves to or from the host");
    }
    FUZZ_REQUIRE(saved->program.handles.count == original->program.handles.count &&
                     saved->program.pointers.count == original->program.pointers.count &&
                     saved->program.objects.count == original->program.objects.count,
                 "a parent has other handles, pointers or objects than its child");
}

void save_as_child(run *current, const wrp_file *original, wrp_graph *child, const char *path) {
    wrp_graph *parent = run_capture_as_child(current, child);
    if (!parent) return;
    wrp_error *err = &current->err;
    wrp_file *saved;
    FUZZ_REQUIRE(wrp_graph_save(parent, path, NULL, err) == WRP_OK, "a parent cannot be saved: %s", err->message);
    FUZZ_REQUIRE(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path, .allocator = &faulty_allocator), &saved, err) ==
                     WRP_OK,
                 "a saved parent is refused: %s", err->message);
    require_same_work(&original->program, &saved->program);
    require_same_memory(original, child, parent, saved);
    require_same_verdict(races_in_file(current, saved), races_in_graph(current, parent),
                         "the parent that was saved in it");
    wrp_file_release(saved);
    wrp_graph_release(parent);
}
