/* Copies, fills, inline writes and allocations. */
#include "common.h"

static wrp_view letters(wrp_case *t, const char *name, const char *text) {
    size_t size = __builtin_strlen(text);
    return wrp_case_values(t, wrp_case_input(t, name, WRP_U8, (int64_t)size), text, size);
}

WRP_WORKLOAD(copy_at_offsets) {
    wrp_view from = letters(t, "from", "abcdefgh"), to = letters(t, "to", "..........");
    wrp_case_copy(t, part(to, 5, 3), part(from, 2, 3));
    wrp_case_copy(t, part(to, 0, 2), part(to, 6, 2));
    wrp_case_copy(t, part(to, 1, 4), part(to, 1, 4));
    wrp_case_expect(t, 0, to, "de...cde..", 10);
}

WRP_WORKLOAD(copy_awkward_lengths) {
    static const int64_t lengths[] = {1, 2, 3, 7, 15, 17, 31, 33, 63, 65, 255, 4097, 65537, 300001};
    wrp_view from = wrp_case_input(t, "from", WRP_U8, 300020), to = wrp_case_output(t, "to", WRP_U8, 380000);
    for (int64_t i = 0, at = 1; i < 14; at += lengths[i++] + 1)
        wrp_case_copy(t, part(to, at, lengths[i]), part(from, i, lengths[i]));
}

WRP_WORKLOAD(byte_fill) {
    wrp_view text = letters(t, "text", "........"), large = wrp_case_input(t, "large", WRP_F32, 5000);
    wrp_case_fill_byte(t, part(text, 2, 3), 'x');
    wrp_case_fill_byte(t, part(large, 7, 4000), 0xc7);
    wrp_case_fill_byte(t, part(large, 1001, 13), 0);
    wrp_case_expect(t, 0, text, "..xxx...", 8);
}

WRP_WORKLOAD(pattern_fill) {
    wrp_view text = letters(t, "text", "........"), points = wrp_case_output(t, "points", WRP_F32, 3 * 20011LL + 2);
    wrp_case_fill(t, part(text, 1, 6), "ab", 2);
    wrp_case_fill(t, part(points, 1, 3 * 20011LL), (float[]){1.5F, -2.5F, 3.25F}, 3 * sizeof(float));
    wrp_case_expect(t, 0, text, ".ababab.", 8);
    WRP_EXPECT(t, 0, part(points, 3 * 20011LL - 3, 4), float, 3.25F, 1.5F, -2.5F, 3.25F);
}

WRP_WORKLOAD(patterns_of_many_sizes) {
    static const int64_t sizes[] = {1, 2, 3, 5, 8, 12, 64, 100, 3969, 20000};
    uint8_t pattern[20000];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = (uint8_t)wrp_case_random(t);
    wrp_view out = wrp_case_output(t, "out", WRP_U8, 200000);
    for (int64_t i = 0, at = 3; i < 10; at += 7 * sizes[i++] + 1)
        wrp_case_fill(t, part(out, at, (i % 3 ? 7 : 5) * sizes[i]), pattern, (size_t)sizes[i]);
}

/* A device stores as much at once as the address and the pattern allow. */
WRP_WORKLOAD(every_alignment) {
    static const int64_t offsets[] = {0, 1, 4, 16}, sizes[] = {1, 2, 4, 6, 12, 16, 20, 33, 48, 64, 80};
    uint8_t pattern[80];
    for (size_t i = 0; i < sizeof pattern; i++) pattern[i] = (uint8_t)wrp_case_random(t);
    wrp_view from = wrp_case_input(t, "from", WRP_U8, 200), out = wrp_case_output(t, "out", WRP_U8, 60 * 512LL);
    for (int64_t i = 0; i < 44; i++)
        wrp_case_fill(t, part(out, 512 * i + offsets[i % 4], 5 * sizes[i / 4]), pattern, (size_t)sizes[i / 4]);
    for (int64_t i = 0; i < 16; i++)
        wrp_case_copy(t, part(out, 512 * (44 + i) + offsets[i % 4], 171), part(from, offsets[i / 4], 171));
}

/* A device may keep a long pattern in one place, which the first fill has yet to read when the second is issued. */
WRP_WORKLOAD(two_long_patterns_in_a_row) {
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 200);
    for (int32_t i = 0; i < 2; i++) wrp_case_fill(t, part(out, 100LL * i, 100), (int32_t[50]){i + 1}, 200);
}

