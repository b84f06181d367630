/* The bytes of modules that define some symbols, and hold no code. */
#ifndef FUZZ_LOADER_IMAGES_H
#define FUZZ_LOADER_IMAGES_H

#include "fuzz/loader/wire.h"

#include <elf.h>

enum {
    /* A file with more is refused, for those that are missing. */
    MOST_SYMBOLS = 64,
    NAMES_SIZE = 4096,
    MOST_SIGNATURE_WORDS = 9,
    IMAGE_SIZE = 2 * NAMES_SIZE
};

typedef struct symbol_list {
    char names[NAMES_SIZE]; /* an ELF string table */
    size_t names_size;
    uint32_t functions[MOST_SYMBOLS];
    size_t function_count;
    uint32_t signature; /* the name of one, or 0. It says rank 1, and then that each parameter is an array */
    size_t signature_words;
} symbol_list;

typedef union image {
    Elf64_Ehdr header;
    char bytes[IMAGE_SIZE];
} image;

/* Each returns the size. A relocatable object is ET_REL, a library ET_DYN, and a cubin ET_EXEC. */
size_t make_elf(image *out, const symbol_list *symbols, Elf64_Half type, bool has_constructor);
size_t make_ptx(image *out, const symbol_list *symbols);

#endif
