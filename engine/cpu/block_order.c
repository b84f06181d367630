#include "engine/cpu/block_order.h"

enum {
    SHORT_RANGE = 16,
    STRETCH = 32
};

typedef wrp_block_entry entry;

static void swap(entry *a, entry *b) {
    entry kept = *a;
    *a = *b;
    *b = kept;
}

/* Fills the hole at `top` of a max-heap: it sinks to the bottom, by the right child on a tie, and then `item` rises. */
static void refill_heap(entry *heap, int64_t size, int64_t top, entry item) {
    int64_t hole = top;
    for (int64_t child; (child = 2 * hole + 1) < size; hole = child) {
        if (child + 1 < size && heap[child + 1].key >= heap[child].key) child++;
        heap[hole] = heap[child];
    }
    for (; hole > top && heap[(hole - 1) / 2].key < item.key; hole = (hole - 1) / 2) heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = item;
}

static void heap_sort(entry *range, int64_t count) {
    for (int64_t top = count / 2; top--;) refill_heap(range, count, top, range[top]);
    while (--count > 0) {
        entry last = range[count];
        range[count] = range[0];
        refill_heap(range, count, 0, last);
    }
}

static entry *median(entry *a, entry *b, entry *c) {
    if (a->key < b->key) return b->key < c->key ? b : a->key < c->key ? c : a;
    return a->key < c->key ? a : b->key < c->key ? c : b;
}

/* The swaps that `partition` would make while its cursors are far apart, found without a branch to guess. Bit k of a
 * mask says that the entry k steps inward from that cursor has to move. */
static void swap_outer_entries(entry *range, int64_t *left, int64_t *right) {
    const uint64_t pivot = range->key;
    uint32_t too_large = 0, too_small = 0;
    while (*right - *left >= 2LL * STRETCH) {
        entry *front = range + *left, *back = range + *right;
        if (!too_large)
            for (int k = 0; k < STRETCH; k++) too_large |= (uint32_t)(front[k].key >= pivot) << k;
        if (!too_small)
            for (int k = 0; k < STRETCH; k++) too_small |= (uint32_t)(back[-k].key <= pivot) << k;
        for (; too_large && too_small; too_large &= too_large - 1, too_small &= too_small - 1)
            swap(front + __builtin_ctz(too_large), back - __builtin_ctz(too_small));
        *left += too_large ? 0 : STRETCH;
        *right -= too_small ? 0 : STRETCH;
    }
    *left += too_large ? __builtin_ctz(too_large) : 0;
    *right -= too_small ? __builtin_ctz(too_small) : 0;
}

/* Returns the size of the front part. The median of three keeps both cursors inside the range. */
static int64_t partition(entry *range, int64_t count) {
    int64_t left = 1, right = count - 1;
    swap(range, median(range + 1, range + count / 2, range + count - 1));
    swap_outer_entries(range, &left, &right);
    for (;; left++, right--) {
        while (range[left].key < range->key) left++;
        while (range[right].key > range->key) right--;
        if (left >= right) return left;
        swap(range + left, range + right);
    }
}

static void sort_roughly(entry *range, int64_t count, int budget) {
    for (int64_t front; count > SHORT_RANGE; count = front) {
        if (budget-- == 0) {
            heap_sort(range, count);
            return;
        }
        front = partition(range, count);
        sort_roughly(range + front, count - front, budget);
    }
}

void wrp_sort_blocks(wrp_block_entry *entries, int64_t count) {
    if (count < 2) return;
    sort_roughly(entries, count, 2 * (63 - __builtin_clzll((uint64_t)count)));
    for (int64_t next = 1; next < count; next++) {
        entry item = entries[next];
        int64_t at = next;
        for (; at && item.key < entries[at - 1].key; at--) entries[at] = entries[at - 1];
        entries[at] = item;
    }
}
