/* What must run before what. The top level and each body is a scope, whose operations are listed in the order of their
 * calls. They are on its stream 0 until a `stream` marker names another. An `event_record` takes the scope's next event
 * number, and an `event_wait` names an earlier one. Stream 0 must have waited for all work by the scope's end. */
#ifndef WRP_OPS_ORDERING_H
#define WRP_OPS_ORDERING_H

#include "engine/ops/descriptor.h"

enum {
    WRP_MOST_STREAMS = 256
};

#define WRP_NO_OP UINT32_MAX

/* Of one operation, in its own scope. Each index is WRP_NO_OP if there is none. */
typedef struct wrp_link {
    uint32_t previous, next; /* on its stream */
    uint32_t awaited;        /* the record, for a wait */
    uint32_t stream;
} wrp_link;

/* One for each operation, or NULL if the program has no marker. A broken rule fails with `status`. */
WRP_MUST_USE wrp_status wrp_links_find(const wrp_program *program, wrp_arena *arena, wrp_status status,
                                       const wrp_link **links, wrp_error *err);
/* For the rules alone. */
WRP_MUST_USE wrp_status wrp_ordering_check(const wrp_program *program, wrp_status status, wrp_error *err);

/* The operations of a scope start at `first`, and with those of their bodies they end before `end`. */
typedef struct wrp_scope {
    uint32_t first, end;
} wrp_scope;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`
#define WRP_EACH_IN_SCOPE(i, program, scope)          \
    for (uint32_t i = (scope).first; i < (scope).end; \
         i = (uint32_t)(wrp_op_next((program)->ops.items + i) - (program)->ops.items))
// NOLINTEND(bugprone-macro-parentheses)

/* False if all from the `first` on are markers, or children that hold nothing else. */
bool wrp_program_has_work(const wrp_program *program, size_t first);

/* Visits those that are not empty, until one fails. */
WRP_MUST_USE wrp_status wrp_program_each_scope(const wrp_program *program,
                                               wrp_status (*visit)(void *user, wrp_scope scope), void *user);

#endif
