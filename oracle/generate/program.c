/* A generated program as a whole: its options, its bodies, and its copies and fills. */
#include "oracle/generate/builder.h"
#include "oracle/generate/kernels.h"

enum {
    MOST_TRIPS = 4
};

void build_fill(builder *b) {
    uint32_t how = choose(b, 3);
    size_t pattern_size = how == 1 ? CHOOSE(b, size_t, 4, 1, 2, 3, 6, 8, 12, 16, 36, 200) : 1;
    int64_t size = (pattern_size > 16 ? choose_size(b, 70) : choose_length(b, 3000)) * (int64_t)pattern_size;
    wrp_view dst = TAKE(b, .type = WRP_U8, .count = size);
    const uint8_t *bytes = choose_bytes(b, how == 2 ? (size_t)size : pattern_size);
    if (how == 0) wrp_case_fill_byte(b->t, dst, chance(b, 30) ? 0 : bytes[0]);
    if (how == 1) wrp_case_fill(b->t, dst, bytes, pattern_size);
    if (how == 2) wrp_case_write(b->t, dst, bytes, (size_t)size);
}

void build_copy(builder *b) {
    need wanted = {.type = CHOOSE(b, wrp_type, WRP_U32, WRP_U8, WRP_U8, WRP_U16, WRP_F32, WRP_F64), .rule = NEVER};
    wanted.count = choose_length(b, 5000);
    wrp_view src = take(b, wanted);
    if (wanted.type == WRP_F32 || wanted.type == WRP_F64) wanted.memory = FLOATS;
    wrp_case_copy(b->t, chance(b, 3) ? src : take(b, wanted), src);
}

void call_beyond_warp(builder *b, const char *name, const void *call) {
    wrp_case_call(b->t, name, call);
    const statement_list *body = innermost_body(b->t)->statements;
    if (!b->is_paused && does_work(body->items[body->count - 1])) wrp_case_options(b->t, WRP_CASE_BEYOND_WARP);
}

void open_scope(builder *b) {
    b->depth++;
}

void build_gene(builder *b, gene *g) {
#define BUILDER(name, weight) build_##name,
    static void (*const builders[GENE_KINDS])(builder *) = {ALL_GENES(BUILDER)};
#undef BUILDER
    chooser outer = choose_as(b, g);
    b->claims = (__typeof__(b->claims)){0};
    builders[g->kind](b);
    b->now = outer;
}

void close_scope(builder *b) {
    forget_temporaries_of_body(b);
    b->claims = (__typeof__(b->claims)){0};
    b->depth--;
}

void build_body(builder *b, const gene_list *body) {
    open_scope(b);
    EACH (item, *body) build_gene(b, *item);
    close_scope(b);
}

static wrp_view take_flag(builder *b) {
    return TAKE(b, .memory = FLAGS, .type = WRP_I32, .count = 1);
}

static void decide(builder *b, wrp_view flag) {
    wrp_view source = TAKE(b, .type = WRP_U32, .count = 1);
    WRP_RUN(b->t, decide, (1), flag, source, CHOOSE(b, int32_t, 1, 0x100, -1, INT32_MIN));
}

void build_decide(builder *b) {
    decide(b, take_flag(b));
}

void build_if(builder *b) {
    const gene_list *bodies = b->now.gene->bodies;
    bool has_empty_else = chance(b, 30);
    /* Otherwise no round gets to the end of a chain. */
    wrp_view flag = chance(b, b->depth > 3 ? 90 : 3) ? own_input(b, "likely", WRP_I32, 1, 0, 12) : take_flag(b);
    WRP_IF (b->t, flag) build_body(b, &bodies[0]);
    if (bodies[1].count || has_empty_else)
        WRP_ELSE (b->t) build_body(b, &bodies[1]);
}

static wrp_view declare_counter(builder *b) {
    bool is_long = chance(b, b->now.gene->bodies[0].count < 2 ? 2 : 0) && !b->loop_depth && !b->allows_failure;
    wrp_view trips = own_input(b, "trips", WRP_I32, 3, is_long ? 250 : 0, is_long ? 270 : MOST_TRIPS + 1);
    wrp_view counter = part_of(trips, choose(b, 2), 1);
    /* Otherwise an inner loop runs out in the outer one's first turn. */
    if (chance(b, b->loop_depth ? 80 : 15)) wrp_case_copy(b->t, counter, part_of(trips, 2, 1));
    return counter;
}

void build_loop(builder *b) {
    const gene_list *body = &b->now.gene->bodies[0];
    bool tests_first = !chance(b, 30), is_bare = chance(b, 50) && !body->count;
    /* It runs until its work happens to clear a flag, or the limit stops it. */
    bool is_free = !is_bare && chance_to_fail(b, 50);
    wrp_view condition = is_bare || is_free ? take_flag(b) : declare_counter(b);
    if (is_free) wrp_case_loop_turns(b->t, MOST_TRIPS);
    b->loop_depth++;
    for ((tests_first ? wrp_case_while_ : wrp_case_do_while_)(b->t, condition); wrp_case_inside_(b->t);) {
        build_body(b, body);
        if (is_free)
            decide(b, condition);
        else if (!is_bare)
            WRP_RUN(b->t, count_down, (1), condition);
    }
    b->loop_depth--;
}

