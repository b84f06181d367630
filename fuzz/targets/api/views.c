/* Views, as the input chooses them: the one that a call wants, and then perhaps changed in any way. */
#include "fuzz/targets/api/world.h"

enum {
    MOST_REPEATS = 64,
    /* The byte that places a view also says, from these values up, that it is not the one that was wanted. */
    NEAR_MISS = 160,
    CHANGED = 224
};

static int some_axis(world *w, wrp_view view) {
    return (int)mostly(w, choose(w, view.rank >= 1 && view.rank <= WRP_MAX_RANK ? (unsigned)view.rank : 1));
}

static wrp_view sliced(world *w, wrp_view view) {
    int axis = some_axis(w, view);
    int64_t first = any_number(w), count = any_number(w), step = any_number(w);
    return wrp_view_slice(view, axis, first, count, step);
}

static wrp_view selected(world *w, wrp_view view) {
    int axis = some_axis(w, view);
    return wrp_view_select(view, axis, (int64_t)mostly(w, 0));
}

static wrp_view transposed(world *w, wrp_view view) {
    int axis = some_axis(w, view);
    return wrp_view_transpose(view, axis, some_axis(w, view));
}

static wrp_view reshaped(world *w, wrp_view view) {
    int64_t shape[WRP_MAX_RANK] = {view.shape[0]};
    int rank = 1 + (int)choose(w, WRP_MAX_RANK);
    for (int axis = 1; axis < rank; axis++) {
        shape[axis] = (int64_t)mostly(w, shape[0] % 2 ? 1 : 2);
        if (shape[axis] == 2) shape[0] /= 2;
    }
    rank = (int)mostly(w, (uint64_t)rank);
    return wrp_view_reshape(view, rank, rarely(w) ? NULL : shape);
}

static wrp_view retyped(world *w, wrp_view view) {
    wrp_type type = choose(w, WRP_BOOL + 2);
    return wrp_view_retype(view, type, (uint32_t)mostly(w, 1));
}

static wrp_view with_grad(world *w, wrp_view view) {
    wrp_view grad = view;
    grad.buffer = *some_buffer(w);
    grad.offset = mostly(w, 0);
    view = wrp_view_with_grad(view, rarely(w) ? retyped(w, grad) : grad);
    view.flags = choose(w, 2);
    return view;
}

static wrp_view stepped(world *w, wrp_view view) {
    int64_t step = (int64_t)choose(w, 6) - 2;
    uint64_t stride = (uint64_t)view.strides[0];
    view.strides[0] = (int64_t)(stride * (uint64_t)step);
    if (step < 0 && view.shape[0] > 0) view.offset += stride * (uint64_t)-step * (uint64_t)(view.shape[0] - 1);
    return view;
}

static wrp_view with_any_member(world *w, wrp_view view) {
    unsigned member = choose(w, 10), axis = choose(w, WRP_MAX_RANK);
    int64_t value = any_number(w);
    switch (member) {
    case 0: view.offset = (uint64_t)value; break;
    case 1: view.shape[axis] = value; break;
    case 2: view.strides[axis] = value; break;
    case 3: view.rank = (int32_t)value; break;
    case 4: view.type = (wrp_type)value; break;
    case 5: view.lanes = (uint32_t)value; break;
    case 6: view.flags = (uint32_t)value; break;
    case 7: view.reserved[axis % 2] = (uint64_t)value; break;
    case 8: view.grad = *some_buffer(w), view.grad_offset = (uint64_t)value; break;
    default: view.buffer = NULL; break;
    }
    return view;
}

static wrp_view whole(world *w, wrp_view view) {
    (void)w;
    return wrp_view_of(view.buffer, view.type);
}

static wrp_view null_view(world *w, wrp_view view) {
    (void)w, (void)view;
    return (wrp_view){0};
}

/* With a stride of 0, billions of elements fit in any buffer, and a scan of them is valid but takes seconds. More than
 * 32 bits can count stay, since they must be refused. */
static wrp_view with_few_repeats(wrp_view view) {
    if (!view.strides[0] && view.shape[0] > MOST_REPEATS && view.shape[0] <= UINT32_MAX) view.shape[0] = MOST_REPEATS;
    return view;
}

wrp_view some_view(world *w, wrp_type type, uint32_t lanes, uint64_t count) {
    static wrp_view (*const changes[])(world *, wrp_view) = {sliced,    selected, transposed,      reshaped, retyped,
                                                             with_grad, stepped,  with_any_member, whole,    null_view};
    uint8_t place = take_byte(&w->in);
    /* These take no more input, so one changed byte makes one operand wrong and leaves the rest right. */
    switch (place >= NEAR_MISS && place < CHANGED ? (place - NEAR_MISS) / BUFFERS : -1) {
    case 0: count++; break;
    case 1: count--; break;
    case 2: count = 0; break;
    case 3: lanes++; break;
    case 4: count *= lanes, lanes = 1, count++; break;
    case 5: type = type == WRP_F32 ? WRP_I32 : WRP_F32; break;
    case 6: type = type == WRP_F64 ? WRP_U8 : WRP_F64; break;
    case 7: return (wrp_view){0};
    default: break;
    }
    uint64_t width = wrp_type_size(type), offset = width * (place / BUFFERS % 8 < 4 ? 0 : place / BUFFERS % 4 + 1);
    wrp_view view =
        wrp_view_retype(wrp_view_bytes(w->buffers[place % BUFFERS], offset, count * lanes * width), type, lanes);
    for (unsigned left = place < CHANGED ? 0 : 1 + choose(w, 3); left; left--)
        view = changes[choose(w, COUNT_OF(changes))](w, view);
    return with_few_repeats(view);
}

wrp_view optional_view(world *w, wrp_type type, uint64_t count) {
    return choose(w, 2) ? some_view(w, type, 1, count) : (wrp_view){0};
}

wrp_view with_more_axes(world *w, wrp_view view) {
    for (unsigned more = choose(w, WRP_MAX_RANK); more && view.rank > 0 && view.rank < WRP_MAX_RANK; more--) {
        uint64_t extent = mostly(w, 1 + choose(w, 3)), stride = mostly(w, wrp_type_size(view.type) * choose(w, 5));
        if (choose(w, 4) == 3) view.offset += (extent - 1) * stride, stride = -stride;
        view.shape[view.rank] = (int64_t)extent;
        view.strides[view.rank++] = (int64_t)stride;
    }
    return view;
}
