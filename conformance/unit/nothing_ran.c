/* Criterion counts a run as passed when its filter leaves no test. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>

#include <stdio.h>
#include <stdlib.h>

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    if (stats->nb_tests > stats->tests_skipped) return;
    fputs("no test ran: the filter matches none, or only ones that were skipped\n", stderr);
    exit(EXIT_FAILURE);
}
