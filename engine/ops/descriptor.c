#include "engine/ops/descriptor.h"

#include <assert.h>
#include <stdio.h>

const wrp_op_desc *wrp_op_desc_of(uint32_t opcode) {
#define ENTRY(code, NAME, name) [code] = &wrp_op_##name,
    static const wrp_op_desc *const table[] = {WRP_ALL_OPS(ENTRY)};
#undef ENTRY
    return opcode < WRP_COUNT_OF(table) ? table[opcode] : NULL;
}

static const struct {
    size_t size;
    uint64_t largest;
} numbers[] = {
    [WRP_WIRE_FLAG] = {1, 1},        [WRP_WIRE_TYPE] = {1, WRP_F64},      [WRP_WIRE_BITS] = {8, UINT64_MAX},
    [WRP_WIRE_U8] = {1, UINT8_MAX},  [WRP_WIRE_I32] = {4, INT32_MAX},     [WRP_WIRE_U32] = {4, UINT32_MAX},
    [WRP_WIRE_U64] = {8, INT64_MAX}, [WRP_WIRE_OBJECT] = {4, UINT32_MAX},
};

size_t wrp_wire_size(wrp_wire wire) {
    return wire < WRP_COUNT_OF(numbers) ? numbers[wire].size : 0;
}

wrp_status wrp_span_check(const wrp_program *program, const char *name, wrp_ref start, uint64_t size, wrp_error *err) {
    if (!wrp_ref_present(start)) return WRP_FAIL(err, WRP_MALFORMED, "%s is absent", name);
    const wrp_region *region = &program->regions.items[start.region];
    if (wrp_fits(start.offset, size, region->size)) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "%s needs %" PRIu64 " bytes at offset %" PRIu64 ", but region %" PRIu32 " has %" PRIu64, name, size,
                    start.offset, region->id, region->size);
}

wrp_status wrp_footprint_add(wrp_footprint *footprint, const char *name, wrp_ref start, uint64_t size,
                             wrp_access access, wrp_error *err) {
    WRP_TRY(wrp_span_check(footprint->program, name, start, size, err));
    assert(footprint->span_count < WRP_MOST_SPANS);
    footprint->spans[footprint->span_count++] = (wrp_span){name, start, size, access};
    return WRP_OK;
}

wrp_status wrp_footprint_add_strided(wrp_footprint *footprint, const char *name, wrp_ref start, uint64_t count,
                                     uint64_t stride, uint64_t item_size, wrp_access access, wrp_error *err) {
    uint64_t size = 0;
    if (count && !(wrp_mul(count - 1, stride, &size) && wrp_add(size, item_size, &size)))
        return WRP_FAIL(err, WRP_MALFORMED, "the size of %s overflows", name);
    if (size || wrp_ref_present(start)) return wrp_footprint_add(footprint, name, start, size, access, err);
    footprint->warp_refuses = true;
    return WRP_OK;
}

bool wrp_writes_overlap(const wrp_footprint *footprint, size_t first) {
    const wrp_span *end = footprint->spans + footprint->span_count;
    for (const wrp_span *a = footprint->spans + first; a < end; a++)
        for (const wrp_span *b = a + 1; b < end; b++)
            if (((a->access | b->access) & WRP_WRITES) && wrp_spans_overlap(a, b)) return true;
    return false;
}

wrp_status wrp_op_check(const wrp_program *program, const wrp_op *op, wrp_footprint *footprint, wrp_error *err) {
    const wrp_op_desc *desc = wrp_op_desc_of(op->opcode);
    *footprint = (wrp_footprint){.program = program};
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (!wrp_wire_size(field->wire)) continue;
        uint64_t value = *WRP_MEMBER(uint64_t, op->fields, field), largest = numbers[field->wire].largest;
        if (value > largest)
            return WRP_FAIL(err, WRP_MALFORMED, "%s is 0x%" PRIx64 ", outside 0 to %" PRIu64, field->name, value,
                            largest);
        if (field->wire == WRP_WIRE_OBJECT && value >= program->objects.count)
            return WRP_FAIL(err, WRP_MALFORMED, "%s is object %" PRIu64 ", and there are %zu", field->name, value,
                            program->objects.count);
    }
    return desc->check ? desc->check(op->fields, footprint, err) : WRP_OK;
}

void wrp_op_each_ref(const wrp_op *op, void (*visit)(void *user, wrp_ref *ref), void *user) {
    for (const wrp_field *field = wrp_op_desc_of(op->opcode)->fields; field->name; field++)
        if (field->wire == WRP_WIRE_REF && wrp_ref_present(*WRP_MEMBER(wrp_ref, op->fields, field)))
            visit(user, WRP_MEMBER(wrp_ref, op->fields, field));
    if (op->opcode != WRP_OP_LAUNCH) return;
    const wrp_launch_op *launch = op->fields;
    for (uint32_t i = 0; i < wrp_launch_argument_count(launch); i++)
        for (uint32_t k = 0; k < launch->arguments[i].patch_count; k++)
            if (launch->arguments[i].patches[k].kind == WRP_PATCH_ADDRESS)
                visit(user, &launch->arguments[i].patches[k].target);
}

wrp_op_label wrp_op_label_of(const wrp_program *program, const wrp_op *op) {
    wrp_op_label label;
    char place[40] = "";
    if (op->position) snprintf(place, sizeof place, " at byte %" PRIu64, op->position);
    ptrdiff_t index = op - program->ops.items;
    if (op->opcode == WRP_OP_LAUNCH)
        snprintf(label.text, sizeof label.text, "op %td (launch of '%.100s')%s", index,
                 program->kernels.items[((const wrp_launch_op *)op->fields)->kernel].key, place);
    else
        snprintf(label.text, sizeof label.text, "op %td (%.100s)%s", index, wrp_op_desc_of(op->opcode)->name, place);
    return label;
}

void wrp_op_locate_error(const wrp_program *program, const wrp_op *op, wrp_error *err) {
    wrp_error_prefix(err, "%s", wrp_op_label_of(program, op).text);
}
