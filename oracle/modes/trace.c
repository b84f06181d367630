#include "oracle/modes/trace.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef enum record_kind {
    RECORD_STATUS = 1,
    RECORD_BLOCK,
    RECORD_END
} record_kind;

enum {
    NAME,
    BYTES,
    UNSPECIFIED,
    SLACK,
    REASON,
    PARTS
};

/* It is followed by its parts. */
typedef struct record_header {
    record_kind kind;
    uint32_t code; /* a wrp_status or a wrp_type */
    size_t sizes[PARTS];
} record_header;

typedef struct record {
    record_header header;
    const uint8_t *parts[PARTS]; /* NULL for an empty one, from UNSPECIFIED on */
} record;

FILE *trace_create(const char *path) {
    FILE *trace = fopen(path, "wbe");
    if (!trace) job_fail("cannot create '%s': %s", path, strerror(errno));
    return trace;
}

static wrp_bytes with_its_end(const char *text) {
    return (wrp_bytes){text, strlen(text) + 1};
}

static void put(FILE *trace, record_kind kind, uint32_t code, const wrp_bytes parts[PARTS]) {
    record_header header = {.kind = kind, .code = code};
    for (size_t i = 0; i < PARTS; i++) header.sizes[i] = parts[i].data ? parts[i].size : 0;
    fwrite(&header, sizeof header, 1, trace);
    for (size_t i = 0; i < PARTS; i++)
        if (header.sizes[i]) fwrite(parts[i].data, 1, header.sizes[i], trace);
}

void trace_status(FILE *trace, const char *stage, wrp_status status, const char *message) {
    put(trace, RECORD_STATUS, status, (wrp_bytes[PARTS]){with_its_end(stage), {message, strlen(message)}});
}

void trace_block(FILE *trace, const case_block *block, const uint8_t *bytes, block_doubts doubts) {
    put(trace, RECORD_BLOCK, block->type,
        (wrp_bytes[PARTS]){with_its_end(block->name),
                           {bytes, block->size},
                           {doubts.unspecified, block->size},
                           {doubts.slack, block->size / block->width * sizeof(double)},
                           with_its_end(doubts.slack ? doubts.reason : "")});
}

void trace_close(FILE *trace) {
    put(trace, RECORD_END, 0, (wrp_bytes[PARTS]){with_its_end("")});
    bool failed = ferror(trace);
    if (fclose(trace) != 0 || failed) job_fail("cannot write a trace: %s", strerror(errno));
}

static const uint8_t *take(wrp_bytes *rest, size_t size) {
    if (size > rest->size) return NULL;
    const uint8_t *front = rest->data;
    *rest = (wrp_bytes){front + size, rest->size - size};
    return front;
}

static bool next_record(wrp_bytes *rest, record *next) {
    const uint8_t *header = take(rest, sizeof next->header);
    if (!header) return false;
    memcpy(&next->header, header, sizeof next->header);
    for (size_t i = 0; i < PARTS; i++) {
        if (!(next->parts[i] = take(rest, next->header.sizes[i]))) return false;
        if (i >= UNSPECIFIED && !next->header.sizes[i]) next->parts[i] = NULL;
    }
    return next->header.sizes[NAME] && !next->parts[NAME][next->header.sizes[NAME] - 1];
}

static bool is_certain(const record *block, leeway allowed) {
    wrp_type type = block->header.code;
    size_t width = wrp_type_size(type);
    for (size_t at = 0; at < block->header.sizes[BYTES]; at += width) {
        if (block->parts[UNSPECIFIED] && memchr(block->parts[UNSPECIFIED] + at, 1, width)) return false;
        if (allowed == BIT_FOR_BIT || (type != WRP_F32 && type != WRP_F64)) continue;
        if (isnan(float_at(type, block->parts[BYTES] + at))) return false;
        if (block->parts[SLACK] && float_at(WRP_F64, block->parts[SLACK] + at / width * sizeof(double)) > 0)
            return false;
    }
    return true;
}

