#include "fuzz/loader/modules.h"

#include "fuzz/loader/choices.h"

#include <elf.h>

enum {
    /* A file with more, or with longer names, is refused for what is missing. */
    MOST_MODULES = 16,
    MOST_SYMBOLS = 64,
    NAMES_SIZE = 8192,

    METADATA_COUNTS_AT = 8,
    CUBIN_ABI = 8,
    CUBIN_SM_90 = 90 << 8,
    CUBIN_ENTRY_POINT = 0x10
};

typedef enum flavor {
    PLAIN, /* a relocatable object, or for a CUDA file PTX */
    SHARED_LIBRARY,
    WITH_CONSTRUCTOR,
    FOREIGN_PROCESSOR,
    FOR_32_BITS,
    CUBIN,
    CUT_SHORT,
    LACKS_A_SYMBOL,
    ABSENT,
    NAMELESS,
    FLAVORS
} flavor;

/* The names are an ELF string table. */
static struct {
    char names[NAMES_SIZE];
    size_t names_size;
    uint32_t symbols[MOST_SYMBOLS];
    size_t symbol_count;
} listed;

static wrp_named_bytes files[MOST_MODULES];

/* 0, the empty name, if there is no room. */
static uint32_t add_name(cursor text) {
    size_t at = listed.names_size;
    if (!text.size || text.size >= NAMES_SIZE - at) return 0;
    memcpy(listed.names + at, text.data, text.size);
    listed.names[at + text.size] = 0;
    listed.names_size += text.size + 1;
    return (uint32_t)at;
}

static void list_symbols(cursor *metadata, uint64_t kernel_count) {
    for (uint64_t i = 0; i < kernel_count && !metadata->spent; i++) {
        take_text(metadata);
        take_text(metadata);
        for (int direction = 0; direction < 2; direction++) {
            uint32_t name = add_name(take_text(metadata));
            if (name && listed.symbol_count < MOST_SYMBOLS) listed.symbols[listed.symbol_count++] = name;
        }
        take(metadata, 3 * sizeof(uint32_t));
    }
}

static wrp_bytes make_ptx(void) {
    static char text[NAMES_SIZE + 16 * MOST_SYMBOLS + 32];
    char *end = stpcpy(text, ".version 9.0 .target sm_90\n");
    for (size_t i = 0; i < listed.symbol_count; i++)
        end = stpcpy(stpcpy(stpcpy(end, ".entry "), listed.names + listed.symbols[i]), "(){}\n");
    return (wrp_bytes){text, (size_t)(end - text)};
}

static Elf64_Half machine_for(flavor kind) {
    if (kind == CUBIN) return EM_CUDA;
    if (kind == FOREIGN_PROCESSOR) return EM_RISCV;
#ifdef __aarch64__
    return EM_AARCH64;
#else
    return EM_X86_64;
#endif
}

static wrp_bytes make_elf(flavor kind) {
    enum {
        TEXT = 1,
        NAMES,
        SYMBOLS,
        SECTIONS
    };
    static struct image {
        Elf64_Ehdr header;
        Elf64_Shdr sections[SECTIONS];
        Elf64_Sym symbols[MOST_SYMBOLS + NAMES_SIZE / sizeof(Elf64_Sym) + 1]; /* the names follow those in use */
    } image;
    size_t symbols_at = offsetof(struct image, symbols), symbols_size = listed.symbol_count * sizeof(Elf64_Sym);
    image.header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                                .e_type = kind == SHARED_LIBRARY ? ET_DYN : ET_REL,
                                .e_machine = machine_for(kind),
                                .e_version = EV_CURRENT,
                                .e_shoff = offsetof(struct image, sections),
                                .e_ehsize = sizeof(Elf64_Ehdr),
                                .e_shentsize = sizeof(Elf64_Shdr),
                                .e_shnum = SECTIONS,
                                .e_shstrndx = NAMES};
    if (kind == FOR_32_BITS) image.header.e_ident[EI_CLASS] = ELFCLASS32;
    if (kind == CUBIN) {
        image.header.e_ident[EI_ABIVERSION] = CUBIN_ABI;
        image.header.e_type = ET_EXEC;
        image.header.e_flags = CUBIN_SM_90;
    }
    image.sections[TEXT] = (Elf64_Shdr){.sh_type = kind == WITH_CONSTRUCTOR ? SHT_INIT_ARRAY : SHT_PROGBITS,
                                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                        .sh_size = sizeof(void *)};
    image.sections[NAMES] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = symbols_at + symbols_size, .sh_size = listed.names_size};
    image.sections[SYMBOLS] = (Elf64_Shdr){.sh_type = kind == SHARED_LIBRARY ? SHT_DYNSYM : SHT_SYMTAB,
                                           .sh_offset = symbols_at,
                                           .sh_size = symbols_size,
                                           .sh_link = NAMES,
                                           .sh_entsize = sizeof(Elf64_Sym)};
    for (size_t i = 0; i < listed.symbol_count; i++)
        image.symbols[i] = (Elf64_Sym){.st_name = listed.symbols[i],
                                       .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                       .st_other = kind == CUBIN ? CUBIN_ENTRY_POINT : 0,
                                       .st_shndx = TEXT};
    memcpy(image.symbols + listed.symbol_count, listed.names, listed.names_size);
    return (wrp_bytes){&image, symbols_at + symbols_size + listed.names_size};
}

stand_ins stand_ins_for(cursor input) {
    cursor metadata = find_section(input, SECTION_METADATA);
    take(&metadata, METADATA_COUNTS_AT);
    uint64_t module_count = take_number(&metadata, 4), kernel_count = take_number(&metadata, 4);
    take(&metadata, 3 * sizeof(uint32_t));
    if (!module_count) return (stand_ins){0};

    cursor file_names[MOST_MODULES];
    size_t count = 0;
    for (uint64_t i = 0; i < module_count && !metadata.spent; i++) {
        take_text(&metadata);
        take_text(&metadata);
        cursor name = take_text(&metadata);
        if (count < MOST_MODULES) file_names[count++] = name;
        take(&metadata, sizeof(uint32_t));
    }
    flavor kind = (flavor)(choices_of(input).module_flavor % FLAVORS);
    listed.names_size = 1;
    listed.symbol_count = 0;
    list_symbols(&metadata, kernel_count);
    if (kind == LACKS_A_SYMBOL && listed.symbol_count) listed.symbol_count--;

    /* Before the file names are added: saving changes those, and a module's digest must not follow them. */
    bool is_ptx = input.data[HEADER_DEVICE_AT] == 0 && (kind == PLAIN || kind > CUBIN);
    wrp_bytes code = is_ptx ? make_ptx() : make_elf(kind);
    if (kind == CUT_SHORT) code.size -= 2;
    for (size_t i = 0; i < count; i++)
        files[i] = (wrp_named_bytes){kind == NAMELESS ? NULL : listed.names + add_name(file_names[i]), code};
    return (stand_ins){files, kind == ABSENT ? 0 : count, code};
}
