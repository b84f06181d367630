#include "engine/format/binding_types.h"

enum {
    ENTRY_SIZE = 8 + 8 * WRP_MAX_RANK
};

static bool has_size(const wrp_array_type *array, uint64_t wanted) {
    uint64_t size = wrp_type_size(array->type) * array->lanes;
    bool overflows = false;
    for (uint32_t axis = 0; axis < array->rank; axis++) {
        if (!array->shape[axis]) return !wanted;
        overflows |= !wrp_mul(size, array->shape[axis], &size);
    }
    return !overflows && size == wanted;
}

static wrp_status read_entry(wrp_reader *in, wrp_binding *binding, wrp_error *err) {
    wrp_array_type array = {.type = (wrp_type)wrp_read_u8(in)};
    if (array.type == WRP_NO_TYPE) return WRP_OK;
    array.rank = wrp_read_u8(in);
    wrp_read_u16(in);
    array.lanes = wrp_read_u32(in);
    if (!wrp_type_size(array.type))
        return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown type %u; use a newer wrp", (unsigned)array.type);
    if (array.rank < 1 || array.rank > WRP_MAX_RANK || !array.lanes)
        return WRP_FAIL(err, WRP_MALFORMED, "rank %" PRIu32 " with %" PRIu32 " lanes is no array", array.rank,
                        array.lanes);
    for (uint32_t axis = 0; axis < array.rank; axis++)
        if ((array.shape[axis] = wrp_read_u64(in)) > INT64_MAX)
            return WRP_FAIL(err, WRP_MALFORMED, "extent %" PRIu32 " is negative", axis);
    if (!has_size(&array, binding->size))
        return WRP_FAIL(err, WRP_MALFORMED, "its shape does not come to the binding's %" PRIu64 " bytes",
                        binding->size);
    binding->array = array;
    return WRP_OK;
}

wrp_status wrp_binding_types_read(wrp_file *file, wrp_reader *section, wrp_error *err) {
    WRP_TRY(wrp_section_version_read(section, WRP_SECTION_TYPES, err));
    uint64_t count = wrp_read_u32(section), listed = 0;
    /* Of two entries with one name the later is kept, so the last always is. */
    WRP_EACH (binding, file->program.bindings) listed = WRP_MAX(listed, binding->order + 1);
    if (section->overrun || count != listed || wrp_reader_left(section) != count * ENTRY_SIZE)
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the types section at byte %" PRIu64 " does not have one entry for each of %" PRIu64
                        " bindings",
                        section->origin, listed);
    WRP_EACH (binding, file->program.bindings) {
        wrp_reader entry = *section;
        entry.at += binding->order * ENTRY_SIZE;
        uint64_t at = wrp_reader_position(&entry);
        WRP_TRY_AT(read_entry(&entry, binding, err), err, "the type of binding '%.100s' at byte %" PRIu64,
                   binding->name, at);
    }
    return WRP_OK;
}

void wrp_binding_types_write(wrp_writer *out, const wrp_program *program) {
    wrp_put_integer(out, WRP_SECTION_VERSION, 4);
    wrp_put_integer(out, program->bindings.count, 4);
    WRP_EACH (binding, program->bindings) {
        wrp_put_integer(out, binding->array.type, 1);
        wrp_put_integer(out, binding->array.rank, 1);
        wrp_put_zeros(out, 2);
        wrp_put_integer(out, binding->array.lanes, 4);
        wrp_put_bytes(out, binding->array.shape, sizeof binding->array.shape);
    }
}
