#include "engine/format/source_text.h"

#include "engine/format/cuda_module.h"
#include "engine/format/elf.h"

static wrp_status check_is_text(wrp_bytes text, wrp_error *err) {
    if (wrp_is_elf(text) || wrp_cuda_kind_of(text) == WRP_CUDA_PTX)
        return WRP_FAIL(err, WRP_MALFORMED, "it is given as C source, and is compiled code");
    const char *zero = memchr(text.data, 0, text.size);
    if (!zero) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "it is no C source, since byte %td is zero; if it is UTF-16, save it as UTF-8",
                    zero - (const char *)text.data);
}

wrp_status wrp_source_text_clean(wrp_bytes *text, wrp_arena *arena, wrp_error *err) {
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    const char *in = text->data;
    size_t at = 0, size = 0;
    while (text->size - at >= sizeof mark && memcmp(in + at, mark, sizeof mark) == 0) at += sizeof mark;
    if (at == text->size) return WRP_FAIL(err, WRP_MALFORMED, "its source is empty");
    char *out = wrp_arena_take(arena, text->size + sizeof "\n", 1);
    if (!out) return WRP_FAIL_NO_MEMORY(err, "a module's source");
    WRP_TRY(check_is_text((wrp_bytes){in + at, text->size - at}, err));
    for (char previous = 0; at < text->size; previous = in[at++])
        if (in[at] != '\n' || previous != '\r') out[size++] = (char)(in[at] == '\r' ? '\n' : in[at]);
    if (out[size - 1] != '\n') out[size++] = '\n';
    *text = (wrp_bytes){out, size};
    return WRP_OK;
}
