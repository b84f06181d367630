/* What the loader accepts and refuses. Files are built word by word, or are Warp's with a few bytes changed. */
#include "conformance/unit/wire.h"

static void expect_x(wrp_bytes operations, const int32_t wanted[4]) {
    int32_t x[4];
    wrp_graph *graph = load_bytes(small_file(operations));
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_get(graph, "x", x, sizeof x, &err));
    cr_assert_arr_eq(x, wanted, sizeof x);
}

TEST(load, records_that_warp_accepts_but_never_writes_run) {
    expect_x(WORDS(1, 2, 36, 1, 0, U64(4), U64(4), 9), (int32_t[]){1, 9, 3, 4});
    expect_x(WORDS(1, 6, 24, 1, 0, U64(16)), (int32_t[]){1, 2, 3, 4});
    expect_x(WORDS(1, MEMSET(1, 0, 0x1234ff00, 4)), (int32_t[]){0, 2, 3, 4});
    expect_x(WORDS(2, 5, 36, 1, 0, U64(0), U64(4), 77, MEMSET(1, 12, 0, 4)), (int32_t[]){0, 2, 3, 0});
    expect_x(WORDS(1, 4, 40, 1, 1, U64(4), U64(0), U64(12)), (int32_t[]){1, 1, 2, 3});
    expect_x(WORDS(1, 10, 32, 1, 0, U64(16), U64(5)), (int32_t[]){1, 2, 3, 4});
}

TEST(load, region_ids_may_have_gaps_and_a_region_without_contents_is_zero) {
    wrp_graph *graph = load_bytes(wrp_file_of(
        JOIN(WORDS(15, 0, 0, 0, 3, 0, 0), str("y"), WORDS(900), str("y"), WORDS(7), str("none"), WORDS(NONE)),
        WORDS(2, REGION(900, 4), 5, SIZE_ONLY_REGION(7, 4)), WORDS(1, 4, 40, 900, 7, U64(0), U64(0), U64(4))));
    int32_t value;
    cr_assert_eq(get_int(graph, "y"), 0);
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_read(graph, 900, 0, &value, sizeof value, &err));
    cr_assert_eq(value, 0);
    OK(wrp_graph_get(graph, "none", NULL, 0, &err));
}

TEST(load, sections_may_come_in_any_order_beside_unknown_ones) {
    wrp_bytes file = small_file(WORDS(1, MEMSET(1, 0, 0, 4)));
    const char *table = (const char *)file.data + 64;
    wrp_bytes moved = JOIN(file, {table + 64, 32}, WORDS(99, 0, U64(64), U64(96), U64(96)), {table, 64});
    wrp_graph *graph = load_bytes(patched(moved, 12, WORDS(4, U64(file.size))));
    int32_t x[4];
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_get(graph, "x", x, sizeof x, &err));
    cr_assert(x[0] == 0 && x[1] == 2);
}

TEST(load, a_damaged_container_is_refused) {
    wrp_bytes file = small_file(WORDS(0));
    OK(open_bytes(file));
    REFUSED(open_bytes(patched(file, 0, (wrp_bytes){"PK", 2})), WRP_MALFORMED, "not a .wrp file");
    REFUSED(open_bytes(patched(file, 4, WORDS(21))), WRP_UNSUPPORTED,
            "version 21 is not supported (this release reads 3, 10, 13, 14, 15, 16, 18, 20); use a newer wrp, or "
            "recapture");
    REFUSED(open_bytes(patched(file, 4, WORDS(12))), WRP_UNSUPPORTED, "version 12");
    REFUSED(open_bytes(patched(file, 0, (wrp_bytes){"WRPX\3", 5})), WRP_UNSUPPORTED, "WRPX format version 3");
    REFUSED(open_bytes(patched(file, 12, WORDS(NONE))), WRP_MALFORMED, "section count");
    REFUSED(open_bytes(patched(file, 16, WORDS(U64(UINT64_MAX)))), WRP_MALFORMED,
            "says at byte 12 that the section table has");
    REFUSED(open_bytes(patched(file, 24, WORDS(2))), WRP_MALFORMED, "device at byte 24");
    REFUSED(open_bytes(patched(file, 24, WORDS(0))), WRP_MALFORMED, "device cuda with architecture 0");
    wrp_bytes no_metadata = wrp_file_of((wrp_bytes){0}, WORDS(0), WORDS(0));
    REFUSED(open_bytes(patched(no_metadata, 28, WORDS(7))), WRP_MALFORMED, "device cpu with architecture 7 at byte 28");
    REFUSED(open_bytes(patched(file, 96, WORDS(1))), WRP_MALFORMED, "metadata section is listed again");
    REFUSED(open_bytes(patched(file, 104, WORDS(161))), WRP_MALFORMED, "overlaps");
}

