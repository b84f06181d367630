#include "engine/format/elf.h"

#include "engine/base/checked.h"

#if defined(__x86_64__)
enum {
    HOST_MACHINE = EM_X86_64
};
#elif defined(__aarch64__)
enum {
    HOST_MACHINE = EM_AARCH64
};
#else
#error "the kernel convention is defined for x86-64 and AArch64 only"
#endif

enum {
    MOST_NAME_SHARING = 16
};

Elf64_Shdr wrp_elf_section_at(const wrp_elf_image *file, uint64_t index) {
    Elf64_Shdr section = {0};
    if (index < file->section_count)
        memcpy(&section, file->bytes + file->sections_at + index * sizeof section, sizeof section);
    return section;
}

bool wrp_is_mach_o(wrp_bytes object) {
    return object.size >= 4 && memcmp(object.data, "\xcf\xfa\xed\xfe", 4) == 0;
}

bool wrp_is_elf(wrp_bytes object) {
    return object.size >= SELFMAG && memcmp(object.data, ELFMAG, SELFMAG) == 0;
}

wrp_status wrp_elf_read_header(Elf64_Ehdr *header, wrp_bytes object, wrp_error *err) {
    if (wrp_is_mach_o(object)) return WRP_FAIL(err, WRP_MISMATCH, "it was compiled for macOS; recapture on Linux");
    if (!wrp_is_elf(object)) return WRP_FAIL(err, WRP_MALFORMED, "it is not an ELF object");
    if (object.size < sizeof *header) return WRP_FAIL(err, WRP_MALFORMED, "its ELF header is cut short");
    memcpy(header, object.data, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return WRP_FAIL(err, WRP_MISMATCH, "it is not for a 64-bit little-endian architecture; recapture on one");
    return WRP_OK;
}

static bool takes_file_space(Elf64_Shdr section) {
    return section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS;
}

/* The driver and the dynamic loader follow these wherever they point. */
static wrp_status check_segments(const Elf64_Ehdr *header, wrp_bytes bytes, wrp_error *err) {
    if (header->e_phnum && (header->e_phentsize != sizeof(Elf64_Phdr) ||
                            !wrp_fits(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), bytes.size)))
        return WRP_FAIL(err, WRP_MALFORMED, "its program headers are cut short");
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, (const uint8_t *)bytes.data + header->e_phoff + i * sizeof segment, sizeof segment);
        if (!wrp_fits(segment.p_offset, segment.p_filesz, bytes.size))
            return WRP_FAIL(err, WRP_MALFORMED, "its segment %zu is cut short", i);
    }
    return WRP_OK;
}

wrp_status wrp_elf_read_image(wrp_elf_image *file, const Elf64_Ehdr *header, wrp_bytes object, wrp_error *err) {
    *file = (wrp_elf_image){object.data, header->e_shoff, 1};
    if (header->e_shentsize != sizeof(Elf64_Shdr) || !wrp_fits(header->e_shoff, sizeof(Elf64_Shdr), object.size))
        return WRP_FAIL(err, WRP_MALFORMED, "its section table is missing or cut short");
    /* A count too large for the header is kept in the first section. */
    file->section_count = header->e_shnum ? header->e_shnum : wrp_elf_section_at(file, 0).sh_size;
    if (file->section_count > (object.size - header->e_shoff) / sizeof(Elf64_Shdr))
        return WRP_FAIL(err, WRP_MALFORMED, "its section table is cut short");
    for (uint64_t i = 0; i < file->section_count; i++) {
        Elf64_Shdr section = wrp_elf_section_at(file, i);
        if (takes_file_space(section) && !wrp_fits(section.sh_offset, section.sh_size, object.size))
            return WRP_FAIL(err, WRP_MALFORMED, "its section %" PRIu64 " is cut short", i);
    }
    return check_segments(header, object, err);
}

