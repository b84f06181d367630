/* Makes the loader targets' seeds from captures. Usage: fuzz-seeds FOLDER LARGEST_SIZE CAPTURE... */
#include "engine/format/file.h"
#include "engine/ops/descriptor.h"
#include "fuzz/loader/run.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/values.h"
#include "fuzz/seeds/distil.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LIKENESSES = 1024,
    MADE_UP_FILES = 40,
    MADE_UP_OF_EACH_ADDITION = 3,
    WHOLE_OF_EACH_VERSION = 2,
    /* One seed in so many also goes through our writer, and one in so many also becomes a CUDA file. */
    SAVED_EVERY = 4,
    CUDA_EVERY = 15
};

static struct {
    pool memory;
    const char *folder, *scratch;
    size_t largest_size, count, distilled_count;
    uint64_t likenesses[MOST_LIKENESSES];
    size_t likeness_count, next_format;
    uint8_t whole_by_version[UINT8_MAX + 1], version_by_opcode[UINT8_MAX + 1];
} seeds;

static void write_seed(const char *origin, wrp_bytes bytes) {
    if (bytes.size > seeds.largest_size) return;
    const char *path = pool_format(&seeds.memory, "%s/%03zu-%s.wrp", seeds.folder, seeds.count++, origin);
    FUZZ_REQUIRE(write_file(path, &bytes, 1), "cannot write '%s': %s", path, strerror(errno));
}

static wrp_bytes contents_of(const char *path) {
    wrp_bytes bytes;
    FUZZ_REQUIRE(read_file(&seeds.memory, path, &bytes), "cannot read '%s': %s", path, strerror(errno));
    return bytes;
}

/* Begins the run. NULL if it is refused. */
static wrp_file *open_tree(run *current, const part *file) {
    blob bytes = encode_file(file).bytes;
    seal_file(bytes);
    run_begin(current, bytes.data, bytes.size, (wrp_limits){0});
    return run_open(current);
}

/* Returns whether it is valid, and leaves the reason in `err` if not. */
static bool write_if_valid(const char *origin, const part *file, bool also_saved, wrp_error *err) {
    run current;
    wrp_file *opened = open_tree(&current, file);
    *err = current.err;
    if (opened && !also_saved) write_seed(origin, current.desc.bytes);
    if (opened && also_saved && !opened->program.guessed_at) {
        const char *path = pool_format(&seeds.memory, "%s/graph.wrp", seeds.scratch);
        FUZZ_REQUIRE(wrp_file_save(opened, path, NULL, err) == WRP_OK, "%s cannot be saved: %s", origin, err->message);
        write_seed(pool_format(&seeds.memory, "%s-saved", origin), contents_of(path));
    }
    wrp_file_release(opened);
    run_end(&current);
    return opened;
}

/* To each format in turn, so that the seeds have all and are no more for it. It stays as it is if that one refuses it.
 */
static part *in_next_format(part *file) {
    if (tree_has_additions(file)) return file;
    part *moved = part_copy(file);
    move_to_format(moved, seeds.next_format);
    run current;
    wrp_file *opened = open_tree(&current, moved);
    bool is_taken = opened && !opened->program.guessed_at;
    wrp_file_release(opened);
    run_end(&current);
    seeds.next_format += is_taken;
    return is_taken ? moved : file;
}

static void write_distilled(const char *origin, part *file) {
    wrp_error err;
    size_t number = ++seeds.distilled_count;
    file = in_next_format(file);
    FUZZ_REQUIRE(write_if_valid(origin, file, false, &err), "a record of %s is refused alone: %s", origin, err.message);
    if (number % CUDA_EVERY == 0) switch_device(file);
    /* With the flag, it has a binding's type for the writer to keep, and the engine checks the mutator's checksums. */
    part_set(file, HEADER_FLAGS_AT, 4, FLAG_CHECKSUMS);
    if (number % SAVED_EVERY == 0 || number % CUDA_EVERY == 0)
        FUZZ_REQUIRE(write_if_valid(origin, file, true, &err), "%s is refused once sealed: %s", origin, err.message);
}

