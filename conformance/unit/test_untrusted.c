/* Files that are hostile, or met with an accident on their way. */
#include "conformance/unit/wire.h"

#include <elf.h>
#include <sys/resource.h>

#define MODULE "wp___main___e269f24.cpu028516a6.o"
#define SYMBOL "launch_simple__locals__blend_bcf791ed_cpu_forward"
#define ADDRESS(at, offset) at, 1, U64(offset), 1, 0
#define NOWHERE(at) at, NONE, U64(0), 3, 0
#define ARRAY(rank, a, b, a_stride, b_stride) \
    U64(0), U64(0), a, b, 0, 0, (uint32_t)(a_stride), (uint32_t)(b_stride), 0, 0, rank, 0

/* One launch with one argument, and a region of 16 bytes. */
static wrp_bytes launch_file(const char *module, const char *symbol, wrp_bytes value, wrp_bytes patches) {
    uint32_t count = (uint32_t)patches.size / 24, size = (uint32_t)value.size;
    wrp_bytes metadata = JOIN(WORDS(15, 0, 1, 1, 0, 0, 0), str("m"), str("m"), str(module), WORDS(0), str("k"),
                              str("m"), str(symbol), str(""), WORDS(0, 0, 1));
    return wrp_file_of(metadata, WORDS(1, SIZE_ONLY_REGION(1, 16)),
                       JOIN(WORDS(1, 1, 98 + 24 * count + size, 1, 0, 0, 0, 1, U64(1), U64(1), 0, 0, 0, 0, 0x101,
                                  0x10001, 1, count, size),
                            {"km", 2}, WORDS(1 | count << 16, 0, size, 8), patches, value));
}

static wrp_status open_with_module(wrp_bytes bytes, const char **warning) {
    wrp_named_bytes module = {"m.o", contents(CORPUS "launch_simple/graph_modules/" MODULE)};
    wrp_file *file;
    wrp_status status =
        wrp_file_open(&WRP_SIZED(wrp_file_desc, .bytes = bytes, .modules = &module, .module_count = 1), &file, &err);
    *warning = pool_format(&memory, "%s", file && wrp_file_warning_count(file) ? wrp_file_warning(file, 0) : "");
    wrp_file_release(file);
    return status;
}

static wrp_status open_launch(wrp_bytes value, wrp_bytes patches, const char **warning) {
    return open_with_module(launch_file("m.o", SYMBOL, value, patches), warning);
}

