#ifndef WRP_BASE_REFCOUNT_H
#define WRP_BASE_REFCOUNT_H

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_size_t wrp_refcount;

static inline void wrp_refcount_raise(wrp_refcount *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* For what is found in a list that it leaves only after its last reference has gone. */
static inline bool wrp_refcount_raise_unless_gone(wrp_refcount *count) {
    size_t seen = atomic_load(count);
    while (seen && !atomic_compare_exchange_weak(count, &seen, seen + 1)) continue;
    return seen != 0;
}

/* True for the last reference. */
static inline bool wrp_refcount_drop(wrp_refcount *count) {
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif
