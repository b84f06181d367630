/* The warnings that guess, from the file alone, that a capture does not do what its program did. */
#include "conformance/unit/wire.h"

#include <glob.h>

#define MODULE CORPUS "launch_simple/graph_modules/wp___main___e269f24.cpu028516a6.o"
#define SYMBOL "launch_simple__locals__blend_bcf791ed_cpu_forward"
#define MEMCPY(dst, src, offset, size) 4, 40, dst, src, U64(0), U64(offset), U64(size)
#define ARRAY_AT(address, rank) U64(address), U64(0), 5, 0, 0, 0, 4, 0, 0, 0, rank, 0

/* Where Linux puts a heap, a mapping, and the heap of a program that is not position-independent. */
#define HEAP UINT64_C(0x55d0c8a41230)
#define MAPPED UINT64_C(0x7f3a9b2c4010)
#define LOW_HEAP UINT64_C(0x1c3f2a40)

enum {
    PIECE = 1 << 16 /* a region is searched in pieces of this size */
};

/* A file in the making. It has one kernel, and its regions count from 1. */
typedef struct sketch {
    wrp_bytes bindings, meshes, slots, regions, operations;
    uint32_t binding_count, region_count, operation_count;
} sketch;

static uint32_t add_region(sketch *s, wrp_bytes data) {
    s->regions = JOIN(s->regions, WORDS(REGION(s->region_count + 1, data.size)), data);
    return ++s->region_count;
}

static uint32_t add_size_only(sketch *s, uint64_t size) {
    s->regions = JOIN(s->regions, WORDS(SIZE_ONLY_REGION(s->region_count + 1, size)));
    return ++s->region_count;
}

static void add_binding(sketch *s, const char *name, uint32_t region) {
    s->bindings = JOIN(s->bindings, str(name), WORDS(region));
    s->binding_count++;
}

static void add_op(sketch *s, wrp_bytes record) {
    s->operations = JOIN(s->operations, record);
    s->operation_count++;
}

static void add_launch(sketch *s, wrp_bytes value, uint32_t alignment, wrp_bytes patches) {
    uint32_t count = (uint32_t)patches.size / 24, size = (uint32_t)value.size;
    add_op(s, JOIN(WORDS(1, 98 + 24 * count + size, 1, 0, 0, 0, 1, U64(1), U64(1), 0, 0, 0, 0, 0x101, 0x10001, 1, count,
                         size),
                   {"km", 2}, WORDS(1 | count << 16, 0, size, alignment), patches, value));
}

/* A launch that is given a place in the region, as Warp records it: with the address under the relocation. */
static void give(sketch *s, uint32_t region, uint64_t offset, uint64_t address) {
    add_launch(s, WORDS(U64(address)), 8, WORDS(0, region, U64(offset), 1, 0));
}

static wrp_bytes zeros(size_t size) {
    return (wrp_bytes){pool_take(&memory, size, 1), size};
}

/* Region 1 has 256 bytes, and was at that address. */
static sketch with_region_at(uint64_t address) {
    sketch s = {0};
    give(&s, add_region(&s, zeros(256)), 32, address + 32);
    return s;
}

static sketch passing(uint64_t old_region, wrp_bytes value, uint32_t alignment) {
    sketch s = with_region_at(old_region);
    add_launch(&s, value, alignment, (wrp_bytes){0});
    return s;
}

static sketch storing(uint64_t old_region, wrp_bytes data) {
    sketch s = with_region_at(old_region);
    add_region(&s, data);
    return s;
}

static void add_mesh(sketch *s, uint64_t handle) {
    uint32_t positions = add_region(s, zeros(36)), indices = add_region(s, WORDS(0, 1, 2));
    s->meshes = JOIN(s->meshes, WORDS(3, 1, 1 << 16, positions, indices, 0, U64(handle)));
}

