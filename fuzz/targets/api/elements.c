#include "fuzz/targets/api/elements.h"

enum {
    MOST_BYTES_CHECKED = 1 << 14
};

static uint8_t *copy_of(world *w, const void *memory, size_t size) {
    uint8_t *copy = pool_take(w->lent, size, 1);
    return size ? memcpy(copy, memory, size) : copy;
}

elements elements_in(world *w, wrp_view view, const void *memory, size_t size) {
    return (elements){.view = view, .now = memory, .before = copy_of(w, memory, size), .memory_size = size};
}

elements elements_of(world *w, wrp_view view, const wrp_view *lists) {
    elements made = elements_in(w, view, wrp_buffer_pointer(view.buffer), wrp_buffer_size(view.buffer));
    for (size_t axis = 0; lists && axis < WRP_MAX_RANK; axis++) {
        wrp_buffer *buffer = lists[axis].buffer;
        made.lists[axis] = lists[axis];
        made.lists_before[axis] = copy_of(w, wrp_buffer_pointer(buffer), wrp_buffer_size(buffer));
    }
    return made;
}

static uint64_t count_along(const elements *of, int axis) {
    const wrp_view *list = &of->lists[axis];
    uint64_t count = list->rank ? list->lanes : (uint64_t)of->view.shape[axis];
    for (int inner = 0; inner < list->rank; inner++) count *= (uint64_t)list->shape[inner];
    return count;
}

static uint64_t element_size(const elements *of) {
    return of->view.rank ? wrp_type_size(of->view.type) * of->view.lanes : 0;
}

static double dense_size(const elements *of) {
    double size = (double)element_size(of);
    for (int axis = 0; axis < of->view.rank; axis++) size *= (double)count_along(of, axis);
    return size;
}

bool has_elements(const elements *of) {
    return dense_size(of) > 0;
}

static size_t offset_of(const elements *of, uint64_t byte) {
    uint64_t size = element_size(of);
    FUZZ_REQUIRE(size, "a call took elements of no size");
    uint64_t offset = of->view.offset + byte % size, rest = byte / size;
    for (int axis = of->view.rank; axis--; rest /= count_along(of, axis)) {
        uint64_t index = rest % count_along(of, axis);
        if (of->lists[axis].rank) {
            uint32_t listed;
            memcpy(&listed, of->lists_before[axis] + of->lists[axis].offset + index * sizeof listed, sizeof listed);
            FUZZ_REQUIRE(listed < of->view.shape[axis], "a call took the index %d", (int)listed);
            index = listed;
        }
        offset += index * (uint64_t)of->view.strides[axis];
    }
    FUZZ_REQUIRE(offset < of->memory_size, "a call took a view that leaves its memory");
    return offset;
}

wrp_bytes gathered(world *w, const elements *src) {
    size_t size = dense_size(src) > MOST_BYTES_CHECKED ? 0 : (size_t)dense_size(src);
    uint8_t *bytes = pool_take(w->lent, size, 1);
    for (size_t i = 0; i < size; i++) bytes[i] = src->before[offset_of(src, i)];
    return (wrp_bytes){bytes, size};
}

void require_scattered(const elements *dst, wrp_bytes pattern) {
    if (dense_size(dst) > MOST_BYTES_CHECKED) return;
    size_t size = (size_t)dense_size(dst);
    FUZZ_REQUIRE(!size || (pattern.data && pattern.size), "a call succeeded with no data");
    for (size_t i = 0; i < size; i++)
        dst->before[offset_of(dst, i)] = ((const uint8_t *)pattern.data)[i % pattern.size];
    for (size_t i = 0; i < dst->memory_size; i++)
        FUZZ_REQUIRE(dst->now[i] == dst->before[i], "byte %zu is not what it should be", i);
}
