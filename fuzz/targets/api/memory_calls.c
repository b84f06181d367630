/* Buffers, copies and fills. What runs at once is checked against the memory itself. */
#include "fuzz/targets/api/elements.h"

void put_buffer(world *w, wrp_buffer *buffer) {
    wrp_buffer **slot = some_buffer(w);
    wrp_buffer_release(*slot);
    *slot = buffer;
}

void call_alloc(world *w) {
    uint64_t size = mostly(w, 4 * (uint64_t)choose(w, 100)), flags = mostly(w, choose(w, 2 * WRP_ALLOC_HOST));
    wrp_buffer *buffer = UNSET(wrp_buffer);
    if (size > UINT16_MAX && size <= w->heap.largest_block) return; /* valid, and slow to digest after every call */
    if (size > PTRDIFF_MAX) w->heap.refused++; /* no allocator could give it, so none need be asked */
    wrp_status status = wrp_alloc(stream_of(w), size, flags, &buffer, w->err);
    after_work(&w->on->capture, w->on->capture.stream, size ? CERTAIN : POSSIBLE, status);
    if (!check_made(w, status, buffer)) return;
    uintptr_t address = (uintptr_t)wrp_buffer_pointer(buffer);
    FUZZ_REQUIRE(wrp_buffer_size(buffer) == size && !address == !size && address % 64 == 0,
                 "a buffer is not as asked for");
    for (size_t i = 0; !(flags & WRP_ALLOC_UNINITIALIZED) && !is_recording(&w->on->capture) && i < size; i++)
        FUZZ_REQUIRE(!((const uint8_t *)wrp_buffer_pointer(buffer))[i], "a new buffer is not zero");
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

static wrp_view perhaps_strided(world *w, wrp_view view) {
    return choose(w, 4) == 3 ? with_more_axes(w, view) : view;
}

static wrp_view some_span(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_I32, WRP_U8, WRP_F64);
    return perhaps_strided(w, some_view(w, type, 1, choose(w, 17)));
}

/* Of a call that succeeded. */
static void check_written(world *w, const elements *dst, wrp_bytes pattern) {
    capture_model *capture = &w->on->capture;
    if (!is_recording(capture))
        require_scattered(dst, pattern);
    else if (has_elements(dst))
        note_work(&capture->scope, capture->stream, CERTAIN);
}

void call_copy(world *w) {
    wrp_view first = some_span(w);
    uint64_t count = 1;
    for (int axis = 0; axis < first.rank && axis < WRP_MAX_RANK; axis++) count *= (uint64_t)first.shape[axis];
    wrp_view second = some_view(w, first.type, 1, mostly(w, count));
    bool scatters = choose(w, 2);
    elements dst = elements_of(w, scatters ? first : second, NULL),
             src = elements_of(w, scatters ? second : first, NULL);
    if (OPERATION(w, wrp_copy(stream_of(w), dst.view, src.view, w->err))) check_written(w, &dst, gathered(w, &src));
}

void call_fill_byte(world *w) {
    elements dst = elements_of(w, some_span(w), NULL);
    uint8_t value = take_byte(&w->in);
    if (OPERATION(w, wrp_fill_byte(stream_of(w), dst.view, value, w->err)))
        check_written(w, &dst, (wrp_bytes){&value, 1});
}

void call_fill(world *w) {
    size_t size = choose(w, 20);
    uint32_t lanes = choose(w, 2) ? (uint32_t)size : 1;
    wrp_view view = some_view(w, WRP_U8, lanes, mostly(w, (lanes == 1 ? size : 1) * choose(w, 17)));
    elements dst = elements_of(w, perhaps_strided(w, view), NULL);
    wrp_bytes pattern = {rarely(w) ? NULL : some_bytes(w, size), size};
    if (OPERATION(w, wrp_fill(stream_of(w), dst.view, pattern.data, size, w->err))) check_written(w, &dst, pattern);
}

void call_write(world *w) {
    size_t count = choose(w, 17), size = count * sizeof(int32_t);
    elements dst = elements_of(w, some_view(w, WRP_I32, 1, count), NULL);
    wrp_bytes data = {rarely(w) ? NULL : some_bytes(w, size), size};
    if (OPERATION(w, wrp_write(stream_of(w), dst.view, data.data, size, w->err))) check_written(w, &dst, data);
}

