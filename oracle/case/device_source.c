#include "oracle/case/device_source.h"

#include "oracle/support/isolate.h"

#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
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

static const char *const words_by_role[] = {
    [TYPE] = "void char short int long float double signed unsigned bool _Bool __int128 __signed__ __auto_type",
    [TAG] = "struct union enum",
    [QUALIFIER] = "const volatile restrict __restrict __restrict__ __const __volatile__ static extern inline __inline "
                  "__inline__ typedef register auto _Noreturn __extension__ _Thread_local thread_local __thread "
                  "__device__ __host__ __global__ __constant__ __shared__ __forceinline__",
    [ATTRIBUTE] = "__attribute__ __attribute _Alignas alignas asm __asm __asm__ _Static_assert static_assert",
    [TYPE_OF] = "typeof __typeof __typeof__ decltype",
    [KEYWORD] = "if else for while do switch case default break continue return goto sizeof _Alignof alignof",
    [CPP_KEYWORD] =
        "catch class concept constexpr delete explicit export friend mutable namespace new noexcept operator "
        "private protected public requires template this throw try typeid typename using virtual",
    [CPP_OPERATOR] = "and and_eq bitand bitor compl not not_eq or or_eq xor xor_eq"};

static const char *const respellings[][2] = {{"_Bool", "bool"},
                                             {"_Alignof", "__alignof__"},
                                             {"_Static_assert", "static_assert"},
                                             {"typeof", "__typeof__"},
                                             {"restrict", "__restrict__"},
                                             {"__auto_type", "auto"},
                                             {"register", ""},
                                             {"auto", ""},
                                             {"_Noreturn", ""},
                                             {"_Alignas", "WRP_ALIGNAS_"}};

/* C++ overloads these, so that sqrt of a float would compute in float. Each is hidden behind its one C signature. */
static const struct c_signature {
    const char *result, *parameters, *arguments, *names;
} c_signatures[] = {
    {"int", "int a", "a", "abs"}, /* first, since <tgmath.h> makes all the others generic in C too */
    {"double", "double a", "a",
     "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor lgamma log log10 "
     "log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc"},
    {"double", "double a, double b", "a, b", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"},
    {"double", "double a, double b, double c", "a, b, c", "fma"},
    {"double", "double a, double b, int *c", "a, b, c", "remquo"},
    {"double", "double a, double *b", "a, b", "modf"},
    {"double", "double a, int b", "a, b", "ldexp scalbn"},
    {"double", "double a, long b", "a, b", "scalbln"},
    {"double", "double a, int *b", "a, b", "frexp"},
    {"int", "double a", "a", "ilogb"},
    {"long", "double a", "a", "lrint lround"},
    {"long long", "double a", "a", "llrint llround"}};

/* The namespace lets a file have its own min or float3. Of nvcc's diagnostics, 177 and 550 are about what is unused,
 * 2361 and 2362 about narrowing, and 20208 says that a long double would lose its precision. */
static const char prelude[] = "#include <assert.h>\n#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n"
                              "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                              "#ifdef __NVCC__\n"
                              "#pragma nv_diag_suppress 177, 550, 2361, 2362\n"
                              "#pragma nv_diag_error 20208\n"
                              "#else\n"
                              "#pragma GCC diagnostic ignored \"-Wnarrowing\"\n"
                              "#endif\n"
                              "namespace wrp_c {\n"
                              "template <class T> char (&wrp_alignment_())[alignof(T)];\n"
                              "template <size_t N> char (&wrp_alignment_())[N];\n"
                              "#define WRP_ALIGNAS_(x) __attribute__((aligned(sizeof(wrp_alignment_<x>()))))\n";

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

const char *device_source_wrapper(pool *memory, const char *source) {
    if (strpbrk(source, "\r\n") || (strchr(source, '"') && strchr(source, '>'))) return NULL;
    /* The qualifiers stay as they are written, for a host compiler to give them another meaning. */
    return pool_format(memory, strchr(source, '"') ? "%s<%s>\n" : "%s\"%s\"\n",
                       "#undef __device__\n#undef __host__\n#undef __global__\n#undef __constant__\n#undef __shared__\n"
                       "#undef __forceinline__\n#define WRP_KERNELS_ONLY\n#include <wrp_workload.h>\n#include ",
                       source);
}

/* ---- Tokens ----------------------------------------------------------------------------------------------------- */

static int by_text(const void *left, const void *right) {
    return strcmp(((const word *)left)->text, ((const word *)right)->text);
}

static word *intern(unit *u, const char *text, size_t size) {
    word *made = pool_take(u->memory, 1, sizeof *made);
    made->text = made->in_cpp = pool_copy(u->memory, text, size);
    word **found = tsearch(made, &u->words, by_text);
    if (!found) job_fail("out of memory for a file's words");
    return *found;
}

static void leave_to_pool(void *unused) {
    (void)unused;
}

/* Steps through a list with spaces between; NULL at its end. */
static word *next_word(unit *u, const char **list) {
    const char *start = *list + strspn(*list, " ");
    *list = start + strcspn(start, " ");
    return *start ? intern(u, start, (size_t)(*list - start)) : NULL;
}

static void learn_keywords(unit *u) {
    for (role kind = TYPE; kind <= CPP_OPERATOR; kind++) {
        const char *list = words_by_role[kind];
        for (word *keyword; (keyword = next_word(u, &list));) keyword->role = kind;
    }
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        intern(u, respellings[i][0], strlen(respellings[i][0]))->in_cpp = respellings[i][1];
}

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || (unsigned char)c > 127;
}

