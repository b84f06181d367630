#include "oracle/generate/coverage.h"

#include "oracle/case/anchors.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

#define FEATURE_KIND(name, stage) HAS_##name,
typedef enum feature {
    ALL_FEATURES(FEATURE_KIND) FEATURES
} feature;

typedef struct statement_record {
    bool has_run, has_shown;
    uint64_t entries[2], first_entries[2]; /* into each body: in this step, and in the first that reached it */
    bool is_reached, was_reached, has_varied;
} statement_record;

typedef struct extent {
    size_t block, buffer;
    int64_t start, end;
    const statement *owner;
} extent;

struct coverage_meter {
    pool memory;
    model *m;
    const wrp_case *t;
    statement_record *records;
    uint8_t **before;
    uint32_t **writers; /* for each block and byte: the number of the last statement to change it, plus 1 */
    /* What is found: */
    bool has[FEATURES];
    json_t *operations, *kernels;
    LIST(extent) extents;
    const statement *visited;
};

coverage_meter *start_coverage(model *m) {
    coverage_meter *meter = pool_take(&m->memory, 1, sizeof *meter);
    *meter = (coverage_meter){.m = m, .t = m->t, .operations = json_object(), .kernels = json_object()};
    meter->records = pool_take(&meter->memory, m->t->statement_count, sizeof *meter->records);
    meter->before = pool_take(&meter->memory, m->t->blocks.count, sizeof *meter->before);
    meter->writers = pool_take(&meter->memory, m->t->blocks.count, sizeof *meter->writers);
    for (size_t i = 0; i < m->t->blocks.count; i++) {
        meter->before[i] = pool_take(&meter->memory, m->t->blocks.items[i].size, 1);
        meter->writers[i] = pool_take(&meter->memory, m->t->blocks.items[i].size, sizeof(uint32_t));
    }
    return meter;
}

static void observe(void *observer, const statement *s, model_event event) {
    coverage_meter *meter = observer;
    /* A workload may list more in later rounds. */
    if (s->number >= meter->t->statement_count) return;
    statement_record *record = &meter->records[s->number];
    record->has_run = record->is_reached = true;
    if (event == STATEMENT_FAILED) meter->has[HAS_failing_round] = true;
    if (event < AFTER_STATEMENT) record->entries[event]++;
    for (size_t i = 0; event == AFTER_STATEMENT && !is_control(s) && i < meter->t->blocks.count; i++) {
        size_t size = meter->t->blocks.items[i].size;
        const uint8_t *now = meter->m->blocks[i];
        if (memcmp(meter->before[i], now, size) == 0) continue;
        for (size_t at = 0; at < size; at++)
            if (meter->before[i][at] != now[at]) meter->writers[i][at] = (uint32_t)s->number + 1;
        memcpy(meter->before[i], now, size);
    }
}

static void close_step(statement_record *record) {
    if (record->is_reached && !record->was_reached)
        memcpy(record->first_entries, record->entries, sizeof record->entries);
    record->has_varied |=
        record->is_reached && memcmp(record->first_entries, record->entries, sizeof record->entries) != 0;
    record->was_reached |= record->is_reached;
    record->is_reached = false;
    memset(record->entries, 0, sizeof record->entries);
}

wrp_status run_measuring_coverage(coverage_meter *meter, const statement_list *statements) {
    model *m = meter->m;
    for (size_t i = 0; i < meter->t->blocks.count; i++)
        memcpy(meter->before[i], m->blocks[i], meter->t->blocks.items[i].size);
    m->observe = observe;
    m->observer = meter;
    wrp_status status = model_run(m, statements);
    m->observe = NULL;
    for (size_t i = 0; i < meter->t->statement_count; i++) close_step(&meter->records[i]);
    return status;
}

void close_coverage_round(coverage_meter *meter) {
    for (size_t i = 0; i < meter->t->blocks.count; i++) {
        const uint8_t *unspecified = model_unspecified(meter->m, i);
        for (size_t at = 0; at < meter->t->blocks.items[i].size; at++) {
            if (meter->writers[i][at] && !(unspecified && unspecified[at]))
                meter->records[meter->writers[i][at] - 1].has_shown = true;
            meter->writers[i][at] = 0;
        }
    }
}

