/* The smallest capture that names a module, written from the format's tables. */
#ifndef FUZZ_TARGETS_MODULE_CAPTURE_H
#define FUZZ_TARGETS_MODULE_CAPTURE_H

#include "fuzz/targets/module/checks.h"

typedef struct capture_form {
    bool is_cuda, is_extended;
    bool launches, has_backward; /* without a launch, it lists no kernel */
} capture_form;

/* Of wrp_file_open. The capture names the first of the files. */
wrp_status open_capture(capture_form form, const wrp_named_bytes *files, size_t file_count, uint8_t choice);

#endif
