#include "engine/format/signature.h"

static const wrp_elf_symbol *find_signature(const wrp_elf *module, const char *forward_symbol) {
    static const char entry[] = "_cpu_forward", signature[] = "_wrp_signature";
    char name[WRP_LONGEST_KERNEL_NAME + sizeof signature];
    size_t stem = strnlen(forward_symbol, sizeof name) - (sizeof entry - 1);
    if (stem > WRP_LONGEST_KERNEL_NAME || strcmp(forward_symbol + stem, entry) != 0) return NULL;
    memcpy(mempcpy(name, forward_symbol, stem), signature, sizeof signature);
    return wrp_elf_find(module, name);
}

wrp_status wrp_signature_check(const wrp_elf *module, const wrp_kernel_entry *kernel, const wrp_launch_op *launch,
                               wrp_status status, wrp_error *err) {
    const wrp_elf_symbol *symbol = find_signature(module, kernel->forward_symbol);
    uint32_t rank, parameter[2];
    if (!symbol || symbol->data.size < sizeof rank) return WRP_OK;
    const uint8_t *words = symbol->data.data;
    size_t count = (symbol->data.size - sizeof rank) / sizeof parameter;
    memcpy(&rank, words, sizeof rank);
    if (rank != launch->rank) return WRP_FAIL(err, status, "it has rank %" PRIu32 ", not %" PRIu64, rank, launch->rank);
    if (count != launch->param_count)
        return WRP_FAIL(err, status, "it takes %zu arguments, not %" PRIu32, count, launch->param_count);
    for (size_t i = 0; i < count; i++) {
        memcpy(parameter, words + sizeof rank + i * sizeof parameter, sizeof parameter);
        const wrp_argument *given = &launch->arguments[i];
        if (parameter[0] != given->size || parameter[1] != given->alignment)
            return WRP_FAIL(err, status,
                            "argument %zu has %" PRIu32 " bytes aligned to %" PRIu32 ", and the kernel takes %" PRIu32
                            " aligned to %" PRIu32,
                            i, given->size, given->alignment, parameter[0], parameter[1]);
    }
    return WRP_OK;
}
