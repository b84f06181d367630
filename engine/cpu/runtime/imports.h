#ifndef WRP_CPU_RUNTIME_IMPORTS_H
#define WRP_CPU_RUNTIME_IMPORTS_H

/* It does not return. The engine stores one in each linked module's variable of this name. */
typedef void (*wrp_assert_handler)(const char *message, const char *file, unsigned line);
#define WRP_ASSERT_HANDLER_SYMBOL "wrp_on_failed_assertion"

#endif
