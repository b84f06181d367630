#include "oracle/support/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool read_file(pool *memory, const char *path, wrp_bytes *contents) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return false;
    struct stat about;
    size_t room = fstat(fileno(stream), &about) == 0 && about.st_size > 0 ? (size_t)about.st_size + 1 : BUFSIZ;
    size_t size = 0;
    char *data = pool_take(memory, room, 1);
    while ((size += fread(data + size, 1, room - size, stream)) == room) {
        room *= 2;
        data = memcpy(pool_take(memory, room, 1), data, size);
    }
    bool whole = !ferror(stream);
    fclose(stream);
    *contents = (wrp_bytes){data, size};
    return whole;
}

bool write_file(const char *path, const wrp_bytes *parts, size_t part_count) {
    FILE *stream = fopen(path, "wbe");
    if (!stream) return false;
    bool whole = true;
    for (size_t i = 0; i < part_count && whole; i++)
        whole = !parts[i].size || fwrite(parts[i].data, 1, parts[i].size, stream) == parts[i].size;
    return fclose(stream) == 0 && whole;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool starts_with(wrp_bytes contents, const char *prefix) {
    return contents.size >= strlen(prefix) && memcmp(contents.data, prefix, strlen(prefix)) == 0;
}

bool is_lfs_pointer(wrp_bytes contents) {
    return starts_with(contents, "version https://git-lfs.github.com/spec/");
}

char *make_scratch_folder(pool *memory) {
    const char *parent = getenv("TMPDIR");
    return mkdtemp(pool_format(memory, "%s/wrp-XXXXXX", parent && *parent == '/' ? parent : "/tmp"));
}

char *make_memory_folder(pool *memory, uint64_t room) {
    struct statvfs about;
    if (getenv("TMPDIR") || statvfs("/dev/shm", &about) != 0 || about.f_bavail * about.f_frsize < room) return NULL;
    return mkdtemp(pool_format(memory, "/dev/shm/wrp-XXXXXX"));
}

bool make_folders(const char *path, mode_t access) {
    if (mkdir(path, access) == 0 || errno == EEXIST) return true;
    pool memory = {0};
    const char *parent = folder_of(&memory, path);
    bool made = errno == ENOENT && strcmp(parent, path) != 0 && make_folders(parent, access) &&
                (mkdir(path, access) == 0 || errno == EEXIST);
    pool_free(&memory);
    return made;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void remove_folder(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void remove_folder_after_exit(const char *path) {
    int ends[2];
    char nothing;
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    if (fork() != 0) {
        close(ends[0]);
        return;
    }
    /* Out of reach of the terminal's signals, and holding none of the caller's pipes open. */
    setsid();
    dup2(ends[0], STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &nothing, 1)) == 0) remove_folder(path);
    _exit(0);
}

char *absolute_path(pool *memory, const char *path) {
    char whole[PATH_MAX];
    return realpath(path, whole) ? pool_format(memory, "%s", whole) : NULL;
}

char *folder_of(pool *memory, const char *path) {
    return pool_format(memory, "%s", dirname(pool_format(memory, "%s", path)));
}

char *stem_of(pool *memory, const char *path) {
    char *name = pool_format(memory, "%s", basename(pool_format(memory, "%s", path))), *dot = strrchr(name, '.');
    if (dot && dot != name) *dot = '\0';
    return name;
}
