/* What each version of the format means, on files made from its tables. The corpus has the real ones. */
#include "conformance/unit/wire.h"

enum {
    OUT_SIZE = 64,
    BOUNDS_SIZE = 32
};

static wrp_bytes of_version(uint32_t version, wrp_bytes metadata, wrp_bytes regions, wrp_bytes operations) {
    wrp_bytes front = version < 18 ? WORDS(version) : JOIN(WORDS(version), str("9.8.7"));
    return patched(wrp_file_of(JOIN(front, metadata), regions, operations), 4, WORDS(version));
}

static wrp_bytes zeros(size_t size) {
    return (wrp_bytes){pool_take(&memory, size + 1, 1), size};
}

/* Modules "a" and "b" are both kernels/echo.c, and its kernel "k" is listed for the first. Region 1 is "out". */
static const char *echo_file(uint32_t version, wrp_bytes record) {
    if (!file_exists(in_scratch("g_modules")))
        EXITS(0, "", "mkdir $T/g_modules && cp %s $T/g_modules/m.o", compile_kernels("echo", "-fPIC -c"));
    wrp_bytes module = JOIN(str("name"), str("m.o"), WORDS(0));
    wrp_bytes metadata = JOIN(WORDS(0, 2, 1, 1, 0, 0), str("a"), module, str("b"), module, str("k"), str("a"),
                              str("echo_cpu_forward"), str(""), WORDS(0, 0, 1), str("out"), WORDS(1));
    record = JOIN(WORDS(1, 1, (uint32_t)record.size + 8), record);
    put_file(in_scratch("g.wrp"), of_version(version, metadata, WORDS(1, SIZE_ONLY_REGION(1, OUT_SIZE)), record));
    return in_scratch("g.wrp");
}

static wrp_bytes flat_out(uint32_t size) {
    return JOIN(WORDS(0x10101, 1, U64(0), U64(size)), zeros(24), WORDS(U64(1)), zeros(32));
}

static wrp_bytes flat_value(const char *bytes) {
    return JOIN(WORDS(0, NONE, U64(strlen(bytes))), {bytes, strlen(bytes)}, zeros(72 - strlen(bytes)));
}

/* Of 5 by 3 threads. */
static wrp_bytes flat_launch(wrp_bytes arguments) {
    return JOIN(WORDS(5, 3, 0, 0, 2, U64(15), U64(15), 0, 0, 0, 1, 0x10001, (uint32_t)arguments.size / 88), {"ka", 2},
                arguments);
}

static const uint8_t *echoed(const char *path) {
    uint8_t *out = pool_take(&memory, OUT_SIZE, 1);
    wrp_graph *graph = load(path);
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_get(graph, "out", out, OUT_SIZE, &err));
    return out;
}

static wrp_status open_path(const char *path) {
    wrp_file *file;
    wrp_status status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path), &file, &err);
    wrp_file_release(file);
    return status;
}

TEST(versions, a_kernel_of_format_3_gets_fixed_bounds_also_once_upgraded) {
    wrp_bytes bounds = WORDS(5, 3, 0, 0, 2, 0, U64(15));
    cr_assert_arr_eq(echoed(echo_file(3, flat_launch(flat_out(BOUNDS_SIZE)))), bounds.data, BOUNDS_SIZE);
    EXITS(0, "no release of Warp can load it, since its kernels were compiled for the launch bounds of Warp 1.13",
          "$WRP upgrade $T/g $T/new && $WRP diff $T/g $T/new");
    cr_assert_arr_eq(contents(in_scratch("new.wrp")).data, "WRPX", 4);
    cr_assert_arr_eq(echoed(in_scratch("new")), bounds.data, BOUNDS_SIZE);
}

