/* The places in regions that hold pointers. A file stores each as its target's place in all regions, from 1. */
#include "engine/format/additions.h"
#include "engine/format/objects.h"

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_handle_slot slot = {.position = wrp_reader_position(in), .holds_pointers = true};
    uint32_t region_id = wrp_read_u32(in), kind = wrp_read_u32(in);
    slot.first.offset = wrp_read_u64(in);
    slot.step = wrp_read_u64(in);
    slot.most = wrp_read_u64(in);
    slot.starts_arrays = kind == WRP_STORED_ARRAY;
    if (kind != WRP_STORED_POINTER && kind != WRP_STORED_ARRAY)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown kind %" PRIu32 "; use a newer wrp", kind);
    if (!slot.most) return WRP_FAIL(err, WRP_MALFORMED, "it counts no pointers");
    WRP_TRY(wrp_file_region(file, region_id, "it", &slot.first.region, err));
    WRP_TRY(wrp_span_check(&file->program, "it", slot.first, WRP_HANDLE_SIZE, err));
    return wrp_slot_add(&file->program, slot, err);
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    uint32_t count = 0;
    WRP_EACH (slot, program->slots) {
        count += slot->holds_pointers;
        if (!out || !slot->holds_pointers) continue;
        uint64_t slot_count = wrp_slot_count(program, slot);
        wrp_put_integer(out, wrp_program_region_id(program, slot->first), 4);
        wrp_put_integer(out, slot->starts_arrays ? WRP_STORED_ARRAY : WRP_STORED_POINTER, 4);
        wrp_put_integer(out, slot->first.offset, 8);
        wrp_put_integer(out, slot_count > 1 ? slot->step : 0, 8);
        wrp_put_integer(out, slot_count, 8);
    }
    return count;
}

const wrp_addition wrp_addition_pointer_slots = {"pointer slot", "pointer slots", "its memory stores pointers", 32,
                                                 read_entry,     write_entries};
