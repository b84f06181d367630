#include "oracle/generate/signatures.h"

#include "oracle/case/contents.h"
#include "oracle/generate/kernels.h"

/* What the note_* functions of the kernels' header write. */
enum {
    ARRAY_WORDS = 12,
    INDEXED_WORDS = ARRAY_WORDS + 5
};

static const value_type value_types[] = {
    {"float", 4, 4, WRP_F32},  {"double", 8, 8, WRP_F64}, {"int32_t", 4, 4, WRP_I32}, {"int64_t", 8, 8, WRP_I64},
    {"uint8_t", 1, 1, 0},      {"uint16_t", 2, 2, 0},     {"u8x2", 2, 1, 0},          {"u8x3", 3, 1, 0},
    {"u8x4", 4, 1, 0},         {"u8x8", 8, 1, 0},         {"u16x2", 4, 2, 0},         {"u16x3", 6, 2, 0},
    {"u16x4", 8, 2, 0},        {"u32x2", 8, 4, 0},        {"u32x3", 12, 4, 0},        {"u32x4", 16, 4, 0},
    {"u32x9", 36, 4, 0},       {"u64x2", 16, 8, 0},       {"u64x3", 24, 8, 0},        {"aligned_16", 16, 16, 0},
    {"aligned_32", 32, 32, 0}, {"aligned_64", 64, 64, 0}};

static parameter grow_parameter(pool *memory, uint64_t *state, unsigned depth, bool may_be_indexed) {
    uint64_t percentile = next_random(state) % 100;
    if (percentile < 15) return (parameter){.kind = PARAMETER_ARRAY};
    if (percentile < 20) return (parameter){.kind = may_be_indexed ? PARAMETER_INDEXED : PARAMETER_ARRAY};
    if (percentile < 26) return (parameter){.kind = PARAMETER_HANDLE};
    if (percentile >= 44 || depth == 3)
        return (parameter){.value = &value_types[next_random(state) % COUNT_OF(value_types)]};
    parameter record = {.kind = PARAMETER_STRUCT};
    for (uint64_t left = 1 + next_random(state) % 4; left; left--) {
        parameter member = grow_parameter(memory, state, depth + 1, may_be_indexed);
        *APPEND(memory, record.members) = member;
    }
    return record;
}

signature signature_of(pool *memory, unsigned module, unsigned index) {
    uint64_t state = index < SHARED_SIGNATURES ? index : (module + 1) * KERNELS_IN_A_MODULE + index;
    signature kernel = {.name = pool_format(memory, "k%u", index),
                        .rank = 1 + (int)(next_random(&state) % WRP_MAX_RANK),
                        .has_backward = index % 4 == 1};
    uint64_t count = 2 + next_random(&state) % (index % 8 ? 6 : 14);
    kernel.out = next_random(&state) % count;
    for (size_t i = 0; i < count; i++) {
        parameter next =
            i == kernel.out ? (parameter){.kind = PARAMETER_ARRAY} : grow_parameter(memory, &state, 0, true);
        *APPEND(memory, kernel.parameters) = next;
    }
    return kernel;
}

static int64_t words_of(const parameter *p) {
    static const int64_t fixed[] = {[PARAMETER_ARRAY] = ARRAY_WORDS,
                                    [PARAMETER_INDEXED] = INDEXED_WORDS,
                                    [PARAMETER_HANDLE] = 1,
                                    [PARAMETER_STRUCT] = 0};
    int64_t words = p->kind == PARAMETER_VALUE ? (int64_t)(p->value->size + 3) / 4 : fixed[p->kind];
    EACH (member, p->members) words += words_of(member);
    return words;
}

int64_t words_written(const signature *kernel, bool is_backward) {
    int64_t words = 1;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const parameter *p = &kernel->parameters.items[i];
        if (i != kernel->out)
            words += words_of(p) + (!is_backward ? 0 : p->kind == PARAMETER_INDEXED ? ARRAY_WORDS : words_of(p));
    }
    return words;
}

/* Defines the structs that it needs, and returns its type's name. */
static const char *declare_type(pool *memory, FILE *text, const parameter *p, const char *name) {
    static const char *const fixed[] = {
        [PARAMETER_ARRAY] = "wrp_array", [PARAMETER_INDEXED] = "wrp_indexed_array", [PARAMETER_HANDLE] = "wrp_handle"};
    if (p->kind != PARAMETER_STRUCT) return p->kind == PARAMETER_VALUE ? p->value->name : fixed[p->kind];
    const char *members = "";
    for (size_t i = 0; i < p->members.count; i++)
        members =
            pool_format(memory, "%s %s m%zu;", members,
                        declare_type(memory, text, &p->members.items[i], pool_format(memory, "%s_%zu", name, i)), i);
    fprintf(text, "typedef struct {%s } %s;\n", members, name);
    return name;
}

static void note_parameter(pool *memory, FILE *text, const parameter *p, const char *name) {
    static const char *const kinds[] = {
        [PARAMETER_ARRAY] = "array", [PARAMETER_INDEXED] = "indexed", [PARAMETER_HANDLE] = "handle"};
    if (p->kind == PARAMETER_VALUE)
        fprintf(text, "    at = note_value(at, &%s, sizeof %s);\n", name, name);
    else if (p->kind != PARAMETER_STRUCT)
        fprintf(text, "    at = note_%s(at, &%s);\n", kinds[p->kind], name);
    for (size_t i = 0; i < p->members.count; i++)
        note_parameter(memory, text, &p->members.items[i], pool_format(memory, "%s.m%zu", name, i));
}

static void write_entry(pool *memory, FILE *text, const signature *kernel, const char *list, unsigned salt,
                        bool is_backward) {
    fprintf(text, "%s(%s, %d%s) {\n", is_backward ? "WRP_BACKWARD" : "WRP_KERNEL", kernel->name, kernel->rank, list);
    fprintf(text, "    uint32_t *at = note_thread((uint32_t *)p%zu.data, tid, %d, %u);\n    if (!at) return;\n",
            kernel->out, kernel->rank, 2 * salt + is_backward);
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const parameter *p = &kernel->parameters.items[i];
        if (i == kernel->out) continue;
        note_parameter(memory, text, p, pool_format(memory, "p%zu", i));
        if (is_backward && p->kind == PARAMETER_INDEXED)
            fprintf(text, "    at = note_array(at, &adj_p%zu.array);\n", i);
        else if (is_backward)
            note_parameter(memory, text, p, pool_format(memory, "adj_p%zu", i));
    }
    fputs("}\n\n", text);
}

const char *signature_source(pool *memory, unsigned module) {
    pool_text source;
    FILE *text = text_open(&source);
    fputs("#include \"" KERNELS_HEADER "\"\n\n", text);
    for (unsigned index = 0; index < KERNELS_IN_A_MODULE; index++) {
        signature kernel = signature_of(memory, module, index);
        const char *list = "";
        for (size_t i = 0; i < kernel.parameters.count; i++)
            list = pool_format(
                memory, "%s, (%s, p%zu)", list,
                declare_type(memory, text, &kernel.parameters.items[i], pool_format(memory, "%s_p%zu", kernel.name, i)),
                i);
        for (int is_backward = 0; is_backward <= kernel.has_backward; is_backward++)
            write_entry(memory, text, &kernel, list, module * KERNELS_IN_A_MODULE + index, is_backward);
    }
    return text_close(memory, &source);
}
