#include "conformance/unit/wire.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

wrp_bytes join(const wrp_bytes *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].size;
    uint8_t *all = pool_take(&memory, size + 1, 1), *end = all;
    for (size_t i = 0; i < count; i++)
        if (parts[i].size) end = mempcpy(end, parts[i].data, parts[i].size);
    return (wrp_bytes){all, size};
}

wrp_bytes str(const char *text) {
    return JOIN(WORDS((uint32_t)strlen(text)), {text, strlen(text)});
}

wrp_bytes wrp_file_of(wrp_bytes metadata, wrp_bytes regions, wrp_bytes operations) {
    size_t second = 160 + metadata.size, third = second + regions.size;
    return JOIN({"WRP1", 4}, WORDS(15, 0, 3, U64(64), 1, 0, U64(0), U64(0), U64(0), U64(0)),
                WORDS(1, 0, U64(160), U64(metadata.size), U64(metadata.size)),
                WORDS(2, 0, U64(second), U64(regions.size), U64(regions.size)),
                WORDS(3, 0, U64(third), U64(operations.size), U64(operations.size)), metadata, regions, operations);
}

wrp_bytes extended(wrp_bytes file) {
    return patched(patched(file, 0, JOIN({"WRPX", 4}, WORDS(1))), section_offset(file, 0), WORDS(1));
}

wrp_bytes wrpx_file_of(wrp_bytes metadata, wrp_bytes regions, wrp_bytes operations) {
    return patched(wrp_file_of(metadata, regions, operations), 0, (wrp_bytes){"WRPX\2", 5});
}

wrp_bytes small_file(wrp_bytes operations) {
    return wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("x"), WORDS(1)), WORDS(1, REGION(1, 16), 1, 2, 3, 4),
                       operations);
}

wrp_bytes patched(wrp_bytes file, size_t at, wrp_bytes bytes) {
    cr_assert_leq(at + bytes.size, file.size);
    uint8_t *copy = pool_copy(&memory, file.data, file.size);
    memcpy(copy + at, bytes.data, bytes.size);
    return (wrp_bytes){copy, file.size};
}

uint32_t word_at(wrp_bytes file, size_t at) {
    uint32_t word;
    cr_assert_leq(at + sizeof word, file.size);
    memcpy(&word, (const uint8_t *)file.data + at, sizeof word);
    return word;
}

size_t section_offset(wrp_bytes file, size_t index) {
    return word_at(file, 64 + 32 * index + 8);
}

wrp_status open_bytes(wrp_bytes file) {
    wrp_file *opened;
    wrp_status status =
        wrp_file_open(&WRP_SIZED(wrp_file_desc, .bytes = file, .allocator = &counting_allocator), &opened, &err);
    wrp_file_release(opened);
    return status;
}

wrp_graph *load_bytes(wrp_bytes file) {
    put_file(in_scratch("crafted.wrp"), file);
    return load(in_scratch("crafted.wrp"));
}

wrp_bytes section_of(wrp_bytes file, size_t index) {
    return (wrp_bytes){(const char *)file.data + section_offset(file, index), word_at(file, 64 + 32 * index + 16)};
}

wrp_bytes unsealed(wrp_bytes file) {
    wrp_bytes plain = wrp_file_of(section_of(file, 0), section_of(file, 1), section_of(file, 2));
    return patched(patched(plain, 0, (wrp_bytes){file.data, 8}), 24, WORDS(word_at(file, 24), word_at(file, 28)));
}

static wrp_bytes digest_of(wrp_bytes bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return JOIN(WORDS(U64(hash.high64), U64(hash.low64)));
}

wrp_bytes sealed(wrp_bytes file, wrp_bytes types, const wrp_bytes *modules, uint32_t module_count) {
    static const char tags[5][5] = {"\1", "\2", "\3", "wTYP", "wSUM"};
    wrp_bytes sections[5] = {section_of(file, 0),
                             section_of(file, 1),
                             section_of(file, 2),
                             types,
                             {NULL, 8 + 16 * (7 + (size_t)module_count)}};
    wrp_bytes header = patched((wrp_bytes){file.data, 64}, 8, WORDS(1, 5)), table = {0};
    for (size_t i = 0, at = 224; i < 5; at += sections[i++].size)
        table = JOIN(table, {tags[i], 4}, WORDS(0, U64(at), U64(sections[i].size), U64(sections[i].size)));
    wrp_bytes sums = JOIN(WORDS(1, module_count), digest_of(header), digest_of(table));
    for (size_t i = 0; i < 4; i++) sums = JOIN(sums, digest_of(sections[i]));
    for (size_t i = 0; i < module_count; i++) sums = JOIN(sums, digest_of(modules[i]));
    return JOIN(header, table, join(sections, 4), sums, digest_of(sums));
}
