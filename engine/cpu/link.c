#include "engine/cpu/link.h"

#include "engine/base/cache.h"
#include "engine/base/checked.h"
#include "engine/base/embed.h"
#include "engine/base/tool.h"

#include <elf.h>
#include <gnu/libc-version.h>

WRP_EMBED(wrp_imports_object, WRP_IMPORTS_OBJECT)

/* Raise it when the link command or the preparation of an object changes. */
enum {
    LINK_RECIPE = 2
};

enum {
    CACHE_LINE = 64
};

/* Code that starts a cache line has its loops where Warp's loader puts them, whatever else the linker adds. */
static void align_code(uint8_t *object) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    memcpy(&header, object, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        uint8_t *entry = object + header.e_shoff + i * sizeof section;
        memcpy(&section, entry, sizeof section);
        if (section.sh_flags & SHF_EXECINSTR) section.sh_addralign = WRP_MAX(section.sh_addralign, CACHE_LINE);
        memcpy(entry, &section, sizeof section);
    }
}

/* Warp calls an entry point whatever its visibility, so dlsym must find it. A "unique" C++ symbol would be shared by
 * all copies of the module, and pin the first in memory. */
static wrp_status prepare_object(wrp_module *module, wrp_bytes *out, wrp_error *err) {
    uint8_t *object = wrp_arena_copy(&module->arena, module->code.data, module->code.size);
    if (!object) return WRP_FAIL_NO_MEMORY(err, "linking");
    WRP_EACH (symbol, module->elf.symbols) {
        uint8_t *info = object + symbol->entry_at + offsetof(Elf64_Sym, st_info);
        if (ELF64_ST_BIND(*info) == STB_GNU_UNIQUE) *info = (uint8_t)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(*info));
        if (!symbol->is_data) object[symbol->entry_at + offsetof(Elf64_Sym, st_other)] &= (uint8_t)~3U;
    }
    align_code(object);
    *out = (wrp_bytes){object, module->code.size};
    return WRP_OK;
}

static wrp_status link_object(wrp_module *module, bool is_ahead, wrp_bytes *library, wrp_error *err) {
    const char *compiler = module->device->compiler;
    wrp_named_bytes inputs[] = {{"module.o", {0}}, {"imports.o", wrp_imports_object()}};
    WRP_TRY(prepare_object(module, &inputs[0].contents, err));
    /* -Bsymbolic gives each module a name space of its own. Ahead of time, no load follows to find a missing import. */
    const char *argv[] = {compiler,
                          "-shared",
                          "-o",
                          "module.so",
                          inputs[0].name,
                          inputs[1].name,
                          "-Wl,-Bsymbolic,-z,text,-z,noexecstack",
                          "-lm",
                          is_ahead ? "-Wl,-z,defs" : NULL,
                          NULL};
    wrp_tool_result result;
    wrp_tool_job job = {argv,
                        inputs,
                        WRP_COUNT_OF(inputs),
                        "module.so",
                        "to link it",
                        "install a C compiler, set WRP_CC, or run 'wrp link' on the capture where there is one"};
    WRP_TRY(wrp_tool_run(&job, &module->arena, &result, err));
    *library = result.product;
    if (library->data) return WRP_OK;
    char excerpt[600];
    snprintf(excerpt, sizeof excerpt, "%s", (const char *)result.log.data);
    for (char *line_end = excerpt; (line_end = strchr(line_end, '\n'));) *line_end = ' ';
    return WRP_FAIL(err, WRP_MALFORMED, "'%s' cannot link it; if the object is at fault, recapture. It said: %s",
                    compiler, excerpt);
}

static wrp_digest cache_key(const wrp_module *module) {
    uint64_t seed = wrp_digest_of(wrp_text_bytes(gnu_get_libc_version()), LINK_RECIPE).low;
    return wrp_digest_of(module->code, wrp_digest_of(wrp_imports_object(), seed).low);
}

wrp_status wrp_cpu_link(wrp_module *module, wrp_linked *out, wrp_error *err) {
    wrp_cache_entry entry;
    WRP_TRY(wrp_cache_fetch(module->device->cache_dir, cache_key(module), ".so", &module->arena, &entry, err));
    *out = (wrp_linked){entry.contents, entry.path};
    if (entry.contents.data) return WRP_OK;
    out->library = module->code;
    if (!module->elf.shared_library) WRP_TRY(link_object(module, false, &out->library, err));
    if (!wrp_cache_store(&entry, out->library)) out->cached_path = NULL;
    return WRP_OK;
}

wrp_status wrp_cpu_link_ahead(wrp_module *module, wrp_bytes *library, wrp_error *err) {
    WRP_TRY(wrp_elf_read(&module->elf, module->code, &module->arena.allocator, err));
    WRP_TRY(wrp_elf_check_machine(&module->elf, err));
    return link_object(module, true, library, err);
}
