#ifndef FUZZ_TARGETS_ROUNDTRIP_MEANING_H
#define FUZZ_TARGETS_ROUNDTRIP_MEANING_H

#include "wrp.h"

/* Their descriptions, recipes and regions' contents are equal, but for what design/file-format.md says saving changes.
 */
void require_same_graph(const wrp_file *original, const wrp_file *saved);

#endif