TEST(untrusted, an_array_must_stay_inside_its_region) {
    wrp_bytes at_0 = WORDS(ADDRESS(0, 0), NOWHERE(8)), at_12 = WORDS(ADDRESS(0, 12), NOWHERE(8));
    wrp_bytes indexed = WORDS(ADDRESS(0, 0), NOWHERE(8), ADDRESS(56, 4), NOWHERE(64), NOWHERE(72), NOWHERE(80));
    const struct {
        wrp_bytes value, patches;
        const char *refusal;
    } cases[] = {
        {WORDS(ARRAY(1, 4, 0, 4, 0)), at_0, NULL},
        {WORDS(ARRAY(1, 5, 0, 4, 0)), at_0, "argument 0: the array at its offset 0: its elements overrun region 1"},
        {WORDS(ARRAY(1, 16, 0, 1, 0)), at_0, NULL},
        {WORDS(ARRAY(1, 17, 0, 1, 0)), at_0, "which has 16 bytes: one starts at offset 0 + 16"},
        {WORDS(ARRAY(1, 4, 0, -4, 0)), at_12, NULL},
        {WORDS(ARRAY(1, 5, 0, -4, 0)), at_12, "one starts at offset 12 - 16"},
        {WORDS(ARRAY(2, 2, 2, 8, 4)), at_0, NULL},
        {WORDS(ARRAY(2, 2, 3, 8, 4)), at_0, "overrun"},
        {WORDS(ARRAY(2, 2, 2, 4, -4)), at_12, "overrun"},
        {WORDS(ARRAY(2, INT32_MAX, INT32_MAX, 0, 0)), at_12, NULL},
        {WORDS(ARRAY(2, INT32_MAX, INT32_MAX, INT32_MIN, INT32_MAX)), at_0, "overrun"},
        {WORDS(ARRAY(2, 0, 99, 4, 4)), WORDS(ADDRESS(0, 16), NOWHERE(8)), NULL},
        {WORDS(ARRAY(2, 2, 0, 8, 4)), WORDS(ADDRESS(0, 8), NOWHERE(8)), NULL},
        /* Two null handles and ten numbers. */
        {WORDS(U64(0), U64(0), 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), WORDS(NOWHERE(0), NOWHERE(8)), NULL},
        {WORDS(ARRAY(2, 2, 2, 8, 4), 0, 0, 0, 0, 0, 0, 0, 0, 3, 2, 0, 0), indexed, NULL},
        {WORDS(ARRAY(2, 2, 2, 8, 4), 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 0, 0), indexed, "axis 1 has no index list"},
        {WORDS(ARRAY(1, 1, 0, 4, 0)), WORDS(ADDRESS(0, 16), NOWHERE(8)), "overrun"},
        {WORDS(ARRAY(0, 5, 0, 4, 0)), at_0, "overrun"},
        {WORDS(ARRAY(5, 1, 0, 4, 0)), at_0, "its rank is 5"},
        {WORDS(ARRAY(1, NONE, 0, 4, 0)), at_0, "extent 0 is -1"},
        {WORDS(ARRAY(1, 4, 0, 4, 0)), WORDS(ADDRESS(8, 4), ADDRESS(0, 0)), "its gradients overrun"},
        {WORDS(U64(0), ARRAY(1, 5, 0, 4, 0)), WORDS(NOWHERE(0), ADDRESS(8, 0), NOWHERE(16)),
         "the array at its offset 8"},
        {WORDS(ARRAY(1, 4, 0, 4, 0), 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0), indexed, NULL},
        {WORDS(ARRAY(1, 4, 0, 4, 0), 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0), indexed, "an index list needs 16 bytes"},
        /* Not an indexed array with a list for its third axis, but two arrays around two null handles. */
        {WORDS(ARRAY(1, 4, 0, 4, 0), 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 16, 0, 0, 0, 1, 0, 3, 0),
         WORDS(ADDRESS(0, 0), NOWHERE(8), NOWHERE(56), NOWHERE(64), ADDRESS(72, 0), NOWHERE(80)), NULL},
        {WORDS(ARRAY(1, 4, 0, 4, 0)), WORDS(ADDRESS(0, 0), NOWHERE(7)), "the relocations at 0 and 7 overlap"},
    };
    const char *warning;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REFUSED(open_launch(cases[i].value, cases[i].patches, &warning), cases[i].refusal ? WRP_MALFORMED : WRP_OK,
                cases[i].refusal);
        cr_assert_str_eq(warning, "", "case %zu", i);
    }
    OK(open_launch(WORDS(ARRAY(1, 4, 0, 4, 0)), WORDS(NOWHERE(0), NOWHERE(8)), &warning));
    CONTAINS(warning, "an array has elements and no memory");
    OK(open_launch(WORDS(ARRAY(2, 99, 0, 4, 4)), at_0, &warning));
    CONTAINS(warning, "its other axes overrun");
}

/* The adjoint follows an argument of 104 zero bytes. */
static wrp_status open_backward(wrp_bytes adjoint, wrp_bytes patches) {
    uint32_t count = (uint32_t)patches.size / 24, size = (uint32_t)adjoint.size;
    wrp_bytes metadata = JOIN(WORDS(15, 0, 1, 1, 0, 0, 0), str("m"), str("m"), str("m.o"), WORDS(0), str("k"), str("m"),
                              str(SYMBOL), str(SYMBOL), WORDS(0, 0, 1));
    wrp_bytes record = JOIN(WORDS(1, 218 + 24 * count + size, 1, 0, 0, 0, 1, U64(1), U64(1), 0, 0, 0, 0, 0x100, 0x10001,
                                  1, count, 104 + size),
                            {"km", 2}, WORDS(1, 0, 104, 8, 2 | count << 16, 104, size, 8), patches,
                            {pool_take(&memory, 104, 1), 104}, adjoint);
    return open_with_module(wrp_file_of(metadata, WORDS(1, SIZE_ONLY_REGION(1, 16)), JOIN(WORDS(1), record)),
                            &(const char *){NULL});
}

