/* The modules whose files hold source, by their places in the list of modules. */
#include "engine/format/additions.h"

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    uint32_t module = wrp_read_u32(in);
    if (module >= file->program.modules.count)
        return WRP_FAIL(err, WRP_MALFORMED, "it names module %" PRIu32 ", and there are %zu", module,
                        file->program.modules.count);
    file->program.modules.items[module].is_source = true;
    return WRP_OK;
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    uint32_t count = 0;
    WRP_EACH (module, program->modules) {
        count += module->is_source;
        if (out && module->is_source) wrp_put_integer(out, (uint64_t)(module - program->modules.items), 4);
    }
    return count;
}

const wrp_addition wrp_addition_source_modules = {"source module", "source modules", "a module of it is source", 4,
                                                  read_entry,      write_entries};
