#include "conformance/unit/npy_files.h"

#include "oracle/support/npy.h"

static void expect_data(wrp_bytes file, wrp_bytes wanted) {
    npy_array array;
    const char *refusal = npy_decode(&memory, file, &array);
    cr_assert_null(refusal, "%s", refusal);
    cr_assert_eq(array.data.size, wanted.size);
    cr_assert_arr_eq(array.data.data, wanted.data, wanted.size);
}

TEST(npy, every_form_that_numpy_saves_gives_the_same_bytes) {
    wrp_bytes plain = WORDS(1, 2, 3, 4, 5, 6);
    for (int version = 1; version <= 3; version++)
        expect_data(npy(version, "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }  \n", plain), plain);
    expect_data(npy(1, "{'descr': '<i4', 'fortran_order': True, 'shape': (2, 3), }", WORDS(1, 4, 2, 5, 3, 6)), plain);
    expect_data(npy(1, "{'descr': '>i4', 'fortran_order': False, 'shape': (2L,), }", WORDS(1 << 24, 2 << 24)),
                WORDS(1, 2));
    expect_data(npy(1, "{'descr': '>c8', 'fortran_order': False, 'shape': (), }", WORDS(1 << 24, 2 << 24)),
                WORDS(1, 2));
    expect_data(npy(1, "{'descr': '<f8', 'fortran_order': False, 'shape': (0, 3), }", (wrp_bytes){"", 0}),
                (wrp_bytes){"", 0});
    expect_data(
        npy(1, "{'descr': [('shape', '<i4'), ('v', '<f4', (2,))], 'fortran_order': False, 'shape': (2,), }", plain),
        plain);
}

TEST(npy, a_type_from_python_2_is_kept_as_a_plain_string) {
    npy_array array;
    cr_assert_null(
        npy_decode(&memory, npy(1, "{u'descr': u'>i4', 'fortran_order': False, 'shape': ()}", WORDS(0)), &array));
    cr_assert_str_eq(array.descr, "'<i4'");
}

TEST(npy, fortran_order_reverses_all_axes) {
    expect_data(
        npy(1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2), }", (wrp_bytes){"agciekbhdjfl", 12}),
        (wrp_bytes){"abcdefghijkl", 12});
}

TEST(npy, each_number_of_a_record_is_made_little_endian_and_its_padding_kept) {
    const char *descr =
        "[(('title', 'it\\'s >\xcf\x80]'), '>u2'), ('', '|V2'), (u\"'|O'\", [('x', '<i2'), ('y', '>f2', "
        "(1L, 2L))], (2,)), ('none', '>f8', (0,))]";
    wrp_bytes file = array_of(descr, "(2,)", (wrp_bytes){"ba..cdfehgijlknmBA,;CDFEHGIJLKNM", 32});
    expect_data(file, (wrp_bytes){"ab..cdefghijklmnAB,;CDEFGHIJKLMN", 32});
    npy_array array;
    cr_assert_null(npy_decode(&memory, file, &array));
    cr_assert_str_eq(array.descr,
                     "[(('title', 'it\\'s >\xcf\x80]'), '<u2'), ('', '|V2'), (u\"'|O'\", [('x', '<i2'), ('y', "
                     "'<f2', (1L, 2L))], (2,)), ('none', '<f8', (0,))]");
}

TEST(npy, types_get_their_names) {
    static const struct {
        const char *descr, *name;
        wrp_type type;
    } cases[] = {{"'|b1'", "bool", WRP_BOOL},        {"'|i1'", "int8", WRP_I8},         {"'>u8'", "uint64", WRP_U64},
                 {"'<f2'", "float16", WRP_F16},      {"'<c16'", "complex128", WRP_F64}, {"'<f16'", "float128", WRP_U8},
                 {"'<V2'", "2-byte records", WRP_U8}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        npy_array array;
        cr_assert_null(npy_decode(&memory, array_of(cases[i].descr, "(0,)", (wrp_bytes){"", 0}), &array));
        cr_assert_str_eq(npy_type_text(&memory, &array), cases[i].name);
        cr_assert_eq(array.type, cases[i].type, "%s", cases[i].name);
    }
}

