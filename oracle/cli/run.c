#include "oracle/cli/limit_options.h"
#include "oracle/fit.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>

enum {
    SET = 's',
    LAUNCH = 'l',
    GET = 'g',
    DEVICE = 'd'
};

typedef struct action {
    int kind;
    const char *word; /* NAME=PATH */
    const char *name, *path;
    uint64_t launches;
    wrp_binding_info binding;
    npy_array array; /* of a set */
} action;

typedef struct request {
    const char *path, *device;
    wrp_limits limits;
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
                                            {0}};
    request asked = {.limits.struct_size = sizeof(wrp_limits)};
    bool launches = false;
    for (int option; (option = next_option_or_limit(&run_verb, argc, argv, options, &asked.limits)) != -1;) {
        if (option == OPERAND && asked.path) usage_error(&run_verb, "run takes one file, and '%s' is a second", optarg);
        if (option == OPERAND) asked.path = optarg;
        if (option == DEVICE) asked.device = optarg;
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
        step->binding.struct_size = sizeof step->binding;
        if (wrp_graph_binding(graph, step->name, &step->binding, err) == WRP_OK) return EXIT_HELD;
    }
    return complain(EXIT_COULD_NOT_RUN, "%s", first_refusal.message);
}

static int set(pool *memory, wrp_graph *graph, action *step) {
    wrp_bytes contents;
    wrp_error err;
    if (!read_file(memory, step->path, &contents))
        return complain(EXIT_COULD_NOT_RUN, "cannot read '%s': %s", step->path, strerror(errno));
    const char *refusal = array_decode(memory, step->path, contents, &step->array);
    if (!refusal) refusal = why_unfit(memory, &step->array, step->name, &step->binding);
    if (!refusal && wrp_graph_set(graph, step->name, step->array.data.data, step->array.data.size, &err) != WRP_OK)
        refusal = err.message;
    return refusal ? complain(EXIT_CHECK_FAILED, "'%s' is refused: %s", step->path, refusal) : EXIT_HELD;
}

/* Warp's files do not say a binding's type, so it is that of the last array that it was set from, or else bytes. */
static npy_array output_like(pool *memory, const request *asked, const action *step) {
    if (step->binding.type != WRP_NO_TYPE) return array_like(memory, &step->binding);
    npy_array array = npy_of_bytes((wrp_bytes){.size = step->binding.size});
    for (const action *earlier = asked->actions.items; earlier < step; earlier++)
        if (earlier->kind == SET && strcmp(earlier->name, step->name) == 0) array = earlier->array;
    return array;
}

/* The file is opened only once all of the data is here, so a kernel that ends the program leaves none half written. */
static int get(pool *memory, wrp_graph *graph, const request *asked, const action *step) {
    size_t size = step->binding.size;
    void *data = pool_take(memory, size, 1);
    wrp_error err;
    wrp_status status = wrp_graph_get(graph, step->name, data, size, &err);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s", err.message);
    npy_array array = output_like(memory, asked, step);
    wrp_bytes parts[] = {is_npy_path(step->path) ? npy_header(memory, &array) : (wrp_bytes){0}, {data, size}};
    if (write_file(step->path, parts, COUNT_OF(parts))) return EXIT_HELD;
    return complain(EXIT_COULD_NOT_RUN, "cannot write '%s': %s", step->path, strerror(errno));
}

static int launch(wrp_graph *graph, const request *asked, uint64_t count) {
    wrp_error err;
    wrp_status status = WRP_OK;
    for (uint64_t i = 0; status == WRP_OK && i < count; i++) status = wrp_graph_launch(graph, asked->stream, &err);
    if (status == WRP_OK) status = wrp_stream_synchronize(asked->stream, &err);
    return status == WRP_OK ? EXIT_HELD : complain(EXIT_CHECK_FAILED, "%s: %s", asked->path, with_limit_advice(&err));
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

static int run(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    wrp_device *device;
    wrp_graph *graph;
    wrp_error err;
    wrp_status status =
        wrp_device_open(&WRP_SIZED(wrp_device_options, .name = asked.device, .limits = &asked.limits), &device, &err);
    if (status != WRP_OK) return complain(EXIT_COULD_NOT_RUN, "%s", err.message);
    explain_illegal_instructions(asked.path); /* loading runs constructors */
    status = wrp_graph_load_from(
        device, &WRP_SIZED(wrp_file_desc, .path = asked.path, .on_warning = print_warning, .user = (void *)asked.path),
        &graph, &err);
    asked.stream = wrp_device_stream(device); /* the graph keeps it */
    wrp_device_release(device);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s: %s", asked.path, with_limit_advice(&err));
    int exit_status = perform(memory, graph, &asked);
    wrp_graph_release(graph);
    return exit_status;
}

const verb run_verb = {
    "run", "load a capture, set inputs, launch it and get outputs",
    "Usage: wrp run FILE [--device cpu|cuda|cuda:N] [LIMIT...] ACTION...\n\n"
    "Loads the capture once and does the actions from left to right. Its modules are native code,\n"
    "so run only what you trust.\n\n"
    "  --set NAME=PATH  copy a file into a binding\n"
    "  --launch N       launch N times; with no --launch, it sets, launches once, and gets\n"
    "  --get NAME=PATH  copy a binding into a file\n\n"
    "A .npy path is in NumPy's format, and any other is raw bytes. Where the capture gives a\n"
    "binding's type and shape, a .npy input must suit them, and a .npy output has them. Warp's\n"
    "files do not: an output is then like the array that the binding was set from, or holds uint8.\n",
    run};
