#include "fuzz/targets/differential/genes.h"

#include "oracle/generate/builder.h"

enum {
    MOST_GENES = 40,
    MOST_IN_A_BODY = 3,
    MOST_EDITS = 3,
    DEEPEST = 12
};

typedef struct edit {
    gene *of;
    size_t index;
    uint32_t value;
} edit;

typedef struct parser {
    input in;
    recipe *recipe;
    size_t gene_count;
    LIST(edit) edits;
} parser;

static void take_choices(parser *p, gene *g) {
    g->random_state = take_integer(&p->in, 2);
    for (unsigned left = take_byte(&p->in) % (MOST_EDITS + 1); left; left--) {
        size_t index = take_byte(&p->in);
        *APPEND(p->recipe->memory, p->edits) = (edit){g, index, (uint32_t)take_integer(&p->in, 2)};
    }
}

static gene *add_gene(const parser *p, gene_list *body, gene_kind kind) {
    gene *added = *APPEND(p->recipe->memory, *body) = pool_take(p->recipe->memory, 1, sizeof *added);
    added->kind = kind;
    return added;
}

static void take_body(parser *p, gene_list *body, size_t count, unsigned depth) {
    for (; count && p->in.left && p->gene_count < MOST_GENES; count--) {
        gene_kind kind = take_byte(&p->in) % (GENE_KINDS + 1);
        p->gene_count++;
        if (kind == GENE_KINDS) {
            take_choices(p, p->recipe->root.bodies[1].items[take_byte(&p->in) % SLOT_COUNT]);
            continue;
        }
        gene *added = add_gene(p, body, kind);
        take_choices(p, added);
        for (size_t which = 0; which < body_count(kind) && depth < DEEPEST; which++)
            take_body(p, &added->bodies[which], take_byte(&p->in) % (MOST_IN_A_BODY + 1), depth + 1);
    }
}

recipe *recipe_from_input(pool *memory, input in) {
    recipe *r = pool_take(memory, 1, sizeof *r);
    *r = (recipe){.memory = memory, .is_growing = true};
    parser p = {.in = in, .recipe = r};
    take_choices(&p, &r->root);
    for (uint64_t slot = 0; slot < SLOT_COUNT; slot++)
        add_gene(&p, &r->root.bodies[1], GENE_KINDS)->random_state = (slot + 1) << 16 | r->root.random_state;
    take_body(&p, &r->root.bodies[0], MOST_GENES, 0);
    measure_recipe(r);
    r->is_growing = false;
    EACH (change, p.edits)
        if (change->of->choices.count)
            change->of->choices.items[change->index % change->of->choices.count] = change->value;
    if (p.edits.count) measure_recipe(r);
    return r;
}