TEST(load, damaged_regions_and_metadata_are_refused) {
    wrp_bytes none = WORDS(15, 0, 0, 0, 0, 0, 0), nothing = WORDS(0);
    REFUSED(open_bytes(wrp_file_of(none, WORDS(2, SIZE_ONLY_REGION(1, 4), SIZE_ONLY_REGION(1, 8)), nothing)),
            WRP_MALFORMED, "region 1 is listed twice");
    REFUSED(open_bytes(wrp_file_of(none, WORDS(1, REGION(1, 8), 0), nothing)), WRP_MALFORMED,
            "past the end of the memory");
    REFUSED(open_bytes(wrp_file_of(none, WORDS(1, 1, 1, U64(0), 2, 0), nothing)), WRP_MALFORMED, "has_contents is 2");
    REFUSED(open_bytes(wrp_file_of(none, WORDS(1, SIZE_ONLY_REGION(1, UINT64_MAX)), nothing)), WRP_OVER_LIMIT,
            "region_bytes");
    REFUSED(open_bytes(wrp_file_of(WORDS(15, 0, NONE, 0, 0, 0, 0), nothing, nothing)), WRP_MALFORMED,
            "modules do not fit");
    REFUSED(open_bytes(wrp_file_of(WORDS(15, 0, 0, 0, 1, 0, 0, NONE, 0), nothing, nothing)), WRP_MALFORMED,
            "name is cut short");
    REFUSED(open_bytes(wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("a\033[2J"), WORDS(3)), nothing, nothing)),
            WRP_MALFORMED, "a\\x1b[2J is in region 3, which does not exist");
    REFUSED(open_bytes(wrp_file_of(JOIN(WORDS(15, 0, 1, 0, 0, 0, 0), str("id"), str("m"), str("../m.o"), WORDS(0)),
                                   nothing, nothing)),
            WRP_MALFORMED, "inside the modules folder");
}

