/* wrp diff, on files built from the format's tables and on real captures. */
#include "conformance/unit/wire.h"

#include <jansson.h>

#define MEMCPY(dst, src, size) 4, 40, dst, src, U64(0), U64(0), U64(size)
#define MESH(positions, indices, handle) 3, 1, 1 << 16, positions, indices, 0, U64(handle)
#define SLOT(region, first, step) region, U64(first), U64(step)
#define TRIANGLE(id, height) REGION(id, 36), 0, 0, 0, 0x3f800000, 0, 0, 0, height, 0
#define CORNERS(id) REGION(id, 12), 0, 1, 2
/* A binding that no operation is given draws a warning. */
#define ONLY_USING(region) WORDS(1, MEMSET(region, 0, 0, 0))
#define NO_METADATA WORDS(15, 0, 0, 0, 0, 0, 0)

static void put_pair(wrp_bytes a, wrp_bytes b) {
    put_file(in_scratch("a.wrp"), a);
    put_file(in_scratch("b.wrp"), b);
}

static void same(wrp_bytes a, wrp_bytes b) {
    put_pair(a, b);
    EXITS(0, "\nthe same\n", "$WRP diff $T/a $T/b.wrp && $WRP diff $T/b $T/a");
}

/* `report` is all that follows the two paths. */
static void differ(wrp_bytes a, wrp_bytes b, const char *report) {
    put_pair(a, b);
    finished found = shell("$WRP diff $T/a $T/b");
    cr_assert_eq(found.status, 1, "%s", found.output);
    cr_assert_str_eq(strstr(found.output, "/b\n") + 3, report, "%s", found.output);
    EXITS(1, "difference", "$WRP diff $T/b $T/a");
}

static wrp_bytes flipped(wrp_bytes file, size_t at, unsigned bit) {
    return patched(file, at, (wrp_bytes){&(uint8_t){(uint8_t)(((const uint8_t *)file.data)[at] ^ 1U << bit)}, 1});
}

static uint32_t random_below(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 33) % bound);
}

TEST(diff, tells_a_refused_file_from_a_mistake) {
    put_pair(small_file(WORDS(0)), small_file(WORDS(1, 77, 8)));
    EXITS(0, "Usage: wrp diff", "$WRP diff --help");
    EXITS(2, "two files", "$WRP diff $T/a");
    EXITS(2, "two files", "$WRP diff $T/a $T/a $T/a");
    EXITS(2, "nowhere", "$WRP diff $T/a nowhere");
    EXITS(2, "unknown opcode 77", "$WRP diff nowhere $T/b");
    EXITS(1, "unknown opcode 77", "$WRP diff $T/b $T/b");
    EXITS(1, "\"same\": false", "$WRP diff --json $T/b $T/b");
    EXITS(1, "\"cause\": \"unsupported\"", "$WRP diff --json $T/a $T/b");
}

TEST(diff, finds_each_corpus_case_equal_only_to_itself_without_a_compiler) {
    EXITS(0, "",
          "export WRP_CC=false WRP_CACHE_DIR=$T/cache; last=" CORPUS "while_loop/graph; for file in " CORPUS
          "*/graph.wrp; do $WRP diff $file $file || exit 1; $WRP diff $last $file; test $? = 1 || exit 1; "
          "last=$file; done; ! test -e $T/cache");
}

/* Saving changes every address and handle, and the modules' file names. */
TEST(diff, finds_a_warp_capture_equal_to_its_saved_copy) {
    static const char *const cases[] = {"mesh_handles", "struct_nested_arrays", "tape_backward", "if_in_while"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *original = pool_format(&memory, CORPUS "%s/graph.wrp", cases[i]);
        OK(wrp_graph_save(load(original), in_scratch("copy"), NULL, &err));
        EXITS(0, "the same", "! cmp %s $T/copy.wrp && $WRP diff %s $T/copy", original, original);
    }
}

TEST(diff, notes_the_format_and_compares_the_device) {
    wrp_bytes file = small_file(ONLY_USING(1));
    same(file, patched(file, 4, WORDS(13)));
    same(file, patched(file, 0, JOIN({"WRPX", 4}, WORDS(1))));
    EXITS(0, "note: A is WRP1 format 15, and B is WRPX format 1\n", "$WRP diff $T/a $T/b");
    differ(file, patched(patched(file, 24, WORDS(0, 90)), 164, WORDS(90)),
           "header:\n  arch: 0 -> 90\n  device: cpu -> cuda\n1 difference\n");
}