TEST(versions, format_3_aligns_by_size_where_that_settles_it_and_otherwise_warns_and_guesses_as_warp_does) {
    static const char open[] = "ambiguous alignment", settled[] = "1.13's own replay would misplace it";
    const struct {
        const char *values[3], *block, *warning; /* a dot is padding */
    } cases[] = {
        {{"aaaa", "bbbb", "cccccccc"}, "aaaabbbbcccccccc", NULL},
        {{"aa", "bb", "c"}, "aabbc", NULL},
        {{"aaaaaaaa", "bbbbbbbbbbbb", "cccc"}, "aaaaaaaabbbbbbbbbbbbcccc", NULL},
        {{"aaaa", "bbbbbbbbbbbb", "c"}, "aaaabbbbbbbbbbbbc", settled},
        {{"aa", "bbbbbb", "c"}, "aabbbbbbc", settled},
        {{"a", "bbbbbbbbb", "c"}, "abbbbbbbbbc", settled},
        {{"aaaa", "bbbbbbbb", "c"}, "aaaa....bbbbbbbbc", open},
        {{"a", "bb", "c"}, "abbc", open},
        {{"a", "bbbb", "c"}, "a...bbbbc", open},
        {{"a", "bbbbbbbbbbbb", "c"}, "a...bbbbbbbbbbbbc", open},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const *values = cases[i].values, *block = cases[i].block;
        wrp_bytes arguments = JOIN(flat_out(BOUNDS_SIZE + (uint32_t)strlen(block)), flat_value(values[0]),
                                   flat_value(values[1]), flat_value(values[2]));
        const uint8_t *got = echoed(echo_file(3, flat_launch(arguments))) + BOUNDS_SIZE;
        for (size_t at = 0; block[at]; at++)
            cr_assert_eq(got[at], block[at] == '.' ? 0 : block[at], "byte %zu of %s", at, block);
        EXITS(cases[i].warning ? 1 : 0, cases[i].warning ? cases[i].warning : "", "$WRP validate --strict $T/g");
        if (cases[i].warning == settled) EXITS(0, "", "$WRP upgrade $T/g $T/new && $WRP validate --strict $T/new");
    }
    EXITS(1, "would pass the guess off as fact; it must be recaptured", "$WRP upgrade $T/g $T/guess");
    cr_assert_not(file_exists(in_scratch("guess.wrp")));
    REFUSED(wrp_graph_save(load(in_scratch("g")), in_scratch("guess"), NULL, &err), WRP_UNSUPPORTED, "recaptured");
}

TEST(versions, a_damaged_launch_of_format_3_is_refused) {
    enum {
        ARRAY = 62,
        VALUE = ARRAY + 88
    };
    wrp_bytes record = flat_launch(JOIN(flat_out(OUT_SIZE), flat_value("abcd")));
    const struct {
        size_t at;
        wrp_bytes bytes;
        const char *words;
    } cases[] = {
        {20, WORDS(30), "thread_count 30 is not the extents' product, 15"},
        {48, WORDS(0), "no room for a backward launch"},
        {56, WORDS(3), "3 arguments do not fit"},
        {60, {"x", 1}, "kernel 'x' of module 'a' is not listed"},
        {61, {"c", 1}, "kernel 'k' of module 'c' is not listed"},
        {ARRAY + 1, {"\5", 1}, "its rank is 5"},
        {ARRAY + 4, WORDS(2), "region 2, which does not exist"},
        {ARRAY + 8, WORDS(1), "its elements overrun region 1"},
        {ARRAY + 20, WORDS(1), "extent 0 is 4294967360, beyond 32 bits"},
        {ARRAY + 52, WORDS(NONE), "stride 0 is -4294967295, beyond 32 bits"},
        {VALUE + 8, WORDS(65), "argument entry 1: it has 65 bytes, and room for 64"},
    };
    OK(open_path(echo_file(3, record)));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_path(echo_file(3, patched(record, cases[i].at, cases[i].bytes))), WRP_MALFORMED, cases[i].words);
    REFUSED(open_path(echo_file(3, (wrp_bytes){record.data, 59})), WRP_MALFORMED, "cut short");
}