WRP_WORKLOAD(inline_write) {
    wrp_view text = letters(t, "text", "........"), x = wrp_case_state(t, "x", WRP_F32, 3000),
             y = wrp_case_state(t, "y", WRP_F32, 3000);
    float values[2999];
    for (int i = 0; i < 2999; i++) values[i] = (float)i;
    wrp_case_write(t, part(text, 3, 4), "wxyz", 4);
    wrp_case_write(t, part(x, 1, 2999), values, sizeof values);
    WRP_RUN(t, blend, (3000), 1.0F, x, y);
    WRP_RUN(t, blend, (3000), 1.0F, y, x);
    wrp_case_expect(t, 0, text, "...wxyz.", 8);
}

WRP_WORKLOAD(empty_operands) {
    wrp_view none = wrp_case_input(t, "none", WRP_F32, 0), x = wrp_case_input(t, "x", WRP_F32, 1);
    wrp_view y = wrp_case_state(t, "y", WRP_F32, 1);
    wrp_case_copy(t, none, part(x, 1, 0));
    wrp_case_fill_byte(t, part(y, 0, 0), 1);
    wrp_case_fill(t, none, "abcd", 4);
    wrp_case_write(t, part(y, 1, 0), "", 0);
    wrp_case_release(t, wrp_case_alloc(t, "nothing", WRP_F32, 0, 0));
    WRP_RUN(t, blend, (1), 1.0F, x, y);
}

WRP_WORKLOAD(no_operations) {
    wrp_case_options(t, WRP_CASE_IDLE);
    wrp_case_input(t, "x", WRP_F32, 4);
    wrp_case_state(t, "y", WRP_I64, 4);
}

/* It is added to, so it must be zero again at each launch. */
WRP_WORKLOAD(allocation_is_zeroed) {
    wrp_view x = WRP_VALUES(t, wrp_case_input(t, "x", WRP_F32, 2), float, 1, 2, 3, 4),
             y = wrp_case_output(t, "y", WRP_F32, 2);
    wrp_view sum = wrp_case_alloc(t, "sum", WRP_F32, 2, 0);
    WRP_RUN(t, blend, (2), 1.0F, x, sum);
    wrp_case_copy(t, y, sum);
    wrp_case_bind(t, "sum", sum);
    WRP_EXPECT(t, 1, y, float, 3, 4);
}

/* An allocator would give each the address of the one before, had the graph not kept that. */
WRP_WORKLOAD(temporaries_released_early) {
    static const char *const names[] = {"first", "second", "third", "fourth"};
    wrp_view previous = wrp_case_input(t, "x", WRP_F32, 25), y = wrp_case_state(t, "y", WRP_F32, 25);
    for (int i = 0; i < 4; i++) {
        wrp_view next = wrp_case_alloc(t, names[i], WRP_F32, 25, WRP_ALLOC_UNINITIALIZED);
        WRP_RUN(t, scale, (25), 1.25F, previous, next);
        if (i) wrp_case_release(t, previous);
        previous = next;
    }
    WRP_RUN(t, blend, (25), 1.0F, previous, y);
    wrp_case_release(t, previous);
}

/* Each round fills fewer slots than the last, and then all are added up. */
WRP_KERNEL(fill_front, 1, (wrp_array, count), (wrp_array, slots)) {
    if (tid[0] < I32(count, 0)) I32(slots, tid[0]) = tid[0] + 1;
}

WRP_KERNEL(add_up, 1, (wrp_array, slots), (wrp_array, total)) {
    WRP_ATOMIC_ADD(I32(total, 0), I32(slots, tid[0]));
}

WRP_WORKLOAD(no_stale_slots) {
    wrp_view count = WRP_VALUES(t, wrp_case_input(t, "count", WRP_I32, 1), int32_t, 8, 4, 1, 0);
    wrp_view total = wrp_case_output(t, "total", WRP_I32, 1), slots = wrp_case_alloc(t, "slots", WRP_I32, 8, 0);
    wrp_case_fill_byte(t, total, 0);
    WRP_RUN(t, fill_front, (8), count, slots);
    WRP_RUN(t, add_up, (8), slots, total);
    WRP_EXPECT(t, 1, total, int32_t, 10);
}
