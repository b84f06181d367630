#ifndef WRP_BASE_EMBED_H
#define WRP_BASE_EMBED_H

#include "wrp.h"

/* Defines `static wrp_bytes name(void)`, the contents of a file at build time. The Makefile lists the dependency. */
#define WRP_EMBED(name, path)                                                                        \
    __asm__(".pushsection .rodata\n.balign 16\n"                                                     \
            ".globl " #name "_begin, " #name "_end\n"                                                \
            ".hidden " #name "_begin, " #name "_end\n" #name "_begin:\n"                             \
            ".incbin \"" path "\"\n" #name "_end:\n"                                                 \
            ".popsection");                                                                          \
    extern __attribute__((visibility("hidden"))) const char name##_begin[], name##_end[];            \
    static wrp_bytes name(void) {                                                                    \
        return (wrp_bytes){name##_begin, (size_t)((uintptr_t)name##_end - (uintptr_t)name##_begin)}; \
    }

#endif
