/* What Warp offers its modules beyond the C library. This is not part of libwrp: its object is embedded there, and
 * linked into each module. The definitions are weak, since a module may bring its own. */
#include "engine/cpu/runtime/imports.h"

#include <float.h>
#include <math.h>

#define IMPORT __attribute__((weak, visibility("hidden")))

// NOLINTBEGIN(bugprone-reserved-identifier): Warp chose these names.
IMPORT int _wp_isfinite(double x);
IMPORT int _wp_isnan(double x);
IMPORT int _wp_isinf(double x);
IMPORT void _wp_assert(const char *message, const char *file, unsigned line);
// NOLINTEND(bugprone-reserved-identifier)
IMPORT double erfinv(double y);
IMPORT float erfinvf(float y);
IMPORT double erfcinv(double y);
IMPORT float erfcinvf(float y);
IMPORT int wp_cpu_run_block(int size, int lane_count, wrp_lane_entry entry, void *bounds, size_t number, void *payload);
IMPORT void wp_cpu_tile_sync(void);
IMPORT int wp_cpu_get_thread_idx(void);
IMPORT int wp_cpu_get_active_count(void);
IMPORT int wp_cpu_get_first_active_lane(void);

__attribute__((visibility("default"))) wrp_assert_handler wrp_on_failed_assertion;
__attribute__((visibility("default"))) const wrp_lane_calls *wrp_lanes;

int _wp_isfinite(double x) {
    return isfinite(x) != 0;
}

int _wp_isnan(double x) {
    return isnan(x) != 0;
}

int _wp_isinf(double x) {
    return isinf(x) != 0;
}

void _wp_assert(const char *message, const char *file, unsigned line) {
    wrp_on_failed_assertion(message, file, line);
    __builtin_trap();
}

double erfinv(double y) {
    double size = fabs(y);
    if (!(size < 1)) return size == 1 ? y * INFINITY : NAN;
    /* Newton's method from below, where erf is concave, climbs to the root without passing it. In the tail erfc keeps
     * the digits that erf has lost. */
    double x = size / M_2_SQRTPI;
    for (int step = 0; step < 100; step++) {
        double shortfall = size < 0.5 ? size - erf(x) : erfc(x) - (1 - size);
        double change = shortfall / (M_2_SQRTPI * exp(-x * x));
        x += change;
        if (fabs(change) <= x * DBL_EPSILON) break;
    }
    return copysign(x, y);
}

float erfinvf(float y) {
    return (float)erfinv(y);
}

double erfcinv(double y) {
    return erfinv(1 - y);
}

float erfcinvf(float y) {
    return erfinvf(1 - y);
}

int wp_cpu_run_block(int size, int lane_count, wrp_lane_entry entry, void *bounds, size_t number, void *payload) {
    wrp_lanes->run_block(size, lane_count, entry, bounds, number, payload);
    return 1;
}

void wp_cpu_tile_sync(void) {
    wrp_lanes->wait_at_barrier();
}

int wp_cpu_get_thread_idx(void) {
    return wrp_lanes->own_lane();
}

int wp_cpu_get_active_count(void) {
    return wrp_lanes->live_count();
}

int wp_cpu_get_first_active_lane(void) {
    return wrp_lanes->lowest_live_lane();
}
