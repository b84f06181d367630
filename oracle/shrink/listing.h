/* A workload as C again. */
#ifndef ORACLE_SHRINK_LISTING_H
#define ORACLE_SHRINK_LISTING_H

#include "oracle/case/case.h"

/* Its statements, one to a line, with its blocks' names as variables. */
const char *list_work(pool *memory, const wrp_case *t);
/* A whole file for `wrp check`, with one workload of that name. It includes the case's own source, and names other
 * modules, as files beside it. */
const char *list_workload(pool *memory, const wrp_case *t, const char *name);

/* ---- For those ---- */

void print_view(FILE *text, const wrp_case *t, const wrp_view *view);
void print_object(FILE *text, const wrp_object *object);
void print_type(FILE *text, wrp_type type);
void print_statements(FILE *text, const wrp_case *t);

#endif
