#include "oracle/tally.h"

#include "oracle/generate/coverage.h"
#include "oracle/results.h"
#include "oracle/trial.h"

#include <string.h>

#define FEATURE_ROW(name, stage) {#name, STAGE_##stage},
static const struct {
    const char *name;
    mode_stage first_stage;
} features[] = {ALL_FEATURES(FEATURE_ROW)};

static const char *const groups[] = {"operations", "features"};

tally tally_create(void) {
    json_t *operations = json_object(), *all_features = json_object();
    for (statement s = {0}; s.kind < DO_PAUSED; s.kind++)
        for (s.call = 0; s.kind != DO_RELEASE && s.call < (s.kind == DO_CALL ? CALL_KINDS : 1); s.call++)
            json_object_set_new(operations, operation_name(&s), json_object());
    for (size_t i = 0; i < COUNT_OF(features); i++) json_object_set_new(all_features, features[i].name, json_object());
    return (tally){
        json_pack("{si so so s{}}", "workloads", 0, groups[0], operations, groups[1], all_features, "kernels"),
        json_object()};
}

static void add_to(json_t *object, const char *key, json_int_t amount) {
    json_object_set_new(object, key, json_integer(json_integer_value(json_object_get(object, key)) + amount));
}

static bool means_something_in(const char *name, const oracle_mode *mode) {
    static const char *const not_done_to_warp[] = {"rebinding",     "reused_memory",    "larger_work",
                                                   "other_modules", "load_from_memory", "damaged_files"};
    for (size_t i = 0; mode->on == ON_WARP && i < COUNT_OF(not_done_to_warp); i++)
        if (strcmp(not_done_to_warp[i], name) == 0) return false;
    if (strcmp(name, "saved_on_the_cpu") == 0 && !is_cuda_platform(mode->on)) return false;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (strcmp(features[i].name, name) == 0) return mode->stage >= features[i].first_stage;
    return true;
}

static void add_row(tally *sum, const oracle_mode *mode, const json_t *coverage) {
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *name;
        json_t *by_mode;
        json_object_foreach (json_object_get(sum->counts, groups[i]), name, by_mode)
            if (means_something_in(name, mode))
                add_to(by_mode, mode->name, json_object_get(json_object_get(coverage, groups[i]), name) != NULL);
    }
    if (!json_object_get(sum->kernels, mode->name)) json_object_set_new(sum->kernels, mode->name, json_object());
    json_t *seen = json_object_get(sum->kernels, mode->name);
    json_object_update(seen, json_object_get(coverage, "kernels"));
    json_object_set_new(json_object_get(sum->counts, "kernels"), mode->name,
                        json_integer((json_int_t)json_object_size(seen)));
}

void tally_add(tally *sum, const json_t *rows, const json_t *coverage) {
    add_to(sum->counts, "workloads", json_array_size(rows) != 0);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const oracle_mode *mode = find_mode(row_text(row, "mode"));
        /* A failure ends the comparison somewhere, so only a pass counts. */
        if (mode != REFERENCE_MODE && row_is(row, VERDICT_PASS)) add_row(sum, mode, coverage);
    }
}

static void print_counts(const tally *sum, const json_t *by_mode, const char *name) {
    for (const oracle_mode *mode = all_modes; mode < all_modes + MODE_COUNT; mode++) {
        const json_t *count = json_object_get(by_mode, mode->name);
        if (!json_object_get(sum->kernels, mode->name)) continue;
        int width = (int)strlen(mode->name) + 3;
        if (count)
            printf("%*lld", width, json_integer_value(count));
        else
            printf("%*s", width, by_mode ? "-" : mode->name);
    }
    printf("  %s\n", name);
}

void tally_print(const tally *sum, const char *of_what) {
    printf("\n%lld %s", json_integer_value(json_object_get(sum->counts, "workloads")), of_what);
    puts(json_object_size(sum->kernels) ? ". Each figure counts those that passed, and really compared that:\n"
                                        : ", and none passed a comparison.");
    if (!json_object_size(sum->kernels)) return;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *name;
        json_t *by_mode;
        print_counts(sum, NULL, i ? "FEATURE" : "OPERATION");
        json_object_foreach (json_object_get(sum->counts, groups[i]), name, by_mode) print_counts(sum, by_mode, name);
    }
    print_counts(sum, json_object_get(sum->counts, "kernels"), "different kernels, in all");
}

json_t *tally_close(tally *sum) {
    json_decref(sum->kernels);
    return sum->counts;
}