TEST(load, damaged_records_are_refused_with_their_place) {
    const struct {
        wrp_bytes operations;
        wrp_status status;
        const char *words;
    } cases[] = {
        {WORDS(1, 77, 8), WRP_UNSUPPORTED,
         "op 0 at byte 245: unknown opcode 77; use a newer wrp, or if the file is damaged, recapture"},
        {WORDS(1, 3, 8), WRP_UNSUPPORTED, "opcode 3"},
        {WORDS(2, MEMSET(1, 0, 0, 4)), WRP_MALFORMED, "op 1 at byte 277"},
        {WORDS(NONE), WRP_MALFORMED, "records do not fit"},
        {WORDS(1, 5, 0), WRP_MALFORMED, "cut short"},
        {WORDS(1, 5, 99), WRP_MALFORMED, "only 8 are left"},
        {WORDS(1, MEMSET(1, 13, 0, 4)), WRP_MALFORMED,
         "op 0 (memset) at byte 245: dst needs 4 bytes at offset 13, but region 1 has 16"},
        {WORDS(1, MEMSET(1, UINT64_MAX, 0, 4)), WRP_MALFORMED, "region 1 has 16"},
        {WORDS(1, MEMSET(2, 0, 0, 4)), WRP_MALFORMED, "dst is in region 2, which does not exist"},
        {WORDS(1, MEMSET(NONE, 0, 0, 4)), WRP_MALFORMED, "dst is absent"},
        {WORDS(1, 4, 40, 1, 1, U64(0), U64(9), U64(8)), WRP_MALFORMED, "src needs 8 bytes"},
        {WORDS(1, 10, 36, 1, 4, U64(0), U64(UINT64_C(1) << 62), 0), WRP_MALFORMED, "overflows"},
        {WORDS(1, 10, 36, 1, 8, U64(0), U64(1), 0), WRP_MALFORMED, "cut short"},
        {WORDS(1, 7, 40, 1, 0, U64(13), 0, 0, 0, 0), WRP_MALFORMED, "condition needs 4 bytes"},
        {WORDS(1, CONTROL(7, 1, 0, 0, 32, 1), MEMSET(1, 0, 0, 17)), WRP_MALFORMED, "op 1 (memset)"},
        {WORDS(1, CONTROL(7, 1, 32, 0, 0, 0), MEMSET(1, 0, 0, 4)), WRP_MALFORMED, "more than its count"},
        {WORDS(1, CONTROL(7, 1, 0, 1, 0, 0)), WRP_MALFORMED, "records do not fit"},
        {WORDS(1, CONTROL(8, 1, 0, 0, 32, 1), MEMSET(1, 0, 0, 4)), WRP_MALFORMED, "second body"},
        {WORDS(1, 7, 40, 1, 0, U64(0), 32, 1, 0, 0, MEMSET(1, 0, 0, 4)), WRP_MALFORMED, "runs past the record"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(small_file(cases[i].operations)), cases[i].status, cases[i].words);
}

static wrp_bytes nested_ifs(uint32_t depth) {
    uint32_t *words = pool_take(&memory, 1 + 10 * (size_t)depth, 4);
    words[0] = 1;
    for (uint32_t i = 0; i < depth; i++)
        memcpy(words + 1 + 10 * (size_t)i, (uint32_t[]){CONTROL(7, 1, 40 * (depth - 1 - i), i + 1 < depth, 0, 0)}, 40);
    return small_file((wrp_bytes){words, 4 + 40 * (size_t)depth});
}

TEST(load, bodies_nest_1024_deep_and_no_deeper) {
    OK(open_bytes(nested_ifs(1024)));
    REFUSED(open_bytes(nested_ifs(1025)), WRP_OVER_LIMIT, "the limit nesting is 1024");
}

static wrp_status load_with_modules(wrp_bytes file) {
    wrp_graph *graph;
    put_file(in_scratch("graph.wrp"), file);
    wrp_status status = wrp_graph_load(device, in_scratch("graph"), &graph, &err);
    wrp_graph_release(graph);
    return status;
}

static wrp_bytes copy_of_launch_simple(void) {
    EXITS(0, "", "cp -r " CORPUS "launch_simple/graph_modules $T/");
    return contents(CORPUS "launch_simple/graph.wrp");
}

TEST(load, a_damaged_launch_is_refused) {
    wrp_bytes file = copy_of_launch_simple();
    size_t record = section_offset(file, 2) + 4, names = word_at(file, record + 64);
    size_t entries = 80 + (names & 0xffff) + (names >> 16), patches = entries + 48;
    const struct {
        size_t at;
        wrp_bytes bytes;
        const char *words;
    } cases[] = {
        {8, WORDS(NONE), "extents[0] is 0xffffffff"},
        {8, WORDS(0), "no multiple of the extents' product, 0"},
        {24, WORDS(5), "the rank is 5"},
        {28, WORDS(38), "no multiple"},
        {60, {"\2", 1}, "forward is 0x2"},
        {72, WORDS(NONE), "cut short"},
        {80, {"X", 1}, "is not listed; recapture"},
        {entries + 2, {"\5", 1}, "relocations do not fit"},
        {entries + 34, {"\1", 1}, "belong to no argument"},
        {entries + 4, WORDS(100), "do not fit in the pool"},
        {entries + 12, WORDS(12), "argument 0: the alignment is 12"},
        {patches, WORDS(49), "a relocation at 49 runs past its 56 bytes"},
        {patches + 4, WORDS(9), "region 9, which does not exist"},
        {patches + 8, WORDS(149), "region 1 has 148"},
        {patches + 8, WORDS(U64(0x1234), 2), "handle 0x1234 belongs to no object"},
    };
    OK(load_with_modules(file));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(load_with_modules(patched(file, record + cases[i].at, cases[i].bytes)), WRP_MALFORMED, cases[i].words);
    REFUSED(load_with_modules(patched(file, record + patches + 16, WORDS(4))), WRP_UNSUPPORTED, "relocation kind 4");
}

TEST(load, a_mismatch_or_a_missing_part_says_whether_to_recapture) {
    wrp_bytes file = copy_of_launch_simple();
    REFUSED(
        load_with_modules(patched(patched(file, 24, WORDS(0, 90)), 164, WORDS(90))), WRP_MISMATCH,
        "recapture: device mismatch: the graph was captured on cuda (architecture 90): it was compiled for the CPU");
    REFUSED(load_with_modules(patched(patched(small_file(WORDS(0)), 24, WORDS(0, 90)), 164, WORDS(90))), WRP_MISMATCH,
            "captured on cuda (architecture 90) and cannot run on cpu; recapture");
    size_t symbol = (size_t)((const char *)memmem(file.data, file.size, "_cpu_forward", 12) - (const char *)file.data);
    REFUSED(load_with_modules(patched(file, symbol, (wrp_bytes){"_gpu", 4})), WRP_MALFORMED, "_gpu_forward' of kernel");
    CONTAINS(err.message, "recapture");
    EXITS(0, "", "printf '\\363' | dd of=$(echo $T/graph_modules/*.o) bs=1 seek=18 conv=notrunc");
    REFUSED(load_with_modules(file), WRP_MISMATCH, "this machine's architecture is");
    CONTAINS(err.message, "recapture");
    EXITS(0, "", "rm -r $T/graph_modules");
    REFUSED(load_with_modules(file), WRP_MALFORMED, ".o': it is missing, as there is no folder");
    CONTAINS(err.message, "copy that folder along with the .wrp file");
    REFUSED(open_bytes(file), WRP_MALFORMED, "missing from the modules given");
}

TEST(load, nothing_is_allocated_or_linked_for_a_file_whose_last_record_is_bad) {
    wrp_bytes file = copy_of_launch_simple();
    reopen_device((wrp_device_options){.cache_dir = in_scratch("cache"), .compiler = "no-such-compiler"});
    REFUSED(load_with_modules(patched(file, section_offset(file, 2), WORDS(2))), WRP_MALFORMED, "op 1");
    /* The fixture's allocator would refuse this region. */
    REFUSED(load_with_modules(wrp_file_of(WORDS(15, 0, 0, 0, 0, 0, 0), WORDS(1, SIZE_ONLY_REGION(1, UINT64_C(1) << 36)),
                                          WORDS(1, 77, 8))),
            WRP_UNSUPPORTED, "opcode 77");
}

static wrp_status open_with_module(wrp_bytes file, wrp_bytes module) {
    wrp_named_bytes named = {"wp___main___6426c51.cpu028516a6.o", module};
    wrp_file *opened;
    wrp_status status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .bytes = file, .modules = &named, .module_count = 1,
                                                 .allocator = &counting_allocator),
                                      &opened, &err);
    wrp_file_release(opened);
    return status;
}

