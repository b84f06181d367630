/* Reading what `wrp check --json` wrote. */
#ifndef UNIT_REPORT_H
#define UNIT_REPORT_H

#include "conformance/unit/harness.h"

#include <jansson.h>

#define CPU_MODES "--modes reference,eager,cpu-replay,cpu-loaded"

static inline json_t *read_report(const char *name) {
    json_t *report = json_load_file(in_scratch(name), JSON_REJECT_DUPLICATES, NULL);
    cr_assert(report, "%s is missing, or no JSON", name);
    return report;
}

static inline const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "(none)";
}

static inline long long number_of(const json_t *object, const char *key) {
    cr_assert(json_is_integer(json_object_get(object, key)), "there is no number '%s'", key);
    return json_integer_value(json_object_get(object, key));
}

static inline json_t *find_row(const json_t *report, const char *workload, const char *mode) {
    json_t *row, *found = NULL;
    size_t i;
    json_array_foreach (json_object_get(report, "results"), i, row)
        if (strcmp(text_of(row, "workload"), workload) == 0 && strcmp(text_of(row, "mode"), mode) == 0) found = row;
    cr_assert(found, "there is no row for %s in %s", workload, mode);
    return found;
}

#endif