wrp_bytes wrp_elf_contents(const wrp_elf_image *file, Elf64_Shdr section) {
    return takes_file_space(section) ? (wrp_bytes){file->bytes + section.sh_offset, section.sh_size} : (wrp_bytes){0};
}

wrp_bytes wrp_elf_strings(const wrp_elf_image *file, uint64_t index) {
    Elf64_Shdr names = wrp_elf_section_at(file, index);
    bool is_sound = names.sh_type == SHT_STRTAB && names.sh_size && !file->bytes[names.sh_offset + names.sh_size - 1];
    return is_sound ? wrp_elf_contents(file, names) : (wrp_bytes){0};
}

static wrp_bytes data_of(const wrp_elf_image *file, Elf64_Sym symbol) {
    Elf64_Shdr section = wrp_elf_section_at(file, symbol.st_shndx);
    uint64_t within = symbol.st_value - section.sh_addr;
    if (!takes_file_space(section) || !wrp_fits(within, symbol.st_size, section.sh_size)) return (wrp_bytes){0};
    return (wrp_bytes){file->bytes + section.sh_offset + within, symbol.st_size};
}

static bool is_code(const wrp_elf_image *file, Elf64_Sym symbol) {
    if (symbol.st_shndx == SHN_XINDEX) return true; /* its section is named in another table */
    Elf64_Shdr section = wrp_elf_section_at(file, symbol.st_shndx);
    return (section.sh_flags & SHF_EXECINSTR) && takes_file_space(section) &&
           symbol.st_value - section.sh_addr < section.sh_size;
}

static bool is_block_import(wrp_bytes names, Elf64_Sym symbol) {
    static const char *const imports[] = {"wp_cpu_run_block", "wp_cpu_tile_sync", "wp_cpu_get_thread_idx",
                                          "wp_cpu_get_active_count", "wp_cpu_get_first_active_lane"};
    if (symbol.st_shndx != SHN_UNDEF || symbol.st_name >= names.size) return false;
    for (size_t i = 0; i < WRP_COUNT_OF(imports); i++)
        if (strcmp((const char *)names.data + symbol.st_name, imports[i]) == 0) return true;
    return false;
}

static wrp_status read_symbols(wrp_elf *elf, const wrp_elf_image *file, Elf64_Shdr table, uint64_t name_budget,
                               const wrp_allocator *allocator, wrp_error *err) {
    wrp_bytes names = wrp_elf_strings(file, table.sh_link);
    if (table.sh_entsize != sizeof(Elf64_Sym) || !names.size)
        return WRP_FAIL(err, WRP_MALFORMED, "its symbol table is damaged");
    for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        size_t entry_at = table.sh_offset + i * sizeof symbol;
        memcpy(&symbol, file->bytes + entry_at, sizeof symbol);
        if (is_block_import(names, symbol)) elf->uses_cpu_blocks = true;
        if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
        if (symbol.st_name >= names.size) return WRP_FAIL(err, WRP_MALFORMED, "a symbol's name is damaged");
        if (symbol.st_shndx == SHN_COMMON) elf->has_state = true;
        wrp_bytes name = wrp_text_bytes((const char *)names.data + symbol.st_name);
        /* Many symbols that share one long name would take quadratic time. */
        if (name.size > name_budget)
            return WRP_FAIL(err, WRP_MALFORMED, "its symbols' names are far longer than the file");
        name_budget -= name.size;
        if (wrp_map_find(&elf->symbol_by_name, 0, name) != WRP_MAP_ABSENT) continue;
        bool is_data = !is_code(file, symbol);
        wrp_elf_symbol found = {entry_at, is_data, is_data ? data_of(file, symbol) : (wrp_bytes){0}, name};
        if (!WRP_LIST_PUSH(allocator, elf->symbols, found) ||
            !wrp_map_add(&elf->symbol_by_name, allocator, 0, name, (uint32_t)elf->symbols.count - 1))
            return WRP_FAIL_NO_MEMORY(err, "a module's symbols");
    }
    return WRP_OK;
}