static size_t quoted_size(const char *text) {
    size_t size = 1;
    while (text[size] && text[size] != '\n' && text[size] != *text)
        size += text[size] == '\\' && text[size + 1] ? 2 : 1;
    return size + (text[size] == *text);
}

static size_t token_size(const char *text, role *kind) {
    size_t size = 0;
    *kind = LITERAL;
    if (isdigit((unsigned char)text[*text == '.'])) {
        while (is_name_part(text[size]) || text[size] == '.' ||
               ((text[size] == '+' || text[size] == '-') && strchr("eEpP", text[size - 1])))
            size++;
        return size;
    }
    size_t prefix = strncmp(text, "u8", 2) == 0 ? 2 : strchr("LuU", *text) != NULL;
    if (text[prefix] == '"' || text[prefix] == '\'') return prefix + quoted_size(text + prefix);
    while (is_name_part(text[size])) size++;
    *kind = size ? NAME : MARK;
    if (size) return size;
    return strncmp(text, "->", 2) == 0 || strncmp(text, "--", 2) == 0 || strncmp(text, "==", 2) == 0 ? 2 : 1;
}

typedef struct place {
    const char *file; /* in quotes, as the marker has it */
    long line;
    size_t depth, system_depth; /* of includes; the second is where the outermost system header began, or 0 */
    bool past_toolkit;          /* nvcc includes its own headers before ours */
} place;

/* # LINE "FILE" FLAGS. Flag 3 alone marks the expansion of a system macro too, so only includes count. */
static void read_marker(unit *u, place *here, const char *text) {
    char *file;
    here->line = strtol(text, &file, 10) - 1;
    if (strncmp(file, " \"", 2) != 0) return;
    size_t size = quoted_size(++file);
    const char *flags = file + size;
    here->file = intern(u, file, size)->text;
    if (strstr(here->file, "/wrp_workload.h\"")) here->past_toolkit = true;
    if (strncmp(flags, " 1", 2) == 0) {
        here->depth++;
        if (here->system_depth || strncmp(flags, " 1 3", 4) != 0) return;
        here->system_depth = here->depth;
        u->has_iso646 |= strstr(here->file, "/iso646.h\"") != NULL;
        u->has_tgmath |= strstr(here->file, "/tgmath.h\"") != NULL;
    } else if (strncmp(flags, " 2", 2) == 0 && here->depth-- == here->system_depth)
        here->system_depth = 0;
}

static void add_token(unit *u, const place *here, const char *text, size_t size, role kind, bool spaced) {
    word *spelling = intern(u, text, size);
    /* __FILE__, as assert has it, would make the product depend on the folder. */
    if (spelling->text == here->file && strchr(here->file, '/'))
        spelling->in_cpp = pool_format(u->memory, "\"%s", strrchr(here->file, '/') + 1);
    /* nvcc refuses names beyond ASCII, which the preprocessor writes with \U. */
    if (kind == NAME && strchr(spelling->in_cpp, '\\')) {
        char *plain = pool_copy(u->memory, text, size);
        for (char *escape = plain; (escape = strchr(escape, '\\'));) *escape = '_';
        spelling->in_cpp = plain;
    }
    token made = {spelling,       kind == NAME ? spelling->role : kind, here->file, NULL, NULL, here->line, spaced,
                  u->tokens.count};
    if (made.role == CPP_KEYWORD || made.role == CPP_OPERATOR) {
        bool is_cpp = here->file[1] != '/' || (made.role == CPP_OPERATOR && u->has_iso646);
        made.role = is_cpp ? KEYWORD : NAME;
        if (!is_cpp) made.after = "_in_c_";
    }
    if (*text == '\'') made.before = "((int)", made.after = ")";
    *APPEND(u->memory, u->tokens) = made;
}

static void read_tokens(unit *u, const char *text) {
    place here = {.file = "\"\""};
    for (const char *end; *text; text = end + (*end != '\0'), here.line++) {
        end = strchrnul(text, '\n');
        if (strncmp(text, "# ", 2) == 0) read_marker(u, &here, text + 2);
        if (!here.past_toolkit || here.system_depth) continue;
        const char *at = text + strspn(text, " \t");
        if (strncmp(at, "#pragma", 7) == 0) add_token(u, &here, at, (size_t)(end - at), PRAGMA, true);
        if (*at == '#') continue;
        for (size_t size; at < end; at += size + strspn(at + size, " \t\r\f\v")) {
            role kind;
            size = token_size(at, &kind);
            add_token(u, &here, at, size, kind, at == text || isspace((unsigned char)at[-1]));
        }
    }
}