static void note_view(void *user, const wrp_view *view) {
    coverage_meter *meter = user;
    const case_buffer *buffer = buffer_of(view->buffer);
    const case_block *block = &meter->t->blocks.items[buffer->block];
    if (!span_size(view)) {
        meter->has[HAS_empty_operand] = true;
        return;
    }
    if (!does_work(meter->visited)) return;
    int64_t start = (int64_t)(buffer->offset + view->offset);
    byte_range reach = reach_of_view(view);
    extent own = {buffer->block, buffer->index, start + reach.start, start + reach.end, meter->visited};
    meter->has[HAS_strided_view] |= own.end - own.start != (int64_t)span_size(view) || own.start != start;
    meter->has[HAS_foreign_memory] |= block->foreign;
    meter->has[HAS_wrapped_span] |= buffer->wrapped;
    meter->has[HAS_rebinding] |= block->rebound;
    meter->has[HAS_temporary_released_early] |= block->released && meter->visited->kind != DO_ALLOC;
    meter->has[HAS_host_memory] |= block->on_host;
    EACH (slot, meter->t->slots) {
        if (slot->block != buffer->block) continue;
        meter->has[slot->is_pointer ? HAS_stored_pointers : HAS_stored_handles] = true;
        meter->has[HAS_chain_of_pointers] |= slot->target && has_slots(meter->t, slot->target->block);
    }
    EACH (other, meter->extents) {
        if (other->block != own.block || other->start >= own.end || own.start >= other->end) continue;
        if (other->owner == own.owner)
            meter->has[HAS_overlapping_operands] = true;
        else
            meter->has[HAS_aliased_views] |=
                other->start != own.start || other->end != own.end || other->buffer != own.buffer;
    }
    *APPEND(&meter->memory, meter->extents) = own;
}

static void note_arguments(coverage_meter *meter, const wrp_arg *args, size_t count, unsigned depth) {
    for (size_t i = 0; args && i < count; i++) {
        meter->has[HAS_nested_struct] |= args[i].kind == WRP_ARG_STRUCT && depth;
        meter->has[HAS_indexed_array] |= args[i].kind == WRP_ARG_INDEXED;
        meter->has[HAS_handle_argument] |= args[i].object != NULL;
        meter->has[HAS_named_argument] |= args[i].name != NULL;
        meter->has[HAS_read_only_argument] |= (args[i].flags & WRP_ARG_READ_ONLY) && meter->t->stream_count > 1;
        note_arguments(meter, args[i].members, args[i].member_count, depth + 1);
    }
}

static void note_launch(coverage_meter *meter, const statement *s) {
    meter->has[HAS_backward_launch] |= s->launch.flags & WRP_LAUNCH_BACKWARD;
    note_arguments(meter, s->launch.args, s->launch.arg_count, 0);
    const char *module = stem_of(&meter->memory, meter->t->modules.items[s->module].source);
    meter->has[HAS_source_module] |= launches_source(meter->t, s);
    json_object_set_new(meter->kernels, pool_format(&meter->memory, "%s/%s", module, s->launch.kernel), json_true());
}

static bool is_condition(const statement *s) {
    return s && is_control(s) && s->kind != DO_CHILD;
}

static void note_child(coverage_meter *meter, const statement *s, const statement *owner) {
    const case_child *child = &meter->t->children.items[s->child];
    meter->has[HAS_loaded_child] |= child->is_loaded;
    meter->has[HAS_child_launched_again] |= child->first != s;
    meter->has[HAS_nested_child] |= child->outer != 0;
    meter->has[HAS_child_in_a_body] |= is_condition(owner);
}

