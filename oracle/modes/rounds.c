#include "oracle/case/contents.h"
#include "oracle/modes/modes.h"
#include "oracle/modes/trace.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"

#include <string.h>

static void put_contents(const wrp_case *t, const subject *mode, int round) {
    for (size_t i = 0; i < t->blocks.count; i++) {
        const case_block *block = &t->blocks.items[i];
        pool memory = {0};
        uint8_t *bytes = pool_take(&memory, block->size, 1);
        bool exists = round != BEFORE_CAPTURE || block->role != ROLE_TEMPORARY;
        if (exists && block_contents(block, round, bytes)) {
            if (mode->anchors) store_anchors(t, i, bytes, mode->anchors);
            mode->put(mode->state, i, bytes);
        }
        pool_free(&memory);
    }
}

void put_first_contents(const wrp_case *t, const subject *mode) {
    put_contents(t, mode, BEFORE_CAPTURE);
}

static void trace_memory(const wrp_case *t, const subject *mode, FILE *file, const char *stage, bool has_run) {
    pool memory = {0};
    uint8_t **contents = pool_take(&memory, t->blocks.count, sizeof *contents);
    heap_check(stage);
    for (size_t i = 0; i < t->blocks.count; i++) {
        const case_block *block = &t->blocks.items[i];
        contents[i] = pool_take(&memory, block->size, 1);
        /* So that a read which does nothing cannot pass for zeros. */
        memset(contents[i], 0xee, block->size);
        mode->get(mode->state, i, contents[i]);
    }
    if (mode->inspect) mode->inspect(mode->state, stage, contents);

    const uint64_t *names = traced_anchors(&memory, t);
    for (size_t i = 0; i < t->blocks.count; i++) {
        if (!has_run && t->blocks.items[i].role == ROLE_TEMPORARY) continue;
        exchange_anchors(t, i, contents[i], mode->anchors, names);
        trace_block(file, &t->blocks.items[i], contents[i],
                    mode->doubts ? mode->doubts(mode->state, &memory, i) : (block_doubts){0},
                    mode->pieces ? mode->pieces(mode->state, &memory, i) : (piece_list){0});
    }
    pool_free(&memory);
}

void run_rounds(const wrp_case *t, const subject *mode, const char *first_stage, const char *trace_path) {
    FILE *file = trace_create(trace_path);
    job_phase("%s", first_stage);
    trace_status(file, first_stage, WRP_OK, "");
    trace_memory(t, mode, file, first_stage, false);
    for (unsigned round = 0; round < case_round_count(t); round++) {
        char stage[32];
        snprintf(stage, sizeof stage, "round %u", round);
        job_phase("in %s", stage);
        put_contents(t, mode, (int)round);
        wrp_error err = {0};
        wrp_status status = mode->step(mode->state, (int)round, &err);
        trace_status(file, stage, status, status == WRP_OK ? "" : err.message);
        trace_memory(t, mode, file, stage, true);
    }
    trace_close(file);
    job_phase("after the last round");
}
