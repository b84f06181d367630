#include "generated_common.c"

/* Views of a block, from a byte offset. */
#define VIEW(of, at, scalar, ...) ((wrp_view){.buffer = (of).buffer, .offset = at, .type = scalar, __VA_ARGS__})
#define SPAN(of, at, scalar, count) \
    VIEW(of, at, scalar, .lanes = 1, .rank = 1, .shape = {count}, .strides = {(int64_t)wrp_type_size(scalar)})
#define LAUNCH(...) wrp_case_launch(t, &WRP_SIZED(wrp_launch_desc, __VA_ARGS__))

WRP_WORKLOAD(shrunk) {
    wrp_case_options(t, WRP_CASE_IDLE);
    wrp_view src_starts_0 = wrp_case_input(t, "src_starts_0", WRP_I32, 1);
    WRP_VALUES(t, src_starts_0, uint32_t,
        0,
        0,
        0,
        0);
    wrp_view src_cols_1 = wrp_case_input(t, "src_cols_1", WRP_I32, 0);
    wrp_view raw0 = wrp_case_input(t, "raw0", WRP_U32, 1);
    wrp_case_seed(t, wrp_case_range(t, raw0, 0, 4294967296), 0U);

    WRP_CALL(t, bsr_transpose, .src_starts = src_starts_0, .src_cols = src_cols_1, .dst_starts = SPAN(raw0, 0, WRP_I32, 1), .dst_cols = SPAN(raw0, 0, WRP_I32, 0), .origin = SPAN(raw0, 0, WRP_I32, 0));
}