/* Each attempt has a block of exactly its size, so that AddressSanitizer sees any read past it. */
TEST(load, every_cut_is_refused_and_no_changed_byte_crashes_the_validator) {
    const wrp_bytes whole[] = {contents(CORPUS "if_in_while/graph.wrp"),
                               contents(CORPUS "if_in_while/graph_modules/wp___main___6426c51.cpu028516a6.o")};
    OK(open_with_module(whole[0], whole[1]));
    for (size_t which = 0; which < 2; which++) {
        for (size_t at = 0; at < whole[which].size; at++) {
            pool attempt = {0};
            wrp_bytes parts[] = {whole[0], whole[1]};
            parts[which] = (wrp_bytes){memcpy(pool_take(&attempt, at, 1), whole[which].data, at), at};
            if (open_with_module(parts[0], parts[1]) != WRP_MALFORMED)
                cr_assert_fail("part %zu, cut at %zu", which, at);
            uint8_t *changed = memcpy(pool_take(&attempt, whole[which].size, 1), whole[which].data, whole[which].size);
            changed[at] ^= 0xff;
            parts[which] = (wrp_bytes){changed, whole[which].size};
            if (open_with_module(parts[0], parts[1]) == WRP_NO_MEMORY) cr_assert_fail("part %zu, byte %zu", which, at);
            pool_free(&attempt);
        }
    }
}

TEST(load, a_file_lasts_until_its_last_reference) {
    wrp_file *file;
    wrp_bytes odd = small_file(WORDS(1, MEMSET(1, 0, 0, 4), MEMSET(1, 0, 0, 4)));
    OK(wrp_file_open(&WRP_SIZED(wrp_file_desc, .bytes = odd, .allocator = &counting_allocator), &file, &err));
    wrp_file_release(wrp_file_retain(file));
    CONTAINS(wrp_file_warning(file, 0), "32 bytes follow the last operation");
    cr_assert_null(wrp_file_warning(file, 1));
    wrp_file_release(file);
}
