/* A workload's statements as C. */
#include "oracle/shrink/listing.h"

#include "oracle/support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct lister {
    FILE *text;
    const wrp_case *t;
    size_t module;
} lister;

void print_type(FILE *text, wrp_type type) {
    fputs("WRP_", text);
    for (const char *letter = wrp_type_name(type); *letter; letter++) fputc(toupper(*letter), text);
}

static void print_buffer(FILE *text, const wrp_case *t, const wrp_buffer *buffer) {
    const case_buffer *own = buffer_of(buffer);
    if (own->wrapped)
        fprintf(text, "wrapped_%zu", own->index);
    else
        fputs(t->blocks.items[own->block].name, text);
}

static void print_numbers(FILE *text, const int64_t *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) fprintf(text, "%s%" PRId64, i ? ", " : "", numbers[i]);
}

void print_view(FILE *text, const wrp_case *t, const wrp_view *view) {
    if (!view->buffer) {
        fputs("WRP_NULL_ARRAY", text);
        return;
    }
    const case_buffer *buffer = buffer_of(view->buffer);
    bool is_span = view->rank == 1 && view->lanes == 1 && view->strides[0] == (int64_t)wrp_type_size(view->type) &&
                   !view->grad && !view->flags;
    if (is_span && !buffer->wrapped && view->type == t->blocks.items[buffer->block].type && !view->offset &&
        span_size(view) == buffer->size) {
        print_buffer(text, t, view->buffer);
        return;
    }
    fputs(is_span ? "SPAN(" : "VIEW(", text);
    print_buffer(text, t, view->buffer);
    fprintf(text, ", %" PRIu64 ", ", view->offset);
    print_type(text, view->type);
    if (is_span) {
        fprintf(text, ", %" PRId64 ")", view->shape[0]);
        return;
    }
    fprintf(text, ", .lanes = %" PRIu32 ", .rank = %" PRId32 ", .shape = {", view->lanes, view->rank);
    print_numbers(text, view->shape, view->rank);
    fputs("}, .strides = {", text);
    print_numbers(text, view->strides, view->rank);
    fputs(view->grad ? "}, .grad = " : "}", text);
    if (view->grad)
        print_buffer(text, t, view->grad), fprintf(text, ".buffer, .grad_offset = %" PRIu64, view->grad_offset);
    fputs(view->flags ? ", .flags = WRP_VIEW_RETAIN_GRAD)" : ")", text);
}

void print_object(FILE *text, const wrp_object *object) {
    if (object)
        fprintf(text, "object_%zu", object_of(object)->index);
    else
        fputs("NULL", text);
}

static void print_bytes(FILE *text, wrp_bytes bytes) {
    fputc('"', text);
    for (size_t i = 0; i < bytes.size; i++) fprintf(text, "\\x%02x", ((const uint8_t *)bytes.data)[i]);
    fprintf(text, "\", %zu", bytes.size);
}

static void print_args(const lister *l, const wrp_arg *args, size_t count, const char *before);

static void print_bare_arg(const lister *l, const wrp_arg *arg) {
    static const char *const makers[] = {[WRP_ARG_VALUE] = "wrp_arg_value(",
                                         [WRP_ARG_ARRAY] = "wrp_arg_array(",
                                         [WRP_ARG_INDEXED] = "wrp_arg_indexed(",
                                         [WRP_ARG_HANDLE] = "wrp_arg_handle(",
                                         [WRP_ARG_STRUCT] = "WRP_STRUCT("};
    FILE *text = l->text;
    if (arg->kind == WRP_ARG_SCALAR)
        fprintf(text, "wrp_arg_u%zu(0x%" PRIx64, 8 * arg->size, arg->scalar);
    else
        fputs(makers[arg->kind], text);
    if (arg->kind == WRP_ARG_VALUE)
        print_bytes(text, (wrp_bytes){arg->value, arg->size}), fprintf(text, ", %" PRIu32, arg->alignment);
    if (arg->kind == WRP_ARG_ARRAY || arg->kind == WRP_ARG_INDEXED) print_view(text, l->t, &arg->view);
    for (int axis = 0; arg->indices && axis < arg->view.rank; axis++) {
        fputs(axis ? ", " : ", ((wrp_view[]){", text);
        print_view(text, l->t, &arg->indices[axis]);
    }
    if (arg->indices) fputs("})", text);
    if (arg->kind == WRP_ARG_HANDLE) print_object(text, arg->object);
    print_args(l, arg->members, arg->member_count, "");
    fputc(')', text);
}

