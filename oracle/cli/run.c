#include "oracle/cli/limit_options.h"
#include "oracle/cli/watch.h"
#include "oracle/fit.h"
#include "oracle/support/crash.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SET = 's',
    LAUNCH = 'l',
    GET = 'g',
    DUMP = 'u',
    DEVICE = 'd',
    COMPILE = 'c',
    TRACE = 't',
    STOP_AT = 'a'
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
    uint64_t device_flags;
    wrp_limits limits;
    LIST(action) actions;
    watch watching;
    wrp_stream *stream;
} request;

static void launch_after_sets(pool *memory, request *asked) {
    static const int order[] = {SET, LAUNCH, GET, DUMP};
    request given = *asked;
    *APPEND(memory, given.actions) = (action){.kind = LAUNCH, .launches = 1};
    asked->actions.count = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        EACH (each, given.actions)
            if (each->kind == order[i]) *APPEND(memory, asked->actions) = *each;
}

static void parse_stop(pool *memory, const char *word, watch *watching) {
    if (watching->stop_visit) usage_error(&run_verb, "--stop-at can be given once");
    size_t cut = strcspn(word, ":");
    watching->stop_op = count_argument(&run_verb, "--stop-at", pool_copy(memory, word, cut), 0, UINT64_MAX);
    watching->stop_visit =
        word[cut] ? count_argument(&run_verb, "the N of --stop-at OP:N", word + cut + 1, 1, UINT64_MAX) : 1;
}

