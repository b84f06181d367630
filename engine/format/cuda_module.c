#include "engine/format/cuda_module.h"

#include "engine/base/checked.h"
#include "engine/format/elf.h"

/* The scopes of size_by_name. */
enum {
    KERNELS,
    VARIABLES
};

static wrp_status add_symbol(wrp_cuda_code *code, uint64_t scope, wrp_bytes name, uint64_t size,
                             const wrp_allocator *allocator, wrp_error *err) {
    if (wrp_map_find(&code->size_by_name, scope, name) != WRP_MAP_ABSENT) return WRP_OK;
    if (!WRP_LIST_PUSH(allocator, code->sizes, size) ||
        (scope == KERNELS && !WRP_LIST_PUSH(allocator, code->kernel_names, name)) ||
        !wrp_map_add(&code->size_by_name, allocator, scope, name, (uint32_t)code->sizes.count - 1))
        return WRP_FAIL_NO_MEMORY(err, "a module's symbols");
    return WRP_OK;
}

/* ---- PTX -------------------------------------------------------------------------------------------------------- */

typedef struct ptx_reader {
    const char *text;
    size_t size, at, end; /* the token in hand runs from `at` to `end`, and is empty at the end of the text */
    bool is_cut;          /* inside a comment or a string */
} ptx_reader;

