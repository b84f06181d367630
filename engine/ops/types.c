#include "engine/base/checked.h"
#include "wrp.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [WRP_NO_TYPE] = {"none", 0}, [WRP_I32] = {"i32", 4},   [WRP_U32] = {"u32", 4}, [WRP_I64] = {"i64", 8},
    [WRP_U64] = {"u64", 8},      [WRP_F32] = {"f32", 4},   [WRP_F64] = {"f64", 8}, [WRP_I8] = {"i8", 1},
    [WRP_U8] = {"u8", 1},        [WRP_I16] = {"i16", 2},   [WRP_U16] = {"u16", 2}, [WRP_F16] = {"f16", 2},
    [WRP_BF16] = {"bf16", 2},    [WRP_BOOL] = {"bool", 1},
};

size_t wrp_type_size(wrp_type type) {
    return (size_t)type < WRP_COUNT_OF(types) ? types[type].size : 0;
}

const char *wrp_type_name(wrp_type type) {
    return types[wrp_type_size(type) ? type : WRP_NO_TYPE].name;
}
