/* The input as the copy of a sound object that was linked ahead. A fuzzer cannot guess a digest, so the trailer is
 * written here, and then perhaps damaged. */
#include "engine/format/linked.h"
#include "fuzz/support/scratch.h"
#include "fuzz/targets/module/capture.h"
#include "oracle/support/disk.h"

#include <elf.h>
#include <stdlib.h>

typedef struct trailer {
    wrp_digest object, library;
    uint32_t version;
    char magic[4];
} trailer;

/* It defines nothing. */
static const struct {
    Elf64_Ehdr header;
    Elf64_Shdr no_section;
} object = {.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       .e_type = ET_REL,
                       .e_machine = EM_X86_64,
                       .e_shoff = sizeof(Elf64_Ehdr),
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = 1}};

static bool is_accepted(wrp_digest digest, wrp_bytes copy, uint8_t choice) {
    wrp_linked_name name = wrp_linked_name_for(digest);
    wrp_named_bytes files[] = {{"m.o", {&object, sizeof object}}, {name.text, copy}};
    return open_capture((capture_form){0}, files, 2, choice) == WRP_OK;
}

static bool is_library_for_object(wrp_bytes code, const reading *as_elf) {
    Elf64_Ehdr header;
    if (as_elf->status != WRP_OK) return false;
    memcpy(&header, code.data, sizeof header);
    return header.e_type == ET_DYN && header.e_machine == object.header.e_machine;
}

static void require_written_as(wrp_bytes want, wrp_digest digest, wrp_bytes library) {
    pool memory = {0};
    wrp_bytes got;
    wrp_error err;
    FUZZ_REQUIRE(wrp_linked_write("/dev/null", digest, library, 0, &err) != WRP_OK, "a copy is written with no folder");
    FUZZ_REQUIRE(wrp_linked_write(scratch_folder(), digest, library, 0, &err) == WRP_OK, "%s", err.message);
    const char *path = pool_format(&memory, "%s/%s", scratch_folder(), wrp_linked_name_for(digest).text);
    FUZZ_REQUIRE(read_file(&memory, path, &got) && got.size == want.size && memcmp(got.data, want.data, got.size) == 0,
                 "the engine writes another linked copy than the format describes");
    pool_free(&memory);
}

void check_as_linked_copy(wrp_bytes code, const reading *as_elf, uint8_t choice) {
    trailer end = {
        wrp_digest_of((wrp_bytes){&object, sizeof object}, 0), wrp_digest_of(code, 0), 1, {'w', 'L', 'N', 'K'}};
    size_t size = code.size + sizeof end;
    if (code.size < sizeof end) FUZZ_REQUIRE(!is_accepted(end.object, code, choice), "a copy needs no trailer");
    uint8_t *copy = malloc(size);
    FUZZ_REQUIRE(copy, "cannot allocate");
    memcpy(copy + code.size, &end, sizeof end);
    if (code.size) memcpy(copy, code.data, code.size);
    bool is_sound = is_library_for_object(code, as_elf);
    FUZZ_REQUIRE(is_accepted(end.object, (wrp_bytes){copy, size}, choice) == is_sound, "a linked copy is wrongly %s",
                 is_sound ? "refused" : "accepted");
    if (is_sound) {
        require_written_as((wrp_bytes){copy, size}, end.object, code);
        copy[size - 1 - choice % (2 * sizeof end)] ^= 1;
        FUZZ_REQUIRE(!is_accepted(end.object, (wrp_bytes){copy, size}, choice), "a flipped bit goes unseen");
    }
    free(copy);
}
