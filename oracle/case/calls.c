#include "oracle/case/calls.h"

#include "wrp_kernel.h"

#define VIEW_OFFSET(type, member) offsetof(type, member),
#define VIEW_NAME(type, member) #member,
#define LAYOUT(name, ...)                                        \
    {#name,                                                      \
     sizeof(wrp_##name##_desc),                                  \
     WRP_FIRST_(__VA_ARGS__, ),                                  \
     {WRP_FOLD_(VIEW_OFFSET, wrp_##name##_desc, __VA_ARGS__) 0}, \
     {WRP_FOLD_(VIEW_NAME, , __VA_ARGS__) NULL}},

const call_layout call_layouts[CALL_KINDS] = {ALL_CALLS(LAYOUT)};

wrp_bytes *call_value(call_kind kind, void *desc) {
    return kind == CALL_array_fill ? &((wrp_array_fill_desc *)desc)->value : NULL;
}

#define MEMBER(call, type, name) \
    { CALL_##call, type, #name, offsetof(wrp_##call##_desc, name) }

const call_member call_members[] = {MEMBER(scan, WRP_U64, flags),
                                    MEMBER(radix_sort, WRP_U64, count),
                                    MEMBER(radix_sort, WRP_U64, low_bit),
                                    MEMBER(radix_sort, WRP_U64, high_bit),
                                    MEMBER(segmented_sort, WRP_U64, count),
                                    MEMBER(bsr_from_triplets, WRP_U64, row_count),
                                    MEMBER(bsr_from_triplets, WRP_U64, column_count),
                                    MEMBER(bsr_from_triplets, WRP_U64, flags),
                                    MEMBER(bsr_from_triplets, WRP_U64, nonzero_bits),
                                    MEMBER(bsr_transpose, WRP_U64, row_count),
                                    MEMBER(bsr_transpose, WRP_U64, column_count),
                                    MEMBER(bsr_compress, WRP_U64, row_count),
                                    MEMBER(bsr_compress, WRP_U64, column_count),
                                    MEMBER(bsr_compress, WRP_U64, flags),
                                    MEMBER(mesh_refit, WRP_NO_TYPE, mesh),
                                    MEMBER(bvh_refit, WRP_NO_TYPE, bvh),
                                    MEMBER(bvh_rebuild, WRP_NO_TYPE, bvh),
                                    MEMBER(hash_grid_update, WRP_NO_TYPE, grid),
                                    MEMBER(hash_grid_update, WRP_F64, cell_width),
                                    {0}};