TEST(untrusted, padding_cannot_complete_an_array_in_a_short_adjoint) {
    wrp_bytes pointers = WORDS(ADDRESS(0, 0), NOWHERE(8));
    OK(open_backward(WORDS(ARRAY(1, 4, 0, 4, 0)), pointers));
    OK(open_backward(WORDS(1), (wrp_bytes){0}));
    REFUSED(open_backward(WORDS(U64(0), U64(0), 99, 0, 0, 0, 4), pointers), WRP_MALFORMED, "adjoint 0: it is shorter");
    REFUSED(open_backward(WORDS(ARRAY(1, 0, 0, 0, 0)), WORDS(ADDRESS(8, 0), NOWHERE(16))), WRP_MALFORMED,
            "is not one array");
    REFUSED(open_backward((wrp_bytes){pool_take(&memory, 105, 1), 105}, pointers), WRP_MALFORMED,
            "larger than its argument");
}

static wrp_status load_launch(const char *module, const char *symbol) {
    wrp_graph *graph;
    put_file(in_scratch("g.wrp"), launch_file(module, symbol, WORDS(0), (wrp_bytes){0}));
    wrp_status status = wrp_graph_load(device, in_scratch("g"), &graph, &err);
    wrp_graph_release(graph);
    return status;
}

TEST(untrusted, a_module_is_a_file_in_its_folder_of_the_kind_that_it_claims) {
    reopen_device((wrp_device_options){.cache_dir = in_scratch("cache"), .compiler = "must-not-be-reached"});
    EXITS(0, "",
          "mkdir -p $T/g_modules/folder.o && cp " CORPUS "launch_simple/graph_modules/" MODULE
          " $T/m.o && cd $T/g_modules && "
          "cp ../m.o m.o && cp m.o m.so && head -c 900 m.o >cut.o && : >empty.o && mkfifo pipe.o && ln -s /dev/zero "
          "zero.o && "
          "echo 'INPUT(-lc)' >script.o && echo 'version https://git-lfs.github.com/spec/v1' >lfs.o && ar qc archive.o "
          "m.o");
    const char *const cases[][2] = {{"../m.o", "inside the modules folder"},
                                    {in_scratch("m.o"), "inside the modules folder"},
                                    {"..\\m.o", "inside the modules folder"},
                                    {"..", "inside the modules folder"},
                                    {".", "inside the modules folder"},
                                    {"", "inside the modules folder"},
                                    {pool_format(&memory, "%0254d.o", 0), "inside the modules folder"},
                                    {"folder.o", "not a regular file"},
                                    {"pipe.o", "not a regular file"},
                                    {"zero.o", "not a regular file"},
                                    {"absent.o", "copy all of that folder"},
                                    {"empty.o", "it is empty"},
                                    {"cut.o", "cut short"},
                                    {"lfs.o", "a Git LFS pointer"},
                                    {"script.o", "not an ELF object"},
                                    {"archive.o", "not an ELF object"},
                                    {"m.so", "its name says otherwise"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REFUSED(load_launch(cases[i][0], SYMBOL), WRP_MALFORMED, cases[i][1]);
        CONTAINS(err.message, "at byte 188");
    }
    REFUSED(load_launch("m.o", SYMBOL), WRP_UNAVAILABLE, "must-not-be-reached");
}

TEST(untrusted, no_name_reaches_a_shell_or_the_linker) {
    static const char *const names[] = {"$(touch hit);`touch hit`.o", "-Wl,--version.o", "@options.o", "a b\n'\".o"};
    wrp_bytes code = contents(CORPUS "launch_simple/graph_modules/" MODULE);
    EXITS(0, "", "mkdir $T/g_modules");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        reopen_device((wrp_device_options){.cache_dir = pool_format(&memory, "%s/cache%zu", scratch, i)});
        put_file(pool_format(&memory, "%s/g_modules/%s", scratch, names[i]), code);
        OK(load_launch(names[i], SYMBOL));
    }
    cr_assert_not(file_exists("hit"));
}

