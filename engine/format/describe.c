/* Presents a file as a tree of items. design/json-results.md lists the keys. */
#include "engine/format/linked.h"
#include "engine/format/objects.h"

typedef struct outline {
    const wrp_program *program;
    const wrp_link *links;
    void (*visit)(void *user, const wrp_item *item);
    void *user;
} outline;

static void emit(const outline *out, wrp_item item) {
    out->visit(out->user, &item);
}

static void open_record(const outline *out, const char *key) {
    emit(out, (wrp_item){.kind = WRP_ITEM_RECORD, .key = key});
}

static void open_list(const outline *out, const char *key) {
    emit(out, (wrp_item){.kind = WRP_ITEM_LIST, .key = key});
}

static void end(const outline *out) {
    emit(out, (wrp_item){.kind = WRP_ITEM_END});
}

static void number(const outline *out, const char *key, uint64_t value) {
    emit(out, (wrp_item){.kind = WRP_ITEM_NUMBER, .key = key, .number = (int64_t)value});
}

static void flag(const outline *out, const char *key, bool value) {
    emit(out, (wrp_item){.kind = WRP_ITEM_FLAG, .key = key, .number = value});
}

static void text(const outline *out, const char *key, const char *value) {
    emit(out, (wrp_item){.kind = WRP_ITEM_TEXT, .key = key, .bytes = wrp_text_bytes(value)});
}

static void bytes(const outline *out, const char *key, wrp_bytes value) {
    emit(out, (wrp_item){.kind = WRP_ITEM_BYTES, .key = key, .bytes = value});
}

static void place(const outline *out, wrp_ref ref) {
    number(out, "region", wrp_program_region_id(out->program, ref));
    number(out, "offset", ref.offset);
}

static void optional_place(const outline *out, const char *key, wrp_ref ref) {
    if (!wrp_ref_present(ref)) return;
    open_record(out, key);
    place(out, ref);
    end(out);
}

static void describe_named_values(const outline *out, const wrp_argument *argument) {
    open_list(out, "named_values");
    for (uint32_t i = 0; i < argument->value_count; i++) {
        open_record(out, NULL);
        number(out, "offset", argument->values[i].at);
        text(out, "binding", out->program->values.items[argument->values[i].value].name);
        end(out);
    }
    end(out);
}

static void describe_arguments(const outline *out, const char *key, const wrp_argument *arguments, uint32_t count) {
    static const char *const kinds[] = {
        [WRP_PATCH_ADDRESS] = "address", [WRP_PATCH_HANDLE] = "handle", [WRP_PATCH_NULL] = "null"};
    open_list(out, key);
    for (const wrp_argument *argument = arguments; argument < arguments + count; argument++) {
        open_record(out, NULL);
        number(out, "size", argument->size);
        number(out, "alignment", argument->alignment);
        bytes(out, "value", (wrp_bytes){argument->value, argument->size});
        open_list(out, "relocations");
        for (const wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++) {
            open_record(out, NULL);
            number(out, "at", patch->at);
            text(out, "kind", kinds[patch->kind]);
            if (patch->kind == WRP_PATCH_ADDRESS) place(out, patch->target);
            if (patch->kind == WRP_PATCH_HANDLE) number(out, "object", patch->object);
            if (patch->read_only) flag(out, "read_only", true);
            if (patch->element_size) number(out, "element_size", patch->element_size);
            end(out);
        }
        end(out);
        if (argument->value_count) describe_named_values(out, argument);
        end(out);
    }
    end(out);
}

static void describe_launch(const outline *out, const wrp_launch_op *launch) {
    const wrp_kernel_entry *kernel = &out->program->kernels.items[launch->kernel];
    text(out, "kernel", kernel->key);
    text(out, "module", out->program->modules.items[kernel->module].id);
    open_list(out, "extents");
    for (uint64_t axis = 0; axis < launch->rank; axis++) number(out, NULL, launch->extents[axis]);
    end(out);
    describe_arguments(out, "arguments", launch->arguments, launch->param_count);
    if (!launch->forward)
        describe_arguments(out, "adjoints", launch->arguments + launch->param_count, launch->param_count);
}

