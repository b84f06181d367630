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
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program carries the headers that it was built with, so it needs no installation and cannot meet others. */
WRP_EMBED(oracle_api_header, "engine/include/wrp.h")
WRP_EMBED(oracle_kernel_header, "engine/include/wrp_kernel.h")
WRP_EMBED(oracle_spatial_header, "engine/include/wrp_kernel_spatial.h")
WRP_EMBED(oracle_workload_header, "oracle/include/wrp_workload.h")

static void provide_header(pool *memory, const char *scratch, const char *name, wrp_bytes text) {
    const char *path = pool_format(memory, "%s/%s", scratch, name);
    if (!file_exists(path) && !write_file(path, &text, 1)) job_fail("cannot write '%s': %s", path, strerror(errno));
}

void provide_headers(pool *memory, const char *scratch) {
    provide_header(memory, scratch, "wrp.h", oracle_api_header());
    provide_header(memory, scratch, "wrp_kernel.h", oracle_kernel_header());
    provide_header(memory, scratch, "wrp_kernel_spatial.h", oracle_spatial_header());
    provide_header(memory, scratch, "wrp_workload.h", oracle_workload_header());
}

const char *product_stem(pool *memory, const char *scratch, const char *source) {
    struct stat about;
    if (stat(source, &about) != 0) job_fail("cannot read '%s': %s", source, strerror(errno));
    return pool_format(memory, "%s/%s.%jx-%jx", scratch, stem_of(memory, source), (uintmax_t)about.st_dev,
                       (uintmax_t)about.st_ino);
}

tool_result run_tool(pool *memory, const char *scratch, const char *folder, const char *const *argv) {
    const char *log_path = pool_format(memory, "%s/compiler.log", scratch);
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (folder) posix_spawn_file_actions_addchdir_np(&actions, folder);
    int failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) return (tool_result){false, pool_format(memory, "cannot run '%s': %s", argv[0], strerror(failure))};
    if (waitpid(child, &status, 0) == child && status == 0) return (tool_result){true, NULL};
    wrp_bytes log;
    return (tool_result){true, read_file(memory, log_path, &log) ? log.data : ""};
}

const char *compile(pool *memory, const char *scratch, const char *source, product kind) {
    static const char *const suffixes[] = {
        [MODULE_OBJECT] = "o", [MODULE_LIBRARY] = "so", [WHOLE_LIBRARY] = "whole.so"};
    const char *path = pool_format(memory, "%s.%s", product_stem(memory, scratch, source), suffixes[kind]);
    if (file_exists(path)) return path;
    provide_headers(memory, scratch);

    const char *compiler = getenv("WRP_CC"), *unfinished = pool_format(memory, "%s/unfinished", scratch);
    /* Kernels view one block as several types, and the two builds of a kernel must round alike. */
    const char *argv[] = {compiler && *compiler ? compiler : "cc",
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
    EACH (entry, registry) *APPEND(memory, found) = (workload){source, entry->workload.name, entry->workload.describe};
    return found;
}