TEST(untrusted, a_kernel_is_never_found_in_the_c_library) {
    EXITS(0, "",
          "mkdir $T/g_modules && cd $T/g_modules && echo 'int puts(const char *); int table[4]; "
          "void k(void) { puts(\"\"); } __attribute__((section(\".gone\"))) void getpid(void) {}' | cc -w -fPIC -c -x "
          "c - -o m.o");
    OK(load_launch("m.o", "k"));
    REFUSED(load_launch("m.o", "puts"), WRP_MALFORMED, "kernel 0 at byte 209: module 'm.o' does not define the symbol");
    REFUSED(load_launch("m.o", "abort"), WRP_MALFORMED, "does not define the symbol 'abort'");
    REFUSED(load_launch("m.o", "table"), WRP_MALFORMED, "does not define the symbol 'table'");
    /* The object defines it, and the linker is told to keep it to itself. */
    EXITS(0, "",
          "cd $T && echo '{ local: getpid; };' >map && echo 'exec cc \"$@\" -Wl,--version-script='$T/map >hide && "
          "sed -i '1i #!/bin/sh' hide && chmod +x hide");
    reopen_device((wrp_device_options){.cache_dir = in_scratch("other cache"), .compiler = in_scratch("hide")});
    REFUSED(load_launch("m.o", "getpid"), WRP_MALFORMED, "does not export the symbol 'getpid'");
}

TEST(untrusted, a_launch_must_fit_a_kernel_that_declares_its_parameters) {
    EXITS(0, "", "mkdir $T/g_modules && cp %s $T/g_modules/m.o", compile_kernels("basic", "-fPIC -c"));
    REFUSED(load_launch("m.o", "add_cpu_forward"), WRP_MALFORMED, "it takes 2 arguments, not 1");
}

TEST(untrusted, accidents_have_their_own_words) {
    const char *const cases[][2] = {
        {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "a Git LFS pointer"},
        {"\n\n<!DOCTYPE html>", "a web page"},
        {"PK\3\4", "an archive"},
        {"\x93NUMPY", "a NumPy array"},
        {"WRP", "cut short at byte 3, inside its header, as by a download"},
        {"", "the file is empty"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes((wrp_bytes){cases[i][0], strlen(cases[i][0])}), WRP_MALFORMED, cases[i][1]);
    REFUSED(open_bytes(WORDS(0, 0, 0)), WRP_MALFORMED, "an unfinished download");
}

/* As a download leaves it that had its room set aside. From within the last record on, only a checksum could tell. */
TEST(untrusted, a_tail_of_zeros_is_refused) {
    wrp_bytes plain = small_file(WORDS(1, MEMSET(1, 0, 0, 4)));
    const wrp_bytes files[] = {plain, sealed(plain, WORDS(1, 1, ARRAY_TYPE(0, 0, 0, 0, 0, 0, 0)), NULL, 0)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t from = 0; from < files[i].size - (i ? 1 : 24); from++) {
            wrp_bytes zeros = {pool_take(&memory, files[i].size, 1), files[i].size - from};
            if (open_bytes(patched(files[i], from, zeros)) == WRP_OK)
                cr_assert_fail("file %zu, from byte %zu", i, from);
        }
    }
    REFUSED(open_bytes(patched(files[1], 8, WORDS(0, 0))), WRP_MALFORMED, "the metadata section is missing");
    REFUSED(open_bytes(patched(plain, 128, WORDS(7))), WRP_MALFORMED, "the operations section is missing");
}

