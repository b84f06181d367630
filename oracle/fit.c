#include "oracle/fit.h"

#include "oracle/support/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

typedef struct axes {
    size_t count, sizes[NPY_MOST_AXES];
} axes;

npy_array array_like(pool *memory, const wrp_binding_info *binding) {
    npy_array array = npy_of_type(memory, binding->type);
    for (; array.rank < (size_t)binding->rank; array.rank++)
        array.shape[array.rank] = (size_t)binding->shape[array.rank];
    if (binding->lanes > 1) array.shape[array.rank++] = binding->lanes;
    return array;
}

static bool types_fit(const npy_array *array, wrp_type type) {
    bool is_bytes = array->kind == 'V' || (array->kind == 'u' && array->item_size == 1);
    if (is_bytes) return type == WRP_U8 || wrp_type_size(type) > 1;
    if (type == WRP_U8) return array->item_size > 1;
    return array->type == type || (array->type == WRP_U16 && type == WRP_BF16);
}

static axes axes_above_one(const npy_array *array) {
    axes kept = {0};
    for (size_t axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] > 1) kept.sizes[kept.count++] = array->shape[axis];
    return kept;
}

/* The sizes are equal, so once the leading axes agree, what is left on each side makes up the same element. */
static bool shapes_fit(const npy_array *array, npy_array wanted, uint32_t lanes) {
    axes given = axes_above_one(array);
    if (!array->data.size || given.count <= 1 || axes_above_one(&wanted).count <= 1) return true;
    wanted.rank -= lanes > 1;
    axes leading = axes_above_one(&wanted);
    return memcmp(given.sizes, leading.sizes, MIN(given.count, leading.count) * sizeof(size_t)) == 0;
}

const char *why_unfit(pool *memory, const npy_array *array, const char *name, const wrp_binding_info *binding) {
    bool both_typed = array->kind && binding->type != WRP_NO_TYPE;
    npy_array wanted = both_typed ? array_like(memory, binding) : *array;
    name = printable(memory, name);
    if (both_typed && !types_fit(array, binding->type))
        return pool_format(memory, "it holds %s, and binding '%s' holds %s", npy_type_text(memory, array), name,
                           binding->type == WRP_BF16 ? "bfloat16, which goes as uint16"
                                                     : npy_type_text(memory, &wanted));
    bool same_size = array->data.size == binding->size;
    if (both_typed && !(same_size && shapes_fit(array, wanted, binding->lanes)))
        return pool_format(memory, "it has shape %s, in %zu bytes, and binding '%s' has shape %s, in %" PRIu64 " bytes",
                           npy_shape_text(memory, array), array->data.size, name, npy_shape_text(memory, &wanted),
                           binding->size);
    if (same_size) return NULL;
    return pool_format(memory, "binding '%s' has %" PRIu64 " bytes, not %zu (%s)", name, binding->size,
                       array->data.size,
                       array->kind ? pool_format(memory, "%s, of shape %s", npy_type_text(memory, array),
                                                 npy_shape_text(memory, array))
                                   : "a file that is not named .npy is raw bytes");
}