TEST(diff, ignores_the_ids_and_order_of_regions_and_bindings) {
    same(wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 2, 0, 0), str("x"), WORDS(1), str("y"), WORDS(2)),
                     WORDS(5, REGION(1, 4), 10, REGION(2, 4), 20, REGION(3, 4), 30, REGION(4, 4), 40, REGION(5, 4), 50),
                     WORDS(2, MEMCPY(3, 1, 4), MEMCPY(2, 3, 4))),
         wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 2, 0, 0), str("y"), WORDS(1), str("x"), WORDS(9)),
                     WORDS(5, REGION(4, 4), 50, REGION(2, 4), 30, REGION(9, 4), 10, REGION(1, 4), 20, REGION(7, 4), 40),
                     WORDS(2, MEMCPY(2, 9, 4), MEMCPY(1, 2, 4))));
}

TEST(diff, tells_one_region_from_two_that_look_alike) {
    wrp_bytes regions = WORDS(2, REGION(1, 4), 0, REGION(2, 4), 0);
    differ(wrp_file_of(NO_METADATA, regions, WORDS(3, MEMSET(1, 0, 1, 4), MEMSET(1, 0, 2, 4), MEMSET(1, 0, 3, 4))),
           wrp_file_of(NO_METADATA, regions, WORDS(3, MEMSET(1, 0, 1, 4), MEMSET(1, 0, 2, 4), MEMSET(2, 0, 3, 4))),
           "operations[2] memset:\n  dst.region: r1 -> r2\n1 difference\n");
    wrp_bytes names = JOIN(WORDS(15, 0, 0, 0, 2, 0, 0), str("x"), WORDS(1), str("x\033"));
    put_pair(wrp_file_of(JOIN(names, WORDS(1)), regions, WORDS(0)),
             wrp_file_of(JOIN(names, WORDS(2)), regions, WORDS(0)));
    EXITS(1, ":\n  region: r1 'x'", "$WRP diff $T/a $T/b");
    EXITS(1, "r2 'x\\x1b'", "$WRP diff $T/a $T/b");
}

TEST(diff, compares_the_size_and_contents_of_regions) {
    wrp_bytes named = JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("x"), WORDS(1));
    wrp_bytes zeros = wrp_file_of(named, WORDS(1, REGION(1, 4), 0), ONLY_USING(1));
    differ(zeros, wrp_file_of(named, WORDS(1, SIZE_ONLY_REGION(1, 4)), ONLY_USING(1)),
           "region r1 'x':\n  size_only: no -> yes\n1 difference\n");
    differ(zeros, wrp_file_of(named, WORDS(1, REGION(1, 8), 0, 0), ONLY_USING(1)),
           "region r1 'x':\n  size: 4 -> 8\n1 difference\n");
    differ(zeros, wrp_file_of(named, WORDS(2, REGION(1, 4), 0, REGION(2, 4), 0), ONLY_USING(1)),
           "region r2: only in B\n1 difference\n");
    wrp_bytes large =
        wrp_file_of(named, JOIN(WORDS(1, REGION(1, 200000)), {pool_take(&memory, 200000, 1), 200000}), ONLY_USING(1));
    size_t start = section_offset(large, 1) + 28;
    differ(large, flipped(flipped(large, start + 199997, 0), start + 199999, 7),
           "region r1 'x':\n  contents: 2 of 200000 bytes differ, from byte 199997: 000000 -> 010080\n1 difference\n");
}

/* Two meshes, and region 5, named "h", that holds these three words. */
static wrp_bytes mesh_file(wrp_bytes meshes, wrp_bytes slots, uint64_t first, uint64_t second, uint64_t third) {
    return wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 2, (uint32_t)slots.size / 20), str("h"), WORDS(5), meshes, slots),
                       WORDS(5, TRIANGLE(1, 0x3f800000), CORNERS(2), TRIANGLE(3, 0x40000000), CORNERS(4), REGION(5, 24),
                             U64(first), U64(second), U64(third)),
                       ONLY_USING(5));
}

