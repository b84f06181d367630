/* Modules. An image is recognised by comparing it with files, which leads to its PTX and its twin. */
#include "conformance/cuda-model/appended_twin.h"
#include "conformance/cuda-model/model.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct module {
    ptx parsed;
    resource *code;
    void *twin;
    int twin_file;
};

typedef struct search {
    const char *image, *suffix;
    char stem[PATH_MAX]; /* the matching file's path without its suffix; empty if there is none */
    bool has_twin, runs_on;
} search;

static FILE *open_beside(const char *stem, const char *suffix) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s%s", stem, suffix);
    return fopen(path, "rbe");
}

/* With a NUL after it. NULL if there is no such file. */
static char *read_beside(const char *stem, const char *suffix, size_t *size) {
    FILE *file = open_beside(stem, suffix);
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    char *bytes = zeroed(1, *size + 1);
    *size = fread(bytes, 1, *size, file);
    fclose(file);
    return bytes;
}

/* An image comes with no size, so this must not read past the first difference. */
static bool matches(search *wanted, const char *stem) {
    FILE *file = open_beside(stem, wanted->suffix);
    if (!file) return false;
    const char *at = wanted->image;
    int byte = 0;
    while ((byte = getc_unlocked(file)) != EOF && byte == (unsigned char)*at) at++;
    fclose(file);
    if (byte != EOF || at == wanted->image) return false;
    if (strcmp(wanted->suffix, ".ptx") != 0 || !at[-1] || !at[0]) return true;
    wanted->runs_on |= !strstr(at, ".entry");
    return false;
}

static void search_folder(search *wanted, const char *path, size_t path_size) {
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%.*s", (int)path_size, path);
    DIR *folder = opendir(stem);
    if (!folder) return;
    for (const struct dirent *file; !wanted->has_twin && (file = readdir(folder));) {
        const char *suffix = strrchr(file->d_name, '.');
        if (!suffix || strcmp(suffix, wanted->suffix) != 0) continue;
        snprintf(stem, sizeof stem, "%.*s/%.*s", (int)path_size, path, (int)(suffix - file->d_name), file->d_name);
        if (!matches(wanted, stem)) continue;
        memcpy(wanted->stem, stem, sizeof stem);
        FILE *twin = open_beside(stem, ".twin.so");
        wanted->has_twin = twin;
        if (twin) fclose(twin);
    }
    closedir(folder);
}