TEST(untrusted, work_that_would_be_dropped_is_a_warning) {
    put_file(in_scratch("long.wrp"), small_file(WORDS(1, 5, 64, 1, 0, U64(0), U64(4), MEMSET(1, 0, 0, 4))));
    EXITS(1, "the last 32 bytes of its record are ignored", "$WRP validate --strict $T/long");
    wrp_bytes file = contents(CORPUS "launch_simple/graph.wrp");
    put_file(in_scratch("graph.wrp"), patched(file, section_offset(file, 2) + 32, WORDS(0)));
    EXITS(1, "it has no threads", "cp -r " CORPUS "launch_simple/graph_modules $T && $WRP validate --strict $T/graph");
}

TEST(untrusted, a_message_keeps_its_place_and_cause_and_cannot_steer_a_terminal) {
    REFUSED(load_launch("\033]0;\xc2\x9b\xe2\x80\x8f\xc3\xa9\177", SYMBOL), WRP_MALFORMED,
            "'\\x1b]0;\\x9b\\u200f\xc3\xa9\\x7f'");
    wrp_bytes file = launch_file("m.o", SYMBOL, WORDS(0), (wrp_bytes){0});
    REFUSED(open_bytes(patched(file, section_offset(file, 2) + 84, (wrp_bytes){"\x9b", 1})), WRP_MALFORMED,
            "kernel '\\x9b'");
    REFUSED(load_launch(memset(pool_take(&memory, 251, 1), '\1', 250), SYMBOL), WRP_MALFORMED,
            "at byte 188, module '\\x01");
    CONTAINS(err.message, "or recapture");
}

static wrp_status open_within(wrp_bytes file, wrp_limits limits) {
    wrp_file *opened;
    limits.struct_size = sizeof limits;
    long before = heap.allocations;
    wrp_status status = wrp_file_open(
        &WRP_SIZED(wrp_file_desc, .bytes = file, .limits = &limits, .allocator = &counting_allocator), &opened, &err);
    if (status != WRP_OK) cr_assert_lt(heap.allocations - before, 20, "the refusal is not immediate");
    wrp_file_release(opened);
    return status;
}

static wrp_bytes repeated(wrp_bytes part, size_t count) {
    uint8_t *all = pool_take(&memory, count, part.size);
    for (size_t i = 0; i < count; i++) memcpy(all + i * part.size, part.data, part.size);
    return (wrp_bytes){all, count * part.size};
}

TEST(untrusted, limits_are_above_real_needs_and_refuse_at_once) {
    wrp_bytes million = small_file(JOIN(WORDS(1000000), repeated(WORDS(MEMSET(1, 0, 0, 4)), 1000000)));
    OK(open_within(million, (wrp_limits){0}));
    REFUSED(open_within(million, (wrp_limits){.operations = 999999}), WRP_OVER_LIMIT,
            "1000000 records at byte 241: too many operations; the limit operations is 999999");
    REFUSED(open_within(million, (wrp_limits){.region_bytes = 15}), WRP_OVER_LIMIT, "the limit region_bytes is 15");

    wrp_bytes slot = WORDS(15, 0, 0, 0, 0, 0, 1, 1, U64(0), U64(8)),
              large = WORDS(1, SIZE_ONLY_REGION(1, UINT64_C(64) << 30));
    OK(open_within(wrp_file_of(WORDS(15, 0, 0, 0, 0, 0, 0), large, WORDS(0)), (wrp_limits){0}));
    REFUSED(open_within(wrp_file_of(slot, large, WORDS(0)), (wrp_limits){0}), WRP_OVER_LIMIT,
            "handle slot at byte 188: too many stored handles");
    wrp_bytes fills =
        wrp_file_of(slot, WORDS(1, SIZE_ONLY_REGION(1, 80)), JOIN(WORDS(3), repeated(WORDS(MEMSET(1, 0, 0, 80)), 3)));
    OK(open_within(fills, (wrp_limits){.handles = 30}));
    REFUSED(open_within(fills, (wrp_limits){.handles = 29}), WRP_OVER_LIMIT,
            "op 2 (memset) at byte 304: too many handles are");

    wrp_graph *graph;
    size_t module_size = contents(CORPUS "launch_simple/graph_modules/" MODULE).size;
    reopen_with_limits((wrp_limits){.module_bytes = module_size - 1});
    REFUSED(wrp_graph_load(device, CORPUS "launch_simple/graph", &graph, &err), WRP_OVER_LIMIT,
            "the limit module_bytes");
    reopen_with_limits((wrp_limits){.module_bytes = module_size});
    load(CORPUS "launch_simple/graph");
}

