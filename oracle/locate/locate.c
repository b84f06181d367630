#include "oracle/locate/locate.h"

#include "oracle/locate/stops.h"

#include <inttypes.h>
#include <string.h>

enum {
    LOG_BYTES = 8 << 20,
    FEWEST_SLOTS = 4,
    MOST_SLOTS = 4096
};

typedef struct search {
    pool *memory;
    const trial *setup;
    const oracle_mode *mode;
    const trace_comparison *symptom;
    size_t block_count;
    probe_plan plan;
} search;

/* What one run with probes shows. */
typedef struct sighting {
    bool is_usable;
    size_t slot;            /* the first that differs, or past the last */
    json_t *operation;      /* NULL if none does */
    block_difference block; /* none if it took another path */
} sighting;

static bool trace_stops(pool *memory, const search *s, trace *stops) {
    trial tracing = *s->setup;
    tracing.job.probes = s->plan;
    tracing.job.probes.traces_stops = true;
    mode_run run = run_trial(memory, &tracing, REFERENCE_MODE);
    return run.outcome.verdict == VERDICT_PASS &&
           trace_read(memory, pool_format(memory, "%s/" STOPS_TRACE, run.job.folder), stops);
}

/* Probes change a program, and may cure it. */
static bool shows_symptom(pool *memory, const search *s, const mode_run *probed, wrp_status wanted) {
    const block_difference *before = &s->symptom->block;
    if (probed->seen.count <= s->symptom->stage) return false;
    const traced_stage *stage = &probed->seen.items[s->symptom->stage];
    if (stage->blocks.count != 2 * s->block_count + FIRST_LOG_BLOCK) return false;
    if (!before->text) return stage->code != wanted;
    const traced_block *now = &stage->blocks.items[before->want.index];
    return now->size == before->want.size &&
           compare_blocks(memory, &before->want, now, leeway_on(&probed->job.on)).text;
}

static sighting compare_stops(pool *memory, const search *s, const trace *stops, const mode_run *probed) {
    const traced_block *blocks = probed->seen.items[s->symptom->stage].blocks.items, *added = blocks + s->block_count;
    sighting seen = {.is_usable = true};
    for (; seen.slot + 1 < stops->count; seen.slot++) {
        const traced_stage *stop = &stops->items[seen.slot];
        int64_t point;
        memcpy(&point, added[POINTS_BLOCK].bytes + seen.slot * sizeof point, sizeof point);
        for (size_t i = 0; point == stop->code && !seen.block.text && i < stop->blocks.count; i++) {
            const traced_block *want = &stop->blocks.items[i];
            traced_block got = blocks[want->index];
            got.bytes = added[FIRST_LOG_BLOCK + want->index].bytes + seen.slot * got.size;
            seen.block = compare_blocks(memory, want, &got, leeway_on(&probed->job.on));
        }
        if (point == stop->code && !seen.block.text) continue;
        /* Before the first operation, it is the probes that cannot be trusted. */
        seen.is_usable = stop->code != START_POINT;
        seen.operation = json_loads(stop->message, 0, NULL);
        break;
    }
    return seen;
}

static sighting look(pool *memory, const search *s, wrp_status wanted) {
    trace stops;
    if (!trace_stops(memory, s, &stops)) return (sighting){0};
    trial probing = *s->setup;
    probing.job.probes = s->plan;
    mode_run probed = run_trial(memory, &probing, s->mode);
    return shows_symptom(memory, s, &probed, wanted) ? compare_stops(memory, s, &stops, &probed) : (sighting){0};
}

/* Where there are more stops than slots, it keeps every so many, and then looks closer before the first that differs.
 */
static sighting find_first_stop(search *s, const traced_stage *wanted, uint64_t stop_count) {
    uint64_t bytes = 1, most_slots;
    EACH (block, wanted->blocks) bytes += block->size;
    most_slots = LOG_BYTES / bytes < FEWEST_SLOTS ? FEWEST_SLOTS
                 : LOG_BYTES / bytes > MOST_SLOTS ? MOST_SLOTS
                                                  : LOG_BYTES / bytes;
    if (bytes > INT32_MAX / FEWEST_SLOTS) return (sighting){0};
    for (uint64_t first = 0, count = stop_count;;) {
        uint64_t stride = (count + most_slots - 2) / (most_slots - 1);
        if (count <= most_slots) stride = 1;
        s->plan.first = first, s->plan.stride = stride, s->plan.slots = (count + stride - 1) / stride;
        pool own = {0};
        sighting seen = look(stride == 1 ? s->memory : &own, s, wanted->code);
        if (stride == 1) return seen;
        json_decref(seen.operation);
        pool_free(&own);
        if (!seen.is_usable || !seen.slot) return (sighting){0};
        uint64_t end = first + count;
        first += (seen.slot - 1) * stride;
        count = end - first < stride + 1 ? end - first : stride + 1;
    }
}

