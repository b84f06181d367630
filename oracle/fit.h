/* Whether an array from a file suits a binding. design/commands.md has the rule. */
#ifndef ORACLE_FIT_H
#define ORACLE_FIT_H

#include "oracle/support/npy.h"

/* Why it does not, or NULL. */
WRP_MUST_USE const char *why_unfit(pool *memory, const npy_array *array, const char *name,
                                   const wrp_binding_info *binding);
/* A typed binding's type and shape, with its lanes as a last axis, and no data. */
npy_array array_like(pool *memory, const wrp_binding_info *binding);

#endif
