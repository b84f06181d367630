/* The handles and pointers that a plan's memory stores now. */
#ifndef WRP_GRAPH_STORED_H
#define WRP_GRAPH_STORED_H

#include "engine/graph/extents.h"

/* Reads and writes 8 bytes at a time. Each transfer to a GPU waits, so there it moves those nearby with them. */
typedef struct wrp_word_window {
    const wrp_plan *plan;
    wrp_ref start;
    size_t size;
    bool is_changed;
    uint8_t bytes[4096];
} wrp_word_window;

void wrp_word_window_init(wrp_word_window *window, const wrp_plan *plan);
WRP_MUST_USE wrp_status wrp_word_get(wrp_word_window *window, wrp_ref place, uint64_t *word, wrp_error *err);
/* Of the word that was got last. It writes its neighbours back too, by the next flush. */
void wrp_word_replace(wrp_word_window *window, wrp_ref place, uint64_t word);
WRP_MUST_USE wrp_status wrp_word_window_flush(wrp_word_window *window, wrp_error *err);

/* Finds what stored numbers lead to, until a region moves. The program's handles have been indexed. */
typedef struct wrp_resolver {
    const wrp_plan *plan;
    wrp_extents extents; /* empty if there are no pointers; none lies within another */
} wrp_resolver;

WRP_MUST_USE wrp_status wrp_resolver_init(wrp_resolver *resolver, const wrp_plan *plan, wrp_arena *arena,
                                          wrp_error *err);
/* Absent if no region holds that byte. */
wrp_ref wrp_resolver_find(const wrp_resolver *resolver, uint64_t address);

/* `bytes` stand for a span of a region, which may cover part of a handle. Each handle or pointer there must be 0, or
 * lead to something of the plan's. If `for_file`, it is then replaced in `bytes` by the number that a file gives that.
 */
WRP_MUST_USE wrp_status wrp_resolver_vet(const wrp_resolver *resolver, wrp_ref start, void *bytes, size_t size,
                                         bool for_file, wrp_error *err);
/* The plan's memory as a file would hold it. */
wrp_contents wrp_resolver_contents(wrp_resolver *resolver);

#endif