static const char *put_sketch(sketch s) {
    wrp_bytes metadata =
        JOIN(WORDS(15, 0, 1, 1, s.binding_count, (uint32_t)s.meshes.size / 32, (uint32_t)s.slots.size / 20), str("m"),
             str("m"), str("m.o"), WORDS(0), str("k"), str("m"), str(SYMBOL), str(""), WORDS(0, 0, 1), s.bindings,
             s.meshes, s.slots);
    cr_assert(make_folders(in_scratch("g_modules"), 0777));
    put_file(in_scratch("g_modules/m.o"), contents(MODULE));
    put_file(in_scratch("g.wrp"), wrp_file_of(metadata, JOIN(WORDS(s.region_count), s.regions),
                                              JOIN(WORDS(s.operation_count), s.operations)));
    return in_scratch("g.wrp");
}

/* A line for each. The file is then upgraded, if a path is given for that. */
static const char *warnings_of(const char *path, const char *upgraded) {
    wrp_file *file;
    const char *lines = "";
    OK(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path, .allocator = &counting_allocator), &file, &err));
    for (size_t i = 0; i < wrp_file_warning_count(file); i++)
        lines = pool_format(&memory, "%s%s\n", lines, wrp_file_warning(file, i));
    if (upgraded) OK(wrp_file_save(file, upgraded, NULL, &err));
    wrp_file_release(file);
    return lines;
}

/* One warning with these words, or none for NULL. An upgrade must not change whether there is any. */
static void expect(sketch s, const char *words, int line) {
    const char *before = warnings_of(put_sketch(s), in_scratch("new")), *after = warnings_of(in_scratch("new"), NULL);
    if (words)
        cr_assert(strstr(before, words) && !strchr(before, '\n')[1], "line %d: want only '%s', got: %s", line, words,
                  before);
    else
        cr_assert(!*before, "line %d: %s", line, before);
    cr_assert_eq(!*after, !words, "line %d, once upgraded: '%s'", line, after);
}
#define WARNS(s, words) expect(s, words, __LINE__)
#define QUIET(s) expect(s, NULL, __LINE__)

TEST(suspicions, an_address_in_an_argument) {
    WARNS(passing(HEAP, WORDS(U64(HEAP)), 8),
          "argument 0 holds the old address of byte 0 of region 1 as a plain number, with no relocation");
    CONTAINS(warnings_of(in_scratch("g"), NULL), "op 1 (launch of 'k') at byte ");
    WARNS(passing(HEAP, WORDS(7, 7, U64(HEAP + 255)), 8), "the old address of byte 255 of region 1");
    WARNS(passing(LOW_HEAP, WORDS(U64(LOW_HEAP + 4)), 8), "the old address of byte 4 of region 1");
    /* Of something that the file does not have, such as a BVH. */
    WARNS(passing(HEAP, WORDS(U64(HEAP + 0x5000)), 8), "0x55d0c8a46230, which looks like an old address");
    WARNS(passing(HEAP, WORDS(U64(MAPPED)), 8), "0x7f3a9b2c4010, which looks like an old address");
    WARNS(passing(0, WORDS(U64(HEAP)), 8), "0x55d0c8a41230, which looks like an old address");
    WARNS(passing(LOW_HEAP, WORDS(U64(LOW_HEAP - 0x300000)), 8), "0x1c0f2a40, which looks like an old address");
    WARNS(passing(0, WORDS(ARRAY_AT(MAPPED + 2, 1)), 8), "an array with the old address 0x7f3a9b2c4012");

    sketch s = passing(0, WORDS(U64(HEAP + 8)), 8);
    add_mesh(&s, HEAP + 8);
    WARNS(s, "argument 0 holds the old address of mesh 0");
    add_launch(&s, WORDS(U64(HEAP + 8)), 8, (wrp_bytes){0});
    WARNS(s, "op 1 ");
}