static const char *what_warp_lacks(const wrp_elf *elf, const wrp_elf_image *file, Elf64_Shdr section) {
    if (elf->shared_library) return "is a shared library";
    if (section.sh_type == SHT_INIT_ARRAY && section.sh_size) return "has a constructor";
    if ((section.sh_flags & SHF_TLS) && section.sh_size) return "has thread-local data";
    for (uint64_t i = 0;
         section.sh_type == SHT_RELA && elf->machine == EM_X86_64 && i < section.sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela relocation;
        memcpy(&relocation, file->bytes + section.sh_offset + i * sizeof relocation, sizeof relocation);
        if (ELF64_R_TYPE(relocation.r_info) == R_X86_64_PLTOFF64) return "calls an import in gcc's large code model";
    }
    return NULL;
}

wrp_status wrp_elf_read(wrp_elf *elf, wrp_bytes object, const wrp_allocator *allocator, wrp_error *err) {
    *elf = (wrp_elf){0};
    Elf64_Ehdr header;
    WRP_TRY(wrp_elf_read_header(&header, object, err));
    if (header.e_type != ET_REL && header.e_type != ET_DYN)
        return WRP_FAIL(err, WRP_MALFORMED, "it is neither a relocatable object nor a shared library");
    elf->machine = header.e_machine;
    elf->shared_library = header.e_type == ET_DYN;
    wrp_elf_image file;
    WRP_TRY(wrp_elf_read_image(&file, &header, object, err));
    Elf64_Shdr table = {0};
    for (uint64_t i = 0, total = 0; i < file.section_count; i++) {
        Elf64_Shdr section = wrp_elf_section_at(&file, i);
        /* Otherwise a small file could make us, and the linker, go over its bytes without end. */
        if ((total += wrp_elf_contents(&file, section).size) > object.size)
            return WRP_FAIL(err, WRP_MALFORMED, "its sections overlap");
        if ((section.sh_flags & SHF_ALLOC) && (section.sh_flags & SHF_WRITE) && section.sh_size) elf->has_state = true;
        if (!elf->beyond_warp) elf->beyond_warp = what_warp_lacks(elf, &file, section);
        if (section.sh_type == (elf->shared_library ? SHT_DYNSYM : SHT_SYMTAB)) table = section;
    }
    return table.sh_size ? read_symbols(elf, &file, table, MOST_NAME_SHARING * object.size, allocator, err) : WRP_OK;
}

void wrp_elf_deinit(wrp_elf *elf, const wrp_allocator *allocator) {
    WRP_LIST_DESTROY(allocator, elf->symbols);
    wrp_map_deinit(&elf->symbol_by_name, allocator);
}

const wrp_elf_symbol *wrp_elf_find(const wrp_elf *elf, const char *name) {
    uint32_t index = wrp_map_find(&elf->symbol_by_name, 0, wrp_text_bytes(name));
    return index == WRP_MAP_ABSENT ? NULL : &elf->symbols.items[index];
}

bool wrp_elf_has_function(const wrp_elf *elf, const char *name) {
    const wrp_elf_symbol *symbol = wrp_elf_find(elf, name);
    return symbol && !symbol->is_data;
}

const char *wrp_elf_machine_name(uint16_t machine) {
    return machine == EM_X86_64 ? "x86-64" : machine == EM_AARCH64 ? "AArch64" : "an unknown processor";
}

wrp_status wrp_elf_check_machine(const wrp_elf *elf, wrp_error *err) {
    if (elf->machine == HOST_MACHINE) return WRP_OK;
    return WRP_FAIL(err, WRP_MISMATCH, "it was compiled for %s, and this machine's architecture is %s; recapture here",
                    wrp_elf_machine_name(elf->machine), wrp_elf_machine_name(HOST_MACHINE));
}
