#include "engine/format/additions.h"

#define ADDRESS_OF(name) &wrp_addition_##name,
static const wrp_addition *const lists[] = {WRP_ADDITIONS(ADDRESS_OF)};

static wrp_status read_list(wrp_file *file, wrp_reader *section, const wrp_addition *list, wrp_error *err) {
    uint32_t count = wrp_read_u32(section);
    WRP_TRY(wrp_reader_check(section, "the metadata section", err));
    WRP_TRY(wrp_reader_expect(section, count, list->least_size, list->plural, err));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t at = wrp_reader_position(section);
        WRP_TRY_AT(list->read_entry(file, section, err), err, "%s %" PRIu32 " at byte %" PRIu64, list->name, i, at);
    }
    return WRP_OK;
}

wrp_status wrp_additions_read(wrp_file *file, wrp_reader *section, wrp_error *err) {
    for (size_t i = 0; i < WRP_COUNT_OF(lists); i++) WRP_TRY(read_list(file, section, lists[i], err));
    return WRP_OK;
}

void wrp_additions_write(wrp_writer *out, const wrp_program *program) {
    for (size_t i = 0; i < WRP_COUNT_OF(lists); i++) {
        wrp_put_integer(out, lists[i]->write_entries(NULL, program), 4);
        lists[i]->write_entries(out, program);
    }
}

const char *wrp_first_addition(const wrp_program *program) {
    for (size_t i = 0; i < WRP_COUNT_OF(lists); i++)
        if (lists[i]->why_beyond_warp && lists[i]->write_entries(NULL, program)) return lists[i]->why_beyond_warp;
    return NULL;
}