TEST(diff, follows_stored_handles_to_their_meshes) {
    wrp_bytes meshes = WORDS(MESH(1, 2, 0x7000), MESH(3, 4, 0x8000)), slots = WORDS(SLOT(5, 0, 16));
    wrp_bytes file = mesh_file(meshes, slots, 0x7000, 0x7000, 0x8000);
    same(file, mesh_file(WORDS(MESH(3, 4, 0x7000), MESH(1, 2, 0x9000)),
                         WORDS(SLOT(5, 16, 0), SLOT(5, 0, 0), SLOT(5, 16, 8)), 0x9000, 0x7000, 0x7000));
    EXITS(0, "note: the objects are listed in another order", "$WRP diff $T/a $T/b");
    differ(file, mesh_file(meshes, slots, 0x7000, 0x7000, 0x7000),
           "region r5 'h':\n  handle at byte 16: object1 -> object0\n1 difference\n");
    differ(file, mesh_file(meshes, slots, 0x7000, 0x8000, 0x8000),
           "region r5 'h':\n  contents: 1 of 24 bytes differ, from byte 9: 700000000000000000000000000000 -> "
           "800000000000000000000000000000\n1 difference\n");
    differ(mesh_file(meshes, slots, 0x7000, 0, 0), mesh_file(meshes, slots, 0, 0, 0x7000),
           "region r5 'h':\n  handle at byte 0: object0 -> null\n  handle at byte 16: null -> object0\n1 difference\n");
    differ(mesh_file(meshes, slots, 0, 0, 0), mesh_file(meshes, WORDS(SLOT(5, 0, 8)), 0, 0, 0),
           "region r5 'h':\n  handle at byte 8: no slot -> null\n1 difference\n");
    put_pair(file, mesh_file(meshes, slots, 0x8000, 0x7000, 0x7000));
    EXITS(1, "region r1 (in B: r3):\n  contents", "$WRP diff $T/a $T/b");

    size_t options_at = section_offset(file, 0) + 28 + 9 + 8;
    differ(file, patched(file, options_at, WORDS(4 << 16 | 1)),
           "object object0:\n  leaf_size: 1 -> 4\n  winding: no -> yes\n1 difference\n");
    put_pair(file, patched(file, options_at, WORDS(1 << 16 | 1 << 8)));
    EXITS(1, "builder: 0 -> 1", "$WRP diff $T/a $T/b");
}

TEST(diff, masks_a_handle_that_lies_across_two_reads) {
    wrp_bytes files[2];
    for (uint64_t side = 0; side < 2; side++) {
        uint64_t handle = UINT64_C(0x1111111111111111) << side;
        files[side] = wrp_file_of(WORDS(15, 0, 0, 0, 0, 2, 1, MESH(1, 2, side ? 1 : handle),
                                        MESH(1, 2, side ? handle : 1), SLOT(3, 65535, 0)),
                                  JOIN(WORDS(3, TRIANGLE(1, 0), CORNERS(2), REGION(3, 65547)),
                                       {pool_take(&memory, 65535, 1), 65535}, WORDS(U64(handle), 0)),
                                  WORDS(0));
    }
    same(files[0], files[1]);
    put_pair(files[0], flipped(files[1], section_offset(files[1], 2) - 4, 0));
    EXITS(1, "1 of 65547 bytes differ, from byte 65543", "$WRP diff $T/a $T/b");
}

TEST(diff, a_file_reads_as_it_loads_but_with_numbers_for_handles) {
    wrp_bytes bytes =
        mesh_file(WORDS(MESH(1, 2, 0x7000), MESH(3, 4, 0x8000)), WORDS(SLOT(5, 0, 16)), 0x8000, 0x8000, 0x7000);
    wrp_file *file;
    uint64_t words[3];
    uint8_t part[10] = {0};
    OK(wrp_file_open(&WRP_SIZED(wrp_file_desc, .bytes = bytes), &file, &err));
    OK(wrp_file_read(file, 5, 0, words, sizeof words, &err));
    cr_assert(words[0] == 2 && words[1] == 0x8000 && words[2] == 1);
    OK(wrp_file_read(file, 5, 1, part, 9, &err));
    cr_assert_arr_eq(part, "\0\0\0\0\0\0\0\0\x80", sizeof part);
    OK(wrp_file_read(file, 5, 24, NULL, 0, &err));
    REFUSED(wrp_file_read(file, 5, 17, words, 8, &err), WRP_INVALID_ARGUMENT, "do not fit");
    REFUSED(wrp_file_read(file, UINT64_C(1) << 32 | 5, 0, words, 8, &err), WRP_NOT_FOUND, "no region");
    cr_assert_null(wrp_file_module_code(file, 0).data);
    wrp_file_release(file);
}

