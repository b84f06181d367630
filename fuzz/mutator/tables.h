/* Work on a region that stores handles or pointers. Chance seldom lines a record up with those. */
#ifndef FUZZ_MUTATOR_TABLES_H
#define FUZZ_MUTATOR_TABLES_H

#include "fuzz/mutator/tree.h"

/* Appends a copy or a fill of some of a table's entries, and a launch that is given the table. */
void add_table_work(part *file, parts *records);

#endif
