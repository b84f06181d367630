/* The bindings that name less than a region, or its bytes in another order. */
#include "engine/format/additions.h"
#include "engine/format/binding_types.h"
#include "engine/format/metadata.h"
#include "engine/ops/elements.h"

static wrp_status check_inside(const wrp_program *program, const wrp_binding *binding, wrp_error *err) {
    uint64_t below = 0, size = wrp_type_size(binding->array.type) * binding->array.lanes;
    for (uint32_t axis = 0; axis < binding->array.rank; axis++) {
        int64_t reach = (int64_t)(binding->array.shape[axis] - 1) * binding->strides[axis];
        size += (uint64_t)imaxabs(reach);
        if (reach < 0) below -= (uint64_t)reach;
    }
    if (below > binding->start.offset) return WRP_FAIL(err, WRP_MALFORMED, "it starts before its region");
    return wrp_span_check(program, "it", (wrp_ref){binding->start.region, binding->start.offset - below}, size, err);
}

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_binding binding = {.kind = WRP_BINDS_VIEW};
    WRP_TRY(wrp_text_read(file, in, "the name", &binding.name, err));
    uint32_t region_id = wrp_read_u32(in);
    binding.start.offset = wrp_read_u64(in);
    WRP_TRY(wrp_array_type_read(in, &binding.array, &binding.size, err));
    for (uint32_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        int64_t stride = (int64_t)wrp_read_u64(in);
        if (binding.array.shape[axis] > 1) binding.strides[axis] = stride;
    }
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    WRP_TRY(wrp_file_region(file, region_id, binding.name, &binding.start.region, err));
    if (!binding.size) return WRP_FAIL(err, WRP_MALFORMED, "it has no type, or no elements");
    WRP_TRY(wrp_binding_check_strides(&binding, WRP_MALFORMED, err));
    WRP_TRY(check_inside(&file->program, &binding, err));
    /* Setting it takes a dense copy, which repeats can make larger than the region. */
    uint64_t region_size = file->program.regions.items[binding.start.region].size;
    if (binding.size > region_size) WRP_TRY(wrp_file_charge(file, binding.size - region_size, err));
    return wrp_program_add_binding(&file->program, binding, err);
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    uint32_t count = 0;
    WRP_EACH (binding, program->bindings) {
        count += binding->kind == WRP_BINDS_VIEW;
        if (!out || binding->kind != WRP_BINDS_VIEW) continue;
        wrp_text_write(out, binding->name);
        wrp_put_integer(out, wrp_program_region_id(program, binding->start), 4);
        wrp_put_integer(out, binding->start.offset, 8);
        wrp_array_type_write(out, &binding->array);
        wrp_put_bytes(out, binding->strides, sizeof binding->strides);
    }
    return count;
}

const wrp_addition wrp_addition_view_bindings = {
    "view binding", "view bindings", "a binding of it names a view", 16 + WRP_ARRAY_TYPE_SIZE + 8 * WRP_MAX_RANK,
    read_entry,     write_entries};