static void search_everywhere(search *wanted) {
    Dl_info self;
    const char *slash = dladdr(&counters, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (slash) search_folder(wanted, self.dli_fname, (size_t)(slash - self.dli_fname));
    for (const char *rest = getenv("WRP_MODEL_TWINS"); rest && *rest; rest += *rest == ':') {
        search_folder(wanted, rest, strcspn(rest, ":"));
        rest += strcspn(rest, ":");
    }
    if (wanted->runs_on && !wanted->stem[0]) violate("[A11] the PTX does not end in a NUL");
}

static uint64_t number_at(const char *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

static bool code_fits(int arch, bool is_ptx) {
    return arch <= device_arch() && (is_ptx || arch / 10 == device_arch() / 10);
}

static bool cubin_fits(const char *image) {
    enum {
        ABI_VERSION = 8,
        FLAGS = 48
    };
    return code_fits((unsigned char)image[image[ABI_VERSION] >= 8 ? FLAGS + 1 : FLAGS], false);
}

static bool fatbin_fits(const char *image) {
    enum {
        HEADER_SIZE = 16,
        MEMBER_HEADER_SIZE = 4,
        CONTENT_SIZE = 8,
        ARCH = 28,
        PTX_MEMBER = 1
    };
    const char *member = image + HEADER_SIZE, *end = member + number_at(image + CONTENT_SIZE, 8);
    for (; member < end; member += number_at(member + MEMBER_HEADER_SIZE, 4) + number_at(member + CONTENT_SIZE, 8))
        if (code_fits((int)number_at(member + ARCH, 4), member[0] == PTX_MEMBER)) return true;
    return false;
}

static CUresult read_ptx_image(search *wanted, ptx *out) {
    wanted->suffix = ".ptx";
    search_everywhere(wanted);
    REQUIRE(strstr(wanted->image, ".version"), INVALID_IMAGE, "[A12] the image is no PTX, cubin or fatbin");
    REQUIRE(parse_ptx(wanted->image, out), INVALID_PTX, "[A12] the PTX is malformed");
    /* CUDA 13.0 goes with PTX 9.0. */
    int newest = (driver_version() / 1000 - 4) * 10 + driver_version() % 1000 / 10;
    REQUIRE(out->version <= newest, UNSUPPORTED_PTX_VERSION, "[A12] the PTX is newer than the driver");
    REQUIRE(out->is_arch_specific ? out->arch == device_arch() : code_fits(out->arch, true), INVALID_PTX,
            "[A12] the PTX is for sm_%d", out->arch);
    return CUDA_SUCCESS;
}

static CUresult read_image(search *wanted, ptx *out) {
    bool is_cubin = strncmp(wanted->image, "\177ELF", 4) == 0;
    if (!is_cubin && strncmp(wanted->image, "\x50\xed\x55\xba", 4) != 0) return read_ptx_image(wanted, out);
    wanted->suffix = is_cubin ? ".cubin" : ".fatbin";
    search_everywhere(wanted);
    REQUIRE(wanted->stem[0], INVALID_IMAGE, "the image equals no %s file that the model can find", wanted->suffix);
    REQUIRE(is_cubin ? cubin_fits(wanted->image) : fatbin_fits(wanted->image), NO_BINARY_FOR_GPU,
            "[A12] the image has no code for sm_%d", device_arch());
    size_t size = 0;
    char *text = read_beside(wanted->stem, ".ptx", &size);
    bool is_parsed = text && parse_ptx(text, out);
    free(text);
    if (!is_parsed) violate("the model needs %s.ptx", wanted->stem);
    return CUDA_SUCCESS;
}

static void pair_with_twin(struct function *entry, const twin_entry *twin) {
    while (twin->name && strcmp(twin->name, entry->name) != 0) twin++;
    if (!twin->name) return;
    size_t same = 0;
    while (same < entry->params.count && twin->param_sizes[same] == entry->params.at[same].size) same++;
    if (same < entry->params.count || twin->param_sizes[same])
        violate("parameter %zu of %s differs between the PTX and the twin", same, entry->name);
    entry->twin = twin->run;
}

/* Each load opens its own copy, to get its own globals. The file stays open so that no other copy gets its name. */
static void open_twin(struct module *loaded, const search *found) {
    const char *stem = found->stem;
    size_t size = 0;
    char *bytes = found->has_twin ? read_beside(stem, ".twin.so", &size) : appended_twin(found->image, &size), path[64];
    if (!bytes && !found->has_twin) return;
    loaded->twin_file = memfd_create("twin", MFD_CLOEXEC);
    if (!bytes || write(loaded->twin_file, bytes, size) != (ssize_t)size) violate("cannot copy %s.twin.so", stem);
    free(bytes);
    snprintf(path, sizeof path, "/proc/self/fd/%d", loaded->twin_file);
    loaded->twin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const twin_entry *entries = loaded->twin ? dlsym(loaded->twin, "twin_entries") : NULL;
    if (!entries) violate("cannot open %s.twin.so: %s", stem, dlerror());
    EACH (entry, loaded->parsed.functions) pair_with_twin(entry, entries);
}

static void write_error_log(CUresult result, unsigned option_count, const CUjit_option *options, void **values) {
    char *log = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < option_count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
            log = values[i];
        else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            size = &values[i];
        else
            violate("JIT option %d is not modelled", options[i]);
    }
    if (!log || !size || !*size) return;
    /* Only the compiler writes here, so other failures leave the buffer as it was. */
    bool has_words = result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (has_words) snprintf(log, (uintptr_t)*size, "the model cannot compile this PTX for sm_%d", device_arch());
    *size = as_pointer(has_words ? strlen(log) : 0);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions, CUjit_option *options,
                            void **optionValues) {
    ENTER(ALLOCATES | UNSAFE);
    REQUIRE(image, INVALID_VALUE, "a null image");
    search wanted = {.image = image};
    ptx parsed = {0};
    CUresult result = read_image(&wanted, &parsed);
    write_error_log(result, numOptions, options, optionValues);
    if (result) {
        clear_ptx(&parsed);
        return result;
    }
    struct module *loaded = NEW(struct module, 1);
    loaded->parsed = parsed;
    loaded->code = new_resource(MODULE_CODE, 0, 0);
    *module = open_handle(HANDLE_module, loaded);
    EACH (entry, parsed.functions) {
        entry->handle = open_handle(HANDLE_function, entry);
        entry->code = loaded->code;
        entry->dynamic_shared_limit = DEFAULT_SHARED_SIZE - entry->static_shared_size;
    }
    open_twin(loaded, &wanted);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    ENTER(FINISHES | UNSAFE);
    FIND(module, doomed, hmod);
    release_resource(doomed->code);
    EACH (entry, doomed->parsed.functions) close_handle(entry->handle);
    clear_ptx(&doomed->parsed);
    if (doomed->twin) {
        dlclose(doomed->twin);
        close(doomed->twin_file);
    }
    close_handle(hmod);
    free(doomed);
    return injected_failure();
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    ENTER(0);
    FIND(module, loaded, hmod);
    EACH (entry, loaded->parsed.functions) {
        if (strcmp(entry->name, name) != 0) continue;
        *hfunc = entry->handle;
        return CUDA_SUCCESS;
    }
    return REFUSE(NOT_FOUND, "the module has no kernel %s", name);
}
