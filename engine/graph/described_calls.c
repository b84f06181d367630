/* The public call of each operation that takes a description. Its field table says which members are operands. */
#include "engine/base/options.h"
#include "engine/graph/issue.h"
#include "engine/graph/object.h"
#include "engine/graph/view.h"

typedef union any_call {
#define CALL(code, NAME, name) wrp_##name##_desc name;
    WRP_DESCRIBED_OPS(CALL)
#undef CALL
} any_call;

typedef union any_fields {
#define FIELDS(code, NAME, name) wrp_##name##_op name;
    WRP_DESCRIBED_OPS(FIELDS)
#undef FIELDS
} any_fields;

typedef struct described_call {
    wrp_opcode opcode;
    const void *desc;
} described_call;

static const void *operand_of(const any_call *call, const wrp_field *field) {
    return (const char *)call + field->call_member;
}

static wrp_status refer_operand(wrp_plan *plan, const wrp_field *field, const wrp_view *view, wrp_ref *ref,
                                wrp_error *err) {
    uint64_t size;
    if (view->rank <= field->strided_rank) {
        WRP_TRY(wrp_view_check(view, plan->device, err));
        for (int axis = 0; axis < view->rank; axis++)
            if (field->strided_rank < WRP_MAX_RANK && view->shape[axis] > 1 && view->strides[axis] < 0)
                return WRP_FAIL(err, WRP_UNSUPPORTED, "its stride is negative");
    } else {
        WRP_TRY(wrp_view_check_contiguous(view, plan->device, &size, err));
    }
    WRP_TRY(wrp_view_check_aligned(view, err));
    if (field->type && !wrp_view_is_null(view) && view->type != field->type)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it holds %s, not %s", wrp_type_name(view->type),
                        wrp_type_name(field->type));
    return wrp_plan_refer(plan, view->buffer, view->offset - wrp_view_span(view).below,
                          wrp_view_is_empty(view) ? 1 : wrp_type_size(view->type), ref, err);
}

static wrp_status use_object(wrp_plan *plan, wrp_object *object, uint64_t *index, wrp_error *err) {
    uint32_t found;
    if (!object) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it is NULL");
    WRP_TRY(wrp_plan_use_object(plan, object, &found, err));
    *index = found;
    return WRP_OK;
}

static wrp_status fill_operands(wrp_plan *plan, const wrp_op_desc *desc, const any_call *call, any_fields *fields,
                                wrp_error *err) {
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (field->wire == WRP_WIRE_OBJECT)
            WRP_TRY_AT(use_object(plan, *(wrp_object *const *)operand_of(call, field),
                                  WRP_MEMBER(uint64_t, fields, field), err),
                       err, "%s", field->name);
        else if (field->call_member)
            WRP_TRY_AT(refer_operand(plan, field, operand_of(call, field), WRP_MEMBER(wrp_ref, fields, field), err),
                       err, "%s", field->name);
    }
    return WRP_OK;
}

/* A record knows only regions, so this is the one chance to hold its spans to the caller's views. */
static wrp_status check_spans(const wrp_op_desc *desc, const any_call *call, const wrp_footprint *footprint,
                              wrp_error *err) {
    for (const wrp_span *span = footprint->spans; span < footprint->spans + footprint->span_count; span++) {
        for (const wrp_field *field = desc->fields; field->name; field++) {
            if (field->wire != WRP_WIRE_REF || strcmp(field->name, span->name) != 0) continue;
            uint64_t size = wrp_view_span(operand_of(call, field)).size;
            if (span->size > size)
                return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s needs %" PRIu64 " bytes, but its view has %" PRIu64,
                                span->name, span->size, size);
        }
    }
    return WRP_OK;
}

static wrp_status build(wrp_plan *plan, const void *given, wrp_error *err) {
    const described_call *described = given;
    const wrp_op_desc *desc = wrp_op_desc_of(described->opcode);
    any_call call;
    any_fields fields;
    wrp_trivial_call trivial = {0};
    memset(&fields, 0, sizeof fields);
    if (!described->desc) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the description is NULL");
    WRP_TRY(wrp_sized_read(&call, desc->call_size, described->desc, "the description", err));
    WRP_TRY(fill_operands(plan, desc, &call, &fields, err));
    if (desc->from_call) WRP_TRY(desc->from_call(&call, &fields, &trivial, err));
    if (trivial.is_trivial) return trivial.zeros.size ? wrp_plan_add(plan, WRP_OP_MEMSET, &trivial.zeros, err) : WRP_OK;

    WRP_TRY(wrp_plan_add(plan, described->opcode, &fields, err));
    wrp_footprint footprint;
    WRP_TRY(wrp_op_check(&plan->program, &plan->program.ops.items[plan->program.ops.count - 1], &footprint, err));
    return check_spans(desc, &call, &footprint, err);
}

wrp_status wrp_plan_add_described(wrp_plan *plan, wrp_opcode opcode, const void *desc, wrp_error *err) {
    return build(plan, &(described_call){opcode, desc}, err);
}

#define DEFINE_CALL(code, NAME, name)                                                          \
    wrp_status wrp_##name(wrp_stream *stream, const wrp_##name##_desc *desc, wrp_error *err) { \
        return wrp_issue(stream, #name, build, &(described_call){WRP_OP_##NAME, desc}, err);   \
    }
WRP_DESCRIBED_OPS(DEFINE_CALL)
