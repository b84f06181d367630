/* What each top-level declaration makes. */
#include "oracle/translate/unit.h"

static void add_maker(unit *u, word *name, bool as_tag, bool defines) {
    *APPEND(u->memory, name->makers[as_tag]) = u->declarations.count;
    name->is_defined |= defines && !as_tag;
}

/* Returns the token after the type. */
static size_t read_tagged_type(unit *u, size_t i) {
    size_t body = past_tag(u, i);
    if (is_mark(u, body, "{;") && at(u, body - 1)->role == NAME) add_maker(u, at(u, body - 1)->word, true, true);
    if (!is_mark(u, body, "{")) return body;
    for (size_t k = body + 1; is(u, i, "enum") && k < at(u, body)->last; k = past(u, k))
        if (is_mark(u, k - 1, "{,") && at(u, k)->role == NAME) add_maker(u, at(u, k)->word, false, true);
    return past(u, body);
}

/* From a declared name, to the comma, the semicolon or the function's body that ends its declarator. */
static size_t read_declarator(unit *u, declaration *d, size_t i, bool is_typedef, bool is_extern) {
    word *name = at(u, i)->word;
    bool is_function = is_mark(u, i + 1, "(") || (is_mark(u, i - 1, "(") && is_mark(u, i + 2, "("));
    size_t end = find_mark(u, i, u->tokens.count, ",;={");
    bool defines = is_typedef || is_mark(u, end, "={") || (!is_function && !is_extern);
    add_maker(u, name, false, defines);
    name->is_typedef |= is_typedef;
    if (!is_typedef && !d->name) d->name = name;
    return is_mark(u, end, "=") ? find_mark(u, end, u->tokens.count, ",;") : end;
}

static size_t read_declaration(unit *u, size_t i) {
    declaration d = {.begin = i};
    bool has_type = false, is_typedef = false, is_extern = false;
    if (is(u, i, "template") && at(u, i)->role == KEYWORD) i = find_mark(u, i, u->tokens.count, ">") + 1;
    if (is(u, i, "extern") && is(u, i + 1, "\"C\"")) i += 2, is_extern = true;
    d.specifiers = i += is(u, i, "__extension__");
    while (i < u->tokens.count && !is_mark(u, i, ";{")) {
        role kind = at(u, i)->role;
        is_typedef |= is(u, i, "typedef");
        is_extern |= is(u, i, "extern");
        d.is_kernel |= is(u, i, "__global__");
        d.is_kept |= d.is_kernel || is(u, i, "__constant__");
        d.is_placed |= d.is_kept || is(u, i, "__device__") || is(u, i, "__shared__");
        if (kind == TAG)
            i = read_tagged_type(u, i);
        else if (kind == ATTRIBUTE || kind == TYPE_OF)
            i = past(u, i + 1);
        else if (kind == NAME && has_type)
            i = read_declarator(u, &d, i, is_typedef, is_extern);
        else
            i++;
        has_type |= kind == NAME || kind == TYPE || kind == TAG || kind == TYPE_OF;
    }
    d.end = i < u->tokens.count ? past(u, i) : u->tokens.count;
    *APPEND(u->memory, u->declarations) = d;
    return d.end;
}

void unit_read_declarations(unit *u) {
    for (size_t i = 0; i < u->tokens.count;) {
        if (at(u, i)->role == PRAGMA) {
            bool packs = strncmp(at(u, i)->word->text, "#pragma pack", 12) == 0;
            *APPEND(u->memory, u->declarations) = (declaration){.begin = i, .end = i + 1, .is_kept = packs};
            i++;
        } else if (is(u, i, "extern") && at(u, i + 1)->role == LITERAL && is_mark(u, i + 2, "{"))
            i += 3;
        else
            i = is_mark(u, i, "}") ? i + 1 : read_declaration(u, i);
    }
}
