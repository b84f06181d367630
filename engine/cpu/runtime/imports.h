#ifndef WRP_CPU_RUNTIME_IMPORTS_H
#define WRP_CPU_RUNTIME_IMPORTS_H

#include <stddef.h>

/* It does not return. The engine stores one in each linked module's variable of this name. */
typedef void (*wrp_assert_handler)(const char *message, const char *file, unsigned line);
#define WRP_ASSERT_HANDLER_SYMBOL "wrp_on_failed_assertion"

typedef void (*wrp_lane_entry)(void *bounds, size_t block_number, int lane, void *payload);

/* What cooperative blocks need. The engine stores a pointer to one in each linked module's variable of this name. */
typedef struct wrp_lane_calls {
    /* It does not return if the block fails. */
    void (*run_block)(int size, int lane_count, wrp_lane_entry entry, void *bounds, size_t number, void *payload);
    void (*wait_at_barrier)(void);
    int (*own_lane)(void);
    int (*live_count)(void);
    int (*lowest_live_lane)(void);
} wrp_lane_calls;
#define WRP_LANE_CALLS_SYMBOL "wrp_lanes"

#endif