/* Its launch, of kernel "k", has one argument of 16 bytes, with a pointer at 0, and an adjoint of 8. */
static wrp_bytes launch_file(const char *id, const char *file_name, const char *symbol) {
    return wrp_file_of(JOIN(WORDS(15, 0, 1, 1, 0, 0, 0), str(id), str(id), str(file_name), WORDS(0), str("k"), str(id),
                            str(symbol), str("add_from_cpu_backward"), WORDS(0, 0, 1)),
                       WORDS(1, REGION(1, 4), 0),
                       JOIN(WORDS(1, 1, 162, 1, 0, 0, 0, 1, U64(1), U64(1), 0, 0, 0, 0, 0, 1 | 1 << 16, 1, 1, 24),
                            {"k", 1}, {id, 1}, WORDS(1 | 1 << 16, 0, 16, 8, 2, 16, 8, 8), WORDS(0, 1, U64(0), 1, 0),
                            WORDS(U64(0x5000), 7, 0, 9, 0)));
}

/* Like Warp's, its kernels declare no parameters for a launch to contradict. */
static void put_modules(void) {
    EXITS(0, "",
          "mkdir $T/a_modules && cd $T && ln -s a_modules b_modules && printf 'void %%s(void) {}\\n' "
          "add_cpu_forward gather_cpu_forward add_from_cpu_backward | cc -fPIC -c -x c - -o a_modules/m.o");
}

TEST(diff, compares_a_module_by_its_code_and_a_kernel_by_its_symbols) {
    put_modules();
    EXITS(0, "", "cd $T/a_modules && cp m.o n.o && cp m.o m.bin && cp m.o longer.o && echo >>longer.o");
    wrp_bytes file = launch_file("m", "m.o", "add_cpu_forward");
    same(file, launch_file("n", "n.o", "add_cpu_forward"));
    differ(file, launch_file("m", "m.o", "gather_cpu_forward"),
           "kernel 'k':\n  forward: add_cpu_forward -> gather_cpu_forward\n1 difference\n");
    differ(file, launch_file("m", "m.bin", "add_cpu_forward"),
           "note: B has a warning: module 'm.bin' has a name that does not end in .o, which Warp does not support\n"
           "module 'm':\n  file_extension: .o -> .bin\n1 difference\n");
    wrp_bytes code = contents(in_scratch("a_modules/m.o"));
    differ(file, launch_file("m", "longer.o", "add_cpu_forward"),
           pool_format(&memory, "module 'm':\n  size: %zu -> %zu\n1 difference\n", code.size, code.size + 1));
    put_file(in_scratch("a_modules/n.o"), flipped(code, 70, 0));
    put_pair(file, launch_file("m", "n.o", "add_cpu_forward"));
    EXITS(1, pool_format(&memory, "code: 1 of %zu bytes differ, from byte 70", code.size), "$WRP diff $T/a $T/b");
}

TEST(diff, overlooks_only_those_bytes_of_a_launch_that_nothing_reads) {
    /* The extents past the rank, two gaps, each entry's number, the patch's gap, and the bytes under the patch. */
    static const size_t unread[][2] = {{12, 24}, {62, 64}, {70, 72}, {82, 84}, {98, 100}, {131, 138}, {138, 146}};
    put_modules();
    wrp_bytes file = launch_file("m", "m.o", "add_cpu_forward");
    size_t record_at = section_offset(file, 2) + 4;
    for (size_t at = 0; record_at + at < file.size; at++) {
        bool matters = true;
        for (size_t i = 0; i < COUNT_OF(unread); i++) matters &= at < unread[i][0] || at >= unread[i][1];
        put_pair(file, flipped(file, record_at + at, 0));
        cr_assert_eq(shell("$WRP diff $T/a $T/b").status, matters, "byte %zu", at);
    }
    differ(file, flipped(flipped(file, record_at + 122, 2), record_at + 154, 1),
           "operations[0] launch 'k':\n  adjoints[0].value: 0900000000000000 -> 0b00000000000000\n"
           "  arguments[0].relocations[0].offset: 0 -> 4\n1 difference\n");
}