TEST(versions, a_struct_of_format_3_with_an_array_is_refused_and_plain_numbers_are_not) {
    const struct {
        wrp_bytes value;
        bool has_array;
    } cases[] = {
        {WORDS(U64(0x55d000000040), U64(0), 2, 0, 0, 0, 4, 0, 0, 0, 1, 0), true},
        {WORDS(7, 7, U64(0x1b2c3d0), U64(0x1b2c400), 2, 3, 0, 0, 12, 4, 0, 0, 2, 0), true},
        {WORDS(U64(0), U64(0), 0, 0, 0, 0, 0, 0, 0, 0, 1, 0), false},
        {WORDS(1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 4, 3, 2, 1), false},
        {WORDS(U64(0x55d000000040), U64(5), 2, 0, 0, 0, 4, 0, 0, 0, 1, 0), false},
        {WORDS(U64(0x55d000000040), U64(0), 2, 9, 0, 0, 4, 0, 0, 0, 1, 0), false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        wrp_bytes value = cases[i].value, entry = JOIN(WORDS(0, NONE, U64(value.size)), value, zeros(72 - value.size));
        wrp_status status = open_path(echo_file(3, flat_launch(entry)));
        if (cases[i].has_array) REFUSED(status, WRP_UNSUPPORTED, "argument entry 0: it is a struct with an array");
        if (!cases[i].has_array) OK(status);
    }
}

/* Its one argument is "out". `middle` is what lies between shared_size and the counts. */
static wrp_bytes pooled_launch(uint32_t extent, wrp_bytes middle, const char *key_and_module) {
    return JOIN(WORDS(extent, 1, 1, 0, 3, U64(2 * (uint64_t)extent), U64(0), 0, 0, 0), middle, WORDS(0x10001, 1, 2, 56),
                {key_and_module, 2}, WORDS(0x20001, 0, 56, 8), WORDS(0, 1, U64(0), U64(1), 8, NONE, U64(0), U64(3)),
                WORDS(U64(0), U64(0), BOUNDS_SIZE, 0, 0, 0, 1, 0, 0, 0, 1, 0));
}

TEST(versions, format_10_has_a_shorter_launch_and_lists_a_key_once) {
    wrp_bytes bounds = WORDS(7, 1, 1, 0, U64(14), U64(2));
    cr_assert_arr_eq(echoed(echo_file(10, pooled_launch(7, WORDS(1), "kb"))), bounds.data, BOUNDS_SIZE);
    EXITS(0, "Warp 1.16 to 1.18 can load it", "$WRP upgrade $T/g $T/new && $WRP diff $T/g $T/new");
    cr_assert_arr_eq(echoed(in_scratch("new")), bounds.data, BOUNDS_SIZE);
    REFUSED(open_path(echo_file(15, pooled_launch(7, WORDS(0, 1), "kb"))), WRP_MALFORMED, "is not listed");

    wrp_bytes file = contents(echo_file(10, pooled_launch(7, WORDS(1), "kb")));
    const uint8_t *second_name = (const uint8_t *)memmem(file.data, file.size, "m.o", 3) + 24;
    put_file(in_scratch("g.wrp"),
             patched(file, (size_t)(second_name - (const uint8_t *)file.data), (wrp_bytes){"n", 1}));
    EXITS(0, "", "cp %s $T/g_modules/n.o", compile_kernels("basic", "-fPIC -c"));
    REFUSED(open_path(in_scratch("g")), WRP_MALFORMED, "two modules have different kernels named 'k'");
}

TEST(versions, extents_are_unsigned_from_format_16) {
    wrp_bytes record = pooled_launch(0x80000001, WORDS(0, 1), "ka");
    REFUSED(open_path(echo_file(15, record)), WRP_MALFORMED, "extents[0] is 0x80000001, outside 0 to 2147483647");
    cr_assert_arr_eq(echoed(echo_file(16, record)), WORDS(0x80000001, 1, 1, 0, U64(0x100000002), U64(2)).data, 32);
}

TEST(versions, a_byte_that_only_wrpx_reads_means_nothing_in_warps_formats) {
    wrp_bytes record = pooled_launch(7, WORDS(0, 0x10001), "ka");
    cr_assert_arr_eq(echoed(echo_file(15, record)), WORDS(7, 1, 1, 0, U64(14), U64(2)).data, BOUNDS_SIZE);
}

static wrp_bytes sort_of_one_segment(uint32_t version, uint32_t start, uint32_t end) {
    wrp_bytes regions =
        WORDS(4, REGION(1, 16), 2, 1, 0, 0, REGION(2, 16), 0, 0, 0, 0, REGION(3, 4), start, REGION(4, 4), end);
    return of_version(version, WORDS(0, 0, 0, 0, 0, 0), regions,
                      WORDS(1, 11, 68, 1, 2, 3, 4, U64(0), U64(0), U64(0), U64(0), 2, 1, 1));
}

TEST(versions, from_format_16_a_segment_that_was_skipped_fails_the_launch) {
    OK(wrp_graph_launch(load_bytes(sort_of_one_segment(15, 2, 1)), NULL, &err));
    OK(wrp_graph_launch(load_bytes(sort_of_one_segment(15, 9, 9)), NULL, &err));
    OK(wrp_graph_launch(load_bytes(sort_of_one_segment(16, 2, 2)), NULL, &err));
    REFUSED(wrp_graph_launch(load_bytes(sort_of_one_segment(16, 9, 9)), NULL, &err), WRP_RUN_FAILED, "outside 0 to 2");
    wrp_graph *graph = load_bytes(sort_of_one_segment(20, 2, 1));
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUN_FAILED, "segment 0 runs backwards, from 2 to 1");
    OK(wrp_graph_save(graph, in_scratch("again"), NULL, &err));
    REFUSED(wrp_graph_launch(load(in_scratch("again")), NULL, &err), WRP_RUN_FAILED, "runs backwards");
}

