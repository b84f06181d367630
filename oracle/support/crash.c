#include "oracle/support/crash.h"

#include "oracle/support/text.h"

#include <inttypes.h>
#include <signal.h>

static const struct {
    int number;
    const char *name;
} crashes[] = {{SIGSEGV, "segmentation fault"},
               {SIGBUS, "bus error"},
               {SIGFPE, "arithmetic fault, such as an integer divided by 0"},
               {SIGABRT, "abort"},
               {SIGTRAP, "trap"},
               {SIGILL, "illegal instruction: " ILLEGAL_INSTRUCTION_ADVICE}};

static void (*reporter)(const char *words);

/* The heap may be broken. With these formats, snprintf neither allocates nor locks. */
static void handle(int number, siginfo_t *about, void *context) {
    (void)context;
    const char *name = "";
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (crashes[i].number == number) name = crashes[i].name;
    char address[40] = "";
    if (number == SIGSEGV || number == SIGBUS)
        snprintf(address, sizeof address, " at address 0x%" PRIxPTR, (uintptr_t)about->si_addr);
    wrp_error words = {WRP_RUN_FAILED, ""};
    snprintf(words.message, sizeof words.message, "crashed: %s%s", name, address);
    if (!wrp_locate_crash(&words))
        snprintf(words.message, sizeof words.message, "crashed outside any operation: %s%s", name, address);
    reporter(words.message);
    raise(number);
}

void on_crash(void (*report)(const char *words)) {
    static char stack[1 << 18]; /* a kernel may have used up the thread's own */
    reporter = report;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | (int)SA_RESETHAND};
    sigset_t numbers;
    sigemptyset(&numbers);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i].number, &action, NULL);
        sigaddset(&numbers, crashes[i].number);
    }
    /* A mask is inherited, and a fault that is blocked kills. */
    sigprocmask(SIG_UNBLOCK, &numbers, NULL);
}
