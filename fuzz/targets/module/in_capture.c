/* A capture is valid exactly if its module is one for its device, under a name that suits it, with its kernels. */
#include "fuzz/targets/module/capture.h"

#include <stdio.h>

static wrp_status open_named(capture_form form, const char *extension, wrp_bytes code, uint8_t choice) {
    char name[16];
    snprintf(name, sizeof name, "m%s", extension);
    return open_capture(form, &(wrp_named_bytes){name, code}, 1, choice);
}

static bool name_misleads(bool is_cuda, const char *given, const char *right) {
    if (is_cuda) return (strcmp(given, ".ptx") == 0) != (strcmp(right, ".ptx") == 0);
    return strcmp(given, right) != 0 && (strcmp(given, ".o") == 0 || strcmp(given, ".so") == 0);
}

static void check_form(capture_form form, const char *extension, wrp_bytes code, const reading *module,
                       uint8_t choice) {
    bool is_open = open_named(form, extension, code, choice) == WRP_OK;
    bool is_sound = module->status == WRP_OK && !name_misleads(form.is_cuda, extension, module->extension) &&
                    (form.is_extended || !module->is_library) &&
                    (!form.launches || (module->has_forward && (module->has_backward || !form.has_backward)));
    FUZZ_REQUIRE(is_sound || !is_open, "a capture is accepted with a module that does not suit it");
    /* A signature may not be the one that the launch has. */
    FUZZ_REQUIRE(is_open || !is_sound || (form.launches && module->has_signature), "a sound capture is refused");
}

void check_in_capture(wrp_bytes code, const reading *as_elf, const reading *as_cuda, uint8_t choice) {
    static const char *const extensions[] = {".o", ".so", ".ptx", ".cubin", "", ".o", ".ptx", ".so"};
    const reading *best = as_cuda->status == WRP_OK ? as_cuda : as_elf;
    capture_form fitting = {best == as_cuda, best->is_library, best->has_forward, best->has_backward};
    if (best->status == WRP_OK) check_form(fitting, best->extension, code, best, choice);
    capture_form any = {choice & 1, choice & 2, choice & 4, choice & 8};
    check_form(any, extensions[choice >> 4 & 7], code, any.is_cuda ? as_cuda : as_elf, choice);
}
