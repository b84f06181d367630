#include "oracle/cli/limit_options.h"
#include "oracle/cli/outline.h"

static int inspect(pool *memory, int argc, char **argv) {
    (void)memory;
    enum {
        TEXT = 't',
        JSON = 'j',
        DOT = 'd'
    };
    static const struct option options[] = {{"json", no_argument, NULL, JSON}, {"dot", no_argument, NULL, DOT}, {0}};
    const char *path = NULL;
    int form = TEXT;
    wrp_limits limits = {.struct_size = sizeof limits};
    for (int option; (option = next_option_or_limit(&inspect_verb, argc, argv, options, &limits)) != -1;) {
        if (option == OPERAND && path) usage_error(&inspect_verb, "inspect takes one file");
        if (option != OPERAND && form != TEXT && form != option)
            usage_error(&inspect_verb, "give --json or --dot, not both");
        if (option == OPERAND)
            path = optarg;
        else
            form = option;
    }
    if (!path) usage_error(&inspect_verb, "inspect needs a file");

    wrp_file *file;
    wrp_error err;
    wrp_status status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path, .limits = &limits), &file, &err);
    if (status != WRP_OK) return complain(exit_status_of(status), "%s: %s", path, with_limit_advice(&err));
    if (form == TEXT) print_outline_text(file);
    if (form == DOT) print_outline_dot(file);
    if (form == JSON) print_outline_json(file);
    wrp_file_release(file);
    return EXIT_HELD;
}

const verb inspect_verb = {
    "inspect", "show what a capture holds",
    "Usage: wrp inspect FILE [--json | --dot] [LIMIT...]\n\n"
    "Shows a capture's header, regions, bindings, modules and operations. None of its code is run.\n\n"
    "  --json  everything, as JSON\n"
    "  --dot   operations and regions, for Graphviz\n",
    inspect};
