#include "oracle/compare.h"

#include <math.h>
#include <string.h>

/* For one reason, the block that came nearest to its slack. */
typedef struct slack_use {
    const char *block, *reason;
    double largest_part;
} slack_use;

typedef LIST(slack_use) slack_uses;

bool is_certain(const traced_block *block, leeway allowed) {
    size_t width = wrp_type_size(block->type);
    const uint8_t *slack = block->doubts.slack;
    for (size_t at = 0; at < block->size; at += width) {
        if (block->doubts.unspecified && memchr(block->doubts.unspecified + at, 1, width)) return false;
        if (allowed == BIT_FOR_BIT || (block->type != WRP_F32 && block->type != WRP_F64)) continue;
        if (isnan(float_at(block->type, block->bytes + at))) return false;
        if (slack && float_at(WRP_F64, slack + at / width * sizeof(double)) > 0) return false;
    }
    return !block->tolerance.reason;
}

static void note_slack(pool *memory, slack_uses *uses, slack_use now) {
    if (!(now.largest_part > 0)) return;
    slack_use *use = NULL;
    EACH (earlier, *uses)
        if (strcmp(earlier->reason, now.reason) == 0) use = earlier;
    if (!use) use = APPEND(memory, *uses);
    if (now.largest_part > use->largest_part) *use = now;
}

static block_difference compare_noting(pool *memory, const traced_block *want, const traced_block *got, leeway allowed,
                                       slack_uses *uses) {
    size_t size = want->size;
    if (memcmp(want->bytes, got->bytes, size) == 0) return (block_difference){0};
    pool own = {0};
    uint8_t *marks =
        want->doubts.unspecified ? pool_copy(&own, want->doubts.unspecified, size) : pool_take(&own, size, 1);
    double part = excuse_within(&want->tolerance, want->type, want->bytes, got->bytes, size, marks);
    note_slack(memory, uses, (slack_use){want->name, want->tolerance.reason, part});
    part = excuse_floats(allowed, want->type, want->bytes, got->bytes, want->doubts.slack, size, marks);
    note_slack(memory, uses, (slack_use){want->name, want->doubts.reason, part});
    block_difference found = {describe_difference(memory, want->type, want->bytes, got->bytes, marks, size), *want,
                              *got, find_difference(want->type, want->bytes, got->bytes, marks, size)};
    pool_free(&own);
    return found;
}

block_difference compare_blocks(pool *memory, const traced_block *want, const traced_block *got, leeway allowed) {
    return compare_noting(memory, want, got, allowed, &(slack_uses){0});
}

json_t *difference_as_json(const scalar_difference *found, const uint8_t *want, const uint8_t *got) {
    pool memory = {0};
    size_t first = found->first_byte;
    json_t *keys =
        json_pack("{ss sI sI ss ss sI sI sI ss}", "type", wrp_type_name(found->type), "element",
                  (json_int_t)(first / wrp_type_size(found->type)), "byte", (json_int_t)first, "want",
                  scalar_text(&memory, found->type, want + first), "got",
                  scalar_text(&memory, found->type, got + first), "differing", (json_int_t)found->differing, "scalars",
                  (json_int_t)found->scalar_count, "per_cell", (json_int_t)found->per_cell, "map", found->map);
    pool_free(&memory);
    return keys;
}

static bool have_one_shape(const trace *want, const trace *got) {
    if (want->count != got->count) return false;
    for (size_t i = 0; i < want->count; i++) {
        const traced_stage *a = &want->items[i], *b = &got->items[i];
        if (a->blocks.count != b->blocks.count) return false;
        for (size_t k = 0; k < a->blocks.count; k++)
            if (a->blocks.items[k].size != b->blocks.items[k].size) return false;
    }
    return true;
}

trace_comparison compare_traces(pool *memory, const trace *want, const trace *got, leeway allowed) {
    if (!have_one_shape(want, got))
        return (trace_comparison){.outcome =
                                      failure(memory, FAIL_WRONG_ANSWER,
                                              "it ran other rounds, or declared other memory, than the reference")};
    slack_uses uses = {0};
    for (size_t i = 0; i < want->count; i++) {
        const traced_stage *a = &want->items[i], *b = &got->items[i];
        if (a->code != b->code)
            return (trace_comparison){.outcome = failure(memory, a->code == WRP_OK ? FAIL_REFUSAL : FAIL_WRONG_ANSWER,
                                                         "%s: want status '%s', got '%s'%s%s", b->name,
                                                         wrp_status_name(a->code), wrp_status_name(b->code),
                                                         *b->message ? ": " : "", b->message),
                                      .differs_in_a_stage = true,
                                      .stage = i};
        for (size_t k = 0; k < a->blocks.count; k++) {
            block_difference found = compare_noting(memory, &a->blocks.items[k], &b->blocks.items[k], allowed, &uses);
            if (found.text)
                return (trace_comparison){
                    failure(memory, FAIL_WRONG_ANSWER, "%s: '%s', %s", b->name, found.want.name, found.text), true, i,
                    found};
        }
    }
    const char *notes = "";
    EACH (use, uses)
        notes = pool_format(memory, "%sat most %.3g%% of a tolerance was used, in '%s': %s\n", notes,
                            100 * use->largest_part, use->block, use->reason);
    return (trace_comparison){.outcome = {.verdict = VERDICT_PASS, .detail = notes}};
}
