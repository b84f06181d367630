#include "oracle/cli/limit_options.h"
#include "oracle/cli/outline.h"
#include "oracle/support/escape.h"

static void report(pool *memory, const char *in, const json_t *before, const char *out, const json_t *after) {
    const char *loaded_by = text_at(after, "loaded_by"), *unrecorded = text_at(before, "unrecorded");
    printf("%s: %s format %lld, from %s format %lld of %s\n", printable(memory, out), text_at(after, "magic"),
           number_at(after, "version"), text_at(before, "magic"), number_at(before, "version"), printable(memory, in));
    if (*loaded_by)
        printf("  %s can load it%s\n", printable(memory, loaded_by),
               strstr(loaded_by, " to ") ? "; later releases load only their own captures, so recapture for those"
                                         : ", and no other release; recapture for any other");
    else
        printf("  no release of Warp can load it, since %s; wrp can, and for Warp it must be recaptured\n",
               text_at(before, "beyond_warp"));
    if (*unrecorded)
        printf("  its first format had no record for %s; if the program has any, it must be recaptured\n", unrecorded);
    if (strncmp(text_at(before, "written_by"), "Warp", strlen("Warp")) == 0)
        puts("  other work can be missing from any capture of Warp's; wrp-warp checks one against its program");
    if (number_at(before, "unknown_sections"))
        printf("  sections of unknown type were left out: %lld\n", number_at(before, "unknown_sections"));
}

/* What is said of the result comes from reading it back. */
static int upgrade(pool *memory, const char *in, const char *out, const wrp_limits *limits) {
    wrp_error err;
    wrp_file *old, *new = NULL;
    wrp_file_desc desc =
        WRP_SIZED(wrp_file_desc, .path = in, .limits = limits, .on_warning = print_warning, .user = (void *)in);
    wrp_status status = wrp_file_open(&desc, &old, &err);
    if (status == WRP_OK) status = wrp_file_save(old, out, NULL, &err);
    if (status == WRP_OK) status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = out, .limits = limits), &new, &err);
    if (status == WRP_OK) {
        json_t *before = outline_summary(old), *after = outline_summary(new);
        report(memory, in, before, out, after);
        json_decref(before);
        json_decref(after);
    }
    wrp_file_release(old);
    wrp_file_release(new);
    return status == WRP_OK ? EXIT_HELD : complain(exit_status_of(status), "%s: %s", in, with_limit_advice(&err));
}

static int upgrade_file(pool *memory, int argc, char **argv) {
    wrp_limits limits = {.struct_size = sizeof limits};
    LIST(const char *) paths = {0};
    while (next_option_or_limit(&upgrade_verb, argc, argv, &(struct option){0}, &limits) != -1)
        *APPEND(memory, paths) = optarg;
    if (paths.count != 2) usage_error(&upgrade_verb, "upgrade needs a file to read and one to write");
    const char *out = paths.items[1], *ending = strrchr(out, '.');
    bool is_whole = (ending && strcmp(ending, ".wrp") == 0) || !*out || out[strlen(out) - 1] == '/';
    return upgrade(memory, paths.items[0], is_whole ? out : pool_format(memory, "%s.wrp", out), &limits);
}

const verb upgrade_verb = {
    "upgrade", "rewrite a capture in the newest format that keeps its meaning",
    "Usage: wrp upgrade IN OUT [LIMIT...]\n\n"
    "Writes the capture and its modules to OUT, with checksums, and says which releases of Warp can load the\n"
    "result. An older file becomes format 15 if its kernels allow, and otherwise WRPX. A later one keeps its\n"
    "format. It runs none of their code. OUT may be IN.\n",
    upgrade_file};
