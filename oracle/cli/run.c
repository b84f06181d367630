#include "oracle/cli/cli.h"
#include "oracle/support/disk.h"
#include "oracle/support/npy.h"

#include <errno.h>
#include <string.h>

enum {
    SET = 's',
    LAUNCH = 'l',
    GET = 'g',
    DEVICE = 'd',
    LOOP_TURNS = 't'
};

typedef struct action {
    int kind;
    const char *word; /* NAME=PATH */
    const char *name, *path;
    uint64_t launches, size;
    npy_array array; /* of a set */
} action;

typedef struct request {
    const char *path, *device;
    uint64_t loop_turns;
    LIST(action) actions;
    wrp_stream *stream;
} request;

static void launch_after_sets(pool *memory, request *asked) {
    static const int order[] = {SET, LAUNCH, GET};
    request given = *asked;
    *APPEND(memory, given.actions) = (action){.kind = LAUNCH, .launches = 1};
    asked->actions.count = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        EACH (each, given.actions)
            if (each->kind == order[i]) *APPEND(memory, asked->actions) = *each;
}

static request parse(pool *memory, int argc, char **argv) {
    static const struct option options[] = {{"set", required_argument, NULL, SET},
                                            {"launch", required_argument, NULL, LAUNCH},
                                            {"get", required_argument, NULL, GET},
                                            {"device", required_argument, NULL, DEVICE},
                                            {"loop-turns", required_argument, NULL, LOOP_TURNS},
                                            {0}};
    request asked = {0};
    bool launches = false;
    for (int option; (option = next_option(&run_verb, argc, argv, options)) != -1;) {
        if (option == OPERAND && asked.path) usage_error(&run_verb, "run takes one file, and '%s' is a second", optarg);
        if (option == OPERAND) asked.path = optarg;
        if (option == DEVICE) asked.device = optarg;
        if (option == LOOP_TURNS) asked.loop_turns = count_argument(&run_verb, "--loop-turns", optarg, 1, UINT64_MAX);
        if (option == LAUNCH)
            *APPEND(memory, asked.actions) =
                (action){.kind = LAUNCH, .launches = count_argument(&run_verb, "--launch", optarg, 0, UINT64_MAX)};
        launches |= option == LAUNCH;
        if (option != SET && option != GET) continue;
        if (!optarg || !strchr(optarg, '=')) usage_error(&run_verb, "--set and --get take NAME=PATH");
        *APPEND(memory, asked.actions) = (action){.kind = option, .word = optarg};
    }
    if (!asked.path) usage_error(&run_verb, "run needs a file");
    if (!launches) launch_after_sets(memory, &asked);
    return asked;
}

/* A name may hold '=' too, so the word is cut at the first one that leaves a binding's name in front. */
static int resolve(pool *memory, wrp_graph *graph, action *step) {
    wrp_error first_refusal, later;
    for (const char *cut = step->word; (cut = strchr(cut, '=')); cut++) {
        wrp_error *err = step->name ? &later : &first_refusal;
        step->name = pool_copy(memory, step->word, (size_t)(cut - step->word));
        step->path = cut + 1;
        if (wrp_graph_pointer(graph, step->name, NULL, &step->size, err) == WRP_OK) return EXIT_HELD;
    }
    return complain(EXIT_COULD_NOT_RUN, "%s", first_refusal.message);
}

static int set(pool *memory, wrp_graph *graph, action *step) {
    wrp_bytes contents;
    wrp_error err;
    if (!read_file(memory, step->path, &contents))
        return complain(EXIT_COULD_NOT_RUN, "cannot read '%s': %s", step->path, strerror(errno));
    const char *refusal = array_decode(memory, step->path, contents, &step->array);
    if (!refusal && wrp_graph_set(graph, step->name, step->array.data.data, step->array.data.size, &err) != WRP_OK)
        refusal = err.message;
    return refusal ? complain(EXIT_CHECK_FAILED, "'%s' is refused: %s", step->path, refusal) : EXIT_HELD;
}