static char char_at(const ptx_reader *r, size_t i) {
    return (char)(i < r->size ? r->text[i] : 0);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

static size_t past_blanks(ptx_reader *r, size_t i) {
    for (;;) {
        char c = char_at(r, i);
        if (c == ' ' || (c >= '\t' && c <= '\r'))
            i++;
        else if (c == '/' && char_at(r, i + 1) == '/')
            while (i < r->size && r->text[i] != '\n') i++;
        else if (c == '/' && char_at(r, i + 1) == '*') {
            for (i += 2; i < r->size && (r->text[i] != '*' || char_at(r, i + 1) != '/');) i++;
            r->is_cut = i == r->size;
            i += r->is_cut ? 0 : 2;
        } else
            return i;
    }
}

/* An instruction is one token with its modifiers, so that ld.global is not taken for the directive .global. */
static bool advance(ptx_reader *r) {
    size_t i = r->end = r->at = past_blanks(r, r->end);
    if (i == r->size) return false;
    char first = r->text[i++];
    if (first == '"') {
        while (i < r->size && r->text[i] != '"') i += r->text[i] == '\\' ? 2 : 1;
        r->is_cut = i >= r->size;
        i = r->is_cut ? r->size : i + 1;
    } else if (first == '.' || is_name_part(first))
        while (is_name_part(char_at(r, i)) || (first != '.' && (char_at(r, i) == '.' || char_at(r, i) == ':'))) i++;
    r->end = i;
    return true;
}

static bool is(const ptx_reader *r, const char *token) {
    return char_at(r, r->at) == *token && r->end - r->at == strlen(token) &&
           memcmp(r->text + r->at, token, r->end - r->at) == 0;
}

static wrp_bytes token_of(const ptx_reader *r) {
    return (wrp_bytes){r->text + r->at, r->end - r->at};
}

/* Takes `lead`, and then the digits that follow, from the front of the token. 0 if there are none, or too many. */
static uint64_t take_number(ptx_reader *r, const char *lead) {
    size_t size = strlen(lead), digits = 0;
    if (r->end - r->at < size || memcmp(r->text + r->at, lead, size) != 0) return 0;
    uint64_t number = 0;
    for (r->at += size; r->at < r->end && is_digit(r->text[r->at]); digits++)
        number = number * 10 + (uint64_t)(r->text[r->at++] - '0');
    return digits < 19 ? number : 0;
}

static bool starts_ptx(ptx_reader *r) {
    return advance(r) && is(r, ".version");
}

/* PTX 7.0 came with CUDA 11.0, and the two go in step, but for CUDA 12.6, which brought no new PTX. */
static uint32_t driver_for_ptx(uint32_t version) {
    if (version < 70) return 0;
    return (version / 10 + 4) * 1000 + (version % 10 + (version >= 86 && version < 90)) * 10;
}

static wrp_status read_ptx_header(wrp_cuda_code *code, ptx_reader *r, wrp_error *err) {
    uint64_t major = starts_ptx(r) && advance(r) ? take_number(r, "") : 0;
    if (!major || major > 99 || r->end - r->at != 2 || r->text[r->at] != '.' || !is_digit(r->text[r->at + 1]))
        return WRP_FAIL(err, WRP_MALFORMED, "its PTX .version is not a number such as 9.0");
    code->ptx_version = (uint32_t)(major * 10 + take_number(r, "."));
    code->oldest_driver = driver_for_ptx(code->ptx_version);
    if (!advance(r) || !is(r, ".target")) return WRP_FAIL(err, WRP_MALFORMED, "its PTX has no .target after .version");
    do {
        advance(r);
        uint64_t arch = take_number(r, char_at(r, r->at) == 'c' ? "compute_" : "sm_");
        if (arch < 10 || arch > 999 || !(r->at == r->end || is(r, "a") || is(r, "f"))) continue;
        code->arch = (uint32_t)arch;
        if (r->at < r->end) code->variant = r->text[r->at];
    } while (advance(r) && is(r, ","));
    return code->arch ? WRP_OK : WRP_FAIL(err, WRP_MALFORMED, "its PTX .target names no architecture such as sm_90");
}

/* From `.const .align 4 .v2 .b32 name[2][3]`, to the token after that. */
static wrp_status read_ptx_variable(wrp_cuda_code *code, ptx_reader *r, const wrp_allocator *allocator,
                                    wrp_error *err) {
    uint64_t size = 1;
    bool fits = true;
    while (advance(r) && (r->text[r->at] == '.' || is_digit(r->text[r->at]))) {
        char letter = char_at(r, r->at + 1);
        if (r->text[r->at] != '.' || !is_digit(char_at(r, r->at + 2))) continue;
        r->at += 2;
        fits &= wrp_mul(size, take_number(r, "") / (letter == 'v' ? 1 : 8), &size);
    }
    if (!is_name_part(char_at(r, r->at))) return WRP_OK;
    wrp_bytes name = token_of(r);
    while (advance(r) && is(r, "[")) {
        if (advance(r)) fits &= wrp_mul(size, take_number(r, ""), &size);
        if (!is(r, "]")) advance(r);
    }
    if (!fits) return WRP_FAIL(err, WRP_MALFORMED, "the size of a variable in its PTX overflows");
    return add_symbol(code, VARIABLES, name, size, allocator, err);
}

static wrp_status read_ptx_body(wrp_cuda_code *code, ptx_reader *r, const wrp_allocator *allocator, wrp_error *err) {
    size_t braces = 0, parentheses = 0;
    bool in_statement = false;
    wrp_bytes entry = {0}; /* a kernel once its body begins */
    while (r->at < r->size) {
        /* Instructions and their operands are nearly all of a module. */
        if (is_name_part(r->text[r->at]) || r->text[r->at] == ',') {
            advance(r);
            continue;
        }
        bool is_global = !parentheses && is(r, ".global"); /* in a parameter list it describes a pointer */
        code->has_state |= is_global;
        if (!braces && (is_global || (!parentheses && is(r, ".const")))) {
            in_statement = true;
            WRP_TRY(read_ptx_variable(code, r, allocator, err));
            continue;
        }
        if ((is(r, "}") && !braces) || (is(r, ")") && !parentheses))
            return WRP_FAIL(err, WRP_MALFORMED, "its PTX closes a bracket that is not open, at byte %zu", r->at);
        if (is(r, "{") && entry.size) WRP_TRY(add_symbol(code, KERNELS, entry, 0, allocator, err));
        if (is(r, "{") || is(r, ";")) entry.size = 0;
        braces = braces + is(r, "{") - is(r, "}");
        parentheses = parentheses + is(r, "(") - is(r, ")");
        bool is_entry = is(r, ".entry");
        in_statement |= is_entry || is(r, ".func") || is(r, ".visible") || is(r, ".extern") || is(r, ".weak");
        if (is(r, ";") || is(r, "}")) in_statement = false;
        if (advance(r) && is_entry) entry = token_of(r);
    }
    if (braces || parentheses || in_statement || r->is_cut) return WRP_FAIL(err, WRP_MALFORMED, "its PTX is cut short");
    return WRP_OK;
}

static wrp_status read_ptx(wrp_cuda_code *code, wrp_bytes bytes, const wrp_allocator *allocator, wrp_error *err) {
    ptx_reader r = {.text = bytes.data, .size = strnlen(bytes.data, bytes.size)};
    /* The driver would stop there, and load another module than the one that we read. */
    if (r.size + 1 < bytes.size)
        return WRP_FAIL(err, WRP_MALFORMED, "its PTX has a zero byte at %zu, before its end", r.size);
    WRP_TRY(read_ptx_header(code, &r, err));
    return read_ptx_body(code, &r, allocator, err);
}

/* ---- Cubins ----------------------------------------------------------------------------------------------------- */

enum {
    OLD_ABI = 7, /* of toolkit 12, below sm_100 */
    NEW_ABI = 8,
    OLD_FLAG_A = 0x800,
    NEW_FLAG_A = 0x8, /* toolkit 13 has the next in its place */
    ATTRIBUTE_A = 9,  /* in .nv.compat */
    SIZED_ATTRIBUTE = 4,
    TOOLKIT_IN_NOTE = 28, /* the offset, in .note.nv.cuinfo, of a number such as 130 */
    OTHER_IS_ENTRY = 0x10
};

static uint32_t u16_at(wrp_bytes bytes, size_t offset) {
    uint16_t value = 0;
    if (wrp_fits(offset, sizeof value, bytes.size)) memcpy(&value, (const uint8_t *)bytes.data + offset, sizeof value);
    return value;
}

/* An attribute is a byte of format, a byte of name, and two of value, which for one format count the bytes after. */
static bool has_attribute_a(wrp_bytes attributes) {
    for (size_t at = 0; at < attributes.size; at += 4) {
        uint32_t head = u16_at(attributes, at), value = u16_at(attributes, at + 2);
        if (head >> 8 == ATTRIBUTE_A) return value != 0;
        if ((head & 0xff) == SIZED_ATTRIBUTE) at += value;
    }
    return false;
}

static wrp_status read_cubin_symbols(wrp_cuda_code *code, const wrp_elf_image *file, Elf64_Shdr table, size_t budget,
                                     const wrp_allocator *allocator, wrp_error *err) {
    wrp_bytes names = wrp_elf_strings(file, table.sh_link);
    if (table.sh_entsize != sizeof(Elf64_Sym) || !names.size)
        return WRP_FAIL(err, WRP_MALFORMED, "its symbol table is missing or damaged");
    for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, file->bytes + table.sh_offset + i * sizeof symbol, sizeof symbol);
        if (symbol.st_name >= names.size) return WRP_FAIL(err, WRP_MALFORMED, "a symbol's name is damaged");
        bool is_kernel = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & OTHER_IS_ENTRY);
        if (symbol.st_shndx == SHN_UNDEF || (!is_kernel && ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT)) continue;
        wrp_bytes name = wrp_text_bytes((const char *)names.data + symbol.st_name);
        /* Many symbols that share one long name would take quadratic time. */
        if (name.size > budget) return WRP_FAIL(err, WRP_MALFORMED, "its symbols' names are longer than the file");
        budget -= name.size;
        WRP_TRY(add_symbol(code, is_kernel ? KERNELS : VARIABLES, name, symbol.st_size, allocator, err));
    }
    return WRP_OK;
}