static void describe_field(const outline *out, const wrp_field *field, const void *fields) {
    /* A launch shows these as one list. */
    if (strstr(field->name, "extents[")) return;
    switch (field->wire) {
    case WRP_WIRE_END: break;
    case WRP_WIRE_TYPE:
        text(out, field->name, wrp_type_name((wrp_type)*WRP_MEMBER(const uint64_t, fields, field)));
        break;
    case WRP_WIRE_BITS: bytes(out, field->name, (wrp_bytes){WRP_MEMBER(const uint64_t, fields, field), 8}); break;
    case WRP_WIRE_FLAG: flag(out, field->name, *WRP_MEMBER(const uint64_t, fields, field)); break;
    case WRP_WIRE_OBJECT:
    case WRP_WIRE_U8:
    case WRP_WIRE_I32:
    case WRP_WIRE_U32:
    case WRP_WIRE_U64: number(out, field->name, *WRP_MEMBER(const uint64_t, fields, field)); break;
    case WRP_WIRE_TAIL: bytes(out, field->name, *WRP_MEMBER(const wrp_bytes, fields, field)); break;
    case WRP_WIRE_REF: optional_place(out, field->name, *WRP_MEMBER(const wrp_ref, fields, field)); break;
    }
}

static void describe_spans(const outline *out, const wrp_op *op) {
    wrp_footprint footprint;
    if (wrp_op_check(out->program, op, &footprint, NULL) != WRP_OK) return;
    open_list(out, "spans");
    for (const wrp_span *span = footprint.spans; span < footprint.spans + footprint.span_count; span++) {
        open_record(out, NULL);
        text(out, "name", span->name);
        place(out, span->start);
        number(out, "size", span->size);
        flag(out, "reads", span->access & WRP_READS);
        flag(out, "writes", span->access & WRP_WRITES);
        end(out);
    }
    end(out);
}

static void describe_link(const outline *out, const wrp_link *link) {
    open_list(out, "after");
    if (link->previous != WRP_NO_OP) number(out, NULL, link->previous);
    if (link->awaited != WRP_NO_OP) number(out, NULL, link->awaited);
    end(out);
}

static void describe_ops(const outline *out, const char *key, const wrp_op *first, size_t count) {
    open_list(out, key);
    for (const wrp_op *op = first; count && op < first + count; op = wrp_op_next(op)) {
        const wrp_op_desc *desc = wrp_op_desc_of(op->opcode);
        open_record(out, NULL);
        number(out, "index", (uint64_t)(op - out->program->ops.items));
        text(out, "op", desc->name);
        number(out, "byte", op->position);
        if (out->links) describe_link(out, &out->links[op - out->program->ops.items]);
        for (const wrp_field *field = desc->fields; field->name; field++) describe_field(out, field, op->fields);
        if (op->opcode == WRP_OP_LAUNCH)
            describe_launch(out, op->fields);
        else
            describe_spans(out, op);
        if (op->opcode == WRP_OP_WHILE || op->opcode == WRP_OP_GRAPH)
            describe_ops(out, "body", op + 1, op->body_ops[0]);
        if (op->opcode == WRP_OP_IF) {
            describe_ops(out, "then", op + 1, op->body_ops[0]);
            describe_ops(out, "else", op + 1 + op->body_ops[0], op->body_ops[1]);
        }
        end(out);
    }
    end(out);
}

static void describe_array_type(const outline *out, const wrp_array_type *array) {
    text(out, "type", wrp_type_name(array->type));
    number(out, "lanes", array->lanes);
    open_list(out, "shape");
    for (uint32_t axis = 0; axis < array->rank; axis++) number(out, NULL, array->shape[axis]);
    end(out);
}

static void describe_view(const outline *out, const wrp_binding *binding) {
    number(out, "offset", binding->start.offset);
    open_list(out, "strides");
    for (uint32_t axis = 0; axis < binding->array.rank; axis++) number(out, NULL, (uint64_t)binding->strides[axis]);
    end(out);
}

static void describe_memory(const outline *out) {
    open_list(out, "regions");
    WRP_EACH (region, out->program->regions) {
        open_record(out, NULL);
        number(out, "id", region->id);
        number(out, "size", region->size);
        flag(out, "size_only", region->size_only);
        if (region->on_host) flag(out, "on_host", true);
        end(out);
    }
    end(out);
    open_list(out, "bindings");
    WRP_EACH (binding, out->program->bindings) {
        open_record(out, NULL);
        text(out, "name", binding->name);
        if (wrp_ref_present(binding->start)) number(out, "region", wrp_program_region_id(out->program, binding->start));
        number(out, "size", binding->size);
        if (binding->kind == WRP_BINDS_VIEW) describe_view(out, binding);
        if (binding->kind == WRP_BINDS_VALUE)
            bytes(out, "value", (wrp_bytes){out->program->values.items[binding->value].bytes, binding->size});
        if (binding->array.type) describe_array_type(out, &binding->array);
        end(out);
    }
    end(out);
}