/* Two segments need 16 bytes. */
TEST(untrusted, scratch_counts_against_the_limit) {
    wrp_bytes sort = WORDS(11, 68, 1, 1, 1, 1, U64(0), U64(0), U64(0), U64(0), 1, 2, 1);
    wrp_bytes file = small_file(JOIN(WORDS(2), sort, sort));
    OK(open_within(file, (wrp_limits){.region_bytes = 32}));
    REFUSED(open_within(file, (wrp_limits){.region_bytes = 31}), WRP_OVER_LIMIT, "its scratch");
}

TEST(untrusted, loading_does_not_touch_large_regions_that_have_no_contents) {
    enum {
        SIZE = 512 << 20
    };
    wrp_bytes file = wrp_file_of(WORDS(15, 0, 0, 0, 0, 0, 0), WORDS(1, SIZE_ONLY_REGION(1, SIZE)), WORDS(0));
    wrp_device *plain;
    wrp_graph *graph;
    struct rusage before, after;
    uint64_t last = 1;
    OK(wrp_device_open(NULL, &plain, &err));
    getrusage(RUSAGE_SELF, &before);
    OK(wrp_graph_load_from(plain, &WRP_SIZED(wrp_file_desc, .bytes = file), &graph, &err));
    getrusage(RUSAGE_SELF, &after);
    cr_assert_lt(after.ru_maxrss - before.ru_maxrss, SIZE / 1024 / 4);
    OK(wrp_graph_read(graph, 1, SIZE - sizeof last, &last, sizeof last, &err));
    cr_assert_eq(last, 0);
    wrp_graph_release(graph);
    wrp_device_release(plain);
}

/* Mesh i has i + 1 triangles, and the 8th triangle has the vertex 2. */
TEST(untrusted, meshes_that_share_indices_are_each_held_to_their_own) {
    wrp_bytes indices = patched(repeated(WORDS(0), 30), 7 * 12 + 4, WORDS(2));
    for (uint32_t small = 0; small < 10; small++) {
        wrp_bytes metadata = WORDS(15, 0, 0, 0, 0, 10, 0);
        for (uint32_t i = 10; i--;)
            metadata = JOIN(metadata, WORDS(i == small ? 2 : 3, i + 1, 1 << 16, 1, 2, 0, U64(i + 1)));
        wrp_bytes file =
            wrp_file_of(metadata, JOIN(WORDS(2, SIZE_ONLY_REGION(1, 36), REGION(2, 120)), indices), WORDS(0));
        REFUSED(open_bytes(file), small < 7 ? WRP_OK : WRP_MALFORMED, small < 7 ? NULL : "indices[22] is 2");
    }
}

TEST(untrusted, an_object_cannot_make_its_reader_go_over_the_same_bytes_without_end) {
    wrp_bytes code = contents(CORPUS "launch_simple/graph_modules/" MODULE);
    Elf64_Ehdr header;
    memcpy(&header, code.data, sizeof header);
    Elf64_Shdr all = {.sh_type = SHT_RELA, .sh_size = code.size};
    EXITS(0, "", "mkdir $T/g_modules");
    put_file(in_scratch("g_modules/m.o"), patched(code, header.e_shoff, (wrp_bytes){&all, sizeof all}));
    REFUSED(load_launch("m.o", SYMBOL), WRP_MALFORMED, "its sections overlap");
}
