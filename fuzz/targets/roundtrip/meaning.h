#ifndef FUZZ_TARGETS_ROUNDTRIP_MEANING_H
#define FUZZ_TARGETS_ROUNDTRIP_MEANING_H

#include "engine/ops/program.h"

/* Their descriptions, recipes and regions' contents are equal, but for what design/file-format.md says saving changes.
 */
void require_same_graph(const wrp_file *original, const wrp_file *saved, bool was_loaded);

/* A graph saves each BVH and grid as it was built, and nothing of a tree with no items. */
bool state_changes_once_loaded(const wrp_object_entry *object);

#endif
