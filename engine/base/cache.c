#include "engine/base/cache.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is in the cache gets run, so nobody else may be able to write there. */
static bool open_folder(const char *folder) {
    wrp_path path;
    if (!folder || wrp_path_format(&path, NULL, "%s/", folder) != WRP_OK) return false;
    struct stat about;
    for (char *slash = path.text; stat(folder, &about) != 0; *slash = '/') {
        slash = strchr(slash + 1, '/');
        if (!slash) return false;
        *slash = '\0';
        mkdir(path.text, S_IRWXU);
    }
    return about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH));
}

/* It follows the contents in the file, where the dynamic loader ignores it. */
static wrp_digest seal_of(wrp_bytes contents, wrp_digest key) {
    return wrp_digest_of(contents, key.low);
}

wrp_status wrp_cache_fetch(const char *folder, wrp_digest key, const char *extension, wrp_arena *arena,
                           wrp_cache_entry *entry, wrp_error *err) {
    *entry = (wrp_cache_entry){.key = key};
    if (!open_folder(folder)) return WRP_OK;
    wrp_bytes file;
    entry->path = wrp_arena_format(arena, "%s/%s%s", folder, wrp_digest_hex(key).digits, extension);
    wrp_status status = entry->path ? wrp_read_file(entry->path, arena, &file, NULL) : WRP_NO_MEMORY;
    if (status == WRP_NO_MEMORY) return WRP_FAIL_NO_MEMORY(err, "a cached module");
    if (status != WRP_OK || file.size < sizeof(wrp_digest)) return WRP_OK;
    wrp_bytes contents = {file.data, file.size - sizeof(wrp_digest)};
    uint8_t *end = (uint8_t *)contents.data + contents.size;
    wrp_digest seal = seal_of(contents, key);
    if (memcmp(&seal, end, sizeof seal) != 0) return WRP_OK;
    *end = 0;
    entry->contents = contents;
    return WRP_OK;
}

bool wrp_cache_store(const wrp_cache_entry *entry, wrp_bytes contents) {
    wrp_sink sink;
    if (!entry->path || wrp_sink_open(&sink, entry->path, WRP_SAVE_NO_SYNC, NULL) != WRP_OK) return false;
    wrp_digest seal = seal_of(contents, entry->key);
    wrp_status status = wrp_sink_write(&sink, contents.data, contents.size, NULL);
    if (status == WRP_OK) status = wrp_sink_write(&sink, &seal, sizeof seal, NULL);
    return wrp_sink_close(&sink, status, NULL) == WRP_OK;
}