TEST(npy, a_cut_at_any_length_is_called_one) {
    wrp_bytes file = array_of("[('a', '>i4'), ('b', '<f4')]", "(2,)", WORDS(1, 2, 3, 4));
    for (size_t size = 1; size < file.size; size++) {
        npy_array array;
        const char *refusal = npy_decode(&memory, (wrp_bytes){file.data, size}, &array);
        cr_assert(refusal && strstr(refusal, "cut short"), "at %zu bytes", size);
    }
}

TEST(npy, a_header_that_ends_anywhere_or_nests_without_end_is_refused) {
    const char *header = "{'descr': [(('t', 'a\\''), '>i4', (1,))], 'fortran_order': True, 'shape': (1L,), }";
    npy_array array;
    expect_data(npy(1, header, WORDS(1 << 24)), WORDS(1));
    for (size_t size = 0; size < strlen(header); size++)
        cr_assert(npy_decode(&memory, npy(1, pool_copy(&memory, header, size), WORDS(0)), &array), "at %zu", size);
    pool_text deep;
    FILE *text = text_open(&deep);
    for (int depth = 0; depth < 100000; depth++) fputs("[('a', ", text);
    CONTAINS(npy_decode(&memory, array_of(text_close(&memory, &deep), "()", WORDS(0)), &array), "nest over 32");
}

TEST(npy, anything_else_is_refused_with_the_cause) {
    const struct {
        wrp_bytes file;
        const char *words;
    } cases[] = {
        {{"1,2,3\n4,5,6\n", 12}, "not a NumPy"},
        {npy(4, "{}", WORDS(0)), "version is 4.0"},
        {{"\x93NUMPY\1\0\xff\0{", 11}, "cut short"},
        {npy(1, "{'descr': '<i4'}", WORDS(0)), "lacks"},
        {npy(1, "{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", WORDS(0)), "Python objects"},
        {{"", 0}, "empty"},
        {{"PK\3\4\x2d\0\0\0", 8}, "numpy.savez"},
        {{"version https://git-lfs.github.com/spec/v1\noid sha256:", 54}, "Git LFS pointer"},
        {array_of("'<U1'", "(1,)", WORDS(0)), "strings"},
        {array_of("'|S4'", "(1,)", WORDS(0)), "strings"},
        {array_of("'<M8[ns]'", "(1,)", WORDS(0, 0)), "dates"},
        {array_of("'>m8'", "(1,)", WORDS(0, 0)), "durations"},
        {array_of("[('a', '<i4'), ('b', [('c', '|O')])]", "(1,)", WORDS(0, 0, 0)), "Python objects"},
        {array_of("[('a', '<U1')]", "(1,)", WORDS(0)), "strings"},
        {array_of("'<i3'", "(4,)", WORDS(0, 0, 0)), "not a kind of number"},
        {array_of("''", "(1,)", WORDS(0)), "not a kind of number"},
        {array_of("'<i4'", "(1,)", WORDS(0, 0)), "bytes follow its data"},
        {array_of("[('a', '<i4'), ('b', '<i4')]", "(2,)", WORDS(0, 0)), "cut short"},
        {array_of("[('a', '<i4')]", "(2,)", WORDS(0, 0, 0, 0)), "bytes follow its data"},
        {array_of("[('a', '<i4', (4611686018427387905,))]", "(1,)", WORDS(0)), "overflows"},
        {array_of("'<i4'", "(1 1)", WORDS(0)), "is not ')'"},
        {array_of("'<i4', 'descr': '<f4'", "(1,)", WORDS(0)), "more than one"},
        {npy(1, "{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }", WORDS(0)),
         "needs 8 bytes of data, and it has 4"},
        {npy(1, "{'descr': '<i4', 'fortran_order': False, 'shape': (-1,), }", WORDS(0)), "shape is damaged"},
        {npy(1, "{'descr': '<i4', 'fortran_order': False, 'shape': (4611686018427387905,), }", WORDS(0)), "overflows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        npy_array array;
        const char *refusal = npy_decode(&memory, cases[i].file, &array);
        cr_assert_not_null(refusal, "case %zu", i);
        CONTAINS(refusal, cases[i].words);
    }
}
