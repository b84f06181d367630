#include "engine/apic/errors.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static _Thread_local wrp_error last;
/* Programs written for Warp count on it to say why a call failed. */
static atomic_bool prints = true;

bool wrp_apic_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(last.message, sizeof last.message, format, args);
    va_end(args);
    if (prints) fprintf(stderr, "wrp-apic: %s\n", last.message);
    return false;
}

bool wrp_apic_holds(wrp_status status, const wrp_error *err) {
    return status == WRP_OK || wrp_apic_fail("%s", err->message);
}

int wp_init(const char *expected_version) {
    (void)expected_version;
    return 0;
}

const char *wp_get_error_string(void) {
    return last.message;
}

void wp_set_error_output_enabled(int enable) {
    prints = enable;
}

int wp_is_error_output_enabled(void) {
    return prints;
}
