#include "conformance/unit/wire.h"

#include "oracle/support/npy.h"

static wrp_bytes npy(int version, const char *header, wrp_bytes data) {
    uint32_t size = (uint32_t)strlen(header);
    return JOIN({"\x93NUMPY", 6}, {(uint8_t[]){(uint8_t)version, 0}, 2}, {&size, version == 1 ? 2 : 4}, {header, size},
                data);
}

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

TEST(npy, anything_else_is_refused_with_the_cause) {
    const struct {
        wrp_bytes file;
        const char *words;
    } cases[] = {
        {{"1,2,3\n4,5,6\n", 12}, "not a NumPy"},
        {npy(4, "{}", WORDS(0)), "version is 4"},
        {{"\x93NUMPY\1\0\xff\0{", 11}, "cut short"},
        {npy(1, "{'descr': '<i4'}", WORDS(0)), "lacks"},
        {npy(1, "{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", WORDS(0)), "Python objects"},
        {npy(1, "{'descr': '<U1', 'fortran_order': False, 'shape': (1,), }", WORDS(0)), "not a kind of number"},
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
