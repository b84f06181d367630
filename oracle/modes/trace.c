#include "oracle/modes/trace.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"
#include "oracle/support/text.h"

#include <errno.h>
#include <string.h>

typedef enum record_kind {
    RECORD_STATUS = 1,
    RECORD_BLOCK,
    RECORD_END
} record_kind;

/* It is followed by its parts. */
typedef struct record_header {
    record_kind kind;
    uint32_t code; /* a wrp_status or a wrp_type */
    size_t sizes[3];
} record_header;

enum {
    NAME,
    BYTES,
    UNSPECIFIED
};

typedef struct record {
    record_header header;
    const uint8_t *parts[3];
} record;

FILE *trace_create(const char *path) {
    FILE *trace = fopen(path, "wbe");
    if (!trace) job_fail("cannot create '%s': %s", path, strerror(errno));
    return trace;
}

static void put(FILE *trace, record_kind kind, uint32_t code, const char *name, wrp_bytes bytes, wrp_bytes marks) {
    const wrp_bytes parts[] = {{name, strlen(name) + 1}, bytes, marks};
    fwrite(&(record_header){kind, code, {parts[0].size, bytes.size, marks.size}}, sizeof(record_header), 1, trace);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].size) fwrite(parts[i].data, 1, parts[i].size, trace);
}

void trace_status(FILE *trace, const char *stage, wrp_status status, const char *message) {
    put(trace, RECORD_STATUS, status, stage, (wrp_bytes){message, strlen(message)}, (wrp_bytes){0});
}

void trace_block(FILE *trace, const case_block *block, const uint8_t *bytes, const uint8_t *unspecified) {
    put(trace, RECORD_BLOCK, block->type, block->name, (wrp_bytes){bytes, block->size},
        (wrp_bytes){unspecified, unspecified ? block->size : 0});
}

void trace_close(FILE *trace) {
    put(trace, RECORD_END, 0, "", (wrp_bytes){0}, (wrp_bytes){0});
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
    for (size_t i = 0; i < COUNT_OF(next->parts); i++)
        if (!(next->parts[i] = take(rest, next->header.sizes[i]))) return false;
    return next->header.sizes[NAME] && !next->parts[NAME][next->header.sizes[NAME] - 1];
}

static const char *compare_records(pool *memory, const record *want, const record *got, const char *stage) {
    if (want->header.kind == RECORD_STATUS) {
        if (want->header.code == got->header.code) return NULL;
        return pool_format(memory, "%s: want status '%s', got '%s'%s%.*s", stage, wrp_status_name(want->header.code),
                           wrp_status_name(got->header.code), got->header.sizes[BYTES] ? ": " : "",
                           (int)got->header.sizes[BYTES], (const char *)got->parts[BYTES]);
    }
    const char *difference = describe_difference(memory, want->header.code, want->parts[BYTES], got->parts[BYTES],
                                                 want->header.sizes[UNSPECIFIED] ? want->parts[UNSPECIFIED] : NULL,
                                                 want->header.sizes[BYTES]);
    return difference ? pool_format(memory, "%s: '%s', %s", stage, (const char *)want->parts[NAME], difference) : NULL;
}

static const char *compare(pool *memory, const char *reference_path, const char *path) {
    wrp_bytes wanted, seen;
    if (!read_file(memory, reference_path, &wanted) || !read_file(memory, path, &seen)) return "a trace is missing";
    const char *stage = "", *difference = NULL;
    for (record want, got; !difference; difference = compare_records(memory, &want, &got, stage)) {
        if (!next_record(&wanted, &want) || !next_record(&seen, &got)) return "a trace is cut short";
        if (want.header.kind != got.header.kind ||
            (want.header.kind == RECORD_BLOCK && want.header.sizes[BYTES] != got.header.sizes[BYTES]))
            return "it ran other rounds, or declared other memory, than the reference";
        if (want.header.kind == RECORD_END) return NULL;
        if (want.header.kind == RECORD_STATUS) stage = (const char *)got.parts[NAME];
    }
    return difference;
}

const char *trace_compare(pool *memory, const char *reference_path, const char *path) {
    pool traces = {0};
    const char *difference = compare(&traces, reference_path, path);
    if (difference) difference = pool_format(memory, "%s", difference);
    pool_free(&traces);
    return difference;
}
