#ifndef WRP_APIC_CONTEXTS_H
#define WRP_APIC_CONTEXTS_H

#include "engine/apic/wrp_apic.h"

/* The GPU whose primary context is given, as wp_apic_load_graph takes it. NULL on failure. */
wrp_device *wrp_apic_open_gpu(void *context);

#endif
