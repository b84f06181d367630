/* Generated scans, sums, sorts and run lengths. */
#include "oracle/generate/builder.h"

enum {
    /* Up to this many terms, every backend adds floats in one order. */
    TERMS_IN_ORDER = 64
};

static wrp_view long_floats(builder *b, need wanted) {
    wrp_view block = own_input(b, "terms", wanted.type, wanted.count * wanted.lanes, -2, 2);
    uint64_t seed = choose_seed(b);
    return wrp_view_retype(chance(b, 20) ? give_awkward_values(b, block, seed, true) : block, wanted.type,
                           wanted.lanes);
}

static wrp_view long_totals(builder *b, need wanted) {
    return wrp_view_retype(own_output(b, "totals", wanted.type, wanted.count * wanted.lanes), wanted.type,
                           wanted.lanes);
}

static uint32_t choose_lanes(builder *b) {
    uint32_t few = 1 + rarely(b, 35, 5);
    return chance(b, 6) && !b->has_huge_sizes ? CHOOSE(b, uint32_t, 9, 16, 36, 65, 81) : few;
}

void build_scan(builder *b) {
    need wanted = {.type = CHOOSE(b, wrp_type, WRP_I32, WRP_I64, WRP_F32, WRP_F64)};
    wanted.lanes = choose_lanes(b);
    wanted.count = wanted.lanes > 6 ? choose_size(b, 70) : choose_length(b, 3000);
    uint64_t flags = chance(b, 50) ? WRP_SCAN_INCLUSIVE : 0;
    if (wanted.type == WRP_F32 || wanted.type == WRP_F64) wanted.memory = FLOATS;
    bool is_long = wanted.memory == FLOATS && wanted.count > TERMS_IN_ORDER;
    wrp_view src = is_long ? long_floats(b, wanted) : take_stepped(b, wanted, 0);
    wrp_view dst = is_long ? long_totals(b, wanted) : chance(b, 20) ? src : take_stepped(b, wanted, 0);
    WRP_CALL(b->t, scan, .dst = dst, .src = src, .flags = flags);
}

void build_reduce(builder *b) {
    need wanted = {.memory = FLOATS, .type = CHOOSE(b, wrp_type, WRP_F32, WRP_F64)};
    wanted.lanes = choose_lanes(b);
    wanted.count = wanted.lanes > 6 ? choose_size(b, 70) : choose_length(b, 3000);
    bool is_inner = chance(b, 40), is_long = wanted.count * (is_inner ? wanted.lanes : 1) > TERMS_IN_ORDER;
    wrp_reduce_desc call =
        WRP_SIZED(wrp_reduce_desc, .a = is_long ? long_floats(b, wanted) : take_stepped(b, wanted, 0));
    if (is_inner) call.b = is_long ? long_floats(b, wanted) : take_stepped(b, wanted, 0);
    wanted.count = 1;
    if (is_inner) wanted.lanes = 1;
    call.out = is_long ? long_totals(b, wanted) : take(b, wanted);
    wrp_case_call(b->t, "reduce", &call);
}

/* In shared memory its scratch half must be filled afterwards, since later work may read it. */
static wrp_view sort_array(builder *b, const char *stem, wrp_type type, int64_t count, bool is_shared) {
    if (is_shared) return TAKE(b, .type = type, .count = 2 * count, .rule = NEVER);
    bool is_wide = wrp_type_size(type) == sizeof(uint64_t);
    uint32_t style = choose(b, 3);
    wrp_view block = own_input(b, stem, is_wide ? WRP_U64 : WRP_U32, 2 * count,
                               style == 1 ? -3
                               : is_wide  ? 0x1p63
                                          : 0,
                               style == 1 ? 4
                               : is_wide  ? 0x1p64
                                          : 0x1p32);
    if (style == 2) give_awkward_values(b, block, choose_seed(b), false);
    return wrp_view_retype(block, type, 1);
}

typedef struct sorted_pairs {
    wrp_view keys, values;
    int64_t count;
    bool is_shared;
} sorted_pairs;

static sorted_pairs choose_pairs(builder *b, wrp_type key_type, wrp_type value_type) {
    sorted_pairs pairs = {.count = choose_length(b, 2500)};
    pairs.is_shared = chance(b, 45);
    pairs.keys = sort_array(b, "keys", key_type, pairs.count, pairs.is_shared);
    pairs.values = chance(b, 8) ? pairs.keys : sort_array(b, "values", value_type, pairs.count, pairs.is_shared);
    return pairs;
}

static void clear_scratch(builder *b, sorted_pairs pairs) {
    if (!pairs.is_shared) return;
    wrp_case_fill_byte(b->t, part_of(pairs.keys, pairs.count, pairs.count), 0x11);
    wrp_case_fill_byte(b->t, part_of(pairs.values, pairs.count, pairs.count), 0x22);
}

void build_radix_sort(builder *b) {
    wrp_type key_type = CHOOSE(b, wrp_type, WRP_I32, WRP_U32, WRP_F32, WRP_I64, WRP_U64, WRP_F64);
    sorted_pairs pairs = choose_pairs(b, key_type, CHOOSE(b, wrp_type, WRP_I32, WRP_I64));
    wrp_radix_sort_desc call =
        WRP_SIZED(wrp_radix_sort_desc, .keys = pairs.keys, .values = pairs.values, .count = (uint64_t)pairs.count);
    if (chance(b, 30)) {
        call.high_bit = 1 + choose(b, 8 * (uint32_t)wrp_type_size(key_type));
        call.low_bit = choose(b, (uint32_t)call.high_bit + 1);
    }
    wrp_case_call(b->t, "radix_sort", &call);
    clear_scratch(b, pairs);
}

void build_segmented_sort(builder *b) {
    sorted_pairs pairs = choose_pairs(b, CHOOSE(b, wrp_type, WRP_I32, WRP_F32), WRP_I32);
    int64_t segments = choose_size(b, 40);
    bool has_bad_bounds = chance_to_fail(b, 60);
    wrp_view starts, ends;
    /* Random bounds overlap, and half of them are reversed. */
    if (has_bad_bounds || chance(b, 35)) {
        starts = own_input(b, "starts", WRP_I32, segments, 0, (double)pairs.count + 1);
        ends = own_input(b, "ends", WRP_I32, segments, 0, (double)pairs.count + 1 + has_bad_bounds);
    } else {
        wrp_view offsets = own_offsets(b, "offsets", segments + 1, pairs.count);
        starts = part_of(offsets, 0, segments), ends = part_of(offsets, 1, segments);
    }
    WRP_CALL(b->t, segmented_sort, .keys = pairs.keys, .values = pairs.values, .count = (uint64_t)pairs.count,
             .starts = starts, .ends = ends);
    clear_scratch(b, pairs);
}

void build_runlength_encode(builder *b) {
    need wanted = {.type = WRP_I32, .count = choose_length(b, 3000), .rule = NEVER};
    double high = CHOOSE(b, double, 2, 1.1, 1.00001); /* for runs that are short, long, or all of it */
    wrp_view input = chance(b, 40) ? take(b, wanted) : own_input(b, "runs", WRP_I32, wanted.count, 0, high);
    uint32_t in_place = chance(b, 20) ? 1 + choose(b, 2) : 0;
    if (in_place == 2) wrp_case_options(b->t, WRP_CASE_EITHER_FORMAT);
    wrp_view values = in_place == 1 ? input : take(b, wanted), lengths = in_place == 2 ? input : take(b, wanted);
    wanted.count = 1;
    WRP_CALL(b->t, runlength_encode, .input = input, .run_values = values, .run_lengths = lengths,
             .run_count = take(b, wanted));
}
