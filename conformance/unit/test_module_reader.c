/* PTX and cubins, read as data. */
#include "conformance/unit/harness.h"
#include "engine/format/cuda_module.h"

#include <elf.h>
#include <stdlib.h>

#define HEADER ".version 7.8\n.target sm_75\n.address_size 64\n"

static const char small_ptx[] = HEADER ".const .align 1 .b8 k_wrp_rank[3];\n.visible .entry k()\n{\n\tret;\n}\n";

static wrp_cuda_code code;

/* A copy of the exact size lets ASan see a read past the end. It stays until the next call. */
static wrp_status read_code(wrp_bytes bytes) {
    static void *copy;
    wrp_cuda_code_deinit(&code, &counting_allocator);
    free(copy);
    copy = malloc(bytes.size ? bytes.size : 1);
    cr_assert_not_null(copy);
    return wrp_cuda_code_read(&code, (wrp_bytes){memcpy(copy, bytes.data, bytes.size), bytes.size}, &counting_allocator,
                              &err);
}

static wrp_status read_text(const char *text) {
    return read_code(wrp_text_bytes(text));
}

#define CODE_TEST(name)                                   \
    static void name##_steps(void);                       \
    TEST(cuda_code, name) {                               \
        name##_steps();                                   \
        wrp_cuda_code_deinit(&code, &counting_allocator); \
    }                                                     \
    static void name##_steps(void)

/* A cubin with one kernel, in the form that Warp 1.17's NVRTC 12.9 gives it. */
typedef struct tiny_cubin {
    Elf64_Ehdr header;
    char names[16];
    Elf64_Sym symbols[2];
    Elf64_Shdr sections[3];
    Elf64_Phdr segment;
} tiny_cubin;

static tiny_cubin make_cubin(uint8_t abi, uint32_t flags) {
    return (tiny_cubin){.header = {.e_ident = {0x7f, 'E', 'L', 'F', 2, 1, 1, abi == 7 ? 0x33 : 0x41, abi},
                                   .e_type = ET_EXEC,
                                   .e_machine = 190,
                                   .e_version = abi == 7 ? 0x81 : 1,
                                   .e_phoff = offsetof(tiny_cubin, segment),
                                   .e_shoff = offsetof(tiny_cubin, sections),
                                   .e_flags = flags,
                                   .e_phentsize = 56,
                                   .e_phnum = 1,
                                   .e_shentsize = 64,
                                   .e_shnum = 3,
                                   .e_shstrndx = 1},
                        .names = "\0k\0helper",
                        .symbols = {{.st_name = 1, .st_info = 0x12, .st_other = 0x10, .st_shndx = 1},
                                    {.st_name = 3, .st_info = 0x12, .st_shndx = 1}},
                        .sections = {{0},
                                     {.sh_type = SHT_STRTAB, .sh_offset = offsetof(tiny_cubin, names), .sh_size = 16},
                                     {.sh_type = SHT_SYMTAB,
                                      .sh_offset = offsetof(tiny_cubin, symbols),
                                      .sh_size = 48,
                                      .sh_link = 1,
                                      .sh_entsize = 24}},
                        .segment = {.p_type = PT_LOAD, .p_filesz = sizeof(tiny_cubin)}};
}

static wrp_status read_cubin(tiny_cubin cubin) {
    return read_code((wrp_bytes){&cubin, sizeof cubin});
}

CODE_TEST(ptx_gives_its_target_and_symbols) {
    static const char text[] = "// .version 1.0 {\r\n/* .entry hidden() { */ .version 8.8\r\n.target sm_100f, debug\r\n"
                               ".file 1 \"a\\\"{.global\"\r\n"
                               ".const .align 8 .v2 .f32 pairs[2][3] = {{0, 0}};\r\n.const .u16 one;\r\n"
                               ".extern .entry elsewhere(.param .u64 p);\r\n.func helper() { ret; }\r\n"
                               ".visible .entry k(.param .u64 .ptr .global .align 4 p) .maxntid 1, 1, 1\r\n"
                               "{ { ld.global.u32 %r1, [p]; cp.async.ca.shared::cta.global [a], [b], 4; } }\r\n";
    OK(read_code((wrp_bytes){text, sizeof text}));
    cr_assert(code.kind == WRP_CUDA_PTX && code.arch == 100 && code.variant == 'f' && code.ptx_version == 88);
    cr_assert(wrp_cuda_code_has_kernel(&code, "k") && !code.has_state);
    static const char *const others[] = {"hidden", "elsewhere", "helper", "pairs", ""};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert_not(wrp_cuda_code_has_kernel(&code, others[i]), "%s", others[i]);
    cr_assert_eq(wrp_cuda_code_variable_size(&code, "pairs"), 48);
    cr_assert_eq(wrp_cuda_code_variable_size(&code, "one"), 2);
    cr_assert_eq(wrp_cuda_code_variable_size(&code, "k"), 0);
    OK(read_text(HEADER ".visible .global .align 4 .u32 count;"));
    cr_assert(code.has_state && wrp_cuda_code_variable_size(&code, "count") == 4);
    OK(read_text(HEADER ".entry k() { .global .u32 count; ret; }"));
    cr_assert(code.has_state);
}

