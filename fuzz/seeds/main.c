/* Makes the loader targets' seeds from captures. Usage: fuzz-seeds FOLDER LARGEST_SIZE CAPTURE... */
#include "fuzz/loader/loading.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/values.h"
#include "fuzz/seeds/distil.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LIKENESSES = 1024,
    MADE_UP_FILES = 40,
    /* One seed in so many also goes through our writer, and one in so many also becomes a CUDA file. */
    SAVED_EVERY = 4,
    CUDA_EVERY = 15
};

static struct {
    pool memory;
    const char *folder, *scratch;
    size_t largest_size, count, distilled_count;
    uint64_t likenesses[MOST_LIKENESSES];
    size_t likeness_count;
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

/* Returns whether it is valid, and leaves the reason in `err` if not. */
static bool write_if_valid(const char *origin, const part *file, bool also_saved, wrp_error *err) {
    blob bytes = encode_file(file).bytes;
    seal_file(bytes);
    run current;
    run_begin(&current, bytes.data, bytes.size, (wrp_limits){0});
    wrp_file *opened = run_open(&current);
    *err = current.err;
    if (opened && !also_saved) write_seed(origin, (wrp_bytes){bytes.data, bytes.size});
    if (opened && also_saved) {
        const char *path = pool_format(&seeds.memory, "%s/graph.wrp", seeds.scratch);
        FUZZ_REQUIRE(save_as_read(opened, path, err) == WRP_OK, "%s cannot be saved: %s", origin, err->message);
        write_seed(pool_format(&seeds.memory, "%s-saved", origin), contents_of(path));
    }
    wrp_file_release(opened);
    run_end(&current);
    return opened;
}

static void write_distilled(const char *origin, part *file) {
    wrp_error err;
    size_t number = ++seeds.distilled_count;
    FUZZ_REQUIRE(write_if_valid(origin, file, false, &err), "a record of %s is refused alone: %s", origin, err.message);
    if (number % CUDA_EVERY == 0) switch_device(file);
    /* With the flag, it has a binding's type for the writer to keep, and the engine checks the mutator's checksums. */
    part_set(file, HEADER_FLAGS_AT, 4, FLAG_CHECKSUMS);
    if (number % SAVED_EVERY == 0 || number % CUDA_EVERY == 0)
        FUZZ_REQUIRE(write_if_valid(origin, file, true, &err), "%s is refused once sealed: %s", origin, err.message);
}

static bool is_new(part *record) {
    uint64_t likeness = likeness_of(record);
    for (size_t i = 0; i < seeds.likeness_count; i++)
        if (seeds.likenesses[i] == likeness) return false;
    if (seeds.likeness_count == MOST_LIKENESSES) return false;
    seeds.likenesses[seeds.likeness_count++] = likeness;
    return true;
}

static part *use_capture(const char *path) {
    const char *origin = stem_of(&seeds.memory, folder_of(&seeds.memory, path));
    wrp_bytes bytes = contents_of(path);
    write_seed(origin, bytes);
    part *capture = decode_file((cursor){bytes.data, bytes.size, false});
    /* Only Warp's own current files are sure to be laid out as the mutator lays them out. */
    if (bytes.size < HEADER_SIZE || memcmp(bytes.data, "WRP1\17\0\0\0\0\0\0", 12) != 0) return NULL;
    FUZZ_REQUIRE(blobs_equal(encode_file(capture).bytes, (blob){(uint8_t *)bytes.data, bytes.size}),
                 "the mutator's codec changes '%s'", path);
    parts all = parts_within(capture);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->kind != RECORD) continue;
        part *file = distil_record(capture, all.items[i]);
        bool fits = encode_file(file).bytes.size <= seeds.largest_size;
        if (fits && is_new(all.items[i])) write_distilled(origin, file);
    }
    return capture;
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
    FUZZ_REQUIRE(model, "none of the captures is in Warp's format 15");
    wrp_error err;
    for (size_t i = 0; i < MADE_UP_FILES; i++) write_if_valid("made_up", made_up_file(model), false, &err);
    remove_folder(seeds.scratch);
    return 0;
}
