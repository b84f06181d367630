#include "fuzz/targets/roundtrip/folder.h"

#include "engine/format/file.h"
#include "fuzz/loader/faults.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE_CALL(call) FUZZ_REQUIRE((call) == 0, "%s: %s", #call, strerror(errno))

void folder_create(folder *scratch) {
    static const char *const places[] = {"/dev/shm/wrp-fuzz-XXXXXX", "/tmp/wrp-fuzz-XXXXXX"};
    size_t i = 0;
    do {
        FUZZ_REQUIRE(i < WRP_COUNT_OF(places), "there is no place for a scratch folder: %s", strerror(errno));
        stpcpy(scratch->root, places[i++]);
    } while (!mkdtemp(scratch->root));
    stpcpy(stpcpy(scratch->stem, scratch->root), "/a b");
    stpcpy(stpcpy(scratch->file, scratch->stem), ".wrp");
    stpcpy(stpcpy(scratch->modules, scratch->stem), "_modules");
}

static void remove_modules(const folder *scratch) {
    DIR *modules = opendir(scratch->modules);
    if (!modules) return;
    for (struct dirent *entry; (entry = readdir(modules));)
        if (entry->d_name[0] != '.') REQUIRE_CALL(unlinkat(dirfd(modules), entry->d_name, 0));
    closedir(modules);
    FUZZ_REQUIRE(rmdir(scratch->modules) == 0, "a temporary file was left in %s", scratch->modules);
}

void folder_remove(const folder *scratch) {
    remove_modules(scratch);
    unlink(scratch->file);
    FUZZ_REQUIRE(rmdir(scratch->root) == 0, "a temporary file was left in %s", scratch->root);
}

wrp_digest digest_of_capture(const folder *scratch) {
    wrp_arena arena = {.allocator = faulty_allocator};
    wrp_bytes bytes;
    wrp_error err;
    FUZZ_REQUIRE(wrp_read_file(scratch->file, &arena, &bytes, &err) == WRP_OK, "the capture is gone: %s", err.message);
    wrp_digest digest = wrp_digest_of(bytes, 0);
    wrp_arena_deinit(&arena);
    return digest;
}

static void require_refusal(run *current, wrp_status status, wrp_status wanted) {
    FUZZ_REQUIRE(status == wanted, "an accident gives '%s', not '%s': %s", wrp_status_name(status),
                 wrp_status_name(wanted), current->err.message);
    require_printable(current->err.message);
}

static void require_no_open(run *current, const char *path, uint64_t module_bytes, wrp_status wanted) {
    wrp_limits limits = WRP_SIZED(wrp_limits, .module_bytes = module_bytes);
    wrp_file_desc desc = WRP_SIZED(wrp_file_desc, .path = path, .allocator = &faulty_allocator, .limits = &limits);
    wrp_file *file;
    require_refusal(current, wrp_file_open(&desc, &file, &current->err), wanted);
}

/* The same place, by a path with so many slashes that only `room` more bytes would fit. */
static const char *lengthened(const char *path, size_t room) {
    static char text[PATH_MAX];
    size_t padding = sizeof text - 1 - room - strlen(path);
    stpcpy((char *)memset(text, '/', padding) + padding, path);
    return text;
}

static void use_bad_path(run *current, const folder *scratch, const wrp_file *saved, unsigned which) {
    const char *const paths[] = {"", "/", lengthened(scratch->stem, which % 3 ? 1 : strlen(".wrp"))};
    const char *path = paths[WRP_MIN(which, 2)];
    wrp_status wanted = which < 2 ? WRP_INVALID_ARGUMENT : WRP_IO_FAILED;
    require_no_open(current, path, 0, wanted);
    require_refusal(current, wrp_file_save(saved, path, NULL, &current->err), wanted);
}

static void spoil_modules(run *current, const folder *scratch, const wrp_file *saved, unsigned which) {
    wrp_path module;
    FUZZ_REQUIRE(wrp_path_format(&module, NULL, "%s/%s", scratch->modules, saved->program.modules.items->file_name) ==
                     WRP_OK,
                 "a saved module's name is too long");
    const char *long_stem = lengthened(scratch->stem, strlen("/.wrp-4194304-0.tmp"));
    switch (which) {
    case 0: require_no_open(current, scratch->file, 1, WRP_OVER_LIMIT); return;
    case 1:
        require_no_open(current, long_stem, 0, WRP_IO_FAILED);
        require_refusal(current, wrp_file_save(saved, long_stem, NULL, &current->err), WRP_IO_FAILED);
        return;
    case 2: remove_modules(scratch); break;
    default: REQUIRE_CALL(unlink(module.text));
    }
    if (which == 4) REQUIRE_CALL(mkfifo(module.text, S_IRWXU));
    require_no_open(current, scratch->file, 0, WRP_MALFORMED);
}

void suffer_disk_accident(run *current, const folder *scratch, const wrp_file *saved) {
    enum {
        BAD_PATHS = 4,
        SPOILT_MODULES = 5
    };
    unsigned which = current->chosen.disk_accident % (BAD_PATHS + SPOILT_MODULES + 1);
    if (which < BAD_PATHS) {
        use_bad_path(current, scratch, saved, which);
    } else if (which < BAD_PATHS + SPOILT_MODULES && saved->program.modules.count) {
        spoil_modules(current, scratch, saved, which - BAD_PATHS);
    } else {
        REQUIRE_CALL(unlink(scratch->file));
        require_no_open(current, scratch->stem, 0, WRP_NOT_FOUND);
        require_no_open(current, "\n/x", 0, WRP_NOT_FOUND);
    }
}
