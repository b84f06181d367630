#include "fuzz/loader/images.h"

enum {
    CUBIN_ABI = 8,
    CUBIN_SM_90 = 90 << 8,
    CUBIN_ENTRY_POINT = 0x10,
#ifdef __aarch64__
    HOST_MACHINE = EM_AARCH64
#else
    HOST_MACHINE = EM_X86_64
#endif
};

enum {
    TEXT = 1,
    DATA,
    NAMES,
    SYMBOLS,
    SECTIONS
};

typedef struct elf_front {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTIONS];
    uint32_t signature[MOST_SIGNATURE_WORDS + 1];
} elf_front;

_Static_assert(sizeof(elf_front) + (MOST_SYMBOLS + 1) * sizeof(Elf64_Sym) + NAMES_SIZE < IMAGE_SIZE, "it all fits");

static Elf64_Ehdr header_for(Elf64_Half type) {
    bool is_cubin = type == ET_EXEC;
    return (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 0,
                                    is_cubin ? CUBIN_ABI : 0},
                        .e_type = type,
                        .e_machine = is_cubin ? EM_CUDA : HOST_MACHINE,
                        .e_version = EV_CURRENT,
                        .e_shoff = offsetof(elf_front, sections),
                        .e_flags = is_cubin ? CUBIN_SM_90 : 0,
                        .e_ehsize = sizeof(Elf64_Ehdr),
                        .e_shentsize = sizeof(Elf64_Shdr),
                        .e_shnum = SECTIONS,
                        .e_shstrndx = NAMES};
}

static char *put_symbol(char *end, Elf64_Sym symbol) {
    return mempcpy(end, &symbol, sizeof symbol);
}

size_t make_elf(image *out, const symbol_list *symbols, Elf64_Half type, bool has_constructor) {
    elf_front front = {header_for(type), {{0}}, {1, 56, 8, 56, 8, 56, 8, 56, 8}};
    char *end = out->bytes + sizeof front;
    for (size_t i = 0; i < symbols->function_count; i++)
        end = put_symbol(end, (Elf64_Sym){.st_name = symbols->functions[i],
                                          .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                          .st_other = type == ET_EXEC ? CUBIN_ENTRY_POINT : 0,
                                          .st_shndx = TEXT});
    if (symbols->signature)
        end = put_symbol(end, (Elf64_Sym){.st_name = symbols->signature,
                                          .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                                          .st_shndx = DATA,
                                          .st_size = symbols->signature_words * sizeof(uint32_t)});
    size_t names_at = (size_t)(end - out->bytes);
    front.sections[TEXT] = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_size = 1};
    front.sections[DATA] = (Elf64_Shdr){.sh_type = has_constructor ? SHT_INIT_ARRAY : SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC,
                                        .sh_offset = offsetof(elf_front, signature),
                                        .sh_size = sizeof front.signature};
    front.sections[NAMES] = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = names_at, .sh_size = symbols->names_size};
    front.sections[SYMBOLS] = (Elf64_Shdr){.sh_type = type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB,
                                           .sh_offset = sizeof front,
                                           .sh_size = names_at - sizeof front,
                                           .sh_link = NAMES,
                                           .sh_entsize = sizeof(Elf64_Sym)};
    memcpy(out->bytes, &front, sizeof front);
    memcpy(end, symbols->names, symbols->names_size);
    return names_at + symbols->names_size;
}

size_t make_ptx(image *out, const symbol_list *symbols) {
    char *end = stpcpy(out->bytes, ".version 9.0 .target sm_90\n");
    for (size_t i = 0; i < symbols->function_count; i++)
        end = stpcpy(stpcpy(stpcpy(end, ".entry "), symbols->names + symbols->functions[i]), "(){}\n");
    return (size_t)(end - out->bytes);
}