/* A capture does not know types, so a .npy holds bytes unless the binding was set from an array. */
static int get(pool *memory, wrp_graph *graph, const request *asked, const action *step) {
    void *data = pool_take(memory, step->size, 1);
    wrp_error err;
    wrp_status status = wrp_graph_get(graph, step->name, data, step->size, &err);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s", err.message);
    npy_array array = npy_of_bytes((wrp_bytes){data, step->size});
    for (const action *earlier = asked->actions.items; earlier < step; earlier++)
        if (earlier->kind == SET && strcmp(earlier->name, step->name) == 0) array = earlier->array;
    wrp_bytes parts[] = {is_npy_path(step->path) ? npy_header(memory, &array) : (wrp_bytes){0}, {data, step->size}};
    if (write_file(step->path, parts, COUNT_OF(parts))) return EXIT_HELD;
    return complain(EXIT_COULD_NOT_RUN, "cannot write '%s': %s", step->path, strerror(errno));
}

static int launch(wrp_graph *graph, const request *asked, uint64_t count) {
    wrp_error err;
    wrp_status status = WRP_OK;
    for (uint64_t i = 0; status == WRP_OK && i < count; i++) status = wrp_graph_launch(graph, asked->stream, &err);
    if (status == WRP_OK) status = wrp_stream_synchronize(asked->stream, &err);
    return status == WRP_OK ? EXIT_HELD : complain(EXIT_CHECK_FAILED, "%s: %s", asked->path, err.message);
}

static int perform(pool *memory, wrp_graph *graph, const request *asked) {
    int status = EXIT_HELD;
    /* All names first, so that a misspelt output does not cost a long run. */
    EACH (step, asked->actions)
        if (status == EXIT_HELD && step->kind != LAUNCH) status = resolve(memory, graph, step);
    EACH (step, asked->actions) {
        if (status != EXIT_HELD) break;
        status = step->kind == SET   ? set(memory, graph, step)
                 : step->kind == GET ? get(memory, graph, asked, step)
                                     : launch(graph, asked, step->launches);
    }
    return status;
}

static void print_warning(void *asked, const char *warning) {
    complain(EXIT_HELD, "%s: warning: %s", ((const request *)asked)->path, warning);
}

static int run(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    wrp_limits limits = WRP_SIZED(wrp_limits, .loop_turns = asked.loop_turns);
    wrp_device *device;
    wrp_graph *graph;
    wrp_error err;
    wrp_status status =
        wrp_device_open(&WRP_SIZED(wrp_device_options, .name = asked.device, .limits = &limits), &device, &err);
    if (status != WRP_OK) return complain(EXIT_COULD_NOT_RUN, "%s", err.message);
    status = wrp_graph_load_from(
        device, &WRP_SIZED(wrp_file_desc, .path = asked.path, .on_warning = print_warning, .user = &asked), &graph,
        &err);
    asked.stream = wrp_device_stream(device); /* the graph keeps it */
    wrp_device_release(device);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s: %s", asked.path, err.message);
    int exit_status = perform(memory, graph, &asked);
    wrp_graph_release(graph);
    return exit_status;
}

const verb run_verb = {"run", "load a capture, set inputs, launch it and get outputs",
                       "Usage: wrp run FILE [--device cpu|cuda|cuda:N] [--loop-turns N] ACTION...\n\n"
                       "Loads the capture once and does the actions from left to right. Its modules are native code,\n"
                       "so run only what you trust.\n\n"
                       "  --set NAME=PATH  copy a file into a binding\n"
                       "  --launch N       launch N times; with no --launch, it sets, launches once, and gets\n"
                       "  --get NAME=PATH  copy a binding into a file\n"
                       "  --loop-turns N   the most turns that a loop may take (default 16777216)\n\n"
                       "A .npy path is in NumPy's format, and any other is raw bytes. A .npy output has the type and\n"
                       "shape that the binding was set from, and otherwise holds uint8.\n",
                       run};
