#include "fuzz/targets/module/capture.h"

enum {
    SECTIONS = 3,
    SECTIONS_AT = 64 + 32 * SECTIONS,
    LAUNCH_OPCODE = 1,
    LAUNCH_SIZE = 80 + 1 + 1 + 16 + 4,
    CUDA_ARCH = 90
};

typedef struct file_bytes {
    uint8_t bytes[512];
    size_t size;
} file_bytes;

static void put(file_bytes *out, const void *bytes, size_t size) {
    FUZZ_REQUIRE(size <= sizeof out->bytes - out->size, "the capture has outgrown its buffer");
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

#define PUT(out, type, ...) put(out, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void put_text(file_bytes *out, const char *text) {
    PUT(out, uint32_t, (uint32_t)strlen(text));
    put(out, text, strlen(text));
}

static void put_metadata(file_bytes *out, capture_form form, const char *file_name) {
    uint32_t arch = form.is_cuda ? CUDA_ARCH : 0;
    PUT(out, uint32_t, 15, arch, 1, form.launches, 0, 0, 0);
    put_text(out, "m");
    put_text(out, "module");
    put_text(out, file_name);
    PUT(out, uint32_t, arch);
    if (!form.launches) return;
    put_text(out, "k");
    put_text(out, "m");
    put_text(out, form.is_cuda ? CUDA_FORWARD : CPU_FORWARD);
    put_text(out, !form.has_backward ? "" : form.is_cuda ? CUDA_BACKWARD : CPU_BACKWARD);
    PUT(out, uint32_t, 0, 0, 1);
}

static void put_launch(file_bytes *out) {
    PUT(out, uint32_t, LAUNCH_OPCODE, LAUNCH_SIZE, 1, 0, 0, 0, 1); /* extents and rank */
    PUT(out, uint64_t, 1, 1);                                      /* threads */
    PUT(out, uint32_t, 0, 1, 0, 1);                                /* CUDA's shape */
    PUT(out, uint8_t, 1, 1, 0, 0);                                 /* forward, and the cluster */
    PUT(out, uint16_t, 1, 1, 1, 0);                                /* the two names' sizes, and the parameters */
    PUT(out, uint32_t, 0, 4);                                      /* relocations, and the pool */
    put(out, "km", 2);
    PUT(out, uint32_t, 1, 0, 4, 4, 7); /* the argument's entry, and its value */
}

static void write_capture(file_bytes *file, capture_form form, const char *file_name) {
    file_bytes sections[SECTIONS] = {{.size = 0}};
    put_metadata(&sections[0], form, file_name);
    PUT(&sections[1], uint32_t, 0);
    PUT(&sections[2], uint32_t, form.launches);
    if (form.launches) put_launch(&sections[2]);

    put(file, form.is_extended ? "WRPX" : "WRP1", 4);
    PUT(file, uint32_t, form.is_extended ? 1 : 15, 0, SECTIONS, 64, 0, !form.is_cuda, form.is_cuda ? CUDA_ARCH : 0);
    PUT(file, uint64_t, 0, 0, 0, 0);
    for (uint64_t i = 0, at = SECTIONS_AT; i < SECTIONS; at += sections[i++].size)
        PUT(file, uint64_t, i + 1, at, sections[i].size, sections[i].size);
    for (size_t i = 0; i < SECTIONS; i++) put(file, sections[i].bytes, sections[i].size);
}

static wrp_status open_file(void *user, const wrp_allocator *allocator, wrp_error *err) {
    wrp_file_desc *desc = user;
    wrp_file *file;
    desc->allocator = allocator;
    wrp_status status = wrp_file_open(desc, &file, err);
    if (status != WRP_OK) return status;
    wrp_bytes code = wrp_file_module_code(file, 0), given = desc->modules[0].contents;
    FUZZ_REQUIRE(code.size == given.size && memcmp(code.data, given.data, code.size) == 0, "the file has other code");
    for (size_t i = 0; i < wrp_file_warning_count(file); i++) require_one_line(wrp_file_warning(file, i));
    wrp_file_release(file);
    return WRP_OK;
}

wrp_status open_capture(capture_form form, const wrp_named_bytes *files, size_t file_count, uint8_t choice) {
    file_bytes file = {.size = 0};
    write_capture(&file, form, files[0].name);
    wrp_file_desc desc =
        WRP_SIZED(wrp_file_desc, .bytes = {file.bytes, file.size}, .modules = files, .module_count = file_count);
    return run_with_and_without_memory(open_file, &desc, choice);
}
