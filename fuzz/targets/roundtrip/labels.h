/* What a description says of a file, and not of its graph. Saving may change it, but only in known ways. */
#ifndef FUZZ_TARGETS_ROUNDTRIP_LABELS_H
#define FUZZ_TARGETS_ROUNDTRIP_LABELS_H

#include "wrp.h"

/* For an item at the top of a description. */
bool is_label(const wrp_item *item);
void require_right_labels(const wrp_file *original, const wrp_file *saved);

#endif
