#ifndef BENCH_MEDIAN_H
#define BENCH_MEDIAN_H

#include <stdlib.h>

static inline int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/* It sorts them. */
static inline double median_of(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, by_size);
    return samples[count / 2];
}

#endif