/* Region 1 holds a null handle, another, and a plain number. */
static wrp_bytes with_slot(uint32_t version, wrp_bytes slot, wrp_bytes operations) {
    return of_version(version, JOIN(WORDS(0, 0, 0, 0, 0, 1), slot), WORDS(1, REGION(1, 24), U64(0), U64(0), U64(77)),
                      operations);
}

TEST(versions, from_format_18_a_handle_slot_has_a_count) {
    REFUSED(open_bytes(with_slot(16, WORDS(1, U64(0), U64(8)), WORDS(0))), WRP_MALFORMED, "handle 0x4d belongs to no");
    const struct {
        wrp_bytes slot;
        const char *words;
    } cases[] = {
        {WORDS(1, U64(0), U64(8), U64(3)), "handle 0x4d belongs to no object"},
        {WORDS(1, U64(0), U64(8), U64(4)), "it counts 4 handles, and region 1 has room for 3"},
        {WORDS(1, U64(0), U64(0), U64(2)), "it counts 2 handles, and region 1 has room for 1"},
        {WORDS(1, U64(17), U64(8), U64(1)), "it lies outside region 1"},
        {WORDS(2, U64(0), U64(8), U64(1)), "it lies outside region 2"},
        {WORDS(1, U64(0), U64(8), 1), "cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(with_slot(18, cases[i].slot, WORDS(0))), WRP_MALFORMED, cases[i].words);
    OK(open_bytes(with_slot(18, WORDS(1, U64(16), U64(8), U64(0)), WORDS(0))));

    /* The second has a sort of nothing that Warp would refuse, so it goes to a format with no counts. */
    wrp_bytes streams[] = {WORDS(0), WORDS(1, 11, 68, NONE, NONE, 1, 1, U64(0), U64(0), U64(24), U64(24), 0, 0, 1)};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        put_file(in_scratch("g.wrp"), with_slot(18, WORDS(1, U64(0), U64(8), U64(2)), streams[i]));
        EXITS(0, i ? "WRPX format 2" : "Warp 9.8.7 can load it, and no other release",
              "$WRP upgrade $T/g $T/new && $WRP diff $T/g $T/new");
    }
}

TEST(versions, each_is_known_or_refused_and_has_only_its_own_operations) {
    wrp_bytes nothing = WORDS(0, 0, 0, 0, 0, 0), region = WORDS(1, REGION(1, 4), 0);
    for (uint32_t version = 0; version < 24; version++) {
        bool known = memchr((uint8_t[]){3, 10, 13, 14, 15, 16, 18, 20}, (int)version, 8);
        wrp_status status = open_bytes(of_version(version, nothing, region, WORDS(0)));
        if (known) OK(status);
        if (!known) REFUSED(status, WRP_UNSUPPORTED, version > 20 ? "use a newer wrp" : "no release writes it");
    }
    wrp_bytes branch = WORDS(1, CONTROL(7, 1, 0, 0, 0, 0)), tile = WORDS(1, 10, 36, 1, 4, U64(0), U64(1), 5);
    REFUSED(open_bytes(of_version(3, nothing, region, branch)), WRP_UNSUPPORTED, "(if) is unknown to format 3");
    OK(open_bytes(of_version(10, nothing, region, branch)));
    REFUSED(open_bytes(of_version(10, nothing, region, tile)), WRP_UNSUPPORTED, "(memtile) is unknown to format 10");
    OK(open_bytes(of_version(13, nothing, region, tile)));
    REFUSED(open_bytes(of_version(18, nothing, region, WORDS(1, 22, 8))), WRP_UNSUPPORTED, "unknown to format 18");
}

TEST(versions, a_header_that_names_another_layout_than_the_metadata_is_refused) {
    static const uint32_t known[] = {3, 10, 13, 14, 15, 16, 18, 20};
    for (size_t a = 0; a < COUNT_OF(known); a++)
        for (size_t b = 0; b < COUNT_OF(known); b++) {
            wrp_bytes file = of_version(known[a], WORDS(0, 0, 0, 0, 0, 0), WORDS(0), WORDS(0));
            wrp_status status = open_bytes(patched(file, 4, WORDS(known[b])));
            if (a == b || (known[a] - 13 <= 2 && known[b] - 13 <= 2))
                OK(status);
            else
                REFUSED(status, WRP_MALFORMED, "was relabelled");
        }
}

static const char ptx[] = ".version 8.0\n.target sm_90\n.address_size 64\n";

/* Of a file in the scratch folder, by another program than ours. */
static wrp_bytes sha256_of(const char *name) {
    EXITS(0, "", "sha256sum <$T/%s >$T/sum", name);
    return JOIN(WORDS(64), {contents(in_scratch("sum")).data, 64});
}

TEST(versions, a_cuda_module_must_have_the_sha256_that_is_stated) {
    /* Around the sizes at which the digest's padding takes one more block. */
    static const int sizes[] = {55, 56, 63, 64, 119, 120, 1000};
    wrp_bytes front = JOIN(WORDS(90, 1, 0, 0, 0, 0), str("id"), str("m"), str("m.ptx"), WORDS(90));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        EXITS(0, "", "mkdir -p $T/g_modules && printf '%-*s' >$T/g_modules/m.ptx", sizes[i], ptx);
        wrp_bytes metadata = JOIN(front, sha256_of("g_modules/m.ptx"), str(""), str(""), zeros(18));
        put_file(in_scratch("g.wrp"), patched(of_version(18, metadata, WORDS(0), WORDS(0)), 24, WORDS(0, 90)));
        OK(open_path(in_scratch("g")));
        EXITS(0, "", "sed -i s/8.0/8.1/ $T/g_modules/m.ptx");
        REFUSED(open_path(in_scratch("g")), WRP_MALFORMED, "module 'm.ptx': it does not have the SHA-256");
    }
}