void build_pause(builder *b) {
    if (b->is_paused || b->fork_depth || innermost_body(b->t)->child) {
        build_body(b, &b->now.gene->bodies[0]);
        return;
    }
    b->is_paused = true;
    WRP_PAUSED (b->t) build_body(b, &b->now.gene->bodies[0]);
    b->is_paused = false;
}

static void list_child(builder *b, const char *name) {
    __typeof__(b->temporaries) outer = b->temporaries;
    size_t outer_count = b->temporary_count;
    b->temporaries = (__typeof__(outer)){0};
    b->temporary_count = 0;
    WRP_CHILD(b->t, name) build_body(b, &b->now.gene->bodies[0]);
    b->temporaries = outer;
    b->temporary_count = outer_count;
}

void build_child(builder *b) {
    bool is_loaded = chance(b, 45), runs_twice = chance(b, 30);
    if (b->is_paused) {
        build_body(b, &b->now.gene->bodies[0]);
        return;
    }
    size_t index = b->t->children.count;
    const char *name = own_name(b, "child");
    /* Its genes must bear being run again, as in a loop. */
    b->loop_depth += runs_twice;
    list_child(b, name);
    b->loop_depth -= runs_twice;
    case_child *child = &b->t->children.items[index];
    child->is_loaded = is_loaded && can_be_loaded(b->t, child->first);
    if (runs_twice) wrp_case_child_again(b->t, name);
}

static void choose_options(builder *b) {
    static const struct {
        uint64_t option;
        unsigned percent;
    } options[] = {{WRP_CASE_CALLBACK, 30},     {WRP_CASE_AFTER_FAILURES, 8}, {WRP_CASE_BUSY_PROCESS, 8},
                   {WRP_CASE_NO_CAPTURE, 5},    {WRP_CASE_FROM_MEMORY, 25},   {WRP_CASE_SIBLING, 20},
                   {WRP_CASE_DAMAGED_FILES, 5}, {WRP_CASE_REUSED_MEMORY, 30}, {WRP_CASE_LARGER_WORK, 20},
                   {WRP_CASE_VECTORS_128, 25},  {WRP_CASE_VECTORS_256, 33}};
    /* One that does nothing is still valid, and the coverage shows how many did something. */
    wrp_case_options(b->t, WRP_CASE_IDLE);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (chance(b, options[i].percent)) wrp_case_options(b->t, options[i].option);
    for (int later = 0; later < 2; later++) {
        uint32_t module = choose(b, SIGNATURE_MODULES);
        if (chance(b, 15)) wrp_case_load_later(b->t, signature_file(&b->t->memory, module));
    }
    b->raw_slots = 1 + choose(b, RAW_SLOTS);
    b->allows_failure = chance(b, 12);
    b->has_meshes = chance(b, 50);
    b->has_huge_sizes = chance(b, b->now.gene->bodies[0].count <= 4 ? 10 : 0);
    b->has_long_names = chance(b, 10);
    b->saves_on_cpu = chance(b, 75);
    b->wrapped_percent = chance(b, 10) ? 100 : 10;
    unsigned rounds = FEWEST_ROUNDS + rarely(b, 6, 36), steps = 1 + rarely(b, 12, 3);
    steps += 4 * rarely(b, 1, 5);
    if (chance(b, 15) && !b->allows_failure) wrp_case_options(b->t, WRP_CASE_WARMED_UP);
    wrp_case_rounds(b->t, b->has_huge_sizes ? FEWEST_ROUNDS : rounds,
                    b->allows_failure || b->has_huge_sizes ? 1 : steps);
}

static void build(recipe *r, wrp_case *t, bool is_measuring) {
    builder b = {.t = t, .now = {r, &r->root, 0}, .is_measuring = is_measuring};
    choose_options(&b);
    build_body(&b, &r->root.bodies[0]);
    if (b.saves_on_cpu && any_recorded(t, &t->step, launches_source) && !any_recorded(t, &t->step, launches_binary))
        wrp_case_options(t, WRP_CASE_SAVED_ON_CPU);
    bool has_memory = false;
    EACH (block, t->blocks) has_memory |= block->size != 0;
    if (!has_memory) wrp_case_output(t, "untouched", WRP_U32, 1);
}

static void forget_reach(gene *g) {
    g->reach = 0;
    for (size_t which = 0; which < 2; which++)
        EACH (child, g->bodies[which]) forget_reach(*child);
}

static void build_to_measure(wrp_case *t, const void *r) {
    build((recipe *)r, t, true);
}

void measure_recipe(recipe *r) {
    forget_reach(&r->root);
    case_free(case_describe(&(workload){.source = COMMON_KERNELS, .add = build_to_measure, .addition = r}));
    r->is_measured = true;
}

void build_recipe(recipe *r, wrp_case *t) {
    if (!r->is_measured) measure_recipe(r);
    build(r, t, false);
}

static void add_recipe(wrp_case *t, const void *r) {
    build_recipe((recipe *)r, t);
}

wrp_case *describe_recipe(recipe *r, const char *source) {
    r->is_measured = false;
    return case_describe(&(workload){.source = source, .add = add_recipe, .addition = r});
}