static wrp_status read_cubin(wrp_cuda_code *code, wrp_bytes bytes, const wrp_allocator *allocator, wrp_error *err) {
    Elf64_Ehdr header;
    wrp_elf_image file;
    WRP_TRY(wrp_elf_read_header(&header, bytes, err));
    int abi = header.e_ident[EI_ABIVERSION];
    if (abi != OLD_ABI && abi != NEW_ABI)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "it is a cubin of ELF ABI version %d, and only 7 and 8 are known; use PTX", abi);
    if (header.e_type != ET_EXEC)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "it is a cubin that is not linked; compile it without -rdc");
    WRP_TRY(wrp_elf_read_image(&file, &header, bytes, err));

    wrp_bytes names = wrp_elf_strings(&file, header.e_shstrndx == SHN_XINDEX ? wrp_elf_section_at(&file, 0).sh_link
                                                                             : header.e_shstrndx);
    wrp_bytes attributes = {0}, note = {0};
    Elf64_Shdr table = {0};
    for (uint64_t i = 0; i < file.section_count; i++) {
        Elf64_Shdr section = wrp_elf_section_at(&file, i);
        if (section.sh_name >= names.size) return WRP_FAIL(err, WRP_MALFORMED, "a section's name is damaged");
        const char *name = (const char *)names.data + section.sh_name;
        if (section.sh_size && (strcmp(name, ".nv.global") == 0 || strcmp(name, ".nv.global.init") == 0))
            code->has_state = true;
        if (strcmp(name, ".nv.compat") == 0) attributes = wrp_elf_contents(&file, section);
        if (strcmp(name, ".note.nv.cuinfo") == 0) note = wrp_elf_contents(&file, section);
        if (section.sh_type == SHT_SYMTAB) table = section;
    }
    code->arch = header.e_flags >> (abi == OLD_ABI ? 0 : 8) & 0xff;
    if (code->arch < 10) return WRP_FAIL(err, WRP_MALFORMED, "its ELF header names no architecture");
    if (header.e_flags & (abi == OLD_ABI ? OLD_FLAG_A : NEW_FLAG_A) || has_attribute_a(attributes)) code->variant = 'a';
    /* Any driver of its toolkit's major version loads it. */
    code->oldest_driver = (abi == OLD_ABI ? header.e_version & 0xffff : u16_at(note, TOOLKIT_IN_NOTE)) / 10 * 1000;
    return read_cubin_symbols(code, &file, table, bytes.size, allocator, err);
}

