/* A program with its place on a device: an address for each region, and a reference to all that it uses.
 *
 * A capture grows one plan and a file fills one. An operation that runs at once gets a short-lived plan of its own, so
 * that eager and recorded work pass through the same checks. */
#ifndef WRP_GRAPH_PLAN_H
#define WRP_GRAPH_PLAN_H

#include "engine/graph/buffer.h"
#include "engine/ops/descriptor.h"

typedef struct wrp_placement {
    uint8_t *address;
    /* Wrapped memory may start at any byte, while a loaded region is aligned. This many bytes of padding in front,
     * with no memory behind them, keep the region's scalars aligned in both cases. They read as zero. */
    uint64_t lead;
    uint64_t alignment;                  /* that of its widest scalar */
    uint32_t first_buffer, buffer_count; /* those of the plan that make up its first memory */
    wrp_buffer *rebound;                 /* retained */
    bool sealed; /* since it was loaded, only the graph's own operations can have written to it */
} wrp_placement;

struct wrp_plan {
    wrp_device *device;
    wrp_stream *stream; /* not retained: an eager call's, or the default one */
    wrp_program program;
    WRP_LIST(wrp_placement) placements; /* one for each region */
    WRP_LIST(wrp_buffer *) buffers;
    WRP_LIST(wrp_module *) modules; /* one for each of the program's */
    WRP_LIST(wrp_object *) objects; /* likewise */
    wrp_map object_by_handle, value_by_name;
    bool loaded;              /* so nobody else can reach its modules */
    bool has_lent;            /* work outside the graph can reach its memory; see borrow.h */
    wrp_map region_of_buffer; /* until regions are merged, each buffer is one */
};

void wrp_plan_init(wrp_plan *plan, wrp_stream *stream);
void wrp_plan_deinit(wrp_plan *plan);

static inline const wrp_allocator *wrp_plan_allocator(const wrp_plan *plan) {
    return wrp_device_allocator(plan->device);
}

static inline uint8_t *wrp_plan_address(const wrp_plan *plan, wrp_ref ref) {
    return plan->placements.items[ref.region].address + ref.offset;
}

/* How many i32 lie between a reference and the end of its region. */
static inline int64_t wrp_plan_room(const wrp_plan *plan, wrp_ref ref) {
    return wrp_ref_present(ref)
               ? (int64_t)((plan->program.regions.items[ref.region].size - ref.offset) / sizeof(int32_t))
               : 0;
}

static inline wrp_status wrp_refuse_other_device(const char *what, wrp_status status, wrp_error *err) {
    return WRP_FAIL(err, status, "%s belongs to another device, and graphs that span devices are not supported", what);
}

/* Retains the buffer and gives it the next placement. */
WRP_MUST_USE wrp_status wrp_plan_place(wrp_plan *plan, wrp_buffer *buffer, wrp_error *err);
/* A reference to a byte of the buffer, which becomes a region if it is new. Absent for a NULL or empty buffer. */
WRP_MUST_USE wrp_status wrp_plan_refer(wrp_plan *plan, wrp_buffer *buffer, uint64_t offset, size_t alignment,
                                       wrp_ref *ref, wrp_error *err);
/* Checks a contiguous view and refers to its first byte. `typed` is for users of its scalars, not just its bytes. */
WRP_MUST_USE wrp_status wrp_plan_refer_span(wrp_plan *plan, const wrp_view *view, const char *name, bool typed,
                                            wrp_ref *ref, uint64_t *size, wrp_error *err);

/* The module's index in the plan, which retains it if it is new there. */
WRP_MUST_USE wrp_status wrp_plan_use_module(wrp_plan *plan, wrp_module *module, uint32_t *index, wrp_error *err);

/* Copies the decoded fields, and any tail, checks them, and appends the operation. */
WRP_MUST_USE wrp_status wrp_plan_add(wrp_plan *plan, wrp_opcode opcode, const void *fields, wrp_error *err);

/* The same from the public description of one of WRP_DESCRIBED_OPS. A trivial call may append nothing. */
WRP_MUST_USE wrp_status wrp_plan_add_described(wrp_plan *plan, wrp_opcode opcode, const void *desc, wrp_error *err);

/* Makes one region of buffers that overlap, and numbers regions in order of first use. Nothing is added afterwards. */
WRP_MUST_USE wrp_status wrp_plan_merge_regions(wrp_plan *plan, wrp_error *err);

/* The span is inside its region. */
WRP_MUST_USE wrp_status wrp_plan_read(const wrp_plan *plan, wrp_ref start, void *data, size_t size, wrp_error *err);
WRP_MUST_USE wrp_status wrp_plan_write(const wrp_plan *plan, wrp_ref start, const void *data, size_t size,
                                       wrp_error *err);

#endif