static request parse(pool *memory, int argc, char **argv) {
    static const struct option options[] = {{"set", required_argument, NULL, SET},
                                            {"launch", required_argument, NULL, LAUNCH},
                                            {"get", required_argument, NULL, GET},
                                            {"device", required_argument, NULL, DEVICE},
                                            {"dump", required_argument, NULL, DUMP},
                                            {"trace", no_argument, NULL, TRACE},
                                            {"stop-at", required_argument, NULL, STOP_AT},
                                            {"compile", no_argument, NULL, COMPILE},
                                            {0}};
    request asked = {.limits.struct_size = sizeof(wrp_limits)};
    bool launches = false;
    for (int option; (option = next_option_or_limit(&run_verb, argc, argv, options, &asked.limits)) != -1;) {
        if (option == OPERAND && asked.path) usage_error(&run_verb, "run takes one file, and '%s' is a second", optarg);
        if (option == OPERAND) asked.path = optarg;
        if (option == DEVICE) asked.device = optarg;
        if (option == COMPILE) asked.device_flags = WRP_DEVICE_COMPILES;
        if (option == TRACE) asked.watching.prints = true;
        if (option == STOP_AT) parse_stop(memory, optarg, &asked.watching);
        if (option == DUMP) *APPEND(memory, asked.actions) = (action){.kind = DUMP, .path = optarg};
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

/* Otherwise it is a view, whose type and shape are not its region's, or a value, which has no region. */
static bool is_whole_region(const wrp_binding_info *binding) {
    return binding->size && !(binding->flags & (WRP_BINDING_VIEW | WRP_BINDING_VALUE));
}

static bool is_same_data(const action *step, const char *name, const wrp_binding_info *binding) {
    if (is_whole_region(&step->binding) && is_whole_region(binding))
        return step->binding.region_id == binding->region_id;
    return strcmp(step->name, name) == 0;
}

/* Warp's files do not say a binding's type, so it is that of the last array that it was set from, or else bytes. */
static npy_array output_like(pool *memory, const request *asked, const char *name, const wrp_binding_info *binding) {
    if (binding->type != WRP_NO_TYPE) return array_like(memory, binding);
    npy_array array = npy_of_bytes((wrp_bytes){.size = binding->size});
    EACH (step, asked->actions)
        if (step->array.data.size && is_same_data(step, name, binding)) array = step->array;
    return array;
}

/* The file is opened only once all of the data is here, so a kernel that ends the program leaves none half written. */
static int write_array(pool *memory, const char *path, npy_array like, wrp_bytes data) {
    wrp_bytes parts[] = {is_npy_path(path) ? npy_header(memory, &like) : (wrp_bytes){0}, data};
    if (write_file(path, parts, COUNT_OF(parts))) return EXIT_HELD;
    return complain(EXIT_COULD_NOT_RUN, "cannot write '%s': %s", path, strerror(errno));
}

static int get(pool *memory, wrp_graph *graph, const request *asked, const action *step) {
    size_t size = step->binding.size;
    void *data = pool_take(memory, size, 1);
    wrp_error err;
    wrp_status status = wrp_graph_get(graph, step->name, data, size, &err);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s", err.message);
    return write_array(memory, step->path, output_like(memory, asked, step->name, &step->binding),
                       (wrp_bytes){data, size});
}

static npy_array region_like(pool *memory, const wrp_graph *graph, const request *asked, region_contents region) {
    wrp_binding_info binding = {.struct_size = sizeof binding};
    const char *name;
    for (size_t i = 0; (name = wrp_graph_binding_name(graph, i)); i++)
        if (wrp_graph_binding(graph, name, &binding, NULL) == WRP_OK && is_whole_region(&binding) &&
            binding.region_id == region.id)
            return output_like(memory, asked, name, &binding);
    return npy_of_bytes(region.bytes);
}

static int dump(wrp_graph *graph, const request *asked, const char *folder) {
    if (!make_folders(folder, ACCESSPERMS))
        return complain(EXIT_COULD_NOT_RUN, "cannot make '%s': %s", folder, strerror(errno));
    int status = EXIT_HELD;
    for (size_t i = 0; status == EXIT_HELD && i < wrp_graph_region_count(graph); i++) {
        pool memory = {0};
        region_contents region;
        wrp_error err;
        status = read_region(&memory, graph, i, &region, &err) != WRP_OK
                     ? complain(exit_status_of(err.status), "%s", err.message)
                     : write_array(&memory, pool_format(&memory, "%s/r%" PRIu64 ".npy", folder, region.id),
                                   region_like(&memory, graph, asked, region), region.bytes);
        pool_free(&memory);
    }
    return status;
}

static int launch(wrp_graph *graph, request *asked, uint64_t count) {
    watch *watching = &asked->watching;
    wrp_error err;
    wrp_status status = WRP_OK;
    for (uint64_t i = 0; status == WRP_OK && i < count && !watching->has_stopped; i++)
        status = watching->prints || watching->stop_visit ? watch_launch(watching, &err)
                                                          : wrp_graph_launch(graph, asked->stream, &err);
    if (status == WRP_OK) status = wrp_stream_synchronize(asked->stream, &err);
    return status == WRP_OK ? EXIT_HELD : complain(EXIT_CHECK_FAILED, "%s: %s", asked->path, with_limit_advice(&err));
}

static int act(pool *memory, wrp_graph *graph, request *asked, action *step) {
    switch (step->kind) {
    case SET: return asked->watching.has_stopped ? EXIT_HELD : set(memory, graph, step);
    case GET: return get(memory, graph, asked, step);
    case DUMP: return asked->watching.stop_visit ? EXIT_HELD : dump(graph, asked, step->path);
    default: return launch(graph, asked, step->launches);
    }
}

static int perform(pool *memory, wrp_graph *graph, request *asked) {
    const watch *watching = &asked->watching;
    int status = EXIT_HELD;
    /* All names first, so that a misspelt output does not cost a long run. */
    EACH (step, asked->actions)
        if (status == EXIT_HELD && step->word) status = resolve(memory, graph, step);
    EACH (step, asked->actions)
        if (status == EXIT_HELD) status = act(memory, graph, asked, step);
    if (status == EXIT_HELD && watching->stop_visit && !watching->has_stopped)
        return complain(EXIT_COULD_NOT_RUN,
                        "it did not stop: op %" PRIu64 " ran %" PRIu64 " times; --trace shows what runs",
                        watching->stop_op, watching->visits);
    EACH (step, asked->actions)
        if (status == EXIT_HELD && watching->has_stopped && step->kind == DUMP) status = dump(graph, asked, step->path);
    return status;
}

static const char *shown_path;

static void exit_after_crash(const char *words) {
    const char *parts[] = {"wrp: ", shown_path, ": ", words, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) (void)!write(STDERR_FILENO, parts[i], strlen(parts[i]));
    _exit(EXIT_CHECK_FAILED);
}

static int run(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    wrp_device *device;
    wrp_graph *graph;
    wrp_error err;
    wrp_status status = wrp_device_open(
        &WRP_SIZED(wrp_device_options, .name = asked.device, .flags = asked.device_flags, .limits = &asked.limits),
        &device, &err);
    if (status != WRP_OK) return complain(EXIT_COULD_NOT_RUN, "%s", err.message);
    shown_path = printable(memory, asked.path);
    on_crash(exit_after_crash); /* loading runs constructors */
    status = wrp_graph_load_from(
        device, &WRP_SIZED(wrp_file_desc, .path = asked.path, .on_warning = print_warning, .user = (void *)asked.path),
        &graph, &err);
    asked.stream = wrp_device_stream(device); /* the graph keeps it */
    wrp_device_release(device);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s: %s", asked.path, with_limit_advice(&err));
    if (wrp_graph_check_races(graph, &err) != WRP_OK) print_warning((void *)asked.path, err.message);
    asked.watching.graph = graph;
    int exit_status = perform(memory, graph, &asked);
    wrp_graph_release(graph);
    return exit_status;
}

const verb run_verb = {
    "run", "load a capture, set inputs, launch it and get outputs",
    "Usage: wrp run FILE [--device cpu|cuda|cuda:N] [--compile] [--trace] [--stop-at OP[:N]] [LIMIT...] ACTION...\n\n"
    "Loads the capture once and does the actions from left to right. Its modules are native code,\n"
    "so run only what you trust.\n\n"
    "  --set NAME=PATH  copy a file into a binding\n"
    "  --launch N       launch N times; with no --launch, it sets, launches once, and gets\n"
    "  --get NAME=PATH  copy a binding into a file\n"
    "  --dump DIR       write each region as DIR/rID.npy\n\n"
    "  --compile        compile the modules that are source; if all are, any device runs the capture\n"
    "  --trace          print each operation, with a digest of each region that it may write\n"
    "  --stop-at OP[:N] stop before that operation runs, or runs for the Nth time. Every --dump\n"
    "                   is of that point, and so are the gets that follow\n\n"
    "A .npy path is in NumPy's format, and any other is raw bytes. Where the capture gives a\n"
    "binding's type and shape, a .npy input must suit them, and a .npy output has them. Warp's\n"
    "files do not: an output is then like the array that the binding was set from, or holds uint8.\n",
    run};
