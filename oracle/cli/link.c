#include "oracle/cli/limit_options.h"
#include "oracle/cli/outline.h"
#include "oracle/support/escape.h"

static void print_module(void *user, const outline_list *list, json_t *module) {
    if (!is_list(list, "modules")) return;
    pool memory = {0};
    const char *path = user, *file = text_at(module, "file"), *linked = text_at(module, "linked");
    puts(printable(&memory,
                   *linked ? pool_format(&memory, "%s: linked %s as %s", path, file, linked)
                           : pool_format(&memory, "%s: %s is a shared library, which needs no linking", path, file)));
    pool_free(&memory);
}

static void note_unlinked(void *any, const outline_list *list, json_t *module) {
    if (is_list(list, "modules") && !*text_at(module, "linked")) *(bool *)any = true;
}

/* From the file as it is now, so that it tells what a load will find. */
static wrp_status print_outcome(pool *memory, const wrp_file_desc *desc, wrp_error *err) {
    wrp_file *file;
    wrp_status status = wrp_file_open(desc, &file, err);
    if (status != WRP_OK) return status;
    json_t *top = outline_summary(file);
    bool has_unlinked = !number_at(top, "modules");
    outline_walk(file, (outline_reader){.entry = note_unlinked, .user = &has_unlinked});
    if (strcmp(text_at(top, "device"), "cuda") == 0 && has_unlinked)
        printf("%s: a CUDA capture needs no linking\n", printable(memory, desc->path));
    else if (!number_at(top, "modules"))
        printf("%s: it has no modules, so it needs no linking\n", printable(memory, desc->path));
    else
        outline_walk(file, (outline_reader){.entry = print_module, .user = (void *)desc->path});
    json_decref(top);
    wrp_file_release(file);
    return WRP_OK;
}

static int link_file(pool *memory, wrp_device *cpu, const char *path, const wrp_limits *limits) {
    wrp_error err;
    wrp_file_desc desc = WRP_SIZED(wrp_file_desc, .path = path, .limits = limits);
    wrp_status status = wrp_file_link(cpu, &desc, &err);
    desc.on_warning = print_warning;
    desc.user = (void *)path;
    if (status == WRP_OK) status = print_outcome(memory, &desc, &err);
    return status == WRP_OK ? EXIT_HELD : complain(exit_status_of(status), "%s: %s", path, with_limit_advice(&err));
}

static int link_files(pool *memory, int argc, char **argv) {
    enum {
        COMPILE = 'c'
    };
    static const struct option options[] = {{"compile", no_argument, NULL, COMPILE}, {0}};
    wrp_limits limits = {.struct_size = sizeof limits};
    LIST(const char *) paths = {0};
    uint64_t flags = 0;
    for (int option; (option = next_option_or_limit(&link_verb, argc, argv, options, &limits)) != -1;) {
        if (option == OPERAND) *APPEND(memory, paths) = optarg;
        if (option == COMPILE) flags = WRP_DEVICE_COMPILES;
    }
    if (!paths.count) usage_error(&link_verb, "link needs a file");

    wrp_device *cpu;
    wrp_error err;
    if (wrp_device_open(&WRP_SIZED(wrp_device_options, .flags = flags, .limits = &limits), &cpu, &err) != WRP_OK)
        return complain(EXIT_COULD_NOT_RUN, "%s", err.message);
    int worst = EXIT_HELD;
    EACH (path, paths) {
        int status = link_file(memory, cpu, *path, &limits);
        if (status > worst) worst = status;
    }
    wrp_device_release(cpu);
    return worst;
}

const verb link_verb = {
    "link", "link captures' modules ahead of time, for machines with no compiler",
    "Usage: wrp link FILE... [--compile] [LIMIT...]\n\n"
    "Links each capture's modules with cc, or $WRP_CC, into its modules folder. The capture then loads with\n"
    "no compiler and no cache. The .wrp file and its modules stay as they are, so Warp still loads it.\n\n"
    "  --compile  also compile the modules that are source, for this processor\n",
    link_files};
