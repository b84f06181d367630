#include "fuzz/loader/races.h"

#include "engine/format/file.h"

static bool has_streams(const wrp_file *file) {
    WRP_EACH (op, file->program.ops)
        if (op->opcode == WRP_OP_STREAM) return true;
    return false;
}

/* No input is large enough to reach the search's limit. */
static race_verdict verdict_of(const run *current, wrp_status status) {
    const char *message = current->err.message;
    if (current->met_fault) return NO_VERDICT;
    if (status == WRP_OK) return NO_RACE;
    FUZZ_REQUIRE(status == WRP_RACE, "a search for races ends as '%s': %s", wrp_status_name(status), message);
    const char *first = strstr(message, " on stream ");
    FUZZ_REQUIRE(first && strstr(first + 1, " on stream "), "a race does not name two operations: %s", message);
    return RACE;
}

race_verdict races_in_file(run *current, const wrp_file *file) {
    race_verdict verdict =
        verdict_of(current, RUN_STEP(current, STEP_RACES, wrp_file_check_races(file, &current->err)));
    FUZZ_REQUIRE(verdict != RACE || has_streams(file), "one stream races with itself: %s", current->err.message);
    return verdict;
}

race_verdict races_in_graph(run *current, wrp_graph *graph) {
    return verdict_of(current, RUN_STEP(current, STEP_RACES, wrp_graph_check_races(graph, &current->err)));
}

void require_same_verdict(race_verdict of_file, race_verdict other, const char *what) {
    FUZZ_REQUIRE(of_file == other || of_file == NO_VERDICT || other == NO_VERDICT,
                 "the file has %s race, and %s has %s", of_file == RACE ? "a" : "no", what,
                 other == RACE ? "one" : "none");
}
