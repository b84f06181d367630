#include "fuzz/loader/modules.h"

#include "engine/base/checked.h"
#include "engine/format/linked.h"
#include "fuzz/loader/choices.h"
#include "fuzz/loader/images.h"

enum {
    MOST_MODULES = 16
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
    LACKS_ITS_SOURCE,
    HAS_NAMESAKES, /* other kernels with the keys that are listed */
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
static wrp_named_bytes files[2 * MOST_MODULES + 1];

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

static void add_function(uint32_t name) {
    if (name && symbols.function_count < MOST_SYMBOLS) symbols.functions[symbols.function_count++] = name;
}

/* `namesake` is what follows a key in the symbol of one, or NULL. */
static void list_symbols(cursor *metadata, uint64_t kernel_count, uint8_t signature_words, const char *namesake) {
    static const char forward[] = "_cpu_forward";
    symbols.names_size = 1;
    symbols.function_count = symbols.signature = 0;
    symbols.signature_words = signature_words % (MOST_SIGNATURE_WORDS + 1);
    for (uint64_t i = 0; i < kernel_count && !metadata->spent; i++) {
        cursor key = take_text(metadata);
        if (namesake) add_function(add_name(key, namesake));
        take_text(metadata);
        for (int direction = 0; direction < 2; direction++) {
            cursor text = take_text(metadata);
            add_function(add_name(text, ""));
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

static const char clean_source[] = "/* No kernel\n\n * is here. */\n";

/* The first few are the clean text, once cleaned. */
static wrp_bytes make_source(uint8_t form, wrp_bytes compiled) {
#define FORM(text) \
    { text, sizeof(text) - 1 }
    const wrp_bytes forms[] = {FORM(clean_source),
                               FORM("\xef\xbb\xbf\xef\xbb\xbf/* No kernel\r\n\r\n * is here. */\r\n"),
                               FORM("/* No kernel\r\r * is here. */"),
                               FORM("\xef\xbb\xbf"),
                               FORM("/\0*\0"),
                               FORM(".version 9.0 .target sm_90\n"),
                               FORM(";"),
                               compiled};
#undef FORM
    return forms[form % WRP_COUNT_OF(forms)];
}

/* From a WRPX file's metadata, just after its kernels. */
static uint32_t take_source_modules(cursor *from, const metadata_front *front) {
    uint32_t sources = 0;
    for (uint64_t i = 0; i < front->counts[2] && !from->spent; i++) take_text(from), take(from, sizeof(uint32_t));
    take(from, front->counts[3] * MESH_ENTRY_SIZE + front->counts[4] * UNCOUNTED_SLOT_SIZE);
    take(from, take_number(from, 4) * sizeof(uint32_t));
    for (uint64_t left = take_number(from, 4); left && from->size; left--) {
        uint64_t module = take_number(from, 4);
        if (module < MOST_MODULES) sources |= 1U << module;
    }
    return sources;
}

static bool is_source(uint32_t sources, size_t index) {
    return index < MOST_MODULES && sources >> index & 1;
}

wrp_bytes checked_bytes(const stand_ins *modules, size_t index) {
    return is_source(modules->sources, index) ? (wrp_bytes){clean_source, strlen(clean_source)} : modules->code;
}

static const char *file_name_of(cursor text) {
    return symbols.names + add_name(text, "");
}

stand_ins stand_ins_for(cursor input) {
    cursor metadata = find_section(input, SECTION_METADATA);
    metadata_front front = take_metadata_front(&metadata, layout_of(input));
    module_entry modules[MOST_MODULES];
    size_t module_count = 0, count = 0;
    for (uint64_t i = 0; i < front.counts[0] && !metadata.spent; i++) {
        module_entry module = take_module(&metadata, layout_of(input));
        if (module_count < MOST_MODULES) modules[module_count++] = module;
    }
    if (!module_count) return (stand_ins){0};

    choices chosen = choices_of(input);
    module_flaw flaw = (module_flaw)(chosen.module_flaw % MODULE_FLAWS);
    linked_copy linked = (linked_copy)(chosen.linked_copy % LINKED_COPIES);
    const char *namesake = input.data[HEADER_DEVICE_AT] ? "_0123abcd_cpu_forward" : "_0123abcd_cuda_kernel_forward";
    list_symbols(&metadata, front.counts[1], chosen.signature_words, flaw == HAS_NAMESAKES ? namesake : NULL);
    /* Before the file names join the symbols': saving changes those, and the module's digest must not follow them. */
    wrp_bytes code = make_module(modules[0].texts[MODULE_FILE], flaw);
    stand_ins made = {files, .code = code,
                      .sources = has_additions(input) ? take_source_modules(&metadata, &front) : 0};
    for (size_t i = 0; i < module_count; i++)
        files[count++] = (wrp_named_bytes){flaw == NAMELESS ? NULL : file_name_of(modules[i].texts[MODULE_FILE]),
                                           is_source(made.sources, i) ? make_source(chosen.source_form, code) : code};
    /* Nothing reads a recipe's source, so any text that differs between them will do. */
    for (size_t i = 0; i < module_count && flaw != LACKS_ITS_SOURCE; i++) {
        cursor name = modules[i].texts[MODULE_SOURCE], text = modules[i].texts[MODULE_SOURCE_SHA];
        if (name.size) files[count++] = (wrp_named_bytes){file_name_of(name), {text.data, text.size}};
    }
    if (linked != NOT_LINKED) files[count++] = make_linked_copy(checked_bytes(&made, 0), linked);
    if (flaw == SWAPPED) made.code.size--;
    made.count = flaw == ABSENT ? 0 : count;
    return made;
}
