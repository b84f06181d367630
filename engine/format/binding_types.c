#include "engine/format/binding_types.h"

static bool measure(const wrp_array_type *array, uint64_t *size) {
    bool overflows = false, is_empty = false;
    *size = wrp_type_size(array->type) * array->lanes;
    for (uint32_t axis = 0; axis < array->rank; axis++) {
        is_empty |= !array->shape[axis];
        overflows |= !wrp_mul(*size, array->shape[axis], size);
    }
    return is_empty || (!overflows && *size <= INT64_MAX);
}

wrp_status wrp_array_type_read(wrp_reader *in, wrp_array_type *array, uint64_t *size, wrp_error *err) {
    wrp_reader entry = wrp_read_slice(in, WRP_ARRAY_TYPE_SIZE);
    *array = (wrp_array_type){.type = (wrp_type)wrp_read_u8(&entry)};
    *size = 0;
    if (array->type == WRP_NO_TYPE) return WRP_OK;
    array->rank = wrp_read_u8(&entry);
    wrp_read_u16(&entry);
    array->lanes = wrp_read_u32(&entry);
    if (!wrp_type_size(array->type))
        return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown type %u; use a newer wrp", (unsigned)array->type);
    if (array->rank < 1 || array->rank > WRP_MAX_RANK || !array->lanes)
        return WRP_FAIL(err, WRP_MALFORMED, "rank %" PRIu32 " with %" PRIu32 " lanes is no array", array->rank,
                        array->lanes);
    for (uint32_t axis = 0; axis < array->rank; axis++)
        if ((array->shape[axis] = wrp_read_u64(&entry)) > INT64_MAX)
            return WRP_FAIL(err, WRP_MALFORMED, "extent %" PRIu32 " is negative", axis);
    return measure(array, size) ? WRP_OK : WRP_FAIL(err, WRP_MALFORMED, "its shape does not come to a size");
}

void wrp_array_type_write(wrp_writer *out, const wrp_array_type *array) {
    wrp_put_integer(out, array->type, 1);
    wrp_put_integer(out, array->rank, 1);
    wrp_put_zeros(out, 2);
    wrp_put_integer(out, array->lanes, 4);
    wrp_put_bytes(out, array->shape, sizeof array->shape);
}

static wrp_status read_entry(wrp_reader *in, wrp_binding *binding, wrp_error *err) {
    uint64_t size;
    WRP_TRY(wrp_array_type_read(in, &binding->array, &size, err));
    if (!binding->array.type || size == binding->size) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "its shape does not come to the binding's %" PRIu64 " bytes", binding->size);
}

uint32_t wrp_region_binding_count(const wrp_program *program) {
    uint32_t count = 0;
    WRP_EACH (binding, program->bindings) count += binding->kind == WRP_BINDS_REGION;
    return count;
}

wrp_status wrp_binding_types_read(wrp_file *file, wrp_reader *section, wrp_error *err) {
    WRP_TRY(wrp_section_version_read(section, WRP_SECTION_TYPES, err));
    uint64_t count = wrp_read_u32(section), listed = 0;
    /* Of two entries with one name the later is kept, so the last always is. */
    WRP_EACH (binding, file->program.bindings)
        if (binding->kind == WRP_BINDS_REGION) listed = WRP_MAX(listed, binding->order + 1);
    if (section->overrun || count != listed || wrp_reader_left(section) != count * WRP_ARRAY_TYPE_SIZE)
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the types section at byte %" PRIu64 " does not have one entry for each of %" PRIu64
                        " bindings",
                        section->origin, listed);
    WRP_EACH (binding, file->program.bindings) {
        if (binding->kind != WRP_BINDS_REGION) continue;
        wrp_reader entry = *section;
        entry.at += binding->order * WRP_ARRAY_TYPE_SIZE;
        uint64_t at = wrp_reader_position(&entry);
        WRP_TRY_AT(read_entry(&entry, binding, err), err, "the type of binding '%.100s' at byte %" PRIu64,
                   binding->name, at);
    }
    return WRP_OK;
}

void wrp_binding_types_write(wrp_writer *out, const wrp_program *program) {
    wrp_put_integer(out, WRP_SECTION_VERSION, 4);
    wrp_put_integer(out, wrp_region_binding_count(program), 4);
    WRP_EACH (binding, program->bindings)
        if (binding->kind == WRP_BINDS_REGION) wrp_array_type_write(out, &binding->array);
}
