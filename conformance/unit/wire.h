/* Builds .wrp files from the format's tables, with none of the engine's codec. */
#ifndef UNIT_WIRE_H
#define UNIT_WIRE_H

#include "conformance/unit/harness.h"

/* Each is little-endian words of 4 bytes; U64 makes two. */
#define U64(value) (uint32_t)(uint64_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define NONE UINT32_MAX
#define WORDS(...) ((wrp_bytes){(const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})})
#define JOIN(...) join((const wrp_bytes[]){__VA_ARGS__}, sizeof((wrp_bytes[]){__VA_ARGS__}) / sizeof(wrp_bytes))

#define REGION(id, size) id, 1, U64(size), 1, 0
#define SIZE_ONLY_REGION(id, size) id, 1, U64(size), 0, 0
#define ARRAY_TYPE(type, rank, lanes, a, b, c, d) (type) | (rank) << 8, lanes, U64(a), U64(b), U64(c), U64(d)
#define MEMSET(region, offset, value, size) 5, 32, region, value, U64(offset), U64(size)
#define CONTROL(opcode, region, first_size, first_count, second_size, second_count) \
    opcode, 40 + (first_size) + (second_size), region, 0, U64(0), first_size, first_count, second_size, second_count

wrp_bytes join(const wrp_bytes *parts, size_t count);
wrp_bytes str(const char *text);
/* A CPU file of format 15. */
wrp_bytes wrp_file_of(wrp_bytes metadata, wrp_bytes regions, wrp_bytes operations);
/* The same file as WRPX 1. */
wrp_bytes extended(wrp_bytes file);
/* A CPU file of WRPX 2, whose metadata ends in six more lists. */
wrp_bytes wrpx_file_of(wrp_bytes metadata, wrp_bytes regions, wrp_bytes operations);
#define NO_ADDITIONS WORDS(0, 0, 0, 0, 0, 0)
/* With region 1 of 16 bytes, 1 to 4 as i32, bound as "x". */
wrp_bytes small_file(wrp_bytes operations);

/* A copy with some bytes replaced. */
wrp_bytes patched(wrp_bytes file, size_t at, wrp_bytes bytes);
/* A file of ours as Warp would have written it: no flag, types or checksums. */
wrp_bytes unsealed(wrp_bytes file);
/* The other way, with this as its types section. */
wrp_bytes sealed(wrp_bytes file, wrp_bytes types, const wrp_bytes *modules, uint32_t module_count);
wrp_bytes section_of(wrp_bytes file, size_t index);
uint32_t word_at(wrp_bytes file, size_t at);
size_t section_offset(wrp_bytes file, size_t index);

wrp_status open_bytes(wrp_bytes file);
wrp_graph *load_bytes(wrp_bytes file);

#endif
