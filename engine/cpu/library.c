#include "engine/cpu/library.h"

#include "engine/base/files.h"
#include "engine/cpu/lanes.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL
};

/* The dynamic loader's list is process-wide, so asking whether a file is on it, and adding it, is one step for all. */
static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t copies_made;

/* The first copy is the cached file itself, where debuggers and profilers find its symbols. */
static void *open_cached(const wrp_module *module, const char *path) {
    void *in_use = module->elf.has_state ? dlopen(path, OPEN_FLAGS | RTLD_NOLOAD) : NULL;
    if (!in_use) return dlopen(path, OPEN_FLAGS);
    dlclose(in_use);
    return NULL;
}

/* dlopen hands back an earlier library that had the same path, and descriptor numbers are reused. So the path spells
 * out a serial number, in slashes and dots. It names the process, as "self" would mislead a debugger. */
static wrp_status unique_path_to(int descriptor, wrp_path *path, wrp_error *err) {
    char process[32] = "", serial[2 * 64 + 1] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0) return wrp_fail_errno(err, "read", "/proc/self");
    char *end = serial;
    for (uint64_t bits = ++copies_made; bits; bits >>= 1) end = stpcpy(end, bits & 1 ? "./" : "/");
    return wrp_path_format(path, err, "/proc/%s/fd/%s%d", process, serial, descriptor);
}

static wrp_status open_descriptor(int descriptor, wrp_bytes contents, void **library, wrp_error *err) {
    wrp_path path;
    if (write(descriptor, contents.data, contents.size) != (ssize_t)contents.size)
        return wrp_fail_errno(err, "write", "a copy in memory");
    WRP_TRY(unique_path_to(descriptor, &path, err));
    *library = dlopen(path.text, OPEN_FLAGS);
    if (*library) return WRP_OK;
    const char *reason = dlerror();
    size_t path_size = strlen(path.text);
    if (strncmp(reason, path.text, path_size) == 0) reason += path_size + strspn(reason + path_size, ": ");
    return WRP_FAIL(err, WRP_MALFORMED, "it cannot be loaded (%s); rebuild it without that need, and recapture",
                    reason);
}

static wrp_status open_from_memory(wrp_bytes contents, void **library, wrp_error *err) {
    int descriptor = memfd_create("wrp-module", MFD_CLOEXEC);
    if (descriptor < 0) return wrp_fail_errno(err, "create", "a copy in memory");
    wrp_status status = open_descriptor(descriptor, contents, library, err);
    close(descriptor);
    return status;
}

/* A copy that is shared may be running, and is connected already. */
static void connect_imports(void *library) {
    wrp_assert_handler *handler = dlsym(library, WRP_ASSERT_HANDLER_SYMBOL);
    if (handler && !*handler) *handler = wrp_cpu_fail_assertion;
    const wrp_lane_calls **lane_calls = dlsym(library, WRP_LANE_CALLS_SYMBOL);
    if (lane_calls && !*lane_calls) *lane_calls = &wrp_cpu_lane_calls;
}

wrp_status wrp_cpu_open_copy(const wrp_module *module, void **library, wrp_error *err) {
    const wrp_linked *linked = &((const wrp_cpu_module *)module->loaded)->linked;
    pthread_mutex_lock(&loader_lock);
    *library = linked->cached_path ? open_cached(module, linked->cached_path) : NULL;
    wrp_status status = *library ? WRP_OK : open_from_memory(linked->library, library, err);
    if (status == WRP_OK) connect_imports(*library);
    pthread_mutex_unlock(&loader_lock);
    return status;
}

wrp_status wrp_cpu_load_module(wrp_module *module, wrp_error *err) {
    WRP_TRY(wrp_elf_read(&module->elf, module->code, &module->arena.allocator, err));
    WRP_TRY(wrp_elf_check_machine(&module->elf, err));
    wrp_cpu_module *loaded = wrp_arena_take(&module->arena, 1, sizeof *loaded);
    if (!loaded) return WRP_FAIL_NO_MEMORY(err, "a module");
    loaded->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    module->loaded = loaded;
    /* What was linked elsewhere may need a newer C library than this machine has. */
    wrp_error ahead = {.status = WRP_OK};
    loaded->linked.library = module->linked_ahead;
    if (module->linked_ahead.size && wrp_cpu_open_copy(module, &loaded->library, &ahead) == WRP_OK) return WRP_OK;
    wrp_status status = wrp_cpu_link(module, &loaded->linked, err);
    if (status != WRP_OK && ahead.status != WRP_OK)
        wrp_error_prefix(err, "its linked copy failed: %.500s; and", ahead.message);
    WRP_TRY(status);
    return wrp_cpu_open_copy(module, &loaded->library, err);
}

/* dlsym also searches the libraries that this one needs, such as the C library. */
void *wrp_cpu_find_entry(void *library, const char *symbol) {
    void *entry = dlsym(library, symbol);
    struct link_map *own, *found;
    Dl_info place;
    if (!entry || dlinfo(library, RTLD_DI_LINKMAP, &own) != 0 ||
        !dladdr1(entry, &place, (void **)&found, RTLD_DL_LINKMAP))
        return NULL;
    return found == own ? entry : NULL;
}

void wrp_cpu_unload_module(wrp_module *module) {
    wrp_cpu_module *loaded = module->loaded;
    if (!loaded) return;
    if (loaded->library) dlclose(loaded->library);
    pthread_mutex_destroy(&loaded->lock);
    module->loaded = NULL;
}