static void print_arg(const lister *l, const wrp_arg *arg) {
    bool is_read_only = arg->flags & WRP_ARG_READ_ONLY;
    if (is_read_only) fputs("wrp_arg_read_only(", l->text);
    if (arg->name) fprintf(l->text, "wrp_arg_named(\"%s\", ", arg->name);
    if (arg->kind)
        print_bare_arg(l, arg);
    else
        fputs("(wrp_arg){0}", l->text);
    fprintf(l->text, "%s%s", arg->name ? ")" : "", is_read_only ? ")" : "");
}

void print_argument(FILE *text, const wrp_case *t, const wrp_arg *arg) {
    print_arg(&(lister){text, t, 0}, arg);
}

static void print_args(const lister *l, const wrp_arg *args, size_t count, const char *before) {
    for (size_t i = 0; args && i < count; i++) fputs(i ? ", " : before, l->text), print_arg(l, &args[i]);
}

static void print_number(FILE *text, const char *member, uint64_t value) {
    if (value) fprintf(text, ", .%s = %" PRIu64, member, value);
}

static void print_launch(const lister *l, const wrp_launch_desc *desc) {
    FILE *text = l->text;
    bool is_backward = desc->flags & WRP_LAUNCH_BACKWARD,
         is_plain = desc->repeat == 1 && !desc->block_size && !desc->max_blocks;
    if (is_plain)
        fprintf(text, "WRP_RUN%s(t, %s, (", is_backward ? "_BACKWARD" : "", desc->kernel);
    else
        fprintf(text, "LAUNCH(.kernel = \"%s\", .rank = %" PRId64 ", .extents = {", desc->kernel, desc->rank);
    print_numbers(text, desc->extents, desc->rank);
    fputs(is_plain ? ")" : "}", text);
    print_number(text, "repeat", desc->repeat == 1 ? 0 : desc->repeat);
    print_number(text, "block_size", desc->block_size);
    print_number(text, "max_blocks", desc->max_blocks);
    print_number(text, "arg_count", is_plain ? 0 : desc->arg_count);
    print_args(l, desc->args, desc->arg_count, is_plain ? ", " : ", .args = (wrp_arg[]){");
    if (is_backward)
        print_args(l, desc->adjoints, desc->arg_count,
                   is_plain ? ", " : "}, .flags = WRP_LAUNCH_BACKWARD, .adjoints = (wrp_arg[]){");
    fputs(is_plain ? "" : "}", text);
}

static void print_call(const lister *l, const statement *s) {
    const call_layout *layout = &call_layouts[s->call];
    fprintf(l->text, "WRP_CALL(t, %s", layout->name);
    for (size_t i = 0; layout->views[i]; i++) {
        const wrp_view *view = CALL_MEMBER(wrp_view, s->desc, layout->views[i]);
        if (view->buffer) fprintf(l->text, ", .%s = ", layout->view_names[i]), print_view(l->text, l->t, view);
    }
    const wrp_bytes *value = call_value(s->call, s->desc);
    if (value) fputs(", .value = {", l->text), print_bytes(l->text, *value), fputc('}', l->text);
    for (const call_member *member = call_members; member->name; member++) {
        if (member->call != s->call) continue;
        if (member->type == WRP_U64)
            print_number(l->text, member->name, *CALL_MEMBER(uint64_t, s->desc, member->offset));
        else
            fprintf(l->text, ", .%s = ", member->name);
        if (member->type == WRP_F64) fprintf(l->text, "%.17g", *CALL_MEMBER(double, s->desc, member->offset));
        if (member->type == WRP_NO_TYPE) print_object(l->text, *CALL_MEMBER(wrp_object *, s->desc, member->offset));
    }
}

