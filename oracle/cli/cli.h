/* What the verbs of the wrp program share. */
#ifndef ORACLE_CLI_CLI_H
#define ORACLE_CLI_CLI_H

#include "oracle/campaign.h"

#include <getopt.h>
#include <stdio.h>

enum {
    EXIT_HELD = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_COULD_NOT_RUN = 2
};
enum {
    DEFAULT_TIMEOUT_SECONDS = 120
};

typedef struct verb {
    const char *name, *summary, *help;
    int (*run)(pool *memory, int argc, char **argv);
} verb;

extern const verb inspect_verb, validate_verb, run_verb, verify_verb, check_verb, diff_verb, upgrade_verb, link_verb;

/* The next option's `val`, with its argument in optarg; OPERAND for a word that is no option; -1 at the end. It handles
 * --help and mistakes itself, by exiting. */
enum {
    OPERAND = 1
};
int next_option(const verb *current, int argc, char **argv, const struct option *options);
_Noreturn PRINTF_LIKE(2) void usage_error(const verb *current, const char *format, ...);
/* Empties the file. */
const char *json_argument(const verb *current, const char *path);
uint64_t count_argument(const verb *current, const char *option, const char *text, uint64_t least, uint64_t most);

/* Prints "wrp: ..." on standard error and returns `exit_status`. */
PRINTF_LIKE(2) int complain(int exit_status, const char *format, ...);
int exit_status_of(wrp_status status);
/* For wrp_file_desc's on_warning, with the path as its `user`. */
void print_warning(void *path, const char *warning);
void print_json(const json_t *report);

/* Runs it, prints the summary, writes the JSON if a path is given, closes the results, and returns the exit status. */
int report_campaign(const campaign *plan, results *all, const char *json_path, bool must_run_all);

#endif