TEST(suspicions, ordinary_arguments_are_not_addresses) {
    static const uint64_t numbers[] = {0, 1, 4096, 1000000, UINT32_MAX, UINT64_MAX, INT64_MAX,
                                       /* Round ones. */
                                       1 << 28, 1 << 29, UINT64_C(1) << 47, UINT64_C(0x7f0000000000),
                                       /* Seeds, the double 0.1, two floats, and a time in nanoseconds. */
                                       0x9e3779b97f4a7c15, 0x5deece66d, 0x3fb999999999999a, 0x3f80000040000000,
                                       1700000000000000000};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        QUIET(passing(HEAP, WORDS(U64(numbers[i])), 8));
        QUIET(passing(LOW_HEAP, WORDS(U64(numbers[i])), 8));
    }
    QUIET(passing(LOW_HEAP, WORDS(U64(LOW_HEAP + 1001)), 8));
    /* Two numbers of 4 bytes. */
    QUIET(passing(HEAP, WORDS(U64(MAPPED)), 4));
    QUIET(passing(LOW_HEAP, WORDS(U64(LOW_HEAP + 1024)), 4));
    QUIET(passing(0, WORDS(ARRAY_AT(MAPPED + 2, 2)), 8));
}

TEST(suspicions, no_byte_under_a_relocation_counts) {
    sketch s = with_region_at(HEAP);
    add_mesh(&s, MAPPED);
    add_launch(&s, WORDS(U64(MAPPED)), 8, WORDS(0, NONE, U64(MAPPED), 2, 0));
    add_launch(&s, WORDS(U64(MAPPED)), 8, WORDS(0, NONE, U64(0), 3, 0));
    add_launch(&s, WORDS(U64(HEAP), U64(HEAP)), 8, WORDS(4, NONE, U64(0), 3, 0));
    QUIET(s);
    add_launch(&s, WORDS(U64(HEAP), U64(HEAP + 9)), 8, WORDS(0, 1, U64(0), 1, 0));
    WARNS(s, "byte 9 of region 1");
}

TEST(suspicions, an_address_in_a_region) {
    WARNS(storing(HEAP, WORDS(1, 2, U64(HEAP + 3), U64(HEAP))),
          "region 2, at offset 8, holds the old address of byte 3 of region 1 with no relocation");
    WARNS(storing(LOW_HEAP, WORDS(U64(LOW_HEAP))), "the old address of byte 0 of region 1");
    WARNS(storing(HEAP, WORDS(U64(HEAP + 256))), "0x55d0c8a41330, which looks like an old address");
    WARNS(storing(HEAP, WORDS(U64(HEAP - (1 << 30)))), "0x55d088a41230, which looks like an old address");
    WARNS(storing(HEAP, WORDS(U64(HEAP + 252 + (1 << 30)))), "0x55d108a4132c, which looks like an old address");
    WARNS(storing(0, WORDS(9, 9, ARRAY_AT(MAPPED, 1))),
          "at offset 8, holds an array with the old address 0x7f3a9b2c4010");
    WARNS(storing(HEAP, WORDS(ARRAY_AT(LOW_HEAP, 1))), "an array with the old address 0x1c3f2a40");
    /* Across multiples of 2^16 and 2^32. */
    WARNS(storing(0x1c3fff80, WORDS(U64(0x1c40007f))), "byte 255 of region 1");
    WARNS(storing(0xffffff80, WORDS(U64(0xffffffff))), "byte 127 of region 1");
    WARNS(storing(0xffffff80, WORDS(U64(0x10000007f))), "byte 255 of region 1");
    static const uint64_t meshes[] = {LOW_HEAP, MAPPED};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        sketch s = storing(HEAP, WORDS(U64(meshes[i])));
        add_mesh(&s, meshes[i]);
        WARNS(s, "region 2, at offset 0, holds the old address of mesh 0");
        s.slots = WORDS(2, U64(0), U64(8));
        QUIET(s);
    }
}

TEST(suspicions, an_address_in_the_bytes_of_a_fill) {
    sketch s = with_region_at(HEAP);
    add_op(&s, WORDS(10, 40, 1, 8, U64(0), U64(4), 0x3f800000, 0x3f800000));
    QUIET(s);
    for (int i = 0; i < 2; i++) add_op(&s, WORDS(10, 48, 1, 16, U64(0), U64(4), 1, 2, U64(HEAP + 64)));
    WARNS(s, "its value holds the old address of byte 64 of region 1");
    CONTAINS(warnings_of(in_scratch("g"), NULL), "op 2 (memtile)");
}

