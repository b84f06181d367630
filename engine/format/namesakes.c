#include "engine/format/namesakes.h"

/* A symbol is the key, a hash in this form, and an ending. */
static const char hash_form[] = "_01234567";

void wrp_namesakes_note(const wrp_program *program, uint32_t module, wrp_bytes symbol, wrp_namesakes *of_kernels) {
    const char *text = symbol.data,
               *ending = program->target == WRP_TARGET_CPU ? "_cpu_forward" : "_cuda_kernel_forward";
    size_t ending_size = strlen(ending), after_key = strlen(hash_form) + ending_size;
    if (symbol.size <= after_key || text[symbol.size - after_key] != *hash_form ||
        memcmp(text + symbol.size - ending_size, ending, ending_size) != 0)
        return;
    uint32_t kernel = wrp_program_find_kernel(program, module, (wrp_bytes){text, symbol.size - after_key});
    if (kernel == WRP_MAP_ABSENT) return;
    const char *listed = program->kernels.items[kernel].forward_symbol;
    if (strnlen(listed, symbol.size + 1) != symbol.size || memcmp(listed, text, symbol.size) != 0)
        of_kernels[kernel].exist = true;
}

static bool have_same_parameters(const wrp_launch_op *a, const wrp_launch_op *b) {
    if (a->param_count != b->param_count) return false;
    for (uint32_t i = 0; i < a->param_count; i++)
        if (a->arguments[i].size != b->arguments[i].size) return false;
    return true;
}

/* Warp's own modules have overloads and no closures, and launches on the same arrays are of one overload. */
static bool is_same_overload(const wrp_program *program, const wrp_launch_op *a, const wrp_launch_op *b) {
    static const char own[] = "warp.";
    const char *module = program->modules.items[program->kernels.items[a->kernel].module].name;
    bool has_array = false;
    for (uint32_t i = 0; i < a->param_count; i++) {
        const wrp_argument *left = &a->arguments[i], *right = &b->arguments[i];
        if (left->patch_count != right->patch_count) return false;
        for (uint32_t k = 0; k < left->patch_count; k++) {
            if (left->patches[k].target.region != right->patches[k].target.region) return false;
            has_array |= wrp_ref_present(left->patches[k].target);
        }
    }
    return has_array && strncmp(module, own, strlen(own)) == 0;
}

wrp_status wrp_namesakes_check(wrp_file *file, const wrp_op *op, wrp_namesakes *of_kernels, wrp_error *err) {
    static const char cause[] = "its module has several kernels of that name, such as overloads or closures, and Warp "
                                "saves every launch as one of the first";
    static const char remedy[] = "give each a name of its own, and recapture";
    const wrp_launch_op *launch = op->fields;
    const wrp_kernel_entry *kernel = &file->program.kernels.items[launch->kernel];
    wrp_namesakes *namesakes = &of_kernels[launch->kernel];
    if (!namesakes->exist) return WRP_OK;
    if (!namesakes->first_launch) namesakes->first_launch = launch;
    if (!have_same_parameters(namesakes->first_launch, launch))
        return WRP_FAIL(err, WRP_MALFORMED, "%s, though this one has other parameters; %s", cause, remedy);
    /* The symbol was taken from the first launch, unless it is another module's. */
    if (namesakes->was_warned_of || (launch == namesakes->first_launch && !kernel->inferred)) return WRP_OK;
    if (!kernel->inferred && is_same_overload(&file->program, namesakes->first_launch, launch)) return WRP_OK;
    namesakes->was_warned_of = true;
    return wrp_file_warn_at(file, op, err, "%s. If the program used another, %s", cause, remedy);
}
