#include "oracle/case/toolchain.h"

#include "engine/base/embed.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program carries the headers that it was built with, so it needs no installation and cannot meet others. */
WRP_EMBED(oracle_api_header, "engine/include/wrp.h")
WRP_EMBED(oracle_kernel_header, "engine/include/wrp_kernel.h")
WRP_EMBED(oracle_spatial_header, "engine/include/wrp_kernel_spatial.h")
WRP_EMBED(oracle_workload_header, "oracle/include/wrp_workload.h")

const char *provide_file(pool *memory, const char *folder, const char *name, wrp_bytes text) {
    const char *path = pool_format(memory, "%s/%s", folder, name);
    if (file_exists(path)) return path;
    const char *unfinished = pool_format(memory, "%s.%d", path, getpid());
    /* The first to finish wins, since products are named after a source's inode. */
    if (!write_file(unfinished, &text, 1) || (link(unfinished, path) != 0 && errno != EEXIST))
        job_fail("cannot write '%s': %s", path, strerror(errno));
    unlink(unfinished);
    return path;
}

wrp_named_bytes workload_header(size_t index) {
    const wrp_named_bytes headers[HEADER_COUNT] = {{"wrp.h", oracle_api_header()},
                                                   {"wrp_kernel.h", oracle_kernel_header()},
                                                   {"wrp_kernel_spatial.h", oracle_spatial_header()},
                                                   {"wrp_workload.h", oracle_workload_header()}};
    return headers[index];
}

void provide_headers(pool *memory, const char *scratch) {
    for (size_t i = 0; i < HEADER_COUNT; i++)
        provide_file(memory, scratch, workload_header(i).name, workload_header(i).contents);
}

int lock_product(pool *memory, const char *path) {
    int lock = open(pool_format(memory, "%s.lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) != 0)
        job_fail("cannot lock '%s': %s", path, strerror(errno));
    return lock;
}

const char *product_stem(pool *memory, const char *scratch, const char *source) {
    struct stat about;
    if (stat(source, &about) != 0) job_fail("cannot read '%s': %s", source, strerror(errno));
    return pool_format(memory, "%s/%s.%jx-%jx", scratch, stem_of(memory, source), (uintmax_t)about.st_dev,
                       (uintmax_t)about.st_ino);
}

tool_result run_tool(pool *memory, const char *scratch, const char *folder, const char *const *argv) {
    const char *log_path = pool_format(memory, "%s/compiler.%d.log", scratch, getpid());
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (folder) posix_spawn_file_actions_addchdir_np(&actions, folder);
    int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    wrp_bytes log;
    tool_result result = {.started = !error};
    if (error)
        result.complaint = pool_format(memory, "cannot run '%s': %s", argv[0], strerror(error));
    else if (waitpid(child, &status, 0) != child || status != 0)
        result.complaint = read_file(memory, log_path, &log) ? log.data : "";
    unlink(log_path);
    return result;
}

const char *c_compiler(void) {
    const char *named = getenv("WRP_CC");
    return named && *named ? named : "cc";
}

static void make_product(pool *memory, const char *scratch, const char *source, product kind, const char *path) {
    provide_headers(memory, scratch);

    const char *unfinished = pool_format(memory, "%s.%d", path, getpid());
    /* Kernels view one block as several types, and the two builds of a kernel must round alike. */
    const char *argv[] = {c_compiler(),
                          "-std=gnu11",
                          "-O2",
                          "-fPIC",
                          "-ffp-contract=off",
                          "-fno-strict-aliasing",
                          "-Werror=implicit-function-declaration",
                          "-D_GNU_SOURCE",
                          "-I",
                          scratch,
                          "-include",
                          pool_format(memory, "%s/wrp_workload.h", scratch),
                          kind == WHOLE_LIBRARY ? "-UWRP_KERNELS_ONLY" : "-DWRP_KERNELS_ONLY",
                          "-o",
                          unfinished,
                          "-x",
                          "c",
                          *source == '-' ? pool_format(memory, "./%s", source) : source,
                          kind == MODULE_OBJECT ? "-c" : "-shared",
                          kind == MODULE_OBJECT ? NULL : "-Wl,-Bsymbolic",
                          "-lm",
                          NULL};
    tool_result result = run_tool(memory, scratch, NULL, argv);
    if (!result.started) job_fail("%s; install a C compiler, or set WRP_CC", result.complaint);
    if (result.complaint) job_fail("'%s' does not compile:\n%s", source, result.complaint);
    if (rename(unfinished, path) != 0) job_fail("cannot create '%s': %s", path, strerror(errno));
}

const char *product_path(pool *memory, const char *scratch, const char *source, product kind) {
    static const char *const suffixes[] = {
        [MODULE_OBJECT] = "o", [MODULE_LIBRARY] = "so", [WHOLE_LIBRARY] = "whole.so"};
    return pool_format(memory, "%s.%s", product_stem(memory, scratch, source), suffixes[kind]);
}

const char *compile(pool *memory, const char *scratch, const char *source, product kind) {
    const char *path = product_path(memory, scratch, source, kind);
    if (file_exists(path)) return path;
    int lock = lock_product(memory, path);
    if (!file_exists(path)) make_product(memory, scratch, source, kind, path);
    close(lock);
    return path;
}

void *open_library(pool *memory, const char *scratch, const char *source) {
    void *library = dlopen(compile(memory, scratch, source, WHOLE_LIBRARY), RTLD_NOW | RTLD_LOCAL);
    if (!library) job_fail("cannot load '%s': %s", source, dlerror());
    return library;
}

typedef struct registration {
    int line;
    workload workload;
} registration;

/* Filled by the constructors of the library that is being opened. */
static pool registry_memory;
static LIST(registration) registry;

void wrp_case_register_(const char *name, int line, void (*describe)(wrp_case *t)) {
    *APPEND(&registry_memory, registry) = (registration){line, {.name = name, .describe = describe}};
}

static int by_line_and_name(const void *left, const void *right) {
    const registration *a = left, *b = right;
    return a->line != b->line ? a->line - b->line : strcmp(a->workload.name, b->workload.name);
}

workload_list load_workloads(pool *memory, const char *scratch, const char *source) {
    /* Loaded anew, so that each job finds the file's variables as they were compiled. */
    static void *loaded;
    if (loaded) dlclose(loaded);
    registry.count = 0;
    loaded = open_library(memory, scratch, source);
    if (!registry.count) job_fail("'%s' has no WRP_WORKLOAD", source);
    qsort(registry.items, registry.count, sizeof *registry.items, by_line_and_name);
    workload_list found = {0};
    EACH (entry, registry)
        *APPEND(memory, found) =
            (workload){.source = source, .name = entry->workload.name, .describe = entry->workload.describe};
    return found;
}
