#include "fuzz/mutator/formats.h"

#include "engine/base/checked.h"
#include "engine/base/sha256.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/objects.h"
#include "fuzz/mutator/values.h"

enum {
    CUDA_ARCH = 90
};

static blob module_file_name(const part *file, size_t number) {
    if (!part_number(file, HEADER_DEVICE_AT, 1)) return numbered_name("m", number, one_in(2) ? ".ptx" : ".cubin");
    return numbered_name("m", number, is_extended(file) && one_in(2) ? ".so" : ".o");
}

/* Half get a source, and room for the digest that sealing fills in. */
void name_files(const part *file, part *module, size_t number) {
    module->blobs[MODULE_FILE] = module_file_name(file, number);
    if (layout_of_tree(file) < FIRST_WITH_RECIPES || one_in(2)) return;
    module->blobs[MODULE_CODE_SHA] = blob_of_text(wrp_sha256_hex((wrp_bytes){0}).digits);
    module->blobs[MODULE_SOURCE] = numbered_name("m", number, ".cu");
    module->blobs[MODULE_SOURCE_SHA] = numbered_name("s", number, "");
}

static void rename_modules(part *file) {
    for (size_t i = 0; i < file->lists[MODULE].count; i++) name_files(file, file->lists[MODULE].items[i], i);
}

static blob with_suffix(blob key, const char *suffix) {
    blob symbol = blob_copy(key);
    blob_resize(&symbol, key.size + strlen(suffix));
    memcpy(symbol.data + key.size, suffix, symbol.size - key.size);
    return symbol;
}

void name_symbols(const part *file, part *kernel) {
    bool is_cpu = part_number(file, HEADER_DEVICE_AT, 1);
    blob key = kernel->blobs[KERNEL_KEY];
    kernel->blobs[KERNEL_FORWARD] = with_suffix(key, is_cpu ? "_cpu_forward" : "_cuda_kernel_forward");
    kernel->blobs[KERNEL_BACKWARD] = with_suffix(key, is_cpu ? "_cpu_backward" : "_cuda_kernel_backward");
}

void name_all_symbols(part *file) {
    for (size_t i = 0; i < file->lists[KERNEL].count; i++) name_symbols(file, file->lists[KERNEL].items[i]);
}

void switch_device(part *file) {
    bool was_cpu = part_number(file, HEADER_DEVICE_AT, 1);
    part_set(file, HEADER_DEVICE_AT, 1, !was_cpu);
    part_set(file, HEADER_ARCH_AT, 4, was_cpu ? CUDA_ARCH : 0);
    rename_modules(file);
    if (file->lists[SOURCE_MODULE].count) name_all_symbols(file);
}

static void relabel(part *file, const char *magic, uint64_t version) {
    memcpy(file->fixed.data, magic, HEADER_VERSION_AT);
    part_set(file, HEADER_VERSION_AT, 4, version);
    (tree_has_additions(file) ? turn_meshes_into_objects : turn_objects_into_meshes)(file);
}

void move_to_format(part *file, size_t index) {
    static const uint8_t versions[] = {3, 10, 13, 14, 15, 16, 18, 20, 1, FIRST_WITH_ADDITIONS};
    uint8_t version = versions[index % WRP_COUNT_OF(versions)];
    relabel(file, version <= FIRST_WITH_ADDITIONS ? "WRPX" : "WRP1", version);
    if (!file->blobs[FILE_PRODUCER].size) file->blobs[FILE_PRODUCER] = blob_of_text("1.2.3");
    rename_modules(file);
}

void move_to_newest_format(part *file) {
    if (!tree_has_additions(file)) relabel(file, "WRPX", FIRST_WITH_ADDITIONS);
}

void move_to_extended_format(part *file) {
    if (!is_extended(file)) relabel(file, "WRPX", 1 + below(FIRST_WITH_ADDITIONS));
}
