#include "engine/format/objects.h"
#include "engine/ops/races.h"

static wrp_status find_stored(void *user, wrp_race_setting setting, wrp_error *err) {
    const wrp_file *file = user;
    const wrp_program *program = &file->program;
    for (size_t i = 0; i < program->handles.count; i++)
        WRP_TRY(wrp_file_stored_target(file, program->handles.items[i], &setting.stored[i], err));
    return WRP_OK;
}

wrp_status wrp_file_check_races(const wrp_file *file, wrp_error *err) {
    WRP_REQUIRE(file, err);
    return wrp_program_check_races(&file->program, find_stored, (void *)file, err);
}
