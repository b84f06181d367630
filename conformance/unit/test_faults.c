/* `make faults` takes minutes. These notice that a fault no longer fits the engine, and hold the runner to its
 * verdicts. */
#include "conformance/unit/harness.h"

#include <stdlib.h>

#define ONE_WORKLOAD "check conformance/workloads/memory.c --only memory/copy_at_offsets --modes cpu-replay,cpu-loaded"

TEST(faults, each_links_and_those_that_a_workload_meets_are_caught) {
    EXITS(0, getenv("WRP_MODEL") ? "36 of 36 faults linked" : "33 of 36 faults linked", "$WRP_FAULTS --link-only $T");
    EXITS(1, "FAIL memory/copy_at_offsets, cpu-replay", "$T/offset-misapplied/bin/wrp " ONE_WORKLOAD);
    EXITS(0, "2 passed, 0 failed", "$T/loop-metadata-lost/bin/wrp " ONE_WORKLOAD);
    EXITS(1, "FAIL streams/diamond, cpu-replay",
          "$T/event-wait-ignored/bin/wrp check conformance/workloads/streams.c --only streams/diamond --modes "
          "cpu-replay");
    /* Its first transpose comes late, when a loading process that was kept would have captured. */
    EXITS(
        1, "FAIL generated/",
        "$T/load-needs-recorder/bin/wrp check --seed 2 --count 30 --modes cpu-loaded --jobs 1 --fail-fast --shrink 0");
}

static void put_text(const char *name, const char *text) {
    put_file(in_scratch(name), (wrp_bytes){text, strlen(text)});
}

/* It stands in for wrp. With the fault, it answers as the variables say. */
static const char pretended_oracle[] =
    "seeded=$1; shift; for last; do :; done\n"
    "case \"$(env) $*\" in *branch-frozen*) echo 'it was told'; exit 2;; esac\n"
    "case $* in verify*) exit ${VERIFY:-1};; *workload.c*) exit ${CASE:-0};; esac\n"
    "row() { echo '{\"workload\": \"w\", \"detail\": \"one\", \"mode\": \"'$1'\", \"status\": "
    "\"'$2'\"'\"$3}\"; }\n"
    "rows=$(for mode in reference eager cpu-replay; do row $mode pass; echo ,; done; row cpu-loaded ${CONTROL:-pass})\n"
    "case $* in *--seed*) found=${GENERATOR:-1};; *) found=${SUITE:-1};; esac\n"
    "[ $seeded = 1 ] || found=0\n"
    "shrunk='\"shrunk\": {\"operations\": '${OPERATIONS:-5}', \"case\": \"c\"}'\n"
    "[ $found = 0 ] || rows=$(row cpu-replay fail ', \"kind\": \"'${KIND:-crash}'\", '\"$shrunk\")\n"
    "printf '{\"results\": [%s]}' \"$(echo $rows)\" >$last; exit $found\n";

/* A build folder whose wrp is that script, and whose branch-frozen is this C text. */
static void pretend(const char *fault) {
    put_text("oracle", pretended_oracle);
    put_text("main.c", "#include <unistd.h>\n"
                       "char *seeded(void);\n"
                       "int main(int argc, char **argv) {\n"
                       "    char *all[99] = {\"sh\", SCRIPT, seeded()};\n"
                       "    for (int i = 1; i < argc; i++) all[i + 2] = argv[i];\n"
                       "    return execvp(all[0], all);\n"
                       "}\n");
    put_text("engine.c", "char *seeded(void) { return \"0\"; }\n");
    put_text("fault.c", fault);
    EXITS(0, "",
          "cd $T && mkdir -p obj/conformance/faults && cc -c -DSCRIPT=\\\"$T/oracle\\\" main.c engine.c && "
          "cc -c fault.c -o obj/conformance/faults/branch-frozen.o && ls $T/*.o >wrp.objects");
}

#define RUNNER "PYTHONPATH=conformance/faults python3 -m runner --build $T"
#define REPORTED(words) CONTAINS((const char *)contents(in_scratch("reports/faults.json")).data, words)

static void run_with(const char *variables, int status, const char *words) {
    EXITS(status, words, "%s " RUNNER " branch-frozen", variables);
}

TEST(faults, the_runner_counts_only_real_catches) {
    pretend("char *__wrap_seeded(void) { return \"1\"; }\n");
    run_with("FAULTS=branch-frozen", 0, "1 of 1 caught, 0 with problems");
    REPORTED("\"by\": \"w, cpu-replay: one\"");
    run_with("SUITE=0", 0, "1 of 1 caught");
    run_with("SUITE=0 GENERATOR=0", 1, "it survived");
    REPORTED("\"caught\": false");
    run_with("SUITE=2", 1, "0 of 1 caught");
    run_with("KIND=bad-workload", 1, "0 of 1 caught");
    run_with("GENERATOR=0", 1, "the generator missed it");
    run_with("OPERATIONS=6", 1, "it shrinks to 6 operations");
    run_with("VERIFY=0", 1, "passes with the fault");
    run_with("CASE=1", 1, "fails without the fault");
    run_with("CONTROL=skip", 1, "the suite passed nothing in cpu-loaded");
    run_with("CONTROL=fail", 1, "FAIL the control");
    EXITS(1, "passed nothing in model-eager", RUNNER " --cuda-modules $T branch-frozen");
    EXITS(1, "not run: it needs the CUDA toolkit", RUNNER " ordering-edge-missing");
    EXITS(2, "there is no fault frob", RUNNER " frob");
}

TEST(faults, a_wrap_that_nothing_calls_is_an_error) {
    pretend("char *__wrap_renamed(void) { return \"1\"; }\n");
    run_with("", 1, "it cannot be seeded: no file of wrp calls renamed");
    REPORTED("\"caught\": false");
}
