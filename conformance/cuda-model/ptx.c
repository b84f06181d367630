/* Reads from PTX what a launch is checked against. Instructions are skipped. */
#include "conformance/cuda-model/model.h"

#include <ctype.h>

/* A word, a string or one sign. It is empty at the end of the text. */
typedef struct token {
    const char *text;
    size_t size;
} token;

static bool is_word_part(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static void advance(token *at) {
    const char *text = at->text + at->size;
    for (;;) {
        while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n') text++;
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*')) break;
        const char *closer = text[1] == '/' ? "\n" : "*/", *end = text + 2;
        while (*end && strncmp(end, closer, strlen(closer)) != 0) end++;
        text = *end ? end + strlen(closer) : end;
    }
    size_t size = 0;
    while (is_word_part(text[size])) size++;
    if (text[0] == '"') size = 1 + strcspn(text + 1, "\"\n");
    if (text[0] == '"' ? text[size] == '"' : text[0] && !size) size++;
    *at = (token){text, size};
}

static bool is(const token *at, const char *word) {
    return *at->text == *word && at->size == strlen(word) && memcmp(at->text, word, at->size) == 0;
}

static bool accept(token *at, const char *word) {
    if (!is(at, word)) return false;
    advance(at);
    return true;
}

static unsigned take_number(token *at) {
    unsigned number = (unsigned)strtoul(at->text, NULL, 0);
    advance(at);
    return number;
}

static void take_extents(token *at, unsigned extents[3]) {
    extents[0] = take_number(at);
    for (int axis = 1; axis < 3; axis++) extents[axis] = accept(at, ",") ? take_number(at) : 1;
}

/* Reads such as `.align 8 .b8 name[16]`, and returns where the variable lies if it comes after `used` bytes. */
static parameter take_variable(token *at, size_t used) {
    size_t size = 0, alignment = 0;
    while (at->text[0] == '.') {
        if (accept(at, ".align")) {
            size_t stated = take_number(at);
            /* After the type, it is the alignment of what a pointer points to. */
            if (!size) alignment = stated;
            continue;
        }
        if (at->size > 2 && strchr("bsuf", at->text[1]) && isdigit((unsigned char)at->text[2]))
            size = strtoul(at->text + 2, NULL, 10) / 8;
        advance(at);
    }
    if (!alignment) alignment = size ? size : 1;
    advance(at);
    for (; accept(at, "["); accept(at, "]")) size *= is(at, "]") ? 0 : take_number(at);
    return (parameter){round_up(used, alignment), size};
}

static bool take_body(token *at, struct function *entry) {
    for (int depth = 1; depth > 0;) {
        if (!at->size) return false;
        if (accept(at, ".shared")) {
            parameter variable = take_variable(at, entry->static_shared_size);
            entry->static_shared_size = (unsigned)(variable.offset + variable.size);
            continue;
        }
        depth += is(at, "{") - is(at, "}");
        advance(at);
    }
    return true;
}

static bool take_entry(token *at, struct function *entry) {
    entry->name = memcpy(zeroed(1, at->size + 1), at->text, at->size);
    advance(at);
    for (accept(at, "("); accept(at, ".param"); accept(at, ",")) {
        parameter param = take_variable(at, entry->params_size);
        if (!param.size) return false;
        PUSH(entry->params, param);
        entry->params_size = param.offset + param.size;
    }
    unsigned most[3] = {MAX_BLOCK_THREADS, 1, 1};
    while (at->size && !is(at, "{")) {
        if (accept(at, ".maxntid"))
            take_extents(at, most);
        else if (accept(at, ".reqntid"))
            take_extents(at, entry->required_block);
        else if (accept(at, ".reqnctapercluster"))
            take_extents(at, entry->cluster);
        else
            advance(at);
    }
    const unsigned *bound = entry->required_block[0] ? entry->required_block : most;
    entry->max_threads = bound[0] * bound[1] * bound[2];
    if (entry->max_threads > MAX_BLOCK_THREADS) entry->max_threads = MAX_BLOCK_THREADS;
    return accept(at, "{") && take_body(at, entry) && entry->static_shared_size <= DEFAULT_SHARED_SIZE;
}

bool parse_ptx(const char *text, ptx *out) {
    *out = (ptx){0};
    token at = {text, 0};
    advance(&at);
    if (!accept(&at, ".version")) return false;
    char *end = NULL;
    out->version = 10 * (int)strtol(at.text, &end, 10);
    if (*end == '.') out->version += (int)strtol(end + 1, NULL, 10);
    advance(&at);
    if (!accept(&at, ".target") || strncmp(at.text, "sm_", 3) != 0) return false;
    out->arch = (int)strtol(at.text + 3, &end, 10);
    out->is_arch_specific = *end == 'a';
    while (at.size) {
        if (!accept(&at, ".entry")) {
            advance(&at);
            continue;
        }
        PUSH(out->functions, (struct function){0});
        if (!take_entry(&at, &out->functions.at[out->functions.count - 1])) return false;
    }
    return true;
}

void clear_ptx(ptx *parsed) {
    EACH (entry, parsed->functions) {
        free(entry->name);
        free(entry->params.at);
    }
    CLEAR(parsed->functions);
}
