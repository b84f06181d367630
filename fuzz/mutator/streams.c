#include "fuzz/mutator/streams.h"

#include "engine/ops/descriptor.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/values.h"

typedef struct scope {
    parts records;
    uint64_t stream, event_count;
} scope;

static void add_marker(scope *out, uint32_t opcode, uint64_t number) {
    set_record_field(parts_append(&out->records, part_create(RECORD, opcode)),
                     opcode == WRP_OP_STREAM ? "stream" : "event", number);
}

static void go_to(scope *out, uint64_t stream) {
    if (stream != out->stream) add_marker(out, WRP_OP_STREAM, stream);
    out->stream = stream;
}

static void add_record_of_event(scope *out) {
    add_marker(out, WRP_OP_EVENT_RECORD, out->event_count++);
}

void spread_over_streams(part *file, parts *records) {
    static const uint8_t streams[] = {0, 1, 2, UINT8_MAX};
    bool is_used[WRP_COUNT_OF(streams)] = {0};
    scope out = {0};
    move_to_newest_format(file);
    for (size_t i = 0, which = below(2), used = 2 + below(3); i < records->count; i++) {
        if (wrp_is_marker(opcode_of(records->items[i]))) continue;
        is_used[which] = true;
        go_to(&out, streams[which]);
        if (out.event_count && one_in(2))
            add_marker(&out, WRP_OP_EVENT_WAIT, out.event_count - 1 - below(1 + below(out.event_count)));
        parts_append(&out.records, records->items[i]);
        if (one_in(2)) add_record_of_event(&out);
        if (!one_in(4)) which = (which + 1 + below(used - 1)) % used;
    }
    uint64_t first_join = out.event_count;
    for (size_t which = 1; which < WRP_COUNT_OF(streams); which++) {
        if (!is_used[which]) continue;
        go_to(&out, streams[which]);
        add_record_of_event(&out);
    }
    go_to(&out, 0);
    for (uint64_t event = first_join; event < out.event_count; event++) add_marker(&out, WRP_OP_EVENT_WAIT, event);
    *records = out.records;
}
