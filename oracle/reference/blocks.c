/* Each step is that of "Order of equal blocks" in design/operations.md. */
#include "oracle/reference/blocks.h"

#include <stdbool.h>

static bool before(matrix_block a, matrix_block b) {
    return a.row != b.row ? a.row < b.row : a.column < b.column;
}

static void exchange(matrix_block *blocks, int64_t i, int64_t j) {
    matrix_block was = blocks[i];
    blocks[i] = blocks[j];
    blocks[j] = was;
}

/* The block at `top` changes places all the way down, and then back up for as long as it is the greater. */
static void settle(matrix_block *heap, int64_t size, int64_t top) {
    int64_t at = top;
    while (2 * at + 1 < size) {
        int64_t left = 2 * at + 1, right = left + 1,
                child = right == size || before(heap[right], heap[left]) ? left : right;
        exchange(heap, at, child);
        at = child;
    }
    while (at != top && before(heap[(at - 1) / 2], heap[at])) {
        exchange(heap, at, (at - 1) / 2);
        at = (at - 1) / 2;
    }
}

static void split_range(matrix_block *range, int64_t length, int budget) {
    if (length <= 16) return;
    if (!budget) {
        for (int64_t top = (length - 2) / 2; top >= 0; top--) settle(range, length, top);
        for (int64_t size = length - 1; size > 0; size--) {
            exchange(range, 0, size);
            settle(range, size, 0);
        }
        return;
    }
    int64_t a = 1, b = length / 2, c = length - 1, pivot;
    if (before(range[a], range[b]))
        pivot = before(range[b], range[c]) ? b : before(range[a], range[c]) ? c : a;
    else
        pivot = before(range[a], range[c]) ? a : before(range[b], range[c]) ? c : b;
    exchange(range, 0, pivot);
    int64_t left = 1, right = length - 1;
    for (;;) {
        while (before(range[left], range[0])) left++;
        while (before(range[0], range[right])) right--;
        if (left >= right) break;
        exchange(range, left++, right--);
    }
    split_range(range, left, budget - 1);
    split_range(range + left, length - left, budget - 1);
}

void sort_as_warp_does(matrix_block *blocks, int64_t count) {
    int budget = 0;
    for (int64_t rest = count; rest > 1; rest /= 2) budget += 2;
    split_range(blocks, count, budget);
    for (int64_t i = 1; i < count; i++)
        for (int64_t k = i; k > 0 && before(blocks[k], blocks[k - 1]); k--) exchange(blocks, k, k - 1);
}