void trace_each_block(const char *path, leeway allowed,
                      void (*visit)(void *user, size_t round, const char *name, const uint8_t *bytes, bool is_certain),
                      void *user) {
    pool memory = {0};
    wrp_bytes rest;
    size_t stages = 0;
    if (!read_file(&memory, path, &rest)) job_fail("cannot read '%s': %s", path, strerror(errno));
    for (record next; next_record(&rest, &next);) {
        stages += next.header.kind == RECORD_STATUS;
        /* The first stage comes before the first round. */
        if (next.header.kind == RECORD_BLOCK && stages > 1)
            visit(user, stages - 2, (const char *)next.parts[NAME], next.parts[BYTES], is_certain(&next, allowed));
    }
    pool_free(&memory);
}

/* For one reason, the block that came nearest to its slack. */
typedef struct slack_use {
    const char *block, *reason;
    double largest_part;
} slack_use;

typedef struct comparison {
    pool memory;
    leeway allowed;
    const char *stage;
    LIST(slack_use) uses;
} comparison;

static void note_slack(comparison *work, const record *want, double part) {
    slack_use *use = NULL;
    EACH (earlier, work->uses)
        if (strcmp(earlier->reason, (const char *)want->parts[REASON]) == 0) use = earlier;
    if (!use) use = APPEND(&work->memory, work->uses);
    if (part > use->largest_part)
        *use = (slack_use){(const char *)want->parts[NAME], (const char *)want->parts[REASON], part};
}

static const char *compare_blocks(comparison *work, const record *want, const record *got) {
    size_t size = want->header.sizes[BYTES];
    if (memcmp(want->parts[BYTES], got->parts[BYTES], size) == 0) return NULL;
    uint8_t *marks = want->parts[UNSPECIFIED] ? pool_copy(&work->memory, want->parts[UNSPECIFIED], size)
                                              : pool_take(&work->memory, size, 1);
    double part = excuse_floats(work->allowed, want->header.code, want->parts[BYTES], got->parts[BYTES],
                                want->parts[SLACK], size, marks);
    if (part > 0) note_slack(work, want, part);
    const char *difference =
        describe_difference(&work->memory, want->header.code, want->parts[BYTES], got->parts[BYTES], marks, size);
    if (!difference) return NULL;
    return pool_format(&work->memory, "%s: '%s', %s", work->stage, (const char *)want->parts[NAME], difference);
}

static const char *compare_statuses(comparison *work, const record *want, const record *got) {
    work->stage = (const char *)got->parts[NAME];
    if (want->header.code == got->header.code) return NULL;
    return pool_format(&work->memory, "%s: want status '%s', got '%s'%s%.*s", work->stage,
                       wrp_status_name(want->header.code), wrp_status_name(got->header.code),
                       got->header.sizes[BYTES] ? ": " : "", (int)got->header.sizes[BYTES],
                       (const char *)got->parts[BYTES]);
}

static const char *compare(comparison *work, const char *reference_path, const char *path) {
    wrp_bytes wanted, seen;
    if (!read_file(&work->memory, reference_path, &wanted) || !read_file(&work->memory, path, &seen))
        return "a trace is missing";
    const char *difference = NULL;
    for (record want, got; !difference;) {
        if (!next_record(&wanted, &want) || !next_record(&seen, &got)) return "a trace is cut short";
        if (want.header.kind != got.header.kind ||
            (want.header.kind == RECORD_BLOCK && want.header.sizes[BYTES] != got.header.sizes[BYTES]))
            return "it ran other rounds, or declared other memory, than the reference";
        if (want.header.kind == RECORD_END) return NULL;
        difference = (want.header.kind == RECORD_STATUS ? compare_statuses : compare_blocks)(work, &want, &got);
    }
    return difference;
}

outcome trace_compare(pool *memory, const char *reference_path, const char *path, leeway allowed) {
    comparison work = {.allowed = allowed, .stage = ""};
    const char *difference = compare(&work, reference_path, path), *notes = "";
    EACH (use, work.uses)
        notes = pool_format(&work.memory, "%sat most %.2g%% of a tolerance was used, in '%s': %s\n", notes,
                            100 * use->largest_part, use->block, use->reason);
    outcome found = {difference ? VERDICT_FAIL : VERDICT_PASS,
                     pool_format(memory, "%s", difference ? difference : notes)};
    pool_free(&work.memory);
    return found;
}
