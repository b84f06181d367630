#ifndef WRP_APIC_ERRORS_H
#define WRP_APIC_ERRORS_H

#include "engine/apic/wrp_apic.h"

/* Sets the error string. It returns false. */
__attribute__((format(printf, 1, 2))) bool wrp_apic_fail(const char *format, ...);
/* Whether `status` is WRP_OK; if not, the error string is `err`'s message. */
bool wrp_apic_holds(wrp_status status, const wrp_error *err);

#endif