TEST(diff, looks_into_bodies) {
    wrp_bytes loop = WORDS(1, CONTROL(8, 1, 104, 1, 0, 0));
    wrp_bytes file = small_file(JOIN(loop, WORDS(CONTROL(7, 1, 32, 1, 32, 1), MEMSET(1, 0, 1, 4), MEMSET(1, 0, 2, 4))));
    differ(file, small_file(JOIN(loop, WORDS(CONTROL(7, 1, 32, 1, 32, 1), MEMSET(1, 0, 1, 4), MEMSET(1, 0, 3, 4)))),
           "operations[0].body[0].else[0] memset:\n  value: 2 -> 3\n1 difference\n");
    differ(file, small_file(JOIN(loop, WORDS(CONTROL(7, 1, 64, 2, 0, 0), MEMSET(1, 0, 1, 4), MEMSET(1, 0, 2, 4)))),
           "operations[0].body[0].then[1] memset: only in B\noperations[0].body[0].else[0] memset: only in A\n"
           "2 differences\n");
    differ(small_file(WORDS(1, CONTROL(7, 1, 32, 1, 0, 0), MEMSET(1, 0, 1, 4))),
           small_file(WORDS(2, CONTROL(7, 1, 32, 1, 0, 0), MEMSET(1, 0, 2, 4), CONTROL(7, 1, 32, 1, 0, 0),
                            MEMSET(1, 0, 1, 4))),
           "operations[0] if: only in B\n1 difference\n");
    differ(small_file(WORDS(1, CONTROL(7, 1, 0, 0, 0, 0))), small_file(WORDS(1, CONTROL(8, 1, 0, 0, 0, 0))),
           "operations[0] if: only in A\noperations[0] while: only in B\n2 differences\n");
}

TEST(diff, minds_the_order_of_operations) {
    put_pair(small_file(WORDS(2, MEMSET(1, 0, 1, 4), MEMSET(1, 0, 2, 4))),
             small_file(WORDS(2, MEMSET(1, 0, 2, 4), MEMSET(1, 0, 1, 4))));
    EXITS(1, "\n2 differences", "$WRP diff $T/a $T/b");
}

typedef struct copy_list {
    LIST(uint32_t) words;
    uint32_t count;
} copy_list;

static void add_copy(copy_list *list, uint32_t dst, uint32_t src, uint32_t size) {
    const uint32_t record[] = {MEMCPY(dst, src, size)};
    for (size_t i = 0; i < COUNT_OF(record); i++) *APPEND(&memory, list->words) = record[i];
    list->count++;
}

/* Over regions that have no names and look alike, so only their use tells them apart. */
static wrp_bytes file_of_copies(const copy_list *list, uint32_t region_count) {
    wrp_bytes regions = WORDS(region_count);
    for (uint32_t id = 1; id <= region_count; id++) regions = JOIN(regions, WORDS(REGION(id, 8), 0, 0));
    return wrp_file_of(NO_METADATA, regions, JOIN(WORDS(list->count), {list->words.items, 4 * list->words.count}));
}

TEST(diff, reports_an_edit_among_like_operations_as_itself) {
    copy_list plain = {0}, edited = {0};
    for (uint32_t i = 0; i < 1000; i++) {
        add_copy(&plain, 1 + i % 2, 2 - i % 2, 4);
        if (i == 300) add_copy(&edited, 1, 2, 2);
        add_copy(&edited, 2 - i % 2, 1 + i % 2, i == 700 ? 8 : 4);
    }
    differ(file_of_copies(&plain, 2), file_of_copies(&edited, 2),
           "operations[300] memcpy: only in B\noperations[700] memcpy (in B: operations[701] memcpy):\n"
           "  size: 4 -> 8\n2 differences\n");

    plain = edited = (copy_list){0};
    for (uint32_t i = 1; i < 100; i++) {
        add_copy(&plain, i + 1, i, 4);
        if (i == 40) add_copy(&edited, 1, i + 1, 4);
        add_copy(&edited, i + 2, i + 1, 4);
    }
    differ(file_of_copies(&plain, 100), file_of_copies(&edited, 101),
           "region r1: only in B\noperations[39] memcpy: only in B\n2 differences\n");
}

