/* The memory and the I/O of a run: counted, and failing where the input chooses. */
#ifndef FUZZ_LOADER_FAULTS_H
#define FUZZ_LOADER_FAULTS_H

#include "fuzz/loader/choices.h"

/* Each block is one of ASan's own, of the exact size, and each piece of an arena ends at poisoned bytes. */
extern const wrp_allocator faulty_allocator;

typedef struct faults_met {
    bool allocation, io;
} faults_met;

/* Calls fail only between these two, and only in the step that was chosen. */
void faults_begin(const choices *chosen, step which);
faults_met faults_end(void);

void require_no_leak(void);

#endif
