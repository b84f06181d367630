#include "fuzz/targets/roundtrip/labels.h"

#include "engine/base/checked.h"
#include "fuzz/loader/wire.h"
#include "fuzz/support/target.h"

#include <inttypes.h>

typedef enum label {
    MAGIC,
    VERSION,
    SIZE,
    CHECKSUMS,
    UNKNOWN_SECTIONS,
    WRITTEN_BY,
    LOADED_BY,
    UNRECORDED,
    BEYOND_WARP,
    LABELS
} label;

static const char *const keys[LABELS] = {"magic",      "version",   "size",       "checksums",  "unknown_sections",
                                         "written_by", "loaded_by", "unrecorded", "beyond_warp"};

/* One that is absent is 0 and empty. */
typedef struct labels {
    int64_t numbers[LABELS];
    char texts[LABELS][256];
    size_t depth;
} labels;

static label label_of(const wrp_item *item) {
    label which = item->key ? MAGIC : LABELS;
    while (which < LABELS && strcmp(item->key, keys[which]) != 0) which++;
    return which;
}

bool is_label(const wrp_item *item) {
    return label_of(item) != LABELS;
}

static void visit(void *user, const wrp_item *item) {
    labels *out = user;
    label which = out->depth == 1 ? label_of(item) : LABELS;
    if (item->kind == WRP_ITEM_RECORD || item->kind == WRP_ITEM_LIST) out->depth++;
    if (item->kind == WRP_ITEM_END) out->depth--;
    if (which == LABELS) return;
    out->numbers[which] = item->number;
    if (item->bytes.size)
        memcpy(out->texts[which], item->bytes.data, WRP_MIN(item->bytes.size, sizeof *out->texts - 1));
}

static bool says(const labels *all, label which, const char *text) {
    return strcmp(all->texts[which], text) == 0;
}

void require_right_labels(const wrp_file *original, const wrp_file *saved) {
    labels before = {0}, after = {0};
    wrp_file_describe(original, visit, &before);
    wrp_file_describe(saved, visit, &after);
    bool is_beyond = !says(&before, BEYOND_WARP, "");
    FUZZ_REQUIRE(is_beyond || says(&before, MAGIC, "WRP1"), "a WRPX file is not said to be beyond Warp");
    int64_t old = before.numbers[VERSION], wanted = is_beyond ? FIRST_WITH_ADDITIONS : WRP_MAX(old, USUAL_VERSION);
    FUZZ_REQUIRE(says(&after, MAGIC, is_beyond ? "WRPX" : "WRP1") && after.numbers[VERSION] == wanted,
                 "%s %" PRId64 " is saved as %s %" PRId64, before.texts[MAGIC], old, after.texts[MAGIC],
                 after.numbers[VERSION]);
    FUZZ_REQUIRE(says(&after, BEYOND_WARP, "") != is_beyond && says(&after, LOADED_BY, "") == is_beyond,
                 "a saved file's format disagrees with who is said to load it");
    FUZZ_REQUIRE(old != wanted || says(&after, LOADED_BY, before.texts[LOADED_BY]), "'%s' loaded it, and now '%s' does",
                 before.texts[LOADED_BY], after.texts[LOADED_BY]);
    FUZZ_REQUIRE(says(&after, WRITTEN_BY, "wrp") && says(&after, UNRECORDED, "") && after.numbers[CHECKSUMS] &&
                     !after.numbers[UNKNOWN_SECTIONS],
                 "a saved file is not labelled as ours");
}
