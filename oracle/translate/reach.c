/* What the kernels reach. */
#include "oracle/translate/unit.h"

/* A prototype of what the file never defines is left out: the name is then the C library's, or an error where it is
 * used. */
static void reach(unit *u, word *name, bool as_tag) {
    name->is_used |= !as_tag;
    if (!as_tag && !name->is_defined) return;
    EACH (index, name->makers[as_tag]) {
        if (!u->declarations.items[*index].is_kept) *APPEND(u->memory, u->pending) = *index;
        u->declarations.items[*index].is_kept = true;
    }
}

static bool is_local(const word *name, size_t i) {
    return name->local_from <= i && i < name->local_until;
}

/* The C library's typedefs are not read, so they are known by their ending or by the name that follows. */
static bool is_type_name(const unit *u, size_t i) {
    const word *name = at(u, i)->word;
    const char *ending = strrchr(name->text, '_');
    if (at(u, i + 1)->role == NAME) return true;
    return !is_local(name, i) && (name->is_typedef || (!name->is_defined && ending && strcmp(ending, "_t") == 0));
}

/* C turns a void pointer into any other, and a number into an enum, where C++ wants a cast. */
static void cast_assigned_value(unit *u, size_t name, size_t end) {
    size_t value = name + 2, stop = find_mark(u, value, end, ",;");
    if (!is_mark(u, name + 1, "=") || is_mark(u, value, "{") || *at(u, value)->word->text == '"') return;
    const char *renamed = at(u, name)->after;
    u->tokens.items[name + 1].after =
        pool_format(u->memory, " (__typeof__(%s%s))(", at(u, name)->word->in_cpp, renamed ? renamed : "");
    token *last = &u->tokens.items[stop - 1];
    last->after = pool_format(u->memory, "%s)", last->after ? last->after : "");
}

/* Parameters, and the variables of a for, last to the end of the statement that follows. */
static size_t scope_end(const unit *u, size_t open, size_t end) {
    if (is_mark(u, open, "{")) return at(u, open)->last;
    size_t stop = find_mark(u, open, end, ";{");
    return stop < end ? at(u, stop)->last : end;
}

static void reach_names(unit *u, size_t i, size_t end, size_t scope);

/* Returns the last token of the type. */
static size_t reach_tagged_type(unit *u, size_t i) {
    size_t body = past_tag(u, i);
    reach_names(u, i + 1, past_attributes(u, i + 1), 0);
    if (at(u, body - 1)->role == NAME) reach(u, at(u, body - 1)->word, true);
    if (!is_mark(u, body, "{")) return body - 1;
    reach_names(u, body + 1, at(u, body)->last, at(u, body)->last);
    return at(u, body)->last;
}

/* Whether the token may stand between a type and the name that it declares. */
static bool is_before_name(const unit *u, size_t i) {
    role kind = at(u, i)->role, before = at(u, i - 1)->role;
    return kind == QUALIFIER || kind == ATTRIBUTE || is_mark(u, i, "*") || before == ATTRIBUTE || before == TYPE_OF;
}

/* Reaches the names in one pair of brackets, but for members and locals: a kernel's parameter may well have the name of
 * a host function. What is declared here is local up to `scope`, which at the top level is 0. */
static void reach_names(unit *u, size_t i, size_t end, size_t scope) {
    bool in_declaration = false, after_type = false, after_comma = false, is_deduced = false;
    for (; i < end; i = past(u, i)) {
        const token *t = at(u, i);
        bool is_type = t->role == TYPE || t->role == TYPE_OF || t->role == TAG;
        if (t->last > i) reach_names(u, i + 1, t->last, scope_end(u, i, end));
        if (t->role == TAG) i = reach_tagged_type(u, i);
        if (t->role == NAME && !is_mark(u, i - 1, ".") && !is(u, i - 1, "->")) {
            is_type = !after_type && is_type_name(u, i);
            bool declares = (after_type || after_comma) && !is_type && scope;
            if (declares && !is_local(t->word, i)) t->word->local_from = i, t->word->local_until = scope;
            if (!is_local(t->word, i) || is_type || is_mark(u, i + 1, "(")) reach(u, t->word, false);
            bool starts_statement = is_mark(u, i - 1, ";{})") || is(u, i - 1, "else");
            if (declares ? !is_deduced : starts_statement && is_local(t->word, i)) cast_assigned_value(u, i, end);
        }
        is_deduced = is(u, i, "__auto_type") || (is_deduced && !is_mark(u, i, ";"));
        in_declaration = is_type || (in_declaration && !is_mark(u, i, ";"));
        if (is_before_name(u, i)) continue;
        after_type = is_type;
        after_comma = in_declaration && is_mark(u, i, ",");
    }
}

void unit_reach_from_kernels(unit *u) {
    for (size_t i = 0; i < u->declarations.count; i++)
        if (u->declarations.items[i].is_kept) *APPEND(u->memory, u->pending) = i;
    for (size_t i = 0; i < u->pending.count; i++) {
        const declaration *d = &u->declarations.items[u->pending.items[i]];
        reach_names(u, d->begin, d->end, 0);
    }
}
