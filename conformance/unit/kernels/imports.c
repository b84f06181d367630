/* Uses what Warp offers a module beyond the C library. */
#include "wrp_kernel.h"

// NOLINTBEGIN(bugprone-reserved-identifier): Warp chose these names.
int _wp_isfinite(double x);
int _wp_isnan(double x);
int _wp_isinf(double x);
void _wp_assert(const char *message, const char *file, unsigned line);
// NOLINTEND(bugprone-reserved-identifier)
double erfinv(double y);
float erfinvf(float y);
double erfcinv(double y);
float erfcinvf(float y);

WRP_KERNEL(evaluate, 1, (double, x), (wrp_array, out)) {
    const double values[] = {_wp_isfinite(x) != 0, _wp_isnan(x) != 0, _wp_isinf(x) != 0,     erfinv(x),
                             erfinvf((float)x),    erfcinv(1 - x),    erfcinvf(1 - (float)x)};
    WRP_AT(double, out, tid[0]) = values[tid[0]];
}

WRP_KERNEL(insist, 1, (wrp_array, flag)) {
    if (!WRP_AT(int32_t, flag, 0)) _wp_assert("flag[0]", "solver.cpp", 42);
}