TEST(versions, a_cuda_modules_source_is_kept_for_warp_and_may_be_missing) {
    EXITS(0, "", "mkdir $T/g_modules && printf '%s' >$T/g_modules/m.ptx && echo the source >$T/g_modules/m.cu", ptx);
    wrp_bytes code_sha = sha256_of("g_modules/m.ptx");
    wrp_bytes options = {"\1\0abcdefghijklmnop", 18};
    wrp_bytes front = JOIN(WORDS(90, 1, 0, 0, 0, 0), str("id"), str("m"), str("m.ptx"), WORDS(90), code_sha);
    wrp_bytes file = of_version(20, JOIN(front, str("m.cu"), str("source sha"), options), WORDS(0), WORDS(0));
    put_file(in_scratch("g.wrp"), patched(file, 24, WORDS(0, 90)));
    EXITS(0, "the source", "$WRP upgrade $T/g $T/new && cat $T/new_modules/$(grep -aoE 'm_[0-9a-f]+.cu' $T/new.wrp)");
    wrp_bytes saved = contents(in_scratch("new.wrp")), kept = JOIN(str("source sha"), options);
    cr_assert(memmem(saved.data, saved.size, kept.data, kept.size));

    EXITS(0, "", "rm $T/g_modules/m.cu && $WRP upgrade $T/g $T/bare");
    saved = contents(in_scratch("bare.wrp"));
    kept = JOIN(code_sha, str(""), str(""), {"\1\1abc", 5});
    cr_assert(memmem(saved.data, saved.size, kept.data, kept.size));

    file = of_version(20, JOIN(front, str("../g.wrp"), str("source sha"), options), WORDS(0), WORDS(0));
    put_file(in_scratch("g.wrp"), patched(file, 24, WORDS(0, 90)));
    REFUSED(open_path(in_scratch("g")), WRP_MALFORMED, "its source '../g.wrp': that is not the name of a file inside");
}