static bool was_seen(uint64_t likeness) {
    for (size_t i = 0; i < seeds.likeness_count; i++)
        if (seeds.likenesses[i] == likeness) return true;
    return false;
}

static bool is_new(uint64_t likeness) {
    if (was_seen(likeness) || seeds.likeness_count == MOST_LIKENESSES) return false;
    seeds.likenesses[seeds.likeness_count++] = likeness;
    return true;
}

/* Releases record the same cases, so the seeds would otherwise grow with each. */
static bool is_first_version_with(const part *record, uint8_t version) {
    uint8_t *first = &seeds.version_by_opcode[(uint8_t)opcode_of(record)];
    if (!*first) *first = version;
    return *first == version;
}

/* All but the checksums, which come last and are of other modules than the stand-ins. */
static blob encode_checked(const char *path, const part *capture, wrp_bytes original) {
    blob encoded = encode_file(capture).bytes;
    size_t size = original.size - find_section((cursor){original.data, original.size, false}, SECTION_CHECKSUMS).size;
    FUZZ_REQUIRE(encoded.size == original.size && memcmp(encoded.data, original.data, size) == 0,
                 "the mutator's codec changes '%s'", path);
    return encoded;
}

static part *use_capture(const char *path) {
    const char *origin = stem_of(&seeds.memory, folder_of(&seeds.memory, path));
    wrp_bytes bytes = contents_of(path);
    part *capture = decode_file((cursor){bytes.data, bytes.size, false});
    uint8_t version = (uint8_t)part_number(capture, HEADER_VERSION_AT, 1), *whole = &seeds.whole_by_version[version];
    blob encoded = encode_checked(path, capture, bytes);
    bool is_newest = tree_has_additions(capture), is_warps = !part_number(capture, HEADER_FLAGS_AT, 4);
    /* What the newest format adds lies more between its records than in them. */
    if ((is_newest || *whole < WHOLE_OF_EACH_VERSION) && bytes.size <= seeds.largest_size &&
        is_new(wrp_digest_of(wrp_text_bytes(origin), 0).low)) {
        seal_file(encoded);
        write_seed(origin, (wrp_bytes){encoded.data, encoded.size});
        ++*whole;
    }
    if (!is_warps && !is_newest) return NULL;
    parts all = parts_within(capture);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->kind != RECORD || wrp_is_marker(opcode_of(all.items[i])) ||
            !is_first_version_with(all.items[i], version) || was_seen(likeness_of(all.items[i])))
            continue;
        part *file = distil_record(capture, all.items[i]);
        bool fits = encode_file(file).bytes.size <= seeds.largest_size;
        if (fits && is_new(likeness_of(all.items[i]))) write_distilled(origin, file);
    }
    return is_warps ? capture : NULL;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: %s FOLDER LARGEST_SIZE CAPTURE...\n", argv[0]);
        return 2;
    }
    seeds.folder = argv[1];
    seeds.largest_size = strtoul(argv[2], NULL, 10);
    seeds.scratch = make_scratch_folder(&seeds.memory);
    FUZZ_REQUIRE(seeds.scratch, "cannot make a scratch folder: %s", strerror(errno));
    seed_choices(1);
    write_seed("empty", (wrp_bytes){"", 0});
    const part *model = NULL;
    for (int i = 3; i < argc; i++) {
        const part *capture = use_capture(argv[i]);
        if (!model) model = capture;
    }
    FUZZ_REQUIRE(model, "none of the captures is Warp's own");
    wrp_error err;
    for (size_t i = 0; i < MADE_UP_FILES; i++)
        write_if_valid("made_up", in_next_format(made_up_file(model)), false, &err);
    for (part_kind kind = HOST_REGION; kind <= POINTER_SLOT; kind++)
        for (size_t i = 0; i < MADE_UP_OF_EACH_ADDITION; i++)
            write_if_valid("made_up", made_up_addition(model, kind), false, &err);
    remove_folder(seeds.scratch);
    return 0;
}