/* Past either end, a token that is nothing. */
static const token *at(const unit *u, size_t i) {
    static word no_word = {.text = ""};
    static const token none = {.word = &no_word, .role = LITERAL};
    return i < u->tokens.count ? &u->tokens.items[i] : &none;
}

static bool is(const unit *u, size_t i, const char *text) {
    return strcmp(at(u, i)->word->text, text) == 0;
}

static bool is_mark(const unit *u, size_t i, const char *marks) {
    return at(u, i)->role == MARK && !at(u, i)->word->text[1] && strchr(marks, *at(u, i)->word->text);
}

/* The token after this one, or after the group that it opens. */
static size_t past(const unit *u, size_t i) {
    return (i < u->tokens.count ? at(u, i)->last : i) + 1;
}

static size_t find_mark(const unit *u, size_t i, size_t end, const char *marks) {
    while (i < end && !is_mark(u, i, marks)) i = past(u, i);
    return i < end ? i : end;
}

static void match_brackets(unit *u) {
    LIST(size_t) open = {0};
    for (size_t i = 0; i < u->tokens.count; i++) {
        if (is_mark(u, i, "([{")) *APPEND(u->memory, open) = i;
        if (is_mark(u, i, ")]}") && open.count) u->tokens.items[open.items[--open.count]].last = i;
    }
}

/* ---- What each top-level declaration makes ---------------------------------------------------------------------- */

static size_t past_attributes(const unit *u, size_t i) {
    while (at(u, i)->role == ATTRIBUTE) i = past(u, i + 1);
    return i;
}

/* From `struct`, to its body if it has one, and otherwise to the token after the tag. */
static size_t past_tag(const unit *u, size_t i) {
    i = past_attributes(u, i + 1);
    return i + (at(u, i)->role == NAME);
}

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

static void read_declarations(unit *u) {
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

/* ---- What the kernels reach ------------------------------------------------------------------------------------- */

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

static void reach_from_kernels(unit *u) {
    for (size_t i = 0; i < u->declarations.count; i++)
        if (u->declarations.items[i].is_kept) *APPEND(u->memory, u->pending) = i;
    for (size_t i = 0; i < u->pending.count; i++) {
        const declaration *d = &u->declarations.items[u->pending.items[i]];
        reach_names(u, d->begin, d->end, 0);
    }
}

/* ---- Output ----------------------------------------------------------------------------------------------------- */

static void write_c_signatures(unit *u, FILE *out) {
    for (size_t i = 0; i < (u->has_tgmath ? 1 : COUNT_OF(c_signatures)); i++) {
        const struct c_signature *s = &c_signatures[i];
        const char *list = s->names;
        for (const word *name; (name = next_word(u, &list));)
            if (name->is_used && !name->is_defined)
                fprintf(out, "static __device__ inline %s %s(%s) { return ::%s(%s); }\n", s->result, name->text,
                        s->parameters, name->text, s->arguments);
    }
}

static void write_declaration(const unit *u, const declaration *d, FILE *out) {
    for (size_t i = d->begin; i < d->end; i++) {
        const token *t = at(u, i), *previous = at(u, i - 1);
        bool follows = i > d->begin && t->file == previous->file && t->role != PRAGMA && previous->role != PRAGMA;
        if (follows && t->line == previous->line)
            fputs(t->spaced ? " " : "", out);
        else if (follows && t->line == previous->line + 1)
            fputc('\n', out);
        else
            fprintf(out, "\n#line %ld %s\n", t->line, t->file);
        if (i == d->specifiers && d->name && !d->is_placed) fputs("__device__ ", out);
        fprintf(out, "%s%s%s", t->before ? t->before : "", t->word->in_cpp, t->after ? t->after : "");
    }
}

static const char *write_source(unit *u) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) job_fail("out of memory for the kernels' source");
    fputs(prelude, out);
    write_c_signatures(u, out);
    EACH (d, u->declarations)
        if (d->is_kept) write_declaration(u, d, out);
    fputs("\n#pragma pack()\n}\n", out);
    EACH (d, u->declarations)
        if (d->is_kernel && d->name) fprintf(out, "using wrp_c::%s;\n", d->name->text);
    if (ferror(out) || fclose(out) != 0) job_fail("out of memory for the kernels' source");
    const char *copy = pool_copy(u->memory, text, size);
    free(text);
    return copy;
}

const char *device_source(pool *memory, const char *preprocessed) {
    unit u = {.memory = memory};
    learn_keywords(&u);
    read_tokens(&u, preprocessed);
    match_brackets(&u);
    read_declarations(&u);
    reach_from_kernels(&u);
    const char *source = write_source(&u);
    tdestroy(u.words, leave_to_pool);
    return source;
}