static void note_shown(coverage_meter *meter, const statement *s, const statement *owner) {
    json_object_set_new(meter->operations, operation_name(s), json_true());
    if (s->kind == DO_LAUNCH) note_launch(meter, s);
    if (s->kind == DO_CHILD) note_child(meter, s, owner);
    if (is_strided_move(s)) meter->has[s->kind == DO_COPY ? HAS_strided_copy : HAS_strided_fill] = true;
    meter->has[HAS_second_stream] |= s->stream != 0;
    meter->has[HAS_stream_in_a_body] |= is_condition(owner) && s->stream != owner->stream;
    meter->has[HAS_nested_condition] |= is_condition(s) && is_condition(owner);
    meter->has[HAS_condition_that_changes] |= is_condition(s) && meter->records[s->number].has_varied;
}

/* Returns whether anything in it showed. `owner` is NULL for the step itself. */
static bool note_body(coverage_meter *meter, const statement_list *body, const statement *owner) {
    bool any_shown = false;
    for (size_t i = 0; i < body->count; i++) {
        const statement *s = body->items[i];
        const statement_record *record = &meter->records[s->number];
        bool shown = note_body(meter, &s->bodies[0], s);
        shown |= note_body(meter, &s->bodies[1], s) || record->has_shown;
        /* An object's update shows in the search that follows it. */
        if (s->kind == DO_CALL && call_layouts[s->call].object && i + 1 < body->count)
            shown = meter->records[body->items[i + 1]->number].has_shown;
        any_shown |= shown && s->kind != DO_PAUSED;
        meter->has[HAS_pause_and_resume] |= s->kind == DO_PAUSED && shown;
        bool is_hollow = is_condition(s) && !any_does_work(&s->bodies[0]);
        meter->has[HAS_empty_body] |= record->has_run && is_hollow;
        if (!is_operation(s) || !record->has_run || (!shown && does_work(s))) continue;
        meter->visited = s;
        each_view(s, note_view, meter);
        if (shown) note_shown(meter, s, owner);
    }
    return any_shown;
}

static void note_options(coverage_meter *meter) {
    static const uint64_t options[FEATURES] = {
        [HAS_reused_memory] = WRP_CASE_REUSED_MEMORY,  [HAS_larger_work] = WRP_CASE_LARGER_WORK,
        [HAS_sibling_capture] = WRP_CASE_SIBLING,      [HAS_failed_captures] = WRP_CASE_AFTER_FAILURES,
        [HAS_busy_process] = WRP_CASE_BUSY_PROCESS,    [HAS_load_from_memory] = WRP_CASE_FROM_MEMORY,
        [HAS_damaged_files] = WRP_CASE_DAMAGED_FILES,  [HAS_saved_after_a_launch] = WRP_CASE_WARMED_UP,
        [HAS_saved_on_the_cpu] = WRP_CASE_SAVED_ON_CPU};
    for (feature each = 0; each < FEATURES; each++) meter->has[each] |= (meter->t->options & options[each]) != 0;
    meter->has[HAS_steps_in_a_row] = meter->t->steps > 1;
    meter->has[HAS_many_rounds] = meter->t->fewest_rounds > FEWEST_ROUNDS;
    meter->has[HAS_other_modules] = meter->t->later_modules.count;
    EACH (binding, meter->t->bindings) meter->has[HAS_view_binding] |= !is_contiguous(&binding->view);
}

void write_coverage(coverage_meter *meter, const char *folder) {
#define FEATURE_NAME(name, stage) #name,
    static const char *const names[FEATURES] = {ALL_FEATURES(FEATURE_NAME)};
    if (note_body(meter, &meter->t->step, NULL)) note_options(meter);
    json_t *features = json_object();
    for (feature each = 0; each < FEATURES; each++)
        if (meter->has[each]) json_object_set_new(features, names[each], json_true());
    const char *path = pool_format(&meter->memory, "%s/" COVERAGE_FILE, folder);
    json_t *all =
        json_pack("{so so so}", "operations", meter->operations, "features", features, "kernels", meter->kernels);
    if (json_dump_file(all, path, JSON_COMPACT) != 0) job_fail("cannot write '%s': %s", path, strerror(errno));
    json_decref(all);
    pool_free(&meter->memory);
}