static void print_alloc(const lister *l, const statement *s) {
    const char *name = l->t->blocks.items[buffer_of(s->target.buffer)->block].name;
    fprintf(l->text, "wrp_view %s = wrp_case_alloc(t, \"%s\", ", name, name);
    print_type(l->text, s->target.type);
    static const char *const flags[] = {"0", "WRP_ALLOC_UNINITIALIZED", "WRP_ALLOC_HOST",
                                        "WRP_ALLOC_UNINITIALIZED | WRP_ALLOC_HOST"};
    fprintf(l->text, ", %" PRId64 ", %s", s->target.shape[0], flags[s->flags % COUNT_OF(flags)]);
}

static void print_leaf(const lister *l, const statement *s) {
    FILE *text = l->text;
    if (s->kind == DO_LAUNCH)
        print_launch(l, &s->launch);
    else if (s->kind == DO_CALL)
        print_call(l, s);
    else if (s->kind == DO_ALLOC)
        print_alloc(l, s);
    else if (is_event(s))
        fprintf(text, "wrp_case_%s(t, %u", operation_name(s), s->event);
    else if (s->kind == DO_CHILD)
        fprintf(text, "wrp_case_child_again(t, \"%s\"", l->t->children.items[s->child].name);
    else
        fprintf(text, "wrp_case_%s(t, ", operation_name(s)), print_view(text, l->t, &s->target);
    if (s->kind == DO_COPY) fputs(", ", text), print_view(text, l->t, &s->source);
    if (s->kind == DO_FILL_BYTE) fprintf(text, ", 0x%02x", *(const uint8_t *)s->bytes.data);
    if (s->kind == DO_FILL || s->kind == DO_WRITE) fputs(", ", text), print_bytes(text, s->bytes);
    fputs(");\n", text);
}

static void print_module(lister *l, size_t index, int indent) {
    const case_module *module = &l->t->modules.items[l->module = index];
    fprintf(l->text, "%*swrp_case_%smodule(t, ", indent, "", module->carries_source ? "source_" : "");
    fprintf(l->text, index ? "\"%s\");\n" : "NULL);%.0s\n", basename(module->source));
}

/* NULL for a statement that is listed with no block. */
static const char *macro_of(const wrp_case *t, const statement *s) {
    static const char *const macros[DO_EVENT_WAIT + 1] = {
        [DO_IF] = "WRP_IF", [DO_WHILE] = "WRP_WHILE", [DO_DO_WHILE] = "WRP_DO_WHILE", [DO_PAUSED] = "WRP_PAUSED"};
    if (s->kind != DO_CHILD || t->children.items[s->child].first != s) return macros[s->kind];
    return t->children.items[s->child].is_loaded ? "WRP_LOADED_CHILD" : "WRP_CHILD";
}

static void print_body(lister *l, const statement_list *body, unsigned stream, int indent) {
    EACH (item, *body) {
        const statement *s = *item;
        const char *macro = macro_of(l->t, s);
        if (s->kind == DO_LAUNCH && s->module != l->module) print_module(l, s->module, indent);
        if (s->stream != stream) fprintf(l->text, "%*swrp_case_stream(t, %u);\n", indent, "", stream = s->stream);
        fprintf(l->text, "%*s", indent, "");
        if (!macro) {
            print_leaf(l, s);
            continue;
        }
        fprintf(l->text, "%s (t%s", macro, is_control(s) ? ", " : "");
        if (s->kind == DO_CHILD) fprintf(l->text, "\"%s\"", l->t->children.items[s->child].name);
        if (s->target.buffer) print_view(l->text, l->t, &s->target);
        for (size_t which = 0; which <= s->has_else; which++) {
            fprintf(l->text, "%*s%s) {\n", which ? indent : 0, "", which ? "WRP_ELSE (t" : "");
            print_body(l, &s->bodies[which], s->stream, indent + 4);
            fprintf(l->text, "%*s}\n", indent, "");
        }
    }
}

void print_statements(FILE *text, const wrp_case *t) {
    print_body(&(lister){text, t, 0}, &t->step, 0, 4);
}

const char *list_work(pool *memory, const wrp_case *t) {
    pool_text listing;
    print_statements(text_open(&listing), t);
    return text_close(memory, &listing);
}
