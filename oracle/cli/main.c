#include "oracle/cli/cli.h"
#include "oracle/modes/modes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const verb *const verbs[] = {&inspect_verb, &validate_verb, &run_verb,     &verify_verb,
                                    &check_verb,   &diff_verb,     &upgrade_verb, &link_verb};

/* Static, so that it is still reachable when a verb exits early. */
static pool memory;

static void print_help(FILE *stream) {
    fputs("Usage: wrp COMMAND [ARGUMENT...]\n\n"
          "Tells whether a captured compute graph does exactly what its program did.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(verbs); i++) fprintf(stream, "  %-10s%s\n", verbs[i]->name, verbs[i]->summary);
    fputs("\n'wrp COMMAND --help' says more, and 'wrp --version' prints the version.\n"
          "Exit status: 0 all held, 1 a check failed, 2 it could not run.\n",
          stream);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_COULD_NOT_RUN;
    }
    if (strcmp(argv[1], WORKER_VERB) == 0) worker_serve(argc - 2, argv + 2, serve_stage);
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return EXIT_HELD;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("wrp %s\n", wrp_version());
        return EXIT_HELD;
    }
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (strcmp(argv[1], verbs[i]->name) == 0) return verbs[i]->run(&memory, argc - 1, argv + 1);
    return complain(EXIT_COULD_NOT_RUN, "unknown command '%s'; try 'wrp --help'", argv[1]);
}

int main(int argc, char **argv) {
    /* Otherwise the first file to be opened would get what is printed. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0) return complain(EXIT_COULD_NOT_RUN, "cannot write the output: it is closed");
    int status = dispatch(argc, argv);
    pool_free(&memory);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_COULD_NOT_RUN, "cannot write the output: %s", strerror(errno));
    return status;
}
