/* Two runs of a workload, with other addresses, guards and poison, must agree. */
#include "oracle/locate/locate.h"

#include <string.h>

enum {
    /* A workload that tosses a coin agrees with itself half the time. */
    FURTHER_RUNS = 3
};

static void borrow_doubts(const trace *run, const trace *reference) {
    for (size_t i = 0; i < run->count && i < reference->count; i++) {
        const traced_stage *ours = &run->items[i], *theirs = &reference->items[i];
        for (size_t k = 0; k < ours->blocks.count && k < theirs->blocks.count; k++)
            if (ours->blocks.items[k].size == theirs->blocks.items[k].size)
                ours->blocks.items[k].doubts = theirs->blocks.items[k].doubts;
    }
}

/* The first difference from `first`, without its kind; or NULL. */
static const char *differs_from_itself(pool *memory, const trial *setup, const oracle_mode *mode,
                                       const mode_run *first) {
    const char *text = NULL;
    trial other = *setup;
    other.at_other_addresses = true;
    for (other.job.variant = 1; !text && first->outcome.verdict == VERDICT_PASS && other.job.variant <= FURTHER_RUNS;
         other.job.variant++) {
        pool own = {0};
        mode_run again = run_trial(&own, &other, mode);
        trace_comparison found = judge_run(&own, first, &again);
        if (again.outcome.verdict == VERDICT_PASS && found.outcome.verdict == VERDICT_FAIL)
            text = pool_format(memory, "%s", strchr(found.outcome.detail, ':') + 2);
        pool_free(&own);
    }
    return text;
}

outcome check_repeatable(pool *memory, const trial *setup, const mode_run *reference, outcome failed) {
    pool own = {0};
    mode_run eager = run_trial(&own, setup, EAGER_MODE);
    borrow_doubts(&eager.seen, &reference->seen);
    const char *eagerly = differs_from_itself(memory, setup, EAGER_MODE, &eager);
    const char *in_reference = differs_from_itself(memory, setup, REFERENCE_MODE, reference);
    pool_free(&own);
    if (in_reference)
        return failure(memory, FAIL_NOT_REPEATABLE,
                       "the workload differs from itself between two %s runs, %s\n"
                       "so it depends on an address, the time, or memory that is unspecified or not its own",
                       eagerly ? "eager" : "reference", eagerly ? eagerly : in_reference);
    if (eagerly)
        failed.detail = pool_format(
            memory, "%s\ntwo eager runs differ from each other too, and two of the reference do not", failed.detail);
    return failed;
}
