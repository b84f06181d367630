/* Each definition takes the C library's name, and is hidden, so only this program's own objects call it. */
#include "conformance/unit/failing_io.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

failing_io io;

const char *const failing_functions[] = {"open",    "pread",    "fopen",        "fwrite",       "fflush",
                                         "fsync",   "fclose",   "rename",       "mkdir",        "write",
                                         "mkdtemp", "readlink", "memfd_create", "posix_spawnp", NULL};

static bool fails(const char *function) {
    if (!io.fail_at || ++io.calls < io.fail_at || (io.calls > io.fail_at && !io.keep_failing)) return false;
    if (!io.failed) io.failed = function;
    errno = EIO;
    return true;
}

#define DECLARE(type, name, ...) type failing_##name(__VA_ARGS__) __asm__(#name)
#define REAL(name) ((__typeof__(&failing_##name))dlsym(RTLD_NEXT, #name))
#define FAILING(type, name, failure, arguments, ...)          \
    DECLARE(type, name, __VA_ARGS__);                         \
    type failing_##name(__VA_ARGS__) {                        \
        return fails(#name) ? failure : REAL(name) arguments; \
    }

FAILING(FILE *, fopen, NULL, (path, mode), const char *path, const char *mode)
FAILING(size_t, fwrite, 0, (data, size, count, file), const void *data, size_t size, size_t count, FILE *file)
FAILING(int, fflush, EOF, (file), FILE *file)
FAILING(int, fsync, -1, (descriptor), int descriptor)
FAILING(int, rename, -1, (from, to), const char *from, const char *to)
FAILING(int, mkdir, -1, (path, mode), const char *path, mode_t mode)
FAILING(ssize_t, write, -1, (descriptor, data, size), int descriptor, const void *data, size_t size)
FAILING(char *, mkdtemp, NULL, (pattern), char *pattern)
FAILING(ssize_t, readlink, -1, (path, text, size), const char *path, char *text, size_t size)
FAILING(int, memfd_create, -1, (name, flags), const char *name, unsigned flags)
FAILING(int, posix_spawnp, EIO, (child, program, actions, attributes, argv, environment), pid_t *child,
        const char *program, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
        char *const *argv, char *const *environment)

DECLARE(int, open, const char *path, int flags, ...);
int failing_open(const char *path, int flags, ...) {
    va_list args;
    va_start(args, flags);
    mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);
    return fails("open") ? -1 : REAL(open)(path, flags, mode);
}

/* The stream is gone even when closing fails. */
DECLARE(int, fclose, FILE *file);
int failing_fclose(FILE *file) {
    int result = REAL(fclose)(file);
    return fails("fclose") ? EOF : result;
}

DECLARE(ssize_t, pread, int descriptor, void *data, size_t size, off_t offset);
ssize_t failing_pread(int descriptor, void *data, size_t size, off_t offset) {
    enum {
        FEW_BYTES = 7
    };
    if (fails("pread")) return -1;
    if (!io.stutters) return REAL(pread)(descriptor, data, size, offset);
    errno = EINTR;
    return ++io.calls % 2 ? -1 : REAL(pread)(descriptor, data, size < FEW_BYTES ? size : FEW_BYTES, offset);
}