/* ---- Either ----------------------------------------------------------------------------------------------------- */

wrp_cuda_kind wrp_cuda_kind_of(wrp_bytes code) {
    if (wrp_is_elf(code))
        return u16_at(code, offsetof(Elf64_Ehdr, e_machine)) == EM_CUDA ? WRP_CUDA_CUBIN : WRP_CUDA_UNKNOWN;
    return starts_ptx(&(ptx_reader){.text = code.data, .size = code.size}) ? WRP_CUDA_PTX : WRP_CUDA_UNKNOWN;
}

wrp_status wrp_cuda_code_read(wrp_cuda_code *code, wrp_bytes bytes, const wrp_allocator *allocator, wrp_error *err) {
    *code = (wrp_cuda_code){.kind = wrp_cuda_kind_of(bytes)};
    if (code->kind == WRP_CUDA_PTX) return read_ptx(code, bytes, allocator, err);
    if (code->kind == WRP_CUDA_CUBIN) return read_cubin(code, bytes, allocator, err);
    if (wrp_is_elf(bytes) && bytes.size < sizeof(Elf64_Ehdr))
        return WRP_FAIL(err, WRP_MALFORMED, "its ELF header is cut short");
    if (wrp_is_elf(bytes) || wrp_is_mach_o(bytes))
        return WRP_FAIL(err, WRP_MISMATCH, "it was compiled for the CPU, and a CUDA device needs PTX or a cubin");
    if (u16_at(bytes, 0) == 0xed50 && u16_at(bytes, 2) == 0xba55)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "it is a fatbin; compile it with -ptx or -cubin");
    return WRP_FAIL(err, WRP_MALFORMED, "it is neither PTX nor a cubin");
}

void wrp_cuda_code_deinit(wrp_cuda_code *code, const wrp_allocator *allocator) {
    WRP_LIST_DESTROY(allocator, code->sizes);
    WRP_LIST_DESTROY(allocator, code->kernel_names);
    wrp_map_deinit(&code->size_by_name, allocator);
}

bool wrp_cuda_code_has_kernel(const wrp_cuda_code *code, const char *symbol) {
    return wrp_map_find(&code->size_by_name, KERNELS, wrp_text_bytes(symbol)) != WRP_MAP_ABSENT;
}

uint64_t wrp_cuda_code_variable_size(const wrp_cuda_code *code, const char *symbol) {
    uint32_t index = wrp_map_find(&code->size_by_name, VARIABLES, wrp_text_bytes(symbol));
    return index == WRP_MAP_ABSENT ? 0 : code->sizes.items[index];
}

static bool runs_on(const wrp_cuda_code *code, uint32_t arch) {
    if (code->variant == 'a') return arch == code->arch;
    bool stays_in_family = code->kind == WRP_CUDA_CUBIN || code->variant == 'f';
    return arch >= code->arch && (!stays_in_family || arch / 10 == code->arch / 10);
}

wrp_status wrp_cuda_code_check(const wrp_cuda_code *code, uint32_t arch, int driver_version, wrp_error *err) {
    const char *what = code->kind == WRP_CUDA_PTX ? "PTX" : "a cubin", variant[] = {code->variant, '\0'};
    if (!runs_on(code, arch))
        return WRP_FAIL(err, WRP_MISMATCH,
                        "it is %s for sm_%" PRIu32 "%s, and the device is sm_%" PRIu32
                        "; compile or recapture it for this device",
                        what, code->arch, variant, arch);
    if (driver_version < (int)code->oldest_driver)
        return WRP_FAIL(err, WRP_MISMATCH,
                        "it is %s that needs a driver for CUDA %" PRIu32 ".%" PRIu32
                        ", and this one is for %d.%d; update the driver, or compile it with an older toolkit",
                        what, code->oldest_driver / 1000, code->oldest_driver % 1000 / 10, driver_version / 1000,
                        driver_version % 1000 / 10);
    return WRP_OK;
}
