/* Buffers, copies and fills. What runs at once is checked against the memory itself. */
#include "fuzz/targets/api/world.h"

static void put_buffer(world *w, wrp_buffer *buffer) {
    wrp_buffer **slot = some_buffer(w);
    wrp_buffer_release(*slot);
    *slot = buffer;
}

/* Of a view that a copy or fill has accepted. */
static size_t size_of(wrp_view view) {
    size_t size = view.rank ? wrp_type_size(view.type) * view.lanes : 0;
    for (int axis = 0; axis < view.rank; axis++) size *= (size_t)view.shape[axis];
    return size;
}

static const uint8_t *start_of(wrp_view view) {
    return size_of(view) ? (const uint8_t *)wrp_buffer_pointer(view.buffer) + view.offset : NULL;
}

static void require_pattern(const world *w, wrp_view dst, const uint8_t *pattern, size_t pattern_size) {
    if (is_recording(&w->on->capture)) return;
    const uint8_t *bytes = start_of(dst);
    size_t size = size_of(dst);
    FUZZ_REQUIRE(!size || (pattern && pattern_size), "a call succeeded with no data");
    for (size_t i = 0; i < size; i++)
        FUZZ_REQUIRE(bytes[i] == pattern[i % pattern_size], "byte %zu is not what was put there", i);
}

void call_alloc(world *w) {
    uint64_t size = mostly(w, 4 * (uint64_t)choose(w, 100)), flags = mostly(w, choose(w, 2));
    wrp_buffer *buffer = UNSET(wrp_buffer);
    if (size > UINT16_MAX && size <= w->heap.largest_block) return; /* valid, and slow to digest after every call */
    if (size > PTRDIFF_MAX) w->heap.refused++; /* no allocator could give it, so none need be asked */
    wrp_status status = wrp_alloc(stream_of(w), size, flags, &buffer, w->err);
    after_operation(&w->on->capture, status);
    if (!check_made(w, status, buffer)) return;
    uintptr_t address = (uintptr_t)wrp_buffer_pointer(buffer);
    FUZZ_REQUIRE(wrp_buffer_size(buffer) == size && !address == !size && address % 64 == 0,
                 "a buffer is not as asked for");
    if (!flags) require_pattern(w, wrp_view_of(buffer, WRP_U8), &(uint8_t){0}, 1);
    put_buffer(w, buffer);
}

typedef struct wrapped_span {
    world *w;
    wrp_buffer *outer; /* or NULL for the host's memory */
} wrapped_span;

static void release_span(void *user) {
    wrapped_span *span = user;
    span->w->spans_wrapped--;
    wrp_buffer_release(span->outer);
    free(span);
}

void call_wrap(world *w) {
    wrp_buffer *outer = choose(w, 2) ? *some_buffer(w) : NULL, *buffer = UNSET(wrp_buffer);
    uint8_t *memory = wrp_buffer_size(outer) ? wrp_buffer_pointer(outer) : w->host;
    uint64_t room = wrp_buffer_size(outer) ? wrp_buffer_size(outer) : HOST_BYTES;
    uint64_t offset = mostly(w, 8 * (uint64_t)choose(w, 16)) % room,
             size = (room - offset) - take_byte(&w->in) % (room - offset + 1);
    memory += offset;
    /* Those that the engine can know to be wrong. */
    if (rarely(w)) memory = NULL;
    if (rarely(w)) size = UINT64_MAX - size;
    wrapped_span *span = malloc(sizeof *span);
    FUZZ_REQUIRE(span, "cannot allocate");
    *span = (wrapped_span){w, wrp_buffer_retain(outer)};
    w->spans_wrapped++;
    wrp_status status = wrp_buffer_wrap(w->on->device, memory, size, release_span, span, &buffer, w->err);
    if (check_made(w, status, buffer))
        put_buffer(w, buffer);
    else
        release_span(span);
}

void call_release_buffer(world *w) {
    put_buffer(w, NULL);
}

static wrp_view some_span(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_I32, WRP_U8, WRP_F64);
    return some_view(w, type, 1, choose(w, 17));
}

void call_copy(world *w) {
    wrp_view src = some_span(w), dst = some_view(w, src.type, 1, mostly(w, (uint64_t)src.shape[0]));
    if (OPERATION(w, wrp_copy(stream_of(w), dst, src, w->err))) require_pattern(w, dst, start_of(src), size_of(src));
}

void call_fill_byte(world *w) {
    wrp_view dst = some_span(w);
    uint8_t value = take_byte(&w->in);
    if (OPERATION(w, wrp_fill_byte(stream_of(w), dst, value, w->err))) require_pattern(w, dst, &value, 1);
}

void call_fill(world *w) {
    size_t size = choose(w, 20);
    wrp_view dst = some_view(w, WRP_U8, 1, mostly(w, size * choose(w, 17)));
    const uint8_t *pattern = rarely(w) ? NULL : some_bytes(w, size);
    if (OPERATION(w, wrp_fill(stream_of(w), dst, pattern, size, w->err))) require_pattern(w, dst, pattern, size);
}

void call_write(world *w) {
    size_t count = choose(w, 17), size = count * sizeof(int32_t);
    wrp_view dst = some_view(w, WRP_I32, 1, count);
    const uint8_t *data = rarely(w) ? NULL : some_bytes(w, size);
    if (OPERATION(w, wrp_write(stream_of(w), dst, data, size, w->err))) require_pattern(w, dst, data, size);
}

void call_read(world *w) {
    size_t size = choose(w, 65);
    wrp_view src = some_view(w, WRP_U8, 1, size);
    uint8_t *data = rarely(w) ? NULL : pool_take(w->lent, size, 1);
    wrp_status status = wrp_read(stream_of(w), src, data, size, w->err);
    after_unrecordable(&w->on->capture, status);
    if (check_status(w, status)) require_pattern(w, src, data, size);
}
