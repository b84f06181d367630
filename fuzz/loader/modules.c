#include "fuzz/loader/modules.h"

#include "engine/format/linked.h"
#include "fuzz/loader/choices.h"
#include "fuzz/loader/images.h"

enum {
    MOST_MODULES = 16,
    METADATA_COUNTS_AT = 8
};

typedef enum module_flaw {
    SOUND,
    HAS_A_CONSTRUCTOR,
    FOR_ANOTHER_PROCESSOR,
    FOR_32_BITS,
    AN_OBJECT, /* whatever its name says, as are the next two */
    A_LIBRARY,
    PTX,
    CUT_SHORT,
    EMPTY,
    AN_LFS_POINTER,
    LACKS_A_SYMBOL,
    SWAPPED, /* for another than the one in the checksums */
    ABSENT,
    NAMELESS,
    MODULE_FLAWS
} module_flaw;

typedef enum linked_copy {
    NOT_LINKED,
    LINKED,
    LINKED_BUT_EMPTY,
    LINKED_BUT_CUT,
    LINKED_BUT_NO_LIBRARY,
    LINKED_FOR_ANOTHER_PROCESSOR,
    LINKED_FROM_GARBAGE,
    LINKED_BUT_DAMAGED, /* this and each above it flips another byte of the trailer */
    LINKED_COPIES = LINKED_BUT_DAMAGED + 10
} linked_copy;

static symbol_list symbols;
static image module_image, library_image;
static wrp_named_bytes files[MOST_MODULES + 1];

/* 0, the empty name, if there is no room. */
static uint32_t add_name(cursor text, const char *suffix) {
    size_t at = symbols.names_size, size = text.size + strlen(suffix) + 1;
    if (!text.size || size > NAMES_SIZE - at) return 0;
    memcpy(mempcpy(symbols.names + at, text.data, text.size), suffix, size - text.size);
    symbols.names_size += size;
    return (uint32_t)at;
}

static bool ends_in(cursor text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0;
}

static void list_symbols(cursor *metadata, uint64_t kernel_count, uint8_t signature_words) {
    static const char forward[] = "_cpu_forward";
    symbols.names_size = 1;
    symbols.function_count = symbols.signature = 0;
    symbols.signature_words = signature_words % (MOST_SIGNATURE_WORDS + 1);
    for (uint64_t i = 0; i < kernel_count && !metadata->spent; i++) {
        take_text(metadata);
        take_text(metadata);
        for (int direction = 0; direction < 2; direction++) {
            cursor text = take_text(metadata);
            uint32_t name = add_name(text, "");
            if (name && symbols.function_count < MOST_SYMBOLS) symbols.functions[symbols.function_count++] = name;
            if (signature_words && !symbols.signature && ends_in(text, forward))
                symbols.signature = add_name(slice(text, 0, text.size - strlen(forward)), "_wrp_signature");
        }
        take(metadata, 3 * sizeof(uint32_t));
    }
}

static wrp_bytes make_module(cursor file_name, module_flaw flaw) {
    static const char lfs_pointer[] = "version https://git-lfs.github.com/spec/v1\n";
    if (flaw == AN_LFS_POINTER) return (wrp_bytes){lfs_pointer, strlen(lfs_pointer)};
    if (flaw == LACKS_A_SYMBOL && symbols.function_count) symbols.function_count--;
    Elf64_Half type = ends_in(file_name, ".cubin") ? ET_EXEC : ends_in(file_name, ".so") ? ET_DYN : ET_REL;
    bool is_ptx = ends_in(file_name, ".ptx");
    if (flaw >= AN_OBJECT && flaw <= PTX) is_ptx = flaw == PTX, type = flaw == A_LIBRARY ? ET_DYN : ET_REL;

    size_t size =
        is_ptx ? make_ptx(&module_image, &symbols) : make_elf(&module_image, &symbols, type, flaw == HAS_A_CONSTRUCTOR);
    if (flaw == FOR_ANOTHER_PROCESSOR) module_image.header.e_machine = EM_RISCV;
    if (flaw == FOR_32_BITS) module_image.header.e_ident[EI_CLASS] = ELFCLASS32;
    return (wrp_bytes){&module_image, flaw == EMPTY ? 0 : flaw == CUT_SHORT ? size - 2 : size};
}

wrp_bytes stand_in_library(void) {
    size_t size = make_elf(&library_image, &symbols, ET_DYN, false);
    library_image.header.e_machine = module_image.header.e_machine;
    return (wrp_bytes){&library_image, size};
}

static wrp_named_bytes make_linked_copy(wrp_bytes code, linked_copy kind) {
    static wrp_linked_name name;
    wrp_bytes library = stand_in_library();
    if (kind == LINKED_BUT_NO_LIBRARY) library_image.header.e_type = ET_REL;
    if (kind == LINKED_FOR_ANOTHER_PROCESSOR) library_image.header.e_machine = EM_PPC64;
    if (kind == LINKED_FROM_GARBAGE) library_image.header.e_shentsize = 0;
    struct {
        wrp_digest object, library;
        uint32_t version;
        char magic[4];
    } trailer = {wrp_digest_of(code, 0), wrp_digest_of(library, 0), 1, {'w', 'L', 'N', 'K'}};
    name = wrp_linked_name_for(trailer.object);
    if (kind >= LINKED_BUT_DAMAGED) ((uint8_t *)&trailer)[(kind - LINKED_BUT_DAMAGED) * sizeof(uint32_t)] ^= 1;
    memcpy(library_image.bytes + library.size, &trailer, sizeof trailer);
    library.size = kind == LINKED_BUT_EMPTY ? 0 : kind == LINKED_BUT_CUT ? SELFMAG : library.size + sizeof trailer;
    return (wrp_named_bytes){name.text, library};
}

stand_ins stand_ins_for(cursor input) {
    cursor metadata = find_section(input, SECTION_METADATA), file_names[MOST_MODULES];
    take(&metadata, METADATA_COUNTS_AT);
    uint64_t module_count = take_number(&metadata, 4), kernel_count = take_number(&metadata, 4);
    take(&metadata, 3 * sizeof(uint32_t));
    size_t count = 0;
    for (uint64_t i = 0; i < module_count && !metadata.spent; i++) {
        take_text(&metadata);
        take_text(&metadata);
        cursor name = take_text(&metadata);
        if (count < MOST_MODULES) file_names[count++] = name;
        take(&metadata, sizeof(uint32_t));
    }
    if (!count) return (stand_ins){0};

    choices chosen = choices_of(input);
    module_flaw flaw = (module_flaw)(chosen.module_flaw % MODULE_FLAWS);
    linked_copy linked = (linked_copy)(chosen.linked_copy % LINKED_COPIES);
    list_symbols(&metadata, kernel_count, chosen.signature_words);
    /* Before the file names join the symbols': saving changes those, and the module's digest must not follow them. */
    wrp_bytes code = make_module(file_names[0], flaw);
    for (size_t i = 0; i < count; i++)
        files[i] = (wrp_named_bytes){flaw == NAMELESS ? NULL : symbols.names + add_name(file_names[i], ""), code};
    if (linked != NOT_LINKED) files[count++] = make_linked_copy(code, linked);
    if (flaw == SWAPPED) code.size--;
    return (stand_ins){files, flaw == ABSENT ? 0 : count, code};
}