TEST(diff, keeps_in_step_through_many_edits_and_bounds_its_report) {
    copy_list plain = {0}, edited = {0};
    uint64_t seed = 1;
    int edits = 0;
    for (uint32_t i = 0; i < 100000; i++) {
        uint32_t dst = random_below(&seed, 4), src = 4 + random_below(&seed, 4);
        add_copy(&plain, 1 + dst, 1 + src, 4);
        for (int k = 0; i == 20000 && k < 3000; k++, edits++) add_copy(&edited, 8, 1, 1);
        if (i % 200 == 150 || (i >= 70000 && i < 71000))
            edits++;
        else
            add_copy(&edited, 8 - dst, 8 - src, 4);
    }
    put_pair(file_of_copies(&plain, 8), file_of_copies(&edited, 8));
    EXITS(1, pool_format(&memory, "\n%d differences, of which %d not listed", edits, edits - 20),
          "$WRP diff $T/a $T/b");
    EXITS(1, pool_format(&memory, "/b\n%d differences", edits), "$WRP diff --limit 0 $T/a $T/b");
}

TEST(diff, lists_a_few_warnings_of_each_file) {
    wrp_bytes metadata = WORDS(15, 0, 0, 0, 5, 0, 0);
    for (int i = 0; i < 5; i++) metadata = JOIN(metadata, str(pool_format(&memory, "x%d", i)), WORDS(1));
    put_file(in_scratch("a.wrp"), wrp_file_of(metadata, WORDS(1, REGION(1, 4), 0), WORDS(0)));
    EXITS(0, "note: A has a warning: binding 'x2' is unused", "$WRP diff $T/a $T/a");
    EXITS(0, "saved\nnote: A has more warnings; wrp validate lists them\nnote: B has a warning: binding 'x0'",
          "$WRP diff $T/a $T/a");
    cr_assert_null(strstr(shell("$WRP diff $T/a $T/a").output, "'x3'"));
}

TEST(diff, prints_json) {
    wrp_bytes file = small_file(WORDS(1, MEMSET(1, 0, 1, 4)));
    put_pair(file, flipped(small_file(WORDS(2, MEMCPY(1, 1, 0), MEMCPY(1, 1, 0))), section_offset(file, 2) - 1, 4));
    finished ended = shell("$WRP diff --json --limit 1 $T/a $T/b");
    json_t *got = json_loads(ended.output, 0, NULL);
    json_t *wanted =
        json_pack("{ss ss sb s[{ss ss ss s[{ss ss ss si si si}] si} {ss ss sn s[] si}] si s[] s[]}", "a",
                  in_scratch("a"), "b", in_scratch("b"), "same", false, "differences", "kind", "region", "a", "r1 'x'",
                  "b", "r1 'x'", "fields", "field", "contents", "a", "00", "b", "10", "first_byte", 15,
                  "differing_bytes", 1, "compared_bytes", 16, "more_fields", 0, "kind", "operation", "a",
                  "operations[0] memset", "b", "fields", "more_fields", 0, "more_differences", 2, "notes", "errors");
    cr_assert(ended.status == 1 && json_equal(got, wanted), "%s", ended.output);
    json_decref(got);
    json_decref(wanted);
}

/* Whatever it calls the same must still give Warp's answers. */
static void sweep(const char *name, uint64_t seed) {
    EXITS(0, "", "cp -r " CORPUS "%s $T/case", name);
    wrp_bytes file = contents(in_scratch("case/graph.wrp"));
    int equal = 0, unequal = 0;
    for (int round = 0; round < 150; round++) {
        /* Most of a file is the contents of regions, so the other sections get equal shares. */
        size_t section = random_below(&seed, 3), start = section ? section_offset(file, section) : 0;
        size_t at = start + random_below(&seed, (section < 2 ? section_offset(file, section + 1) : file.size) - start);
        put_file(in_scratch("case/graph.wrp"), flipped(file, at, random_below(&seed, 8)));
        finished ended = shell("$WRP diff " CORPUS "%s/graph $T/case/graph", name);
        bool differs = strstr(ended.output, " difference"), refused = strncmp(ended.output, "wrp: ", 5) == 0;
        cr_assert_eq(ended.status, differs || refused, "byte %zu: %s", at, ended.output);
        if (!ended.status) cr_assert_eq(shell("$WRP verify $T/case").status, 0, "byte %zu matters", at);
        equal += !ended.status;
        unequal += differs;
    }
    cr_assert(equal >= 5 && unequal >= 20, "%d the same, %d different", equal, unequal);
}

TEST(diff, sweep_of_meshes) {
    sweep("mesh_handles", 1);
}

TEST(diff, sweep_of_backward_launches) {
    sweep("tape_backward", 2);
}

TEST(diff, sweep_of_bodies) {
    sweep("if_in_while", 3);
}

TEST(diff, sweep_of_sparse_operations) {
    sweep("bsr_transpose_padded", 4);
}