void call_read(world *w) {
    size_t size = choose(w, 65);
    elements src = elements_of(w, perhaps_strided(w, some_view(w, WRP_U8, 1, size)), NULL);
    for (int axis = 1; axis < src.view.rank && axis < WRP_MAX_RANK; axis++) size *= (uint64_t)src.view.shape[axis] % 4;
    uint8_t *data = rarely(w) ? NULL : pool_take(w->lent, size, 1);
    wrp_status status = wrp_read(stream_of(w), src.view, data, size, w->err);
    after_unrecordable(&w->on->capture, status);
    if (!check_status(w, status)) return;
    wrp_bytes wanted = gathered(w, &src);
    FUZZ_REQUIRE(wanted.size == size && (!size || (data && memcmp(data, wanted.data, size) == 0)),
                 "a read gives other bytes than its view's");
}

static void choose_lists(world *w, const wrp_view *view, wrp_view *lists) {
    for (int axis = 0; axis < WRP_MAX_RANK; axis++)
        if (axis < view->rank || rarely(w)) lists[axis] = optional_view(w, WRP_I32, choose(w, 6));
}

static wrp_view some_elements(world *w) {
    wrp_type type = TYPE_AMONG(w, WRP_I32, WRP_U8, WRP_U64);
    uint32_t lanes = 1 + choose(w, 3);
    return with_more_axes(w, some_view(w, type, lanes, choose(w, 12)));
}

/* An older caller's description lacks its last members. */
static bool is_whole(const void *lent, const void *desc) {
    return lent && *(const size_t *)lent >= *(const size_t *)desc;
}

void call_array_fill(world *w) {
    wrp_array_fill_desc desc = WRP_SIZED(wrp_array_fill_desc, .dst = some_elements(w));
    choose_lists(w, &desc.dst, desc.indices);
    desc.value.size = rarely(w) ? choose(w, 32) : wrp_type_size(desc.dst.type) * (desc.dst.lanes % 64);
    desc.value.data = rarely(w) ? NULL : some_bytes(w, desc.value.size);
    elements dst = elements_of(w, desc.dst, desc.indices);
    const void *lent = lend_sized(w, &desc);
    if (OPERATION(w, wrp_array_fill(stream_of(w), lent, w->err)) && is_whole(lent, &desc))
        check_written(w, &dst, desc.value);
}

/* Mostly with as many entries along each axis as the model has. */
static wrp_view some_match(world *w, const wrp_view *model, const wrp_view *model_lists, wrp_view *lists) {
    wrp_view view = some_view(w, model->type, model->lanes, 1);
    if (view.rank != 1 || model->rank < 1 || model->rank > WRP_MAX_RANK) return view;
    view.rank = model->rank;
    for (int axis = 0; axis < view.rank; axis++) {
        int64_t count = model_lists[axis].rank ? model_lists[axis].shape[0] : model->shape[axis];
        lists[axis] = optional_view(w, WRP_I32, (uint64_t)count);
        view.shape[axis] = (int64_t)mostly(w, lists[axis].rank ? 3 : (uint64_t)count);
        view.strides[axis] = (int64_t)mostly(w, wrp_type_size(view.type) * choose(w, 5));
    }
    return view;
}

void call_array_copy(world *w) {
    wrp_view views[2] = {some_elements(w)}, lists[2][WRP_MAX_RANK] = {0};
    choose_lists(w, &views[0], lists[0]);
    views[1] = some_match(w, &views[0], lists[0], lists[1]);
    unsigned to = choose(w, 2);
    wrp_array_copy_desc desc = WRP_SIZED(wrp_array_copy_desc, .dst = views[to], .src = views[!to]);
    memcpy(desc.dst_indices, lists[to], sizeof desc.dst_indices);
    memcpy(desc.src_indices, lists[!to], sizeof desc.src_indices);
    elements dst = elements_of(w, desc.dst, desc.dst_indices), src = elements_of(w, desc.src, desc.src_indices);
    const void *lent = lend_sized(w, &desc);
    if (!OPERATION(w, wrp_array_copy(stream_of(w), lent, w->err)) || !is_whole(lent, &desc)) return;
    /* A recorded one has not read its lists yet. */
    check_written(w, &dst, is_recording(&w->on->capture) ? (wrp_bytes){0} : gathered(w, &src));
}