/* Kernel "k" is listed for module "a" as the first symbol, which the module defines, as it does the other. */
static const char *with_two_symbols(bool on_cuda, const char *other, wrp_bytes records, uint32_t record_count) {
    const char *listed = on_cuda ? "k_0000000a_cuda_kernel_forward" : "k_0000000a_cpu_forward";
    uint32_t arch = on_cuda ? 90 : 0;
    EXITS(0, "",
          "mkdir -p $T/g_modules && printf '%s.visible .entry %s()\n{\n}\n.visible .entry %s()\n{\n}\n' "
          ">$T/g_modules/m.ptx",
          ptx, listed, other);
    EXITS(0, "", "echo 'void %s(void) {} void %s(void) {}' | cc -xc -c - -o $T/g_modules/m.o", listed, other);
    wrp_bytes module = JOIN(str("name"), str(on_cuda ? "m.ptx" : "m.o"), WORDS(arch));
    wrp_bytes metadata = JOIN(WORDS(arch, 2, 1, 0, 0, 0), str("a"), module, str("b"), module, str("k"), str("a"),
                              str(listed), str(""), WORDS(0, 0, 1));
    wrp_bytes file = of_version(3, metadata, WORDS(0), JOIN(WORDS(record_count), records));
    put_file(in_scratch("g.wrp"), patched(file, 24, WORDS(!on_cuda, arch)));
    return in_scratch("g.wrp");
}

static wrp_bytes launch_record(wrp_bytes arguments) {
    wrp_bytes launch = flat_launch(arguments);
    return JOIN(WORDS(1, (uint32_t)launch.size + 8), launch);
}

TEST(versions, a_launch_that_may_be_of_another_kernel_with_its_key_is_warned_of_and_one_that_must_be_is_refused) {
    static const char validate[] = "$WRP validate --strict %s", doubt[] = "If the program used another";
    wrp_bytes one = launch_record(flat_value("abcd")), wider = launch_record(flat_value("abcdefgh"));
    wrp_bytes longer = launch_record(JOIN(flat_value("abcd"), flat_value("abcd")));
    for (int cuda = 0; cuda < 2; cuda++) {
        const char *namesake = cuda ? "k_0000000b_cuda_kernel_forward" : "k_0000000b_cpu_forward";
        const char *stranger = cuda ? "k_2_0000000b_cuda_kernel_forward" : "k_2_0000000b_cpu_forward";
        EXITS(0, "", validate, with_two_symbols(cuda, stranger, JOIN(one, one), 2));
        EXITS(0, "", validate, with_two_symbols(cuda, namesake, one, 1));
        EXITS(1, doubt, validate, with_two_symbols(cuda, namesake, JOIN(one, one), 2));
        EXITS(1, doubt, validate, with_two_symbols(cuda, namesake, patched(one, 69, (wrp_bytes){"b", 1}), 1));
        REFUSED(open_path(with_two_symbols(cuda, namesake, JOIN(one, wider), 2)), WRP_MALFORMED, "other parameters");
        REFUSED(open_path(with_two_symbols(cuda, namesake, JOIN(one, longer), 2)), WRP_MALFORMED, "other parameters");
    }
}
