/* What a graph's names must show, and do. */
#ifndef ORACLE_MODES_BINDINGS_H
#define ORACLE_MODES_BINDINGS_H

#include "oracle/modes/modes.h"

/* It has the workload's names, each of the right kind, and none of its children's. */
void check_binding_names(const wrp_case *t, wrp_graph *graph);
/* `contents` has each block's. */
void check_binding_contents(const wrp_case *t, wrp_graph *graph, const char *stage, uint8_t *const *contents);
/* Sets each binding of a part of a block, checks which bytes that changes, and puts them back. Rebinding one must be
 * refused. */
void check_changing_views(const wrp_case *t, wrp_graph *graph, wrp_stream *stream, const subject *mode);

#endif
