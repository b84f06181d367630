#include "oracle/translate/device_source.h"

#include "oracle/support/isolate.h"
#include "oracle/translate/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

const char *device_source_wrapper(pool *memory, const char *source) {
    if (strpbrk(source, "\r\n") || (strchr(source, '"') && strchr(source, '>'))) return NULL;
    /* The qualifiers stay as they are written, for a host compiler to give them another meaning. */
    return pool_format(memory, strchr(source, '"') ? "%s<%s>\n" : "%s\"%s\"\n",
                       "#undef __device__\n#undef __host__\n#undef __global__\n#undef __constant__\n#undef __shared__\n"
                       "#undef __forceinline__\n#define WRP_KERNELS_ONLY\n#include <wrp_workload.h>\n#include ",
                       source);
}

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

static bool has_constructor(const unit *u) {
    for (size_t i = 0; i < u->tokens.count; i++)
        for (size_t k = i; at(u, i)->role == ATTRIBUTE && k < past(u, i + 1); k++)
            if (is(u, k, "constructor") || is(u, k, "__constructor__")) return true;
    return false;
}

static const char *write_source(unit *u) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) job_fail("out of memory for the kernels' source");
    fputs(prelude, out);
    if (has_constructor(u)) fputs("#error a constructor would not run on a GPU\n", out);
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
    unit_read_tokens(&u, preprocessed);
    unit_read_declarations(&u);
    unit_reach_from_kernels(&u);
    const char *source = write_source(&u);
    unit_close(&u);
    return source;
}