static const char *operation_text(pool *memory, const json_t *operation) {
    const char *kernel = json_string_value(json_object_get(operation, "kernel"));
    const char *text = pool_format(
        memory, "operation %s (%s%s%s)", json_string_value(json_object_get(operation, "path")),
        json_string_value(json_object_get(operation, "operation")), kernel ? " " : "", kernel ? kernel : "");
    const json_t *turns = json_object_get(operation, "turns");
    for (size_t i = json_array_size(turns); i--;)
        text = pool_format(memory, "%s%s %lld", text, i + 1 == json_array_size(turns) ? ", turn" : " within turn",
                           json_integer_value(json_array_get(turns, i)));
    json_int_t step = json_integer_value(json_object_get(operation, "step"));
    return step ? pool_format(memory, "%s, in the round's step %lld", text, step) : text;
}

/* Adds the block to the location, and returns the same in words. Regions are those of the run without probes. */
static const char *describe_block(pool *memory, const block_difference *found, piece_list pieces, json_t *location) {
    const scalar_difference *bytes = &found->bytes;
    uint64_t region = 0;
    EACH (piece, pieces)
        if (bytes->first_byte - piece->offset < piece->size) region = piece->region_id;
    json_object_update_new(location,
                           json_pack("{so so so}", "region", region ? json_integer((json_int_t)region) : json_null(),
                                     "block", json_text(found->want.name), "binding",
                                     found->want.bound ? json_text(found->want.name) : json_null()));
    json_object_update_new(location, difference_as_json(bytes, found->want.bytes, found->got.bytes));
    return pool_format(memory, found->want.bound ? "%sbinding '%s', %s" : "%s'%s' (no binding), %s",
                       region ? pool_format(memory, "region %" PRIu64 ", ", region) : "", found->want.name,
                       found->text);
}

static const char *report_sighting(const search *s, const mode_run *failed, const sighting *seen, json_t *location) {
    pool *memory = s->memory;
    json_object_update(location, seen->operation);
    const char *what = json_is_true(json_object_get(location, "is_control")) ? "it does not take the reference's path"
                       : s->symptom->block.text                              ? "it is not reached"
                                                                             : "its status differs";
    if (seen->block.text)
        what =
            describe_block(memory, &seen->block,
                           failed->seen.items[s->symptom->stage].blocks.items[seen->block.want.index].pieces, location);
    return pool_format(memory, "first at %s: %s", operation_text(memory, location), what);
}

static const char *report_writer(const search *s, json_t *writer, json_t *location) {
    pool *memory = s->memory;
    const block_difference *found = &s->symptom->block;
    if (!found->text && !writer) return NULL;
    if (writer) json_object_update(location, writer);
    if (!found->text)
        return pool_format(memory, "in the reference it is %s that fails", operation_text(memory, writer));
    const char *block = describe_block(memory, found, found->got.pieces, location);
    const char *when = s->symptom->stage ? "probes found no first operation; in the reference,"
                                         : "nothing should have run yet; in round 0,";
    if (!writer) return pool_format(memory, "%s nothing changes %s", when, block);
    return pool_format(memory, "%s %s is the last to change %s", when, operation_text(memory, writer), block);
}

explanation explain_failure(pool *memory, const trial *setup, const oracle_mode *mode, const mode_run *reference,
                            const mode_run *failed, const trace_comparison *found) {
    explanation result = {.outcome = found->outcome};
    if (found->outcome.verdict != VERDICT_FAIL || found->outcome.kind == FAIL_HANG) return result;
    result.outcome = check_repeatable(memory, setup, reference, found->outcome);
    if (result.outcome.kind == FAIL_NOT_REPEATABLE || !found->differs_in_a_stage) return result;

    const traced_stage *wanted = &reference->seen.items[found->stage];
    search s = {memory,
                setup,
                mode,
                found,
                wanted->blocks.count,
                {.round = found->stage ? (unsigned)found->stage - 1 : 0,
                 .watched_block = found->block.want.index,
                 .watched_byte = found->block.text ? found->block.bytes.first_byte : NO_BYTE}};
    trace stops;
    if (!trace_stops(memory, &s, &stops) || !stops.count) return result;
    json_t *summary = json_loads(stops.items[stops.count - 1].message, 0, NULL);
    sighting seen = {0};
    if (found->stage)
        seen = find_first_stop(&s, wanted, (uint64_t)json_integer_value(json_object_get(summary, "stops")));
    bool is_seen = seen.is_usable && seen.operation;
    result.location = json_pack("{so ss}", "round", found->stage ? json_integer(s.plan.round) : json_null(), "found_by",
                                is_seen ? "probes" : "last-writer");
    const char *line = is_seen ? report_sighting(&s, failed, &seen, result.location)
                               : report_writer(&s, json_object_get(summary, "writer"), result.location);
    json_object_del(result.location, "is_control");
    if (line) result.outcome.detail = pool_format(memory, "%s\n%s", result.outcome.detail, line);
    const char *file = json_string_value(json_object_get(result.location, "file"));
    if (file)
        result.outcome.detail = pool_format(memory, "%s\nthat operation is at %s:%lld", result.outcome.detail, file,
                                            json_integer_value(json_object_get(result.location, "line")));
    if (json_is_true(json_object_get(summary, "host_state")) && mode->stage != STAGE_EAGER)
        result.outcome.detail = pool_format(
            memory,
            "%s\nthe workload lists other work in this round than in the first, and a capture keeps only the first",
            result.outcome.detail);
    json_decref(seen.operation);
    json_decref(summary);
    return result;
}
