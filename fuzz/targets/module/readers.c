/* The readers on their own. What they give must point into the module, and not depend on what surrounds it. */
#include "engine/format/cuda_module.h"
#include "engine/format/elf.h"
#include "fuzz/targets/module/checks.h"

#include <stdlib.h>

typedef struct subject {
    wrp_bytes code;
    reading found; /* by the last attempt that succeeded */
} subject;

static void require_symbols_inside(const wrp_elf *elf, wrp_bytes code) {
    WRP_EACH (symbol, elf->symbols) {
        /* Linking writes to the entry, and a launch is checked against the data. */
        FUZZ_REQUIRE(symbol->entry_at <= code.size - sizeof(Elf64_Sym), "a symbol's entry lies outside the module");
        size_t at = (uintptr_t)symbol->data.data - (uintptr_t)code.data;
        FUZZ_REQUIRE(!symbol->data.size || (symbol->is_data && at <= code.size && symbol->data.size <= code.size - at),
                     "a symbol's data lies outside the module");
        Elf64_Sym entry;
        memcpy(&entry, (const uint8_t *)code.data + symbol->entry_at, sizeof entry);
        FUZZ_REQUIRE(entry.st_shndx != SHN_UNDEF && ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
                     "an import or a local symbol counts as one that the module exports");
    }
}

static wrp_status read_elf(void *user, const wrp_allocator *allocator, wrp_error *err) {
    subject *s = user;
    wrp_elf elf;
    wrp_status status = wrp_elf_read(&elf, s->code, allocator, err);
    if (status == WRP_OK) {
        require_symbols_inside(&elf, s->code);
        require_explained(wrp_elf_check_machine(&elf, err), err);
        s->found = (reading){.extension = elf.shared_library ? ".so" : ".o",
                             .is_library = elf.shared_library,
                             .has_forward = wrp_elf_has_function(&elf, CPU_FORWARD),
                             .has_backward = wrp_elf_has_function(&elf, CPU_BACKWARD),
                             .has_signature = wrp_elf_find(&elf, "k_wrp_signature"),
                             .symbol_count = elf.symbols.count};
    }
    wrp_elf_deinit(&elf, allocator);
    return status;
}

static wrp_status check_for(const wrp_cuda_code *code, uint32_t arch, int driver) {
    wrp_error err;
    wrp_status status = wrp_cuda_code_check(code, arch, driver, &err);
    require_explained(status, &err);
    return status;
}

static void require_sensible_devices(const wrp_cuda_code *code) {
    enum {
        NEWEST_DRIVER = INT32_MAX
    };
    uint32_t arch = code->arch;
    FUZZ_REQUIRE(check_for(code, arch, NEWEST_DRIVER) == WRP_OK, "it does not run on its own architecture");
    FUZZ_REQUIRE(check_for(code, arch - 1, NEWEST_DRIVER) == WRP_MISMATCH, "it runs on an older architecture");
    FUZZ_REQUIRE((check_for(code, arch + 10, NEWEST_DRIVER) == WRP_OK) ==
                     (code->kind == WRP_CUDA_PTX && !code->variant),
                 "plain PTX, and nothing else, runs on a later family");
    FUZZ_REQUIRE(check_for(code, arch, (int)code->oldest_driver - 1) == WRP_MISMATCH, "too old a driver loads it");
}

static wrp_status read_cuda(void *user, const wrp_allocator *allocator, wrp_error *err) {
    subject *s = user;
    wrp_cuda_code code;
    wrp_status status = wrp_cuda_code_read(&code, s->code, allocator, err);
    if (status == WRP_OK) {
        FUZZ_REQUIRE(code.kind != WRP_CUDA_UNKNOWN && code.kind == wrp_cuda_kind_of(s->code), "it is of no one kind");
        FUZZ_REQUIRE(!wrp_cuda_code_variable_size(&code, "k_wrp_rank") ||
                         memmem(s->code.data, s->code.size, "k_wrp_rank", 10),
                     "it has a variable that it does not name");
        require_sensible_devices(&code);
        s->found = (reading){.extension = code.kind == WRP_CUDA_PTX ? ".ptx" : ".cubin",
                             .has_forward = wrp_cuda_code_has_kernel(&code, CUDA_FORWARD),
                             .has_backward = wrp_cuda_code_has_kernel(&code, CUDA_BACKWARD),
                             .symbol_count = code.sizes.count};
    }
    wrp_cuda_code_deinit(&code, allocator);
    return status;
}

/* At an odd address, since a module in memory may have any. ELF takes a byte after it, and PTX a comment before. */
static void require_same_when_padded(attempt *read, const subject *first) {
    static const char comment[] = "/* { */ ";
    bool is_text = strcmp(first->found.extension, ".ptx") == 0;
    size_t before = is_text ? sizeof comment - 1 : 0, size = before + first->code.size + !is_text;
    uint8_t *block = calloc(1 + size, 1);
    FUZZ_REQUIRE(block, "cannot allocate");
    memcpy(mempcpy(block + 1, comment, before), first->code.data, first->code.size);
    subject second = {.code = {block + 1, size}};
    counted_heap heap = {0};
    wrp_allocator allocator = counted_allocator(&heap);
    wrp_error err;
    FUZZ_REQUIRE(read(&second, &allocator, &err) == WRP_OK, "with padding it is refused: %s", err.message);
    FUZZ_REQUIRE(second.found.symbol_count == first->found.symbol_count &&
                     second.found.has_forward == first->found.has_forward,
                 "with padding it has other symbols");
    free(block);
}

static reading check_with(attempt *read, wrp_bytes code, uint8_t choice) {
    subject s = {.code = code};
    wrp_status status = run_with_and_without_memory(read, &s, choice);
    if (status == WRP_OK) require_same_when_padded(read, &s);
    s.found.status = status;
    return s.found;
}

reading check_as_elf(wrp_bytes code, uint8_t choice) {
    return check_with(read_elf, code, choice);
}

reading check_as_cuda(wrp_bytes code, uint8_t choice) {
    return check_with(read_cuda, code, choice);
}
