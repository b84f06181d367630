/* The search for races, and what must hold of its verdicts. */
#ifndef FUZZ_LOADER_RACES_H
#define FUZZ_LOADER_RACES_H

#include "fuzz/loader/run.h"

typedef enum race_verdict {
    NO_VERDICT, /* after a fault */
    NO_RACE,
    RACE
} race_verdict;

race_verdict races_in_file(run *current, const wrp_file *file);
race_verdict races_in_graph(run *current, wrp_graph *graph);
/* `what` is the second's subject, such as "the loaded graph". */
void require_same_verdict(race_verdict of_file, race_verdict other, const char *what);

#endif
