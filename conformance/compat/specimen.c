#include "conformance/compat/specimen.h"

#include "engine/base/options.h"
#include "engine/format/save.h"

enum {
    REGIONS = 61
};

static uint64_t number_for(const char *name, uint64_t salt) {
    return wrp_digest_of(wrp_text_bytes(name), salt).low;
}

static wrp_ref place_for(const char *name) {
    return (wrp_ref){(int32_t)(number_for(name, 1) % REGIONS), number_for(name, 2)};
}

static wrp_status read_contents(void *user, wrp_ref start, void *data, size_t size, wrp_error *err) {
    (void)user, (void)err;
    for (size_t i = 0; i < size; i++) ((uint8_t *)data)[i] = (uint8_t)(7 * (uint64_t)start.region + start.offset + i);
    return WRP_OK;
}

static wrp_status add_code(wrp_program *program, wrp_error *err) {
    wrp_module_entry module = {"module id", "module name", "old file name", 21, .code = wrp_text_bytes("its code")};
    if (program->origin->names_producer)
        module.recipe = (wrp_module_recipe){"code sha", "source name", "source sha", "seventeen options",
                                            wrp_text_bytes("its source")};
    WRP_TRY(wrp_program_add_module(program, module, err));
    return wrp_program_add_kernel(program,
                                  (wrp_kernel_entry){.key = "key",
                                                     .forward_symbol = "forward",
                                                     .backward_symbol = "backward",
                                                     .forward_shared_size = 22,
                                                     .backward_shared_size = 23,
                                                     .block_size = 24},
                                  err);
}

static wrp_status add_memory(wrp_program *program, wrp_error *err) {
    for (uint32_t i = 0; i < REGIONS; i++)
        WRP_TRY(wrp_program_add_region(
            program, (wrp_region){.id = 100 + i, .element_size = 1 + i % 5, .size = 64 + i, .size_only = i % 3 == 2},
            err));
    wrp_binding typed = {
        "typed", {1, 0}, 65, .array = {.type = WRP_F16, .lanes = 31, .rank = 4, .shape = {32, 33, 34, 35}}};
    WRP_TRY(wrp_program_add_binding(program, typed, err));
    WRP_TRY(wrp_program_add_binding(program, (wrp_binding){.name = "empty", .start = WRP_NO_REF}, err));
    wrp_object_entry mesh = {{WRP_OBJECT_MESH, .item_count = 41, .vertex_count = 42, .leaf_size = 43, .winding = true},
                             .arrays = {[WRP_POSITIONS] = {3, 0}, [WRP_INDICES] = {4, 0}, [WRP_VELOCITIES] = {5, 0}}};
    const wrp_allocator *allocator = &program->arena.allocator;
    bool added = WRP_LIST_PUSH(allocator, program->objects, mesh) &&
                 WRP_LIST_PUSH(allocator, program->slots, (wrp_handle_slot){.first = {6, 9}, .step = 17}) &&
                 WRP_LIST_PUSH(allocator, program->slots, (wrp_handle_slot){.first = {7, 10}, .step = 18, .most = 2});
    return added ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "the specimen");
}

/* An entry for each list that WRPX 2 adds. */
static wrp_status add_additions(wrp_program *program, wrp_error *err) {
    static uint8_t value[] = "its value";
    program->regions.items[9].on_host = true;
    program->modules.items[0].is_source = true;
    program->objects.items[0].state = wrp_text_bytes("its state");
    wrp_binding view = {"view",
                        {10, 11},
                        .array = {WRP_U16, 61, 4, {62, 63, 64, 65}},
                        .kind = WRP_BINDS_VIEW,
                        .strides = {66, -67, 68, 69}};
    WRP_TRY(wrp_program_add_binding(program, view, err));
    WRP_TRY(wrp_program_add_value(program, (wrp_named_value){"named", WRP_I16, value, 2}, err));
    wrp_object_entry bvh = {{WRP_OBJECT_BVH, .item_count = 71, .leaf_size = 72},
                            .arrays = {{11, 73}, {12, 74}, WRP_NO_REF}};
    wrp_object_entry grid = {{WRP_OBJECT_HASH_GRID, .item_count = 75, .leaf_size = 1, .cells = {76, 77, 78}},
                             .arrays = {WRP_NO_REF, WRP_NO_REF, WRP_NO_REF}};
    /* Too near their regions' ends for a whole array, which saving would then check. */
    wrp_handle_slot pointers = {{13, 12}, .step = 19, .most = 2, .holds_pointers = true};
    wrp_handle_slot arrays = {{15, 30}, .step = 20, .most = 2, .holds_pointers = true, .starts_arrays = true};
    const wrp_allocator *allocator = &program->arena.allocator;
    bool added = WRP_LIST_PUSH(allocator, program->objects, bvh) && WRP_LIST_PUSH(allocator, program->objects, grid) &&
                 WRP_LIST_PUSH(allocator, program->slots, pointers) && WRP_LIST_PUSH(allocator, program->slots, arrays);
    return added ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "the specimen");
}

