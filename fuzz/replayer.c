/* Runs a target on saved inputs, with no fuzzing engine. Usage: REPLAYER FILE_OR_FOLDER... */
#include "fuzz/support/target.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma weak LLVMFuzzerInitialize

enum {
    SECONDS_FOR_ONE_INPUT = 60,
    OPEN_FOLDERS = 16,
    COULD_NOT_RUN = 2
};

/* A child runs the inputs and keeps this up to date, so that its parent can name the input however the child ends. */
static struct {
    size_t finished;
    char running[PATH_MAX];
} * progress;

static _Noreturn void give_up(const char *what) {
    perror(what);
    _exit(COULD_NOT_RUN);
}

static int run_file(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)place;
    if (kind == FTW_D) return 0;
    FILE *file = fopen(path, "rbe");
    if (!file || kind != FTW_F) give_up(path);
    /* Of the exact size, so that a read past the input is seen. */
    size_t size = (size_t)about->st_size;
    uint8_t *data = malloc(size ? size : 1);
    if (!data || fread(data, 1, size, file) != size) give_up(path);
    fclose(file);

    snprintf(progress->running, sizeof progress->running, "%s", path);
    alarm(SECONDS_FOR_ONE_INPUT);
    LLVMFuzzerTestOneInput(data, size);
    alarm(0);
    progress->running[0] = 0;
    progress->finished++;
    free(data);
    return 0;
}

static int run_all(int argc, char **argv) {
    if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++)
        if (nftw(argv[i], run_file, OPEN_FOLDERS, 0) != 0) give_up(argv[i]);
    return 0;
}

int main(int argc, char **argv) {
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) give_up("mmap");
    pid_t child = fork();
    if (child == 0) return run_all(argc, argv);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) give_up("fork");

    const char *name = program_invocation_short_name;
    if (*progress->running) {
        fprintf(stderr, "FAIL %s; repro: %s '%s'\n", name, argv[0], progress->running);
        return 1;
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == COULD_NOT_RUN) return COULD_NOT_RUN;
    if (status != 0) {
        fprintf(stderr, "FAIL %s, between inputs or at exit, after %zu of them\n", name, progress->finished);
        return 1;
    }
    if (!progress->finished) {
        fprintf(stderr, "%s: there are no inputs; usage: %s FILE_OR_FOLDER...\n", name, argv[0]);
        return COULD_NOT_RUN;
    }
    printf("%s: %zu inputs pass\n", name, progress->finished);
    return 0;
}
