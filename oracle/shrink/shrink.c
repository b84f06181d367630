#include "oracle/shrink/shrink.h"

#include "oracle/generate/generate.h"
#include "oracle/shrink/listing.h"
#include "oracle/support/clock.h"

#include <string.h>

enum {
    MOST_SECONDS = 120,
    /* A generated workload takes milliseconds, and each attempt that hangs takes this long. */
    HANG_SECONDS = 1,
    SMALL_CHOICES = 3
};

typedef struct shrinker {
    pool *memory;
    recipe *recipe;
    trial setup;
    const oracle_mode *mode;
    failure_kind kind;
    double deadline;
    json_t *verdicts; /* by the text of each workload that was tried */
    uint64_t successes;
} shrinker;

static wrp_case *describe(const shrinker *s) {
    return describe_recipe(s->recipe, s->setup.job.source);
}

/* One misuse of memory shows as any of these, depending on what lies there. */
static failure_kind family_of(failure_kind kind) {
    return kind == FAIL_CRASH || kind == FAIL_STRAY_WRITE || kind == FAIL_DRIVER_BREACH ? FAIL_WRONG_ANSWER : kind;
}

static bool fails_when_run(pool *memory, const shrinker *s) {
    if (!recipe_write(s->recipe, s->setup.job.recipe)) return false;
    mode_run reference = run_trial(memory, &s->setup, REFERENCE_MODE);
    if (reference.outcome.verdict != VERDICT_PASS) return false;
    mode_run run = run_trial(memory, &s->setup, s->mode);
    outcome found = judge_run(memory, &reference, &run).outcome;
    return found.verdict == VERDICT_FAIL && family_of(found.kind) == family_of(s->kind);
}

/* Many changes to a recipe build the same workload. */
static bool still_fails(shrinker *s) {
    if (seconds_now() > s->deadline) return false;
    pool memory = {0};
    wrp_case *t = describe(s);
    const char *text = list_workload(&memory, t, "");
    case_free(t);
    if (!json_object_get(s->verdicts, text))
        json_object_set_new_nocheck(s->verdicts, text, json_boolean(fails_when_run(&memory, s)));
    bool fails = json_is_true(json_object_get(s->verdicts, text));
    s->successes += fails;
    pool_free(&memory);
    return fails;
}

/* Puts `others` in the place of some of the body's genes, if it fails still. */
static bool replace(shrinker *s, gene_list *body, size_t first, size_t count, gene_list others) {
    gene_list before = *body;
    *body = (gene_list){0};
    for (size_t i = 0; i < before.count; i++) {
        for (size_t k = 0; i == first && k < others.count; k++) *APPEND(s->memory, *body) = others.items[k];
        if (i < first || i >= first + count) *APPEND(s->memory, *body) = before.items[i];
    }
    if (still_fails(s)) return true;
    *body = before;
    return false;
}

static void cut_genes(shrinker *s, gene_list *body) {
    for (size_t count = body->count; count; count /= 2)
        for (size_t first = 0; first + count <= body->count;)
            if (!replace(s, body, first, count, (gene_list){0})) first += count;
    for (size_t i = 0; i < body->count;) {
        gene *g = body->items[i];
        bool is_hoisted = false;
        for (size_t which = 0; which < 2 && !is_hoisted; which++)
            is_hoisted = g->bodies[which].count && replace(s, body, i, 1, g->bodies[which]);
        if (is_hoisted) continue;
        for (size_t which = 0; which < 2; which++) cut_genes(s, &g->bodies[which]);
        i++;
    }
}

static bool set_choice(shrinker *s, uint32_t *choice, uint32_t value) {
    uint32_t before = *choice;
    *choice = value;
    if (still_fails(s)) return true;
    *choice = before;
    return false;
}

static void lower_choice(shrinker *s, uint32_t *choice) {
    uint32_t low = 0;
    for (; low < SMALL_CHOICES && low < *choice; low++)
        if (set_choice(s, choice, low)) return;
    while (low < *choice) {
        uint32_t middle = low + (*choice - low) / 2;
        if (!set_choice(s, choice, middle)) low = middle + 1;
    }
}

static void lower_choices(shrinker *s, gene *g) {
    /* First all from some place on, since most do not matter. */
    size_t count = g->choices.count;
    for (g->choices.count = 0; g->choices.count < count && !still_fails(s);)
        g->choices.count += 1 + (count - g->choices.count) / 2;
    if (g->choices.count > count) g->choices.count = count;
    EACH (choice, g->choices) lower_choice(s, choice);
    for (size_t which = 0; which < 2; which++)
        EACH (child, g->bodies[which]) lower_choices(s, *child);
}

/* Work that only has to touch some memory, or to be there at all, may as well be the simplest kind. */
static void simplify_kinds(shrinker *s, gene_list *body) {
    for (size_t i = 0; i < body->count; i++) {
        gene *g = body->items[i], *fill = pool_take(s->memory, 1, sizeof *fill);
        static const uint32_t four_bytes[] = {0, 4};
        fill->kind = GENE_fill;
        for (size_t k = 0; k < COUNT_OF(four_bytes); k++) *APPEND(s->memory, fill->choices) = four_bytes[k];
        if (g->kind != GENE_fill && replace(s, body, i, 1, (gene_list){&fill, 1})) continue;
        for (size_t which = 0; which < 2; which++) simplify_kinds(s, &g->bodies[which]);
    }
}

shrunk shrink(pool *memory, const trial *setup, const oracle_mode *mode, failure_kind kind) {
    shrinker s = {memory, grow_recipe(memory, setup->job.seed), *setup,        mode,
                  kind,   seconds_now() + MOST_SECONDS,         json_object(), 0};
    s.setup.job.recipe = pool_format(memory, "%s/recipe", setup->job.folder);
    /* A GPU's context alone can take longer. */
    if (mode->on != ON_GPU) s.setup.timeout_seconds = kind == FAIL_HANG ? HANG_SECONDS : 3 * HANG_SECONDS;
    wrp_case *whole = describe(&s);
    shrunk result = {.setup = s.setup, .operations_before = count_operations(&whole->step)};
    case_free(whole);
    bool comes_again = still_fails(&s);
    for (uint64_t before = 0; s.successes != before;) {
        before = s.successes;
        /* Options go first: where the oracle's side work shows the fault too, the program's own says more. */
        EACH (choice, s.recipe->root.choices) lower_choice(&s, choice);
        cut_genes(&s, &s.recipe->root.bodies[0]);
        simplify_kinds(&s, &s.recipe->root.bodies[0]);
        lower_choices(&s, &s.recipe->root);
    }
    /* On a busy machine, the short limit proves nothing. */
    result.setup.timeout_seconds = setup->timeout_seconds;
    result.is_minimal = seconds_now() <= s.deadline;
    if (comes_again && recipe_write(s.recipe, s.setup.job.recipe)) result.t = describe(&s);
    json_decref(s.verdicts);
    return result;
}
