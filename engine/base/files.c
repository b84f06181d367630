#include "engine/base/files.h"

#include "engine/base/checked.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

wrp_status wrp_path_format(wrp_path *path, wrp_error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(path->text, sizeof path->text, format, args);
    va_end(args);
    if (length >= 0 && (size_t)length < sizeof path->text) return WRP_OK;
    return WRP_FAIL(err, WRP_IO_FAILED, "the path '%.200s...' is too long", path->text);
}

wrp_status wrp_source_open(wrp_source *source, const char *path, wrp_error *err) {
    *source = (wrp_source){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 && (errno == ENOENT || errno == ENOTDIR))
        return WRP_FAIL(err, WRP_NOT_FOUND, "there is no file '%s'", path);
    if (descriptor < 0) return wrp_fail_errno(err, "open", path);
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode)) {
        close(descriptor);
        return WRP_FAIL(err, WRP_IO_FAILED, "'%s' is not a regular file", path);
    }
    *source = (wrp_source){.path = path, .descriptor = descriptor, .size = (uint64_t)about.st_size};
    return WRP_OK;
}

wrp_status wrp_source_read(const wrp_source *source, uint64_t offset, void *data, size_t size, wrp_error *err) {
    if (!source->path) {
        if (size) memcpy(data, source->memory + offset, size);
        return WRP_OK;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->descriptor, (uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return wrp_fail_errno(err, "read", source->path);
        if (got == 0) return WRP_FAIL(err, WRP_IO_FAILED, "'%s' shrank while it was being read", source->path);
        done += (size_t)got;
    }
    return WRP_OK;
}

wrp_status wrp_window_read(wrp_window *window, uint64_t offset, void *data, size_t size, wrp_error *err) {
    if (!window->source->path || size > sizeof window->bytes / 4)
        return wrp_source_read(window->source, offset, data, size, err);
    if (offset < window->offset || !wrp_fits(offset - window->offset, size, window->size)) {
        uint64_t wanted = WRP_MIN(window->source->size - offset, sizeof window->bytes);
        window->size = 0;
        WRP_TRY(wrp_source_read(window->source, offset, window->bytes, wanted, err));
        window->offset = offset;
        window->size = wanted;
    }
    memcpy(data, window->bytes + (offset - window->offset), size);
    return WRP_OK;
}

void wrp_source_close(wrp_source *source) {
    if (source->path) close(source->descriptor);
    *source = (wrp_source){0};
}

wrp_status wrp_source_read_all(const wrp_source *source, wrp_arena *arena, wrp_bytes *out, wrp_error *err) {
    void *data = wrp_arena_take(arena, source->size + 1, 1);
    *out = (wrp_bytes){data, source->size};
    return data ? wrp_source_read(source, 0, data, source->size, err) : WRP_FAIL_NO_MEMORY(err, source->path);
}

wrp_status wrp_read_file(const char *path, wrp_arena *arena, wrp_bytes *out, wrp_error *err) {
    wrp_source source;
    WRP_TRY(wrp_source_open(&source, path, err));
    wrp_status status = wrp_source_read_all(&source, arena, out, err);
    wrp_source_close(&source);
    return status;
}

static wrp_path folder_of(const char *path) {
    wrp_path copy, folder;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

wrp_status wrp_sink_open(wrp_sink *sink, const char *path, uint64_t save_flags, wrp_error *err) {
    sink->syncs = !(save_flags & WRP_SAVE_NO_SYNC);
    sink->path = path;
    wrp_digester_init(&sink->written);
    /* Not mkstemp, whose mode ignores the umask. The name never ends in ".o", since Warp loads all such files. */
    for (unsigned attempt = 0;; attempt++) {
        WRP_TRY(wrp_path_format(&sink->temporary, err, "%s/.wrp-%d-%u.tmp", folder_of(path).text, getpid(), attempt));
        sink->stream = fopen(sink->temporary.text, "wxe");
        if (sink->stream) break;
        if (errno != EEXIST) return wrp_fail_errno(err, "create", path);
    }
    struct stat old;
    if (stat(path, &old) == 0) fchmod(fileno(sink->stream), old.st_mode & ACCESSPERMS);
    return WRP_OK;
}

wrp_status wrp_sink_write(wrp_sink *sink, const void *data, size_t size, wrp_error *err) {
    wrp_digester_add(&sink->written, (wrp_bytes){data, size});
    if (size && fwrite(data, 1, size, sink->stream) != size) return wrp_fail_errno(err, "write", sink->path);
    return WRP_OK;
}

/* Puts the new name on the disk before whatever refers to it. Some file systems refuse, and the file is whole anyway.
 */
static void sync_folder_of(const char *path) {
    int folder = open(folder_of(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

wrp_status wrp_sink_close(wrp_sink *sink, wrp_status status, wrp_error *err) {
    if (status == WRP_OK && (fflush(sink->stream) != 0 || (sink->syncs && fsync(fileno(sink->stream)) != 0)))
        status = wrp_fail_errno(err, "write", sink->path);
    if (fclose(sink->stream) != 0 && status == WRP_OK) status = wrp_fail_errno(err, "write", sink->path);
    if (status == WRP_OK && rename(sink->temporary.text, sink->path) != 0)
        status = wrp_fail_errno(err, "replace", sink->path);
    if (status != WRP_OK) unlink(sink->temporary.text);
    if (status == WRP_OK && sink->syncs) sync_folder_of(sink->path);
    return status;
}

wrp_status wrp_write_file(const char *path, wrp_bytes contents, uint64_t save_flags, wrp_error *err) {
    wrp_sink sink;
    WRP_TRY(wrp_sink_open(&sink, path, save_flags, err));
    return wrp_sink_close(&sink, wrp_sink_write(&sink, contents.data, contents.size, err), err);
}
