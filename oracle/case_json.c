#include "oracle/case_json.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define BACKSLASH_ADVICE "write the folders of a file name with '/', not '\\'"

/* Jansson says where it stopped, which is just past `at`. This says what people most often did there. */
static const char *syntax_advice(const char *text, const char *at) {
    const char *before = at;
    while (before > text && isspace((unsigned char)*--before)) continue;
    if (*before == '\\') return BACKSLASH_ADVICE;
    if (*at == '/' || *at == '#') return "JSON has no comments";
    if (*before == ',' && (*at == ']' || *at == '}')) return "JSON allows no trailing comma";
    return "it must be JSON in UTF-8";
}

static const char *why_not_json(pool *memory, wrp_bytes file, const json_error_t *error) {
    const char *text = file.data;
    if (!file.size) return "case.json is empty";
    if (is_lfs_pointer(file)) return "case.json is refused: " LFS_POINTER_ADVICE;
    if (memchr(text, 0, file.size)) return "case.json has zero bytes in it, as UTF-16 does; save it as UTF-8";
    return pool_format(memory, "case.json, line %d: %s; %s", error->line, printable(memory, error->text),
                       syntax_advice(text, text + (error->position > 0 ? error->position - 1 : 0)));
}

json_t *load_case(pool *memory, const char *folder, const char **why) {
    static const char mark[] = "\xef\xbb\xbf";
    wrp_bytes text;
    json_error_t error;
    if (!read_file(memory, pool_format(memory, "%s/case.json", folder), &text)) {
        *why = pool_format(memory, "cannot read case.json: %s", strerror(errno));
        return NULL;
    }
    /* Editors on Windows put a byte order mark in front. */
    if (starts_with(text, mark)) text = (wrp_bytes){(const char *)text.data + strlen(mark), text.size - strlen(mark)};
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!root) *why = why_not_json(memory, text, &error);
    return root;
}

static void check_files(pool *memory, json_t *files, size_t round) {
    const char *binding;
    json_t *name;
    if (files && !json_is_object(files))
        job_fail("case.json, round %zu: \"set\", \"expect\" and \"ignore\" map names to files", round);
    json_object_foreach (files, binding, name)
        if (!json_is_string(name))
            job_fail("case.json, round %zu: it gives no file name for '%s'", round, printable(memory, binding));
}

static case_tolerance read_tolerance(json_t *given, size_t round) {
    case_tolerance read = {.reason = "case.json states it"};
    if (json_unpack(given, "{s?F s?F !}", "atol", &read.absolute, "rtol", &read.relative) != 0 || read.absolute < 0 ||
        read.relative < 0)
        job_fail("case.json, round %zu: \"tolerance\" has \"atol\" and \"rtol\", which are numbers from 0 up", round);
    return read;
}

/* An unknown key is refused, since a misspelt "expect" would check nothing and pass. */
static round_plan read_round(pool *memory, json_t *round, size_t index) {
    round_plan plan = {0};
    json_t *launches = NULL;
    json_error_t error;
    json_t *tolerance = NULL;
    if (json_unpack_ex(round, &error, JSON_STRICT, "{s?o s?o s?o s?o s?o}", "set", &plan.set, "launches", &launches,
                       "expect", &plan.expect, "ignore", &plan.ignore, "tolerance", &tolerance) != 0)
        job_fail("case.json, round %zu: %s; a round has \"set\", \"launches\" and \"expect\", and perhaps \"ignore\" "
                 "and \"tolerance\"",
                 index, printable(memory, error.text));
    if (tolerance) plan.tolerance = read_tolerance(tolerance, index);
    plan.launches = launches ? json_integer_value(launches) : 1;
    if (plan.launches < 0 || (launches && !json_is_integer(launches)))
        job_fail("case.json, round %zu: \"launches\" is a count, written with no sign, decimal point or quotes", index);
    check_files(memory, plan.set, index);
    check_files(memory, plan.expect, index);
    check_files(memory, plan.ignore, index);
    return plan;
}

round_list read_rounds(pool *memory, const char *folder) {
    const char *why;
    json_t *root = load_case(memory, folder, &why), *listed = json_object_get(root, "rounds");
    if (!root) job_fail("%s", why);
    if (!json_is_array(listed)) job_fail("case.json has no list named \"rounds\"");
    round_list rounds = {0};
    bool launched = false, checked = false;
    for (size_t i = 0; i < json_array_size(listed); i++) {
        round_plan plan = *APPEND(memory, rounds) = read_round(memory, json_array_get(listed, i), i);
        launched |= plan.launches > 0;
        checked |= launched && json_object_size(plan.expect);
    }
    if (!checked) job_fail("case.json expects nothing after a launch, so it cannot pass");
    return rounds;
}

npy_array read_case_array(pool *memory, const char *folder, const char *name) {
    const char *shown = printable(memory, name);
    wrp_bytes contents;
    npy_array array;
    /* A lone backslash, as in "in\r0.npy", has become a control character by now. */
    if (!read_file(memory, pool_format(memory, "%s/%s", folder, name), &contents))
        job_fail("cannot read '%s': %s%s", shown, strerror(errno),
                 strpbrk(name, "\\\b\f\n\r\t") ? "; " BACKSLASH_ADVICE : "");
    const char *refusal = array_decode(memory, name, contents, &array);
    if (refusal) job_fail("'%s' is refused: %s", shown, refusal);
    return array;
}
