/* A preprocessed C file, as tokens and top-level declarations. */
#ifndef ORACLE_TRANSLATE_UNIT_H
#define ORACLE_TRANSLATE_UNIT_H

#include "oracle/support/pool.h"

#include <stdbool.h>
#include <string.h>

/* Only as much of C is parsed as tells which names a declaration makes and which it uses. The compilers judge the rest,
 * so text that is not C needs no more than to pass through without harm. */
typedef enum role {
    NAME,
    TYPE,
    TAG,       /* struct, union, enum */
    QUALIFIER, /* may stand anywhere among a declaration's types */
    ATTRIBUTE, /* the same, with parentheses after it */
    TYPE_OF,
    KEYWORD,
    CPP_KEYWORD,  /* a name in C */
    CPP_OPERATOR, /* the same, unless <iso646.h> is included */
    LITERAL,
    PRAGMA,
    MARK /* punctuation */
} role;

typedef struct word {
    const char *text, *in_cpp;
    role role;
    bool is_typedef, is_defined, is_used;
    LIST(size_t) makers[2];         /* the declarations that make it: as a plain name, and as a tag */
    size_t local_from, local_until; /* the tokens in which a local of this name hides those */
} word;

typedef struct token {
    word *word;
    role role;
    const char *file, *before, *after; /* the last two are text to add, or NULL */
    long line;
    bool spaced;
    size_t last; /* of a bracket's group; for other tokens, the token itself */
} token;

typedef struct declaration {
    size_t begin, end, specifiers;
    word *name; /* its first function or variable, or NULL */
    bool is_placed, is_kernel, is_kept;
} declaration;

typedef struct unit {
    pool *memory;
    void *words; /* a tree of <search.h> */
    LIST(token) tokens;
    LIST(declaration) declarations;
    LIST(size_t) pending;
    bool has_iso646, has_tgmath;
} unit;

/* The three steps, in order. */
void unit_read_tokens(unit *u, const char *preprocessed);
void unit_read_declarations(unit *u);
/* Marks the declarations that the kernels need, and adds the casts that C++ wants in them. */
void unit_reach_from_kernels(unit *u);
void unit_close(unit *u);

/* Steps through a list with spaces between; NULL at its end. */
word *next_word(unit *u, const char **list);

/* Past either end, a token that is nothing. */
static inline const token *at(const unit *u, size_t i) {
    static word no_word = {.text = ""};
    static const token none = {.word = &no_word, .role = LITERAL};
    return i < u->tokens.count ? &u->tokens.items[i] : &none;
}

static inline bool is(const unit *u, size_t i, const char *text) {
    return strcmp(at(u, i)->word->text, text) == 0;
}

static inline bool is_mark(const unit *u, size_t i, const char *marks) {
    return at(u, i)->role == MARK && !at(u, i)->word->text[1] && strchr(marks, *at(u, i)->word->text);
}

/* The token after this one, or after the group that it opens. */
static inline size_t past(const unit *u, size_t i) {
    return (i < u->tokens.count ? at(u, i)->last : i) + 1;
}

static inline size_t find_mark(const unit *u, size_t i, size_t end, const char *marks) {
    while (i < end && !is_mark(u, i, marks)) i = past(u, i);
    return i < end ? i : end;
}

static inline size_t past_attributes(const unit *u, size_t i) {
    while (at(u, i)->role == ATTRIBUTE) i = past(u, i + 1);
    return i;
}

/* From `struct`, to its body if it has one, and otherwise to the token after the tag. */
static inline size_t past_tag(const unit *u, size_t i) {
    i = past_attributes(u, i + 1);
    return i + (at(u, i)->role == NAME);
}

#endif