TEST(suspicions, an_array_has_strides_that_keep_its_elements_apart) {
    WARNS(storing(0, WORDS(U64(MAPPED), U64(0), 2, 3, 4, 5, 60, 20, 5, 1, 4, 0)), "an array with the old address");
    WARNS(storing(0, WORDS(U64(MAPPED), U64(0), 9, 9, 0, 0, 0, (uint32_t)-4, 0, 0, 2, 0)),
          "an array with the old address");
    /* The indices of a mesh with some thousands of vertices. */
    QUIET(storing(HEAP, WORDS(5001, 5002, 5003, 5002, 5004, 5003, 5004, 5005, 5003, 5005, 5006, 5003, 4, 5)));
}

TEST(suspicions, the_search_misses_nothing_where_its_pieces_meet) {
    static const size_t places[] = {PIECE - 56, PIECE - 48, PIECE - 8, PIECE, PIECE + PIECE - 8, PIECE + PIECE};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *words = pool_format(&memory, "at offset %zu,", places[i]);
        WARNS(storing(HEAP, JOIN(zeros(places[i]), WORDS(U64(HEAP)))), words);
        WARNS(storing(0, JOIN(zeros(places[i]), WORDS(ARRAY_AT(MAPPED, 1)))), words);
    }
    /* One that is not aligned, and one that the region's end cuts off. */
    QUIET(storing(HEAP, JOIN(zeros(PIECE - 4), WORDS(U64(HEAP), 0))));
    QUIET(storing(HEAP, JOIN(zeros(PIECE), {&(uint64_t){HEAP}, 7})));
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

TEST(suspicions, ordinary_data_holds_no_address) {
    enum {
        RANDOM,
        FLOATS,
        PLANAR_FLOATS,
        INDICES,
        COUNTING,
        WIDE_INDICES,
        KINDS,
        COUNT = 1 << 17
    };
    uint32_t *data = pool_take(&memory, COUNT, sizeof *data);
    uint64_t seed = 1;
    for (int kind = 0; kind < KINDS; kind++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t bits = next_random(&seed);
            float real = kind == PLANAR_FLOATS && i % 2 ? 0 : (float)bits / 1e8F - 20;
            data[i] = kind == INDICES ? bits % 40000 : kind == COUNTING ? i / 2 : bits;
            if (kind == WIDE_INDICES) data[i] = i % 2 ? 0 : bits % 100000000;
            if (kind == FLOATS || kind == PLANAR_FLOATS) memcpy(&data[i], &real, sizeof real);
        }
        /* The third is within reach of two small integers, side by side. */
        static const uint64_t places[] = {HEAP, MAPPED, 0x55d010000000, LOW_HEAP};
        for (size_t i = 0; i < COUNT_OF(places); i++)
            QUIET(storing(places[i], (wrp_bytes){data, COUNT * sizeof *data}));
    }
    QUIET(storing(HEAP, WORDS(U64(HEAP + 257), U64(HEAP - (1 << 30) - 4), U64(HEAP + 256 + (1 << 30)), U64(MAPPED))));
    QUIET(storing(LOW_HEAP, WORDS(U64(LOW_HEAP - 16), U64(LOW_HEAP + 256))));
}

