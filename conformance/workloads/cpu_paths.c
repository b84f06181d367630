/* Each way in which the CPU does an array operation, at each width of vector, alone and with helper threads. The sizes
 * lie on both sides of the points at which the engine changes its method. */
#include "numbers.h"

#define EACH(item, list) \
    for (const __typeof__(*(list)) *(item) = (list); (item) < (list) + sizeof(list) / sizeof *(list); (item)++)

static void scans(wrp_case *t) {
    static const int64_t counts[] = {1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 1000};
    wrp_view terms = awkward_input(t, "terms", WRP_I32, 1001, 8);
    EACH (count, counts) {
        wrp_view own = awkward_input(t, numbered("in place", *count).text, WRP_I32, *count, 8);
        wrp_view totals = wrp_case_output(t, numbered("totals", *count).text, WRP_I32, *count);
        WRP_CALL(t, scan, .dst = own, .src = own, .flags = *count % 2 ? 0 : WRP_SCAN_INCLUSIVE);
        WRP_CALL(t, scan, .dst = totals, .src = part(terms, 1, *count), .flags = *count % 2 ? WRP_SCAN_INCLUSIVE : 0);
    }
}

static void sort(wrp_case *t, wrp_view keys, wrp_type value_type, uint64_t low_bit, uint64_t high_bit, int64_t serial) {
    WRP_CALL(t, radix_sort, .keys = keys, .count = (uint64_t)keys.shape[0] / 2, .low_bit = low_bit,
             .high_bit = high_bit,
             .values = wrp_case_input(t, numbered("values", serial).text, value_type, keys.shape[0]));
}

static void sorts_in_the_cache(wrp_case *t) {
    static const int64_t counts[] = {6, 7, 16, 17, 48, 49, 127, 128, 129, 600, 2100};
    static const wrp_type types[] = {WRP_I32, WRP_F32, WRP_U64, WRP_F64};
    int64_t serial = 0;
    EACH (count, counts)
        EACH (type, types) {
            wrp_view keys = awkward_input(t, numbered("keys", ++serial).text, *type, 2 * *count, 8);
            uint64_t low_bit = serial % 3 ? 0 : 8 * (uint64_t)keys.strides[0] - 29;
            sort(t, keys, serial % 5 < 2 ? WRP_I64 : WRP_I32, low_bit, 0, serial);
        }
}

/* The last key alone differs, in the high half of its bits, and lies past the last whole vector. */
static void one_key_differs(wrp_case *t) {
    wrp_view keys = zeroed(t, wrp_case_input(t, "nearly equal", WRP_I64, 2 * 131LL));
    wrp_case_write(t, entry(keys, 130), &(int64_t){-(1LL << 40)}, sizeof(int64_t));
    sort(t, keys, WRP_I32, 0, 0, 0);
    WRP_EXPECT(t, 0, part(keys, 0, 2), int64_t, -(1LL << 40), 0);
}

static void vector_paths(wrp_case *t, uint64_t options) {
    wrp_case_options(t, options);
    scans(t);
    sorts_in_the_cache(t);
    one_key_differs(t);
}

WRP_WORKLOAD(vectors_of_128_bits) {
    vector_paths(t, WRP_CASE_VECTORS_128);
}

WRP_WORKLOAD(vectors_of_256_bits) {
    vector_paths(t, WRP_CASE_VECTORS_256);
}

WRP_WORKLOAD(vectors_of_512_bits) {
    vector_paths(t, WRP_CASE_VECTORS_512);
}

/* A segment starts every 61 pairs, so they overlap if they are longer than that. */
static void many_segments(wrp_case *t, int32_t length) {
    enum {
        SEGMENTS = 280,
        STEP = 61
    };
    const int64_t count = (SEGMENTS - 1) * STEP + length;
    int32_t offsets[2 * SEGMENTS];
    for (int32_t s = 0; s < SEGMENTS; s++) offsets[s] = s * STEP, offsets[SEGMENTS + s] = s * STEP + length;
    wrp_view bounds = wrp_case_table(t, "bounds", WRP_I32, 2LL * SEGMENTS);
    wrp_case_values(t, bounds, offsets, sizeof offsets);
    WRP_CALL(t, segmented_sort, .keys = awkward_input(t, "segments", WRP_F32, 2 * count, 50),
             .values = wrp_case_input(t, "riders", WRP_I32, 2 * count), .count = (uint64_t)count,
             .starts = part(bounds, 0, SEGMENTS), .ends = part(bounds, SEGMENTS, SEGMENTS));
}

/* An odd number of bytes, and of patterns, just large enough for three parts. The file is read in two. */
static void large_transfers(wrp_case *t) {
    const int64_t size = 3 * 1048579LL;
    wrp_view filled = wrp_case_output(t, "filled", WRP_U8, size + 2),
             tiled = wrp_case_output(t, "tiled", WRP_U8, size + 2), copied = wrp_case_output(t, "copied", WRP_U8, size);
    wrp_view source = wrp_case_range(t, wrp_case_table(t, "source", WRP_U64, 1 << 20), 0x1p63, 0x1p64);
    wrp_case_fill_byte(t, part(filled, 1, size), 9);
    wrp_case_fill(t, part(tiled, 1, size), "abc", 3);
    wrp_case_copy(t, copied, part(wrp_view_retype(source, WRP_U8, 1), 2, size));
    WRP_EXPECT(t, 0, part(filled, size - 1, 2), uint8_t, 9, 9);
    WRP_EXPECT(t, 0, part(tiled, size - 2, 3), uint8_t, 'a', 'b', 'c');
}

/* All but one key fall into one bucket, which is split again. */
static void shared_paths(wrp_case *t, uint64_t options) {
    wrp_case_options(t, options);
    wrp_view keys = wrp_case_range(t, wrp_case_input(t, "keys", WRP_I32, 2 * 33001LL), 0, 20000);
    wrp_case_write(t, entry(keys, 5), &(int32_t){-1}, sizeof(int32_t));
    sort(t, keys, WRP_I32, 0, 0, 0);
    many_segments(t, 61);
}

WRP_WORKLOAD(large_on_one_thread) {
    shared_paths(t, WRP_CASE_ONE_THREAD | WRP_CASE_VECTORS_128);
}

WRP_WORKLOAD(large_on_five_threads) {
    shared_paths(t, WRP_CASE_FIVE_THREADS);
}

/* It lasts long enough for the helpers to wake, were it shared out. */
WRP_WORKLOAD(overlapping_segments_on_five_threads) {
    wrp_case_options(t, WRP_CASE_FIVE_THREADS);
    many_segments(t, 900);
}

/* Each size of key and of value has loops of its own. There are pairs enough for three parts. */
WRP_WORKLOAD(wide_pairs_on_five_threads) {
    static const wrp_type types[][2] = {{WRP_F32, WRP_I64}, {WRP_F64, WRP_I32}, {WRP_I64, WRP_I64}};
    wrp_case_options(t, WRP_CASE_FIVE_THREADS);
    EACH (pair, types) {
        int64_t serial = pair - types;
        sort(t, awkward_input(t, numbered("keys", serial).text, (*pair)[0], 2 * 49157LL, 50), (*pair)[1], 0, 0, serial);
    }
}

WRP_WORKLOAD(transfers_on_five_threads) {
    wrp_case_options(t, WRP_CASE_FIVE_THREADS);
    large_transfers(t);
}
