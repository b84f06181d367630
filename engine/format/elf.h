/* Reads a CPU module as data: what kind of object it is, and which symbols it defines. */
#ifndef WRP_FORMAT_ELF_H
#define WRP_FORMAT_ELF_H

#include "engine/base/map.h"

#include <elf.h>

typedef struct wrp_elf_symbol {
    size_t entry_at; /* where its table entry is in the object */
    bool is_data;
    wrp_bytes data; /* its bytes, if it is data and the object holds them */
    wrp_bytes name;
} wrp_elf_symbol;

/* It borrows the object's bytes. */
typedef struct wrp_elf {
    uint16_t machine;
    bool shared_library;
    const char *beyond_warp; /* what it is or has that Warp would ignore or fail on, or NULL */
    bool has_state;          /* it has variables, so that two users of one loaded copy would disturb each other */
    bool uses_cpu_blocks;    /* it imports the calls for cooperative blocks, which Warp has from 1.18 on */
    WRP_LIST(wrp_elf_symbol) symbols; /* those that it defines for others to use */
    wrp_map symbol_by_name;
} wrp_elf;

/* Call wrp_elf_deinit whether or not it succeeds. */
WRP_MUST_USE wrp_status wrp_elf_read(wrp_elf *elf, wrp_bytes object, const wrp_allocator *allocator, wrp_error *err);
void wrp_elf_deinit(wrp_elf *elf, const wrp_allocator *allocator);

const wrp_elf_symbol *wrp_elf_find(const wrp_elf *elf, const char *name);
bool wrp_elf_has_function(const wrp_elf *elf, const char *name);

const char *wrp_elf_machine_name(uint16_t machine);
/* WRP_MISMATCH unless this processor can run it. */
WRP_MUST_USE wrp_status wrp_elf_check_machine(const wrp_elf *elf, wrp_error *err);

/* ---- The container alone, which a cubin has too ---- */

bool wrp_is_elf(wrp_bytes object);
bool wrp_is_mach_o(wrp_bytes object);

/* Its tables of sections and segments, and all that they point at, lie within the bytes. */
typedef struct wrp_elf_image {
    const uint8_t *bytes;
    uint64_t sections_at, section_count;
} wrp_elf_image;

WRP_MUST_USE wrp_status wrp_elf_read_header(Elf64_Ehdr *header, wrp_bytes object, wrp_error *err);
WRP_MUST_USE wrp_status wrp_elf_read_image(wrp_elf_image *file, const Elf64_Ehdr *header, wrp_bytes object,
                                           wrp_error *err);
/* All zero if there is no such section. */
Elf64_Shdr wrp_elf_section_at(const wrp_elf_image *file, uint64_t index);
wrp_bytes wrp_elf_contents(const wrp_elf_image *file, Elf64_Shdr section);
/* Empty unless that section is a string table that ends in a zero byte. */
wrp_bytes wrp_elf_strings(const wrp_elf_image *file, uint64_t index);

#endif
