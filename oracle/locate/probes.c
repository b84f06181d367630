#include "oracle/locate/probes.h"

#include "engine/base/embed.h"
#include "oracle/case/toolchain.h"

WRP_EMBED(oracle_probe_kernels, "oracle/locate/kernels/wrp_probe.c")

typedef struct prober {
    wrp_case *t;
    const probe_plan *plan;
    size_t block_count;
    wrp_view clock, points, *logs;
    bool *exists; /* for each block, at the place that is being probed */
} prober;

wrp_bytes probe_kernels(void) {
    return oracle_probe_kernels();
}

const char *provide_probe_kernels(pool *memory, const char *folder) {
    return provide_file(memory, folder, "wrp_probe.c", probe_kernels());
}

static void number_from(const statement_list *statements, uint32_t *last) {
    EACH (item, *statements) {
        statement *s = *item;
        if (!is_operation(s)) continue;
        for (size_t which = 0; is_control(s) && which < 2; which++) {
            /* A probe would keep a loop that has no work from ending at once. */
            if (!any_does_work(&s->bodies[which])) continue;
            s->probes[which] = ++*last;
            number_from(&s->bodies[which], last);
        }
        s->probes[2] = ++*last;
    }
}

void number_probes(const statement_list *step) {
    number_from(step, &(uint32_t){START_POINT});
}

static void add_probe(const prober *p, int64_t point) {
    wrp_case *t = p->t;
    WRP_RUN(t, wrp_probe_tick, (1), p->clock, p->points, point, (int64_t)p->plan->first, (int64_t)p->plan->stride);
    for (size_t i = 0; i < p->block_count; i++) {
        const case_block *block = &t->blocks.items[i];
        wrp_view bytes = {.buffer = (wrp_buffer *)(void *)block->whole,
                          .shape = {(int64_t)block->size},
                          .strides = {1},
                          .rank = 1,
                          .type = WRP_U8,
                          .lanes = 1};
        if (p->exists[i] && block->size) WRP_RUN(t, wrp_probe_keep, (1), p->clock, bytes, p->logs[i]);
    }
}

static void probe_body(const prober *p, statement_list *body, uint32_t first_point) {
    wrp_case *t = p->t;
    statement_list before = *body;
    *body = (statement_list){0};
    *APPEND(&t->memory, t->open) = (open_body){.statements = body};
    add_probe(p, first_point);
    EACH (item, before) {
        statement *s = *APPEND(&t->memory, *body) = *item;
        if (s->kind == DO_ALLOC || s->kind == DO_RELEASE)
            p->exists[buffer_of(s->target.buffer)->block] = s->kind == DO_ALLOC;
        for (size_t which = 0; which < 2; which++)
            if (s->probes[which]) probe_body(p, &s->bodies[which], s->probes[which]);
        if (s->probes[2]) add_probe(p, s->probes[2]);
    }
    EACH (item, before)
        if ((*item)->kind == DO_ALLOC) p->exists[buffer_of((*item)->target.buffer)->block] = false;
    t->open.count--;
}

/* Zero again at the start of each round. */
static wrp_view zeroed_input(wrp_case *t, const char *name, uint64_t count) {
    return wrp_case_range(t, wrp_case_input(t, name, WRP_I64, (int64_t)count), 0, 0);
}

void add_probes(wrp_case *t, const probe_plan *plan, const char *scratch) {
    prober p = {.t = t, .plan = plan, .block_count = t->blocks.count};
    p.clock = zeroed_input(t, "probes' clock", 2);
    p.points = zeroed_input(t, "probes' points", plan->slots);
    p.logs = pool_take(&t->memory, p.block_count, sizeof *p.logs);
    p.exists = pool_take(&t->memory, p.block_count, sizeof *p.exists);
    for (size_t i = 0; i < p.block_count; i++) {
        t->blocks.items[i].released = false;
        p.exists[i] = t->blocks.items[i].role != ROLE_TEMPORARY && !t->blocks.items[i].is_value;
        p.logs[i] = wrp_case_output(t, pool_format(&t->memory, "probes' log %zu", i), WRP_U8,
                                    (int64_t)(plan->slots * t->blocks.items[i].size));
    }
    wrp_case_module(t, provide_probe_kernels(&t->memory, scratch));
    /* A probe reads all memory, so it would race with other streams, and a child has no parent's temporary. */
    t->is_flattened = true;
    number_probes(&t->step);
    probe_body(&p, &t->step, START_POINT);
}
