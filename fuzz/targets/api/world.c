#include "fuzz/targets/api/world.h"

enum {
    MOST_CALLS = 200, /* the turns of loops included */
    MOST_IN_A_BODY = 11,
    LARGEST_BLOCK = 1 << 20,
    FIRST_BUFFER_SIZE = 384
};

/* With contents that are valid as indices, so that the first call can be one that works. */
static void make_first_buffers(world *w) {
    int32_t contents[FIRST_BUFFER_SIZE / sizeof(int32_t)];
    for (size_t slot = 0; slot < BUFFERS; slot++) {
        wrp_buffer **buffer = &w->buffers[slot];
        for (size_t i = 0; i < COUNT_OF(contents); i++) contents[i] = (int32_t)(slot % 2 ? i / slot : i * slot % 3);
        FUZZ_REQUIRE(wrp_alloc(stream_of(w), sizeof contents, 0, buffer, NULL) == WRP_OK, "cannot allocate");
        memcpy(wrp_buffer_pointer(*buffer), contents, sizeof contents);
    }
}

static input take_until_end(input *from) {
    input taken = {from->next, 0};
    while (from->left && take_byte(from) != END_OF_CHOICES) taken.left++;
    return taken;
}

input take_body(world *w) {
    input body = w->rest;
    for (unsigned left = choose(w, MOST_IN_A_BODY + 1); left; left--) take_until_end(&w->rest);
    body.left -= w->rest.left;
    return body;
}

void open_world(world *w, input in) {
    *w = (world){.rest = in, .heap.largest_block = LARGEST_BLOCK, .calls_left = MOST_CALLS, .on = w->devices};
    w->in = take_until_end(&w->rest);
    w->allocator = counted_allocator(&w->heap);
    w->host = aligned_alloc(64, HOST_BYTES);
    FUZZ_REQUIRE(w->host, "cannot allocate");
    memset(w->host, 0, HOST_BYTES);
    use_device(w, w->on);
    make_first_buffers(w);
    unsigned fault = choose(w, 4);
    uint64_t failing = w->heap.asked + 1 + take_byte(&w->in);
    w->heap.failing = fault >= 2 ? failing : 0;
    w->heap.stays_failed = fault == 3;
}

static void make_call(world *w) {
#define CALL(name) call_##name,
    static void (*const calls[])(world *) = {ALL_CALLS(CALL)};
#undef CALL
    _Static_assert(COUNT_OF(calls) <= 64, "six bits name a call");
    pool lent = {0}, *outer_lent = w->lent;
    wrp_error err, *outer_err = w->err;
    w->in = take_until_end(&w->rest);
    uint8_t byte = take_byte(&w->in);
    memset(&err, 0x7f, sizeof err);
    w->lent = &lent;
    w->err = byte >= 192 ? NULL : &err;
    if (byte % 64 < COUNT_OF(calls)) calls[byte % 64](w);
    w->lent = outer_lent;
    w->err = outer_err;
    pool_free(&lent);
}

void make_calls(world *w) {
    while (w->rest.left && w->calls_left) {
        w->calls_left--;
        make_call(w);
        for (size_t i = 0; i < DEVICES; i++)
            require_state(&w->devices[i].capture, wrp_capture_query(wrp_device_stream(w->devices[i].device)));
    }
}

/* Devices first, since all else must keep its own alive. The program itself can release in any other order. */
void close_world(world *w) {
    for (size_t i = 0; i < DEVICES; i++) close_device(&w->devices[i]);
    for (size_t i = 0; i < BUFFERS; i++) wrp_buffer_release(w->buffers[i]);
    for (size_t i = 0; i < OBJECTS; i++) wrp_object_release(w->objects[i].object);
    for (size_t i = 0; i < GRAPHS; i++) wrp_graph_release(w->graphs[i].graph);
    for (size_t i = 0; i < EVENTS; i++) wrp_event_release(w->events[i].event);
    FUZZ_REQUIRE(!w->spans_wrapped, "on_release was not called for %u wrapped spans", w->spans_wrapped);
    require_all_freed(&w->heap);
    free(w->host);
}
