#include "oracle/support/isolate.h"
#include "oracle/translate/unit.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>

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

word *next_word(unit *u, const char **list) {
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

static void match_brackets(unit *u) {
    LIST(size_t) open = {0};
    for (size_t i = 0; i < u->tokens.count; i++) {
        if (is_mark(u, i, "([{")) *APPEND(u->memory, open) = i;
        if (is_mark(u, i, ")]}") && open.count) u->tokens.items[open.items[--open.count]].last = i;
    }
}

void unit_read_tokens(unit *u, const char *preprocessed) {
    learn_keywords(u);
    read_tokens(u, preprocessed);
    match_brackets(u);
}

void unit_close(unit *u) {
    tdestroy(u->words, leave_to_pool);
}
