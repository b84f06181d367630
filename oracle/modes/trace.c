#include "oracle/modes/trace.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <errno.h>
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
    SLACK_REASON,
    TOLERANCE_REASON,
    PIECES,
    PARTS
};

/* It is followed by its parts. */
typedef struct record_header {
    record_kind kind;
    uint32_t code; /* a stage's, or a block's wrp_type */
    size_t index, bound;
    double absolute, relative;
    size_t sizes[PARTS];
} record_header;

FILE *trace_create(const char *path) {
    FILE *file = fopen(path, "wbe");
    if (!file) job_fail("cannot create '%s': %s", path, strerror(errno));
    return file;
}

static wrp_bytes text_part(const char *text) {
    return (wrp_bytes){text, text ? strlen(text) : 0};
}

static void put(FILE *file, record_header header, const wrp_bytes parts[PARTS]) {
    for (size_t i = 0; i < PARTS; i++) header.sizes[i] = parts[i].data ? parts[i].size : 0;
    fwrite(&header, sizeof header, 1, file);
    for (size_t i = 0; i < PARTS; i++)
        if (header.sizes[i]) fwrite(parts[i].data, 1, header.sizes[i], file);
}

void trace_status(FILE *file, const char *stage, uint32_t code, const char *message) {
    put(file, (record_header){.kind = RECORD_STATUS, .code = code},
        (wrp_bytes[PARTS]){text_part(stage), text_part(message)});
}

void trace_block(FILE *file, const case_block *block, const uint8_t *bytes, block_doubts doubts, piece_list pieces) {
    put(file,
        (record_header){RECORD_BLOCK,
                        block->type,
                        block->whole->block,
                        block->bound,
                        block->tolerance.absolute,
                        block->tolerance.relative,
                        {0}},
        (wrp_bytes[PARTS]){text_part(block->name),
                           {bytes, block->size},
                           {doubts.unspecified, block->size},
                           {doubts.slack, block->size / block->width * sizeof(double)},
                           text_part(doubts.slack ? doubts.reason : NULL),
                           text_part(block->tolerance.reason),
                           {pieces.items, pieces.count * sizeof *pieces.items}});
}

void trace_close(FILE *file) {
    put(file, (record_header){.kind = RECORD_END}, (wrp_bytes[PARTS]){{0}});
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed) job_fail("cannot write a trace: %s", strerror(errno));
}

static bool take(wrp_bytes *rest, size_t size, wrp_bytes *front) {
    if (size > rest->size) return false;
    *front = (wrp_bytes){rest->data, size};
    *rest = (wrp_bytes){(const uint8_t *)rest->data + size, rest->size - size};
    return true;
}

static bool next_record(wrp_bytes *rest, record_header *header, wrp_bytes parts[PARTS]) {
    if (!take(rest, sizeof *header, &parts[0])) return false;
    memcpy(header, parts[0].data, sizeof *header);
    for (size_t i = 0; i < PARTS; i++)
        if (!take(rest, header->sizes[i], &parts[i])) return false;
    return true;
}

static const void *or_null(wrp_bytes part) {
    return part.size ? part.data : NULL;
}

static void *copy_or_null(pool *memory, wrp_bytes part) {
    return part.size ? pool_copy(memory, part.data, part.size) : NULL;
}

static traced_block block_of(pool *memory, const record_header *header, const wrp_bytes parts[PARTS]) {
    return (traced_block){
        header->index,
        pool_copy(memory, parts[NAME].data, parts[NAME].size),
        header->code,
        header->bound,
        parts[BYTES].data,
        parts[BYTES].size,
        {or_null(parts[UNSPECIFIED]), or_null(parts[SLACK]), copy_or_null(memory, parts[SLACK_REASON])},
        {header->absolute, header->relative, copy_or_null(memory, parts[TOLERANCE_REASON])},
        {copy_or_null(memory, parts[PIECES]), parts[PIECES].size / sizeof(traced_piece)}};
}

bool trace_read(pool *memory, const char *path, trace *stages) {
    wrp_bytes rest, parts[PARTS];
    *stages = (trace){0};
    if (!read_file(memory, path, &rest)) return false;
    for (record_header header; next_record(&rest, &header, parts);) {
        if (header.kind == RECORD_END) return true;
        if (header.kind == RECORD_STATUS)
            *APPEND(memory, *stages) =
                (traced_stage){.name = pool_copy(memory, parts[NAME].data, parts[NAME].size),
                               .message = pool_copy(memory, parts[BYTES].data, parts[BYTES].size),
                               .code = header.code};
        else if (stages->count)
            *APPEND(memory, stages->items[stages->count - 1].blocks) = block_of(memory, &header, parts);
    }
    return false;
}