CODE_TEST(damaged_ptx_is_refused) {
    static const char *const cases[][2] = {{".version", ".version"},
                                           {".version nine\n.target sm_75", ".version"},
                                           {".version 9.0\n.entry k() {}", "no .target"},
                                           {".version 9.0\n.target sm_90x", "no architecture"},
                                           {HEADER ".entry k() { { ret; }", "cut short"},
                                           {HEADER ".entry k(.param .u64 p", "cut short"},
                                           {HEADER ".entry k()", "cut short"},
                                           {HEADER ".const .b8 table[4", "cut short"},
                                           {HEADER "/* *", "cut short"},
                                           {HEADER ".file 1 \"a\\", "cut short"},
                                           {HEADER "} {", "not open"},
                                           {HEADER ".const .b64 vast[4294967296][4294967296];", "overflows"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) REFUSED(read_text(cases[i][0]), WRP_MALFORMED, cases[i][1]);
    REFUSED(read_code((wrp_bytes){HEADER "\0", sizeof HEADER + 1}), WRP_MALFORMED, "zero byte");
}

CODE_TEST(other_files_are_told_apart) {
    REFUSED(read_code(contents(compile_kernels("basic", "-c"))), WRP_MISMATCH, "compiled for the CPU");
    REFUSED(read_text("\x50\xed\x55\xba\x01"), WRP_UNSUPPORTED, "fatbin");
    REFUSED(read_text("\177ELF"), WRP_MALFORMED, "cut short");
    REFUSED(read_text(".target sm_75\n.version 9.0"), WRP_MALFORMED, "neither PTX nor a cubin");
    REFUSED(read_text(""), WRP_MALFORMED, "neither PTX nor a cubin");
    cr_assert_eq(wrp_cuda_kind_of((wrp_bytes){0}), WRP_CUDA_UNKNOWN);
}

CODE_TEST(cubins_of_toolkit_12) {
    static const uint32_t cases[][4] = {{7, 0x4b054b, 75, 0},   {7, 0x560556, 86, 0},   {7, 0x5a055a, 90, 0},
                                        {7, 0x5a0d5a, 90, 'a'}, {8, 0x6006402, 100, 0}, {8, 0x600640a, 100, 'a'},
                                        {8, 0x6007802, 120, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(read_cubin(make_cubin((uint8_t)cases[i][0], cases[i][1])));
        cr_assert(code.kind == WRP_CUDA_CUBIN && code.arch == cases[i][2] && code.variant == (char)cases[i][3], "%zu",
                  i);
        cr_assert(wrp_cuda_code_has_kernel(&code, "k") && !wrp_cuda_code_has_kernel(&code, "helper"));
    }
}

#define REFUSED_WITH(change, status, words)         \
    do {                                            \
        tiny_cubin cubin = make_cubin(7, 0x5a055a); \
        cubin.change;                               \
        REFUSED(read_cubin(cubin), status, words);  \
    } while (0)

CODE_TEST(a_cubin_must_hold_all_that_it_points_at) {
    REFUSED_WITH(header.e_phoff++, WRP_MALFORMED, "program headers");
    REFUSED_WITH(segment.p_offset++, WRP_MALFORMED, "segment 0");
    REFUSED_WITH(header.e_shnum++, WRP_MALFORMED, "section table");
    REFUSED_WITH(sections[2].sh_size = UINT64_MAX, WRP_MALFORMED, "section 2");
    REFUSED_WITH(sections[2].sh_name = 16, WRP_MALFORMED, "section's name");
    REFUSED_WITH(sections[2].sh_link = 3, WRP_MALFORMED, "symbol table");
    REFUSED_WITH(symbols[1].st_name = 16, WRP_MALFORMED, "symbol's name");
    REFUSED_WITH(header.e_flags = 0, WRP_MALFORMED, "no architecture");
    REFUSED_WITH(header.e_type = ET_REL, WRP_UNSUPPORTED, "not linked");
    REFUSED_WITH(header.e_ident[EI_ABIVERSION] = 9, WRP_UNSUPPORTED, "ABI version 9");
}

CODE_TEST(a_module_suits_some_devices_and_drivers) {
    static const struct {
        const char *version, *target;
        uint32_t arch;
        int driver;
        const char *refusal;
    } cases[] = {{"9.0", "75", 120, 13000, NULL},
                 {"9.0", "90", 89, 13000, "PTX for sm_90, and the device is sm_89"},
                 {"9.0", "75", 90, 12090, "CUDA 13.0, and this one is for 12.9; update the driver"},
                 {"9.1", "75", 90, 13000, "CUDA 13.1"},
                 {"8.8", "90a", 90, 12090, NULL},
                 {"8.8", "90", 90, 12080, "CUDA 12.9"},
                 {"8.5", "90", 90, 12050, NULL},
                 {"8.8", "90a", 100, 13000, "sm_90a"},
                 {"8.8", "100f", 103, 13000, NULL},
                 {"8.8", "100f", 120, 13000, "sm_100f"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(read_text(pool_format(&memory, ".version %s .target sm_%s", cases[i].version, cases[i].target)));
        REFUSED(wrp_cuda_code_check(&code, cases[i].arch, cases[i].driver, &err),
                cases[i].refusal ? WRP_MISMATCH : WRP_OK, cases[i].refusal);
    }
    OK(read_cubin(make_cubin(7, 0x560556)));
    OK(wrp_cuda_code_check(&code, 89, 12000, &err));
    REFUSED(wrp_cuda_code_check(&code, 80, 13000, &err), WRP_MISMATCH, "a cubin for sm_86, and the device is sm_80");
    REFUSED(wrp_cuda_code_check(&code, 90, 13000, &err), WRP_MISMATCH, "recapture");
    REFUSED(wrp_cuda_code_check(&code, 86, 11080, &err), WRP_MISMATCH, "CUDA 12.0");
}

static wrp_bytes assemble(const char *ptx, const char *target) {
    put_file(in_scratch("k.ptx"), wrp_text_bytes(ptx));
    EXITS(0, "", "\"$WRP_NVCC\" -cubin -arch=sm_%s \"$T/k.ptx\" -o \"$T/k.cubin\"", target);
    return contents(in_scratch("k.cubin"));
}

static void read_damaged(wrp_bytes bytes) {
    wrp_status status = read_code(bytes);
    cr_assert(status == WRP_OK || status == WRP_MALFORMED || status == WRP_MISMATCH || status == WRP_UNSUPPORTED);
}

/* A cut to a size in [from, whole) must be noticed. */
static void sweep(wrp_bytes sound, size_t from, size_t whole) {
    for (size_t size = 0; size < sound.size; size++) {
        wrp_status status = read_code((wrp_bytes){sound.data, size});
        if (size >= from && size < whole && status != WRP_MALFORMED) cr_assert_fail("cut to %zu bytes", size);
    }
    uint8_t *changed = pool_take(&memory, sound.size, 1);
    uint64_t seed = 0x5eed;
    for (int turn = 0; turn < 5000; turn++) {
        memcpy(changed, sound.data, sound.size);
        for (int flip = 0; flip <= turn % 4; flip++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            changed[(seed >> 32) % sound.size] ^= (uint8_t)(1U << (seed >> 61));
        }
        read_damaged((wrp_bytes){changed, sound.size});
    }
}

CODE_TEST(cuts_and_flipped_bits_do_no_harm) {
    tiny_cubin cubin = make_cubin(8, 0x6006402);
    sweep((wrp_bytes){&cubin, sizeof cubin}, 0, sizeof cubin);
    sweep(wrp_text_bytes(small_ptx), (size_t)(strstr(small_ptx, " .entry") - small_ptx), strlen(small_ptx) - 1);
}

CODE_TEST(running_out_of_memory_leaks_nothing) {
    long nth = 0;
    for (wrp_status status = WRP_NO_MEMORY; status != WRP_OK;) {
        heap.has_failed = false;
        heap.fail_at = heap.allocations + ++nth;
        status = read_text(small_ptx);
        cr_assert_eq(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK);
    }
    heap.fail_at = 0;
    cr_assert_gt(nth, 2);
}

CODE_TEST(cubins_of_nvcc) {
    static const struct {
        const char *target;
        uint32_t arch;
        char variant;
    } cases[] = {{"75", 75, 0},   {"80", 80, 0},    {"86", 86, 0},      {"90", 90, 0},  {"90a", 90, 'a'},
                 {"100", 100, 0}, {"100f", 100, 0}, {"100a", 100, 'a'}, {"120", 120, 0}};
    const char *nvcc = getenv("WRP_NVCC");
    if (!nvcc || !*nvcc) {
        tear_down();
        cr_skip_test("WRP_NVCC is not set");
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(read_code(assemble(small_ptx, cases[i].target)));
        cr_assert(code.arch == cases[i].arch && code.variant == cases[i].variant && !code.has_state, "%s",
                  cases[i].target);
        cr_assert(wrp_cuda_code_has_kernel(&code, "k") && wrp_cuda_code_variable_size(&code, "k_wrp_rank") == 3);
        OK(wrp_cuda_code_check(&code, cases[i].arch, 13000, &err));
        REFUSED(wrp_cuda_code_check(&code, cases[i].arch, 12090, &err), WRP_MISMATCH, "CUDA 13.0");
    }
    wrp_bytes stateful = assemble(pool_format(&memory, "%s.global .b8 counts[1000000];", small_ptx), "90");
    OK(read_code(stateful));
    cr_assert(code.has_state);
    sweep(stateful, 0, stateful.size);
}
