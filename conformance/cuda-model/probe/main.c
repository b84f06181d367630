/* Asks a CUDA driver, or the model, what the backend and the model assume. design/cuda-model.md has the usage. */
#include "conformance/cuda-model/controls.h"
#include "conformance/cuda-model/probe/probe.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_DIFFERS = 1,
    EXIT_CANNOT_RUN = 2
};
enum {
    MAX_CASES = 128,
    ANSWER_SIZE = 512,
    AT_ONCE = 6,
    TIMEOUT_SECONDS = 30
};

/* In memory that the children share with the parent. */
typedef struct attempt {
    const probe_case *asked;
    pid_t child;
    bool has_ended;
    char answer[ANSWER_SIZE];
} attempt;

const char *cub_library;
static const char *driver_library;
static attempt *attempts, *own_attempt;
static size_t attempt_count, running_count;

void say(const char *format, ...) {
    char *answer = own_attempt->answer;
    if (*answer) strncat(answer, "; ", ANSWER_SIZE - 1 - strlen(answer));
    size_t length = strlen(answer);
    va_list values;
    va_start(values, format);
    vsnprintf(answer + length, ANSWER_SIZE - length, format, values);
    va_end(values);
}

void say_result(const char *what, CUresult result) {
    say("%s: %s", what, rig_name_of(result));
}

static _Noreturn void end_child(int status) {
    own_attempt->has_ended = true;
    _exit(status);
}

static void on_failure(const char *what, const char *why) {
    say("stopped at %.*s: %s", (int)strcspn(what, "("), what, why);
    end_child(EXIT_CANNOT_RUN);
}

/* Only the rule is kept, since the rest may hold addresses. */
static void on_violation(const char *message) {
    const char *rule = strchr(message, '[');
    if (rule)
        say("violation of %.*s", (int)strcspn(rule + 1, "]"), rule + 1);
    else
        say("violation in %s", message);
    end_child(EXIT_CANNOT_RUN);
}

/* It opens no rig, so that a module that fails to load is a wrong answer and not a missing device. */
static void name_device(int variant) {
    (void)variant;
    char name[128] = "";
    int version = 0;
    CUdevice device = 0;
    MUST(cuInit(0));
    MUST(cuDeviceGet(&device, 0));
    MUST(cuDeviceGetName(name, sizeof name, device));
    MUST(cuDriverGetVersion(&version));
    say("%s, driver version %d", name, version);
}

static _Noreturn void run_child(attempt *own) {
    own_attempt = own;
    alarm(TIMEOUT_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    rig.on_failure = on_failure;
    const char *missing = driver_table_open(&cu, driver_library);
    if (missing) on_failure("opening the driver", missing);
    __typeof__(wrp_model_on_violation) *watch = (__typeof__(watch))dlsym(cu.library, "wrp_model_on_violation");
    if (watch) watch(on_violation);
    if (own->asked->run != name_device) rig_open(own->asked->module_file ? own->asked->module_file : "kernels.ptx");
    own->asked->run(own->asked->variant);
    end_child(0);
}

/* Returns whether the case ran to its end. */
static bool reap_one(void) {
    int status = 0;
    pid_t child = wait(&status);
    running_count--;
    for (own_attempt = attempts; own_attempt < attempts + attempt_count; own_attempt++) {
        if (own_attempt->child != child || own_attempt->has_ended) continue;
        say(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "timed out" : "crashed");
        own_attempt->has_ended = true;
    }
    return child > 0 && status == 0;
}

static void start(const probe_case *asked) {
    if (attempt_count == MAX_CASES) abort();
    attempt *next = &attempts[attempt_count++];
    next->asked = asked;
    pid_t child = fork();
    if (child == 0) run_child(next);
    if (child < 0) {
        perror("probe: fork");
        exit(EXIT_CANNOT_RUN);
    }
    next->child = child;
    running_count++;
}

static void run_list(const probe_case *list, size_t at_once) {
    for (; list->name; list++) {
        while (running_count >= at_once) reap_one();
        start(list);
    }
}

static bool run_cases(void) {
    static const probe_case device = {"device", INFORMATIONAL, .run = name_device};
    start(&device);
    if (!reap_one()) return false;
    const probe_case *lists[] = {cub_cases, conditional_cases, module_cases, update_cases, capture_cases, NULL};
    for (const probe_case **list = lists; *list; list++) run_list(*list, AT_ONCE);
    run_list(crashing_cases, 1);
    while (running_count) reap_one();
    return true;
}

/* A case that the file lacks differs too. Returns whether any that is relied on does. */
static bool add_differences(json_t *report, const json_t *expected) {
    json_t *relied_on = json_object(), *informational = json_object();
    for (const attempt *each = attempts + 1; each < attempts + attempt_count; each++) {
        const char *wanted = json_string_value(json_object_get(expected, each->asked->name));
        if (wanted && strcmp(wanted, each->answer) == 0) continue;
        json_object_set_new(
            each->asked->weight == RELIED_ON ? relied_on : informational, each->asked->name,
            json_pack("{s:s?, s:O?}", "expected", wanted, "got", json_object_get(report, each->asked->name)));
    }
    bool differs = json_object_size(relied_on) > 0;
    json_object_set_new(report, "differences",
                        json_pack("{s:o, s:o}", "relied_on", relied_on, "informational", informational));
    return differs;
}

static int report_answers(const json_t *expected) {
    json_t *report = json_object();
    if (strstr(attempts[0].answer, WRP_MODEL_DEVICE_NAME))
        json_object_set_new(report, "about", json_string("These are the answers of the host model, not of a GPU."));
    for (const attempt *each = attempts; each < attempts + attempt_count; each++)
        json_object_set_new(report, each->asked->name, json_string(each->answer));
    bool differs = expected && add_differences(report, expected);
    bool is_written = json_dumpf(report, stdout, JSON_INDENT(2)) == 0 && puts("") >= 0 && fflush(stdout) == 0;
    json_decref(report);
    return !is_written ? EXIT_CANNOT_RUN : differs ? EXIT_DIFFERS : 0;
}

static bool parse_arguments(int argc, char **argv, const char **expect_path) {
    if (argc < 3 || argc % 2 == 0) return false;
    cub_library = driver_library = argv[1];
    rig.folder = argv[2];
    for (int i = 3; i < argc; i += 2) {
        if (strcmp(argv[i], "--cub") == 0)
            cub_library = argv[i + 1];
        else if (strcmp(argv[i], "--expect") == 0)
            *expect_path = argv[i + 1];
        else
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    const char *expect_path = NULL;
    if (!parse_arguments(argc, argv, &expect_path)) {
        fputs("usage: probe LIBRARY MODULE_FOLDER [--cub LIBRARY] [--expect FILE]\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    json_error_t problem;
    json_t *expected = expect_path ? json_load_file(expect_path, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (expect_path && !expected) {
        fprintf(stderr, "probe: %s: %s\n", expect_path, problem.text);
        return EXIT_CANNOT_RUN;
    }
    int status = EXIT_CANNOT_RUN;
    attempts = mmap(NULL, MAX_CASES * sizeof *attempts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (attempts == MAP_FAILED)
        perror("probe: mmap"); // NOLINT(performance-no-int-to-ptr)
    else if (run_cases())
        status = report_answers(expected);
    else
        fprintf(stderr, "probe: no usable device: %s\n", attempts[0].answer);
    json_decref(expected);
    return status;
}