static void fill_fields(const wrp_format *format, const wrp_op_desc *desc, void *fields) {
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (field->wire == WRP_WIRE_REF)
            *WRP_MEMBER(wrp_ref, fields, field) = place_for(field->name);
        else if (field->wire == WRP_WIRE_TAIL)
            *WRP_MEMBER(wrp_bytes, fields, field) = wrp_text_bytes(field->name);
        else if (wrp_format_is_since(format, field->since_wrpx))
            *WRP_MEMBER(uint64_t, fields, field) = number_for(field->name, 0);
    }
}

/* A backward launch, whose second adjoint is shorter than its argument. */
static void fill_arguments(const wrp_format *format, wrp_launch_op *launch) {
    static uint8_t bytes[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    static wrp_patch patches[] = {{1, WRP_PATCH_ADDRESS, {8, 51}, .read_only = true, .element_size = 52},
                                  {9, WRP_PATCH_HANDLE, .target = {WRP_NO_REGION, 0}},
                                  {17, WRP_PATCH_NULL, .target = {WRP_NO_REGION, 0}}};
    static wrp_value_use named = {27, 0};
    static wrp_argument arguments[] = {{bytes, 3, .alignment = 1},
                                       {bytes + 3, 32, 16, patches, 3, .values = &named},
                                       {bytes + 6, 3, .alignment = 1},
                                       {bytes + 9, 12, 4, patches, .patch_count = 1}};
    arguments[1].value_count = format->has_additions;
    launch->forward = 0;
    launch->param_count = 2;
    launch->arguments = arguments;
}

static wrp_status add_op(wrp_program *program, wrp_op op, wrp_error *err) {
    const wrp_op_desc *desc = wrp_op_desc_of(op.opcode);
    op.fields = wrp_arena_take(&program->fields, 1, desc->struct_size);
    if (!op.fields) return WRP_FAIL_NO_MEMORY(err, "the specimen");
    fill_fields(program->origin, desc, op.fields);
    if (op.opcode == WRP_OP_LAUNCH) fill_arguments(program->origin, op.fields);
    /* Saving walks the axes, to see whether a fill or a copy reaches a handle. */
    if (op.opcode == WRP_OP_ARRAY_FILL) ((wrp_array_fill_op *)op.fields)->rank = 3;
    if (op.opcode == WRP_OP_ARRAY_COPY) ((wrp_array_copy_op *)op.fields)->rank = 3;
    WRP_TRY(wrp_program_add_op(program, op, err));
    for (uint32_t i = 0; i < op.body_ops[0] + op.body_ops[1]; i++)
        WRP_TRY(add_op(program, (wrp_op){.opcode = i ? WRP_OP_MEMSET : WRP_OP_MEMCPY}, err));
    return WRP_OK;
}

static wrp_status fill(wrp_program *program, wrp_error *err) {
    WRP_TRY(add_code(program, err));
    WRP_TRY(add_memory(program, err));
    if (program->origin->has_additions) WRP_TRY(add_additions(program, err));
    for (uint32_t opcode = 0; opcode < OPCODE_LIMIT; opcode++) {
        wrp_op op = {(wrp_opcode)opcode, .body_ops = {wrp_has_bodies(opcode), opcode == WRP_OP_IF ? 2 : 0}};
        if (wrp_format_holds_op(program->origin, opcode)) WRP_TRY(add_op(program, op, err));
    }
    return WRP_OK;
}

wrp_status save_specimen(const wrp_format *format, wrp_target target, const char *path, wrp_error *err) {
    wrp_allocator allocator;
    wrp_limits limits;
    WRP_TRY(wrp_allocator_choose(NULL, &allocator, err));
    WRP_TRY(wrp_limits_choose(NULL, &limits, err));
    wrp_program program;
    wrp_program_init(&program, &allocator, &limits);
    program.origin = format;
    program.producer = "release";
    program.target = target;
    program.arch = target == WRP_TARGET_CUDA ? 90 : 0;
    wrp_status status = fill(&program, err);
    if (status == WRP_OK) status = wrp_program_save(&program, (wrp_contents){read_contents, NULL}, path, 0, err);
    wrp_program_deinit(&program);
    return status;
}