TEST(suspicions, contents_that_are_overwritten_first_do_not_count) {
    const struct {
        wrp_bytes first, second;
        bool warns;
    } cases[] = {{WORDS(MEMSET(2, 0, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), false},
                 {WORDS(MEMSET(1, 0, 0, 16)), WORDS(MEMSET(2, 8, 0, 8)), false},
                 {WORDS(MEMCPY(2, 1, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), false},
                 {WORDS(MEMCPY(1, 2, 0, 16)), WORDS(MEMSET(2, 0, 0, 16)), true},
                 {WORDS(MEMSET(2, 0, 0, 15)), WORDS(MEMCPY(1, 2, 0, 16)), true},
                 {WORDS(MEMSET(2, 9, 0, 7)), WORDS(MEMCPY(1, 2, 0, 16)), true},
                 {WORDS(CONTROL(7, 1, 32, 1, 0, 0), MEMSET(2, 0, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), true},
                 {WORDS(CONTROL(8, 1, 32, 1, 0, 0), MEMSET(2, 0, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sketch s = storing(HEAP, WORDS(0, 0, U64(HEAP)));
        add_op(&s, cases[i].first);
        add_op(&s, cases[i].second);
        WARNS(s, cases[i].warns ? "region 2, at offset 8" : NULL);
    }
    sketch s = storing(HEAP, WORDS(U64(HEAP)));
    give(&s, 2, 0, MAPPED);
    add_op(&s, WORDS(MEMSET(2, 0, 0, 8)));
    WARNS(s, "region 2, at offset 0");
}

TEST(suspicions, regions_that_overlapped) {
    const struct {
        uint64_t start;
        const char *words;
    } cases[] = {{HEAP - 16, NULL},
                 {HEAP - 15, "regions 2 and 1 overlapped by 1 bytes in the recording process"},
                 {HEAP, "regions 1 and 2 overlapped by 16 bytes"},
                 {HEAP + 100, "regions 1 and 2 overlapped by 16 bytes"},
                 {HEAP + 252, "regions 1 and 2 overlapped by 4 bytes"},
                 {HEAP + 256, NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sketch s = with_region_at(HEAP), temporary = s;
        give(&s, add_region(&s, zeros(16)), 8, cases[i].start + 8);
        WARNS(s, cases[i].words);
        /* A graph's own allocations take turns at one address. */
        for (int k = 0; k < 2; k++) give(&temporary, add_size_only(&temporary, 16), 0, cases[i].start);
        QUIET(temporary);
    }
    sketch s = with_region_at(HEAP);
    give(&s, add_region(&s, zeros(16)), 0, HEAP + 16);
    give(&s, add_region(&s, zeros(16)), 0, HEAP + 64);
    CONTAINS(warnings_of(put_sketch(s), NULL), "regions 1 and 3 overlapped");
}

TEST(suspicions, a_read_of_memory_that_nothing_has_written) {
    static const char words[] = "reads region 2 before it is written";
    sketch empty = with_region_at(HEAP), s;
    add_size_only(&empty, 16);
    const struct {
        wrp_bytes first, second;
        bool warns;
    } cases[] = {{WORDS(MEMCPY(1, 2, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), true},
                 {WORDS(MEMCPY(1, 2, 0, 16)), WORDS(MEMSET(2, 0, 0, 16)), true},
                 {WORDS(MEMSET(2, 0, 0, 8)), WORDS(MEMCPY(1, 2, 8, 8)), true},
                 {WORDS(MEMSET(2, 0, 0, 0)), WORDS(CONTROL(7, 2, 0, 0, 0, 0)), true},
                 {WORDS(MEMSET(2, 0, 0, 16)), WORDS(MEMCPY(1, 2, 8, 8)), false},
                 {WORDS(CONTROL(7, 1, 32, 1, 0, 0), MEMSET(2, 0, 0, 16)), WORDS(MEMCPY(1, 2, 0, 16)), false},
                 {WORDS(MEMCPY(1, 2, 0, 0)), WORDS(MEMSET(2, 0, 0, 16)), false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        s = empty;
        add_op(&s, cases[i].first);
        add_op(&s, cases[i].second);
        WARNS(s, cases[i].warns ? words : NULL);
    }
    /* A kernel may have written it, or the caller. */
    s = empty;
    give(&s, 2, 0, MAPPED);
    add_op(&s, WORDS(MEMCPY(1, 2, 0, 16)));
    QUIET(s);
    add_binding(&empty, "x", 2);
    add_op(&empty, WORDS(MEMCPY(1, 2, 0, 16)));
    QUIET(empty);
}

TEST(suspicions, a_binding_that_nothing_uses) {
    sketch s = storing(HEAP, zeros(4));
    add_mesh(&s, MAPPED);
    add_binding(&s, "given", 1);
    add_binding(&s, "positions", 3);
    add_binding(&s, "empty", NONE);
    QUIET(s);
    add_binding(&s, "idle", 2);
    WARNS(s, "binding 'idle' is unused: no operation is given its region 2");
    add_op(&s, WORDS(CONTROL(8, 2, 0, 0, 0, 0)));
    QUIET(s);
}

TEST(suspicions, a_handle_slot_with_no_object) {
    sketch s = storing(HEAP, zeros(8));
    s.slots = WORDS(2, U64(0), U64(8));
    WARNS(s, "region 2 has a handle slot, and the file has no object");
    add_mesh(&s, MAPPED);
    QUIET(s);
    s = storing(HEAP, WORDS(U64(MAPPED)));
    s.slots = WORDS(2, U64(0), U64(8));
    EXITS(1, "handle 0x7f3a9b2c4010 belongs to no object", "$WRP validate %s", put_sketch(s));
}

static void count_warning(void *count, const char *warning) {
    (void)warning;
    ++*(int *)count;
}

/* With an address in an argument and in region 2, an overlap, a read of nothing, and an idle binding. */
static sketch with_five_faults(void) {
    sketch s = passing(HEAP, WORDS(U64(HEAP + 16)), 8);
    add_binding(&s, "x", add_region(&s, WORDS(U64(HEAP + 24))));
    give(&s, add_region(&s, zeros(8)), 0, HEAP);
    add_op(&s, WORDS(MEMCPY(1, add_size_only(&s, 4), 0, 4)));
    return s;
}

TEST(suspicions, a_look_alike_is_never_refused_or_rewritten) {
    const char *paths[] = {put_sketch(with_five_faults()), in_scratch("new.wrp"), in_scratch("saved.wrp")};
    wrp_graph *graph;
    int count = 0;
    warnings_of(paths[0], paths[1]);
    OK(wrp_graph_load_from(device,
                           &WRP_SIZED(wrp_file_desc, .path = paths[0], .on_warning = count_warning, .user = &count),
                           &graph, &err));
    cr_assert_eq(count, 5);
    OK(wrp_graph_save(graph, paths[2], NULL, &err));
    wrp_graph_release(graph);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        uint64_t stored;
        OK(wrp_graph_get(load(paths[i]), "x", &stored, sizeof stored, &err));
        cr_assert_eq(stored, HEAP + 24);
        EXITS(0, "\"4012a4c8d0550000\"", "$WRP inspect --json %s", paths[i]);
        EXITS(0, ": valid", "$WRP validate %s", paths[i]);
        EXITS(1, "in the recording process", "$WRP validate --strict %s", paths[i]);
    }
}

TEST(suspicions, the_header_keeps_what_an_upgrade_erases) {
    sketch overlapping = with_region_at(HEAP);
    give(&overlapping, add_region(&overlapping, zeros(8)), 0, HEAP);
    const struct {
        sketch s;
        uint32_t flags;
        const char *words;
    } cases[] = {{storing(HEAP, WORDS(U64(HEAP))), 1 | 2, "made from held what seemed an old address"},
                 {overlapping, 1 | 4, "made from had regions that overlapped"},
                 {storing(0, WORDS(ARRAY_AT(MAPPED, 1))), 1, "holds an array with the old address"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXITS(0, in_scratch("once.wrp"), "$WRP upgrade %s $T/once", put_sketch(cases[i].s));
        cr_assert_eq(word_at(contents(in_scratch("once.wrp")), 8), cases[i].flags);
        EXITS(1, cases[i].words, "$WRP validate --strict $T/once");
        /* Even a load that does not search keeps the flags that it finds. */
        OK(wrp_graph_save(load(in_scratch("once")), in_scratch("loaded"), NULL, &err));
        EXITS(0, "", "$WRP upgrade $T/once $T/twice && cmp $T/once.wrp $T/twice.wrp && cmp $T/once.wrp $T/loaded.wrp");
    }
    warnings_of("corpus/warp-1.13.0/format-3/mesh_winding_coarse/graph", in_scratch("winding"));
    cr_assert_eq(word_at(contents(in_scratch("winding.wrp")), 8), 1 | 8);
    CONTAINS(warnings_of(in_scratch("winding"), NULL), "boxes Warp 1.13 made from uninitialised memory");

    put_file(in_scratch("g.wrp"), patched(contents(put_sketch(with_region_at(HEAP))), 8, WORDS(16)));
    cr_assert_str_eq(warnings_of(in_scratch("g"), NULL), "the header sets unknown flags 0x10\n");
}

TEST(suspicions, one_that_is_left_out_of_a_long_list_is_still_kept) {
    sketch s = storing(HEAP, WORDS(U64(HEAP)));
    for (int i = 0; i < 150; i++) add_binding(&s, pool_format(&memory, "x%d", i), 2);
    const char *lines = warnings_of(put_sketch(s), in_scratch("new"));
    cr_assert_str_eq(strstr(lines, "\nfurther"), "\nfurther warnings are left out\n");
    CONTAINS(warnings_of(in_scratch("new"), NULL), "seemed an old address");
}

TEST(suspicions, only_three_of_warps_captures_in_the_corpus_draw_a_warning) {
    glob_t found;
    const char *warned_of = "";
    cr_assert_eq(glob("corpus/warp-*/*/*/graph.wrp", 0, NULL, &found), 0);
    cr_assert_gt(found.gl_pathc, 100);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (*warnings_of(found.gl_pathv[i], NULL))
            warned_of = pool_format(&memory, "%s%s\n", warned_of, found.gl_pathv[i]);
    globfree(&found);
    cr_assert_str_eq(warned_of,
                     "corpus/warp-1.13.0/format-3/args_float_double/graph.wrp\n"
                     "corpus/warp-1.13.0/format-3/args_float_vec3/graph.wrp\n"
                     "corpus/warp-1.13.0/format-3/mesh_winding_coarse/graph.wrp\n",
                     "%s", warned_of);
}

/* Two launches of a kernel that has a namesake in its module. */
static const char *warnings_of_namesakes(const char *module, uint32_t second_region) {
    sketch s = with_region_at(HEAP);
    add_region(&s, zeros(8));
    give(&s, second_region, 0, second_region == 1 ? HEAP : MAPPED);
    wrp_bytes metadata = JOIN(WORDS(15, 0, 1, 1, 0, 0, 0), str("m"), str(module), str("m.o"), WORDS(0), str("k"),
                              str("m"), str("k_0000000a_cpu_forward"), str(""), WORDS(0, 0, 1));
    put_file(in_scratch("g.wrp"), wrp_file_of(metadata, JOIN(WORDS(2), s.regions), JOIN(WORDS(2), s.operations)));
    return warnings_of(in_scratch("g"), NULL);
}

TEST(suspicions, launches_of_warps_own_kernel_on_the_same_arrays_are_of_one_overload) {
    EXITS(
        0, "",
        "mkdir $T/g_modules && printf 'void k_0000000%%s_cpu_forward(void) {}' a b | cc -xc -c - -o $T/g_modules/m.o");
    cr_assert_str_eq(warnings_of_namesakes("warp.sparse", 1), "");
    CONTAINS(warnings_of_namesakes("warp.sparse", 2), "several kernels of that name");
    CONTAINS(warnings_of_namesakes("warped", 1), "several kernels of that name");
}

TEST(suspicions, no_failed_allocation_loses_a_warning) {
    wrp_file_desc desc =
        WRP_SIZED(wrp_file_desc, .path = put_sketch(with_five_faults()), .allocator = &counting_allocator);
    long blocks = heap.live_blocks;
    for (int keep_failing = 0; keep_failing < 2; keep_failing++) {
        heap.keep_failing = keep_failing;
        heap.fail_at = 0;
        do {
            wrp_file *file;
            heap.fail_at++;
            heap.allocations = 0;
            heap.has_failed = false;
            wrp_status status = wrp_file_open(&desc, &file, &err);
            REFUSED(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "out of memory");
            cr_assert(status != WRP_OK || wrp_file_warning_count(file) == 5);
            wrp_file_release(file);
            cr_assert_eq(heap.live_blocks, blocks);
        } while (heap.has_failed);
        cr_assert_gt(heap.fail_at, 5);
    }
    heap.fail_at = 0;
}
