/* The scratch folder of one run, which holds one capture. */
#ifndef FUZZ_TARGETS_ROUNDTRIP_FOLDER_H
#define FUZZ_TARGETS_ROUNDTRIP_FOLDER_H

#include "engine/base/digest.h"
#include "fuzz/loader/run.h"

typedef struct folder {
    char root[64], stem[80], file[80], modules[80];
} folder;

/* In memory, if the system has such a place. */
void folder_create(folder *scratch);
/* A save must have left nothing in it but the capture. */
void folder_remove(const folder *scratch);

wrp_digest digest_of_capture(const folder *scratch);

/* Does the damage that the input chooses, and requires that opening or saving then fails with the right status. */
void suffer_disk_accident(run *current, const folder *scratch, const wrp_file *saved);

#endif