static void describe_shape(const outline *out, const wrp_object_entry *object) {
    const wrp_object_shape *shape = &object->shape;
    if (shape->type == WRP_OBJECT_HASH_GRID) {
        number(out, "capacity", shape->item_count);
        open_list(out, "cells");
        for (size_t axis = 0; axis < 3; axis++) number(out, NULL, shape->cells[axis]);
        end(out);
        return;
    }
    if (shape->type == WRP_OBJECT_MESH) {
        number(out, "vertex_count", shape->vertex_count);
        number(out, "triangle_count", shape->item_count);
        flag(out, "winding", shape->winding);
    } else {
        number(out, "box_count", shape->item_count);
    }
    number(out, "leaf_size", shape->leaf_size);
    number(out, "builder", object->builder);
}

static void describe_objects(const outline *out) {
    open_list(out, "objects");
    WRP_EACH (object, out->program->objects) {
        const wrp_object_kind *kind = &wrp_object_kinds[object->shape.type];
        open_record(out, NULL);
        text(out, "type", kind->name);
        describe_shape(out, object);
        if (object->state.size) bytes(out, "state", object->state);
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
            optional_place(out, kind->array_names[which], object->arrays[which]);
        end(out);
    }
    end(out);
    open_list(out, "handle_slots");
    WRP_EACH (slot, out->program->slots) {
        open_record(out, NULL);
        optional_place(out, "first", slot->first);
        number(out, "step", slot->step);
        number(out, "count", wrp_slot_count(out->program, slot));
        if (slot->holds_pointers) text(out, "holds", slot->starts_arrays ? "arrays" : "pointers");
        end(out);
    }
    end(out);
}

static void describe_code(const outline *out) {
    open_list(out, "modules");
    WRP_EACH (module, out->program->modules) {
        open_record(out, NULL);
        text(out, "id", module->id);
        text(out, "name", module->name);
        text(out, "file", module->file_name);
        number(out, "arch", module->arch);
        if (module->is_source) flag(out, "source", true);
        number(out, "size", module->code.size);
        text(out, "digest", wrp_digest_hex(module->digest).digits);
        if (module->linked.size) text(out, "linked", wrp_linked_name_for(module->digest).text);
        end(out);
    }
    end(out);
    open_list(out, "kernels");
    WRP_EACH (kernel, out->program->kernels) {
        open_record(out, NULL);
        text(out, "key", kernel->key);
        text(out, "module", out->program->modules.items[kernel->module].id);
        text(out, "forward", kernel->forward_symbol);
        if (*kernel->backward_symbol) text(out, "backward", kernel->backward_symbol);
        end(out);
    }
    end(out);
}

static void describe_releases(const outline *out, const wrp_file *file) {
    const wrp_format *format = file->format;
    wrp_error named; /* which keeps the text UTF-8 where it is cut */
    if (out->program->producer) wrp_error_set(&named, WRP_OK, "Warp %.40s", out->program->producer);
    const char *written_by = out->program->producer ? named.message : format->written_by;
    const char *texts[][2] = {{"written_by", file->checksums.of_parts ? "wrp" : written_by},
                              {"loaded_by", out->program->producer ? named.message : format->loaded_by},
                              {"unrecorded", format->unrecorded},
                              {"beyond_warp", wrp_why_beyond_warp(out->program)}};
    for (size_t i = 0; i < WRP_COUNT_OF(texts); i++)
        if (texts[i][1]) text(out, texts[i][0], texts[i][1]);
}

void wrp_file_describe(const wrp_file *file, void (*visit)(void *user, const wrp_item *item), void *user) {
    const outline *out = &(outline){&file->program, file->links, visit, user};
    open_record(out, NULL);
    text(out, "magic", wrp_format_magic(file->format->extended));
    number(out, "version", file->format->version);
    describe_releases(out, file);
    text(out, "device", wrp_target_name(file->program.target));
    number(out, "arch", file->program.arch);
    number(out, "size", file->source.size);
    flag(out, "checksums", file->checksums.of_parts);
    number(out, "unknown_sections", file->private_sections);
    describe_memory(out);
    describe_objects(out);
    describe_code(out);
    describe_ops(out, "operations", file->program.ops.items, file->program.ops.count);
    end(out);
}
