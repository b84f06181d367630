/* The by-value arguments that have bindings. A relocation names one by its place in this list. */
#include "engine/format/additions.h"
#include "engine/format/metadata.h"

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_named_value value;
    WRP_TRY(wrp_text_read(file, in, "the name", &value.name, err));
    value.type = (wrp_type)wrp_read_u8(in);
    value.size = wrp_read_u32(in);
    wrp_bytes bytes = wrp_read_bytes(in, value.size);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    if (!wrp_type_size(value.type))
        return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown type %u; use a newer wrp", (unsigned)value.type);
    if (!value.size || value.size % wrp_type_size(value.type))
        return WRP_FAIL(err, WRP_MALFORMED, "its %" PRIu32 " bytes are no value of %s", value.size,
                        wrp_type_name(value.type));
    value.bytes = wrp_arena_copy(&file->program.arena, bytes.data, bytes.size);
    return value.bytes ? wrp_program_add_value(&file->program, value, err) : WRP_FAIL_NO_MEMORY(err, "a named value");
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    for (size_t i = 0; out && i < program->values.count; i++) {
        const wrp_named_value *value = &program->values.items[i];
        wrp_text_write(out, value->name);
        wrp_put_integer(out, value->type, 1);
        wrp_put_integer(out, value->size, 4);
        wrp_put_bytes(out, value->bytes, value->size);
    }
    return (uint32_t)program->values.count;
}

const wrp_addition wrp_addition_named_values = {"named value", "named values", "an argument of it has a name", 10,
                                                read_entry,    write_entries};
