/* The calls with which a workload lists child graphs. */
#include "oracle/case/anchors.h"
#include "oracle/support/isolate.h"

#include <string.h>

static const case_child *find_child(const wrp_case *t, const char *name) {
    if (!name) bad_workload("a child needs a name");
    if (innermost_body(t)->paused) bad_workload("the child '%s' is launched while paused", name);
    EACH (child, t->children)
        if (strcmp(child->name, name) == 0) return child;
    return NULL;
}

void wrp_case_child_(wrp_case *t, const char *name, bool is_loaded) {
    if (find_child(t, name)) bad_workload("two children are named '%s'", name);
    statement *launch = case_add_statement(t, DO_CHILD);
    launch->child = t->children.count;
    *APPEND(&t->memory, t->children) =
        (case_child){pool_format(&t->memory, "%s", name), launch, innermost_body(t)->child, is_loaded};
    case_open_body(t, launch, 0);
}

/* A copy starts on another stream than the first, so the two trade places in it. */
static statement_list copy_body(wrp_case *t, const statement_list *body, unsigned one, unsigned other) {
    statement_list copies = {0};
    EACH (item, *body) {
        statement *copy = *APPEND(&t->memory, copies) = pool_copy(&t->memory, *item, sizeof **item);
        copy->number = t->statement_count++;
        copy->stream = copy->stream == one ? other : copy->stream == other ? one : copy->stream;
        for (size_t which = 0; which < 2; which++) copy->bodies[which] = copy_body(t, &copy->bodies[which], one, other);
    }
    return copies;
}

/* Both count children from 1, and 0 is none. */
static size_t loaded_around(const wrp_case *t, size_t child) {
    while (child && !t->children.items[child - 1].is_loaded) child = t->children.items[child - 1].outer;
    return child;
}

void wrp_case_child_again(wrp_case *t, const char *name) {
    const case_child *child = find_child(t, name);
    if (!child) bad_workload("there is no child '%s'", name);
    EACH (body, t->open)
        if (body->statements == &child->first->bodies[0]) bad_workload("the child '%s' launches itself", name);
    /* A load would give it a second set of temporaries. */
    if (loaded_around(t, child->outer) != loaded_around(t, innermost_body(t)->child))
        bad_workload("the child '%s' is launched both inside and outside a loaded one", name);
    statement *launch = case_add_statement(t, DO_CHILD);
    launch->child = child->first->child;
    launch->bodies[0] = copy_body(t, &child->first->bodies[0], child->first->stream, launch->stream);
}

static void note_object(void *found, const wrp_arg *arg) {
    *(bool *)found |= arg->object != NULL;
}

static bool names_an_object(const wrp_case *t, const statement *s) {
    (void)t;
    bool found = s->kind == DO_CALL && call_layouts[s->call].object;
    each_argument(s, note_object, &found);
    return found;
}

bool can_be_loaded(const wrp_case *t, const statement *child) {
    pool memory = {0};
    bool *is_named = pool_take(&memory, t->blocks.count, sizeof *is_named), can = true;
    mark_blocks(child, is_named);
    for (size_t i = 0; i < t->blocks.count; i++)
        can &= !is_named[i] || (!t->blocks.items[i].foreign && !has_slots(t, i));
    pool_free(&memory);
    return can && !any_recorded(t, &child->bodies[0], names_an_object);
}

void case_check_children(const wrp_case *t) {
    EACH (child, t->children)
        if (child->is_loaded && !can_be_loaded(t, child->first))
            bad_workload("the loaded child '%s' uses an object, or memory that is foreign or holds handles or pointers",
                         child->name);
}
