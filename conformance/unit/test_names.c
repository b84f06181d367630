/* Names and paths on their way to a terminal, JSON, DOT and the linker. */
#include "conformance/unit/report.h"
#include "conformance/unit/wire.h"
#include "oracle/support/escape.h"

#define SIMPLE CORPUS "launch_simple"
/* ESC, DEL, the C1 control CSI, a right-to-left override and a newline. */
#define NASTY "\033\177\xc2\x9b\xe2\x80\xae\n" /* NOLINT(misc-misleading-bidirectional) */
#define TAMED "\\x1b\\x7f\\x9b\\u202e\\x0a"

static void expect_tame(int status, const char *words, const char *command) {
    finished ended = shell("%s", command);
    cr_assert_eq(ended.status, status, "%s: %s", command, ended.output);
    for (const char *at = ended.output; *at; at++)
        cr_assert(*at == '\n' || (*at >= ' ' && *at <= '~'), "%s prints byte %#x: %s", command, (uint8_t)*at,
                  ended.output);
    CONTAINS(ended.output, words);
}

TEST(names, controls_and_stray_bytes_are_escaped_and_scripts_are_not) {
    const char *scripts = "caf\xc3\xa9 \xe6\x97\xa5 \xd7\xa9 \xe2\x80\x8c \xf0\x9f\x98\x80";
    cr_assert_str_eq(printable(&memory, scripts), scripts);
    cr_assert_str_eq(printable(&memory, NASTY), TAMED);
    cr_assert_str_eq(printable(&memory, TAMED), TAMED);
    cr_assert_str_eq(printable(&memory, "\xd8\x9c\xe2\x80\x8f\xe2\x80\xa8\xe2\x81\xa6\xe2\x81\xa9"),
                     "\\u061c\\u200f\\u2028\\u2066\\u2069");
    /* A lone C1 byte, an overlong ESC, a surrogate, a code past the last, and a character that is cut short. */
    cr_assert_str_eq(printable(&memory, "\x9b \xc0\x9b \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x80"),
                     "\\x9b \\xc0\\x9b \\xed\\xa0\\x80 \\xf4\\x90\\x80\\x80 \\xe2\\x80");
    json_t *text = json_text("\xc3\xa9\xff\033");
    cr_assert_str_eq(json_string_value(text), "\xc3\xa9\\xff\033");
    json_decref(text);
}

static void put_bound_file(const char *name, const char *binding) {
    put_file(in_scratch(name), wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str(binding), WORDS(1)),
                                           WORDS(1, REGION(1, 4), 7), WORDS(0)));
}

TEST(names, a_binding_is_escaped_by_every_verb) {
    put_bound_file("graph.wrp", "a\"&\\" NASTY);
    put_bound_file("plain.wrp", "a");
    expect_tame(0, "a\"&\\" TAMED ": r1", "$WRP inspect $T/graph");
    expect_tame(0, "label=\"a\\\"&amp;\\\\\\\\x1b\\\\x7f\\\\x9b\\\\u202e\\\\x0a\"", "$WRP inspect --dot $T/graph");
    expect_tame(0, "\"a\\\"&\\\\\\u001B\\u007F\\u009B\\u202E\\n\"", "$WRP inspect --json $T/graph");
    expect_tame(1, TAMED "': only in A", "$WRP diff $T/graph $T/plain");
    expect_tame(1, "\\u001B\\u007F\\u009B\\u202E\\n", "$WRP diff --json $T/graph $T/plain");
    expect_tame(2, "\\u202e", "$WRP run $T/graph --get b=$T/b");

    const char *rounds = "{\"rounds\": [{\"expect\": {\"a\\\"&\\\\\\u001b\\u007f\\u009b\\u202e\\n\": \"eight\"}}]}";
    put_file(in_scratch("case.json"), (wrp_bytes){rounds, strlen(rounds)});
    put_file(in_scratch("eight"), WORDS(8));
    expect_tame(1, TAMED "', u8[0] at byte 0: want 8, got 7", "$WRP verify $T --json $T/out.json");
    expect_tame(0, "want 8, got 7", "cat $T/out.json");
    expect_tame(1, TAMED, "$WRP check --corpus $T " CPU_MODES);
}

/* Every copy of the word, in place. */
static void replace(wrp_bytes file, const char *word, const char *same_length) {
    size_t size = strlen(word);
    cr_assert(strlen(same_length) == size && memmem(file.data, file.size, word, size), "%s", word);
    for (char *at; (at = memmem(file.data, file.size, word, size));) memcpy(at, same_length, size);
}

TEST(names, kernels_and_modules_are_escaped_and_reach_no_shell) {
    json_t *outline = json_loads(shell("$WRP inspect --json " SIMPLE "/graph").output, 0, NULL);
    const char *old_file = text_of(json_array_get(json_object_get(outline, "modules"), 0), "file");
    const char *old_key = text_of(json_array_get(json_object_get(outline, "kernels"), 0), "key");
    const char *new_file = pool_format(&memory, "%s%s", "-$(>hit)" NASTY, old_file + strlen("-$(>hit)" NASTY));
    wrp_bytes graph = contents(SIMPLE "/graph.wrp"),
              code = contents(pool_format(&memory, SIMPLE "/graph_modules/%s", old_file));
    const char *new_key = pool_format(&memory, "%s%s", NASTY, old_key + strlen(NASTY));
    replace(graph, old_file, new_file);
    replace(graph, old_key, new_key);
    replace(code, old_key, new_key); /* in its symbols */
    json_decref(outline);
    cr_assert(make_folders(in_scratch("g_modules"), 0700));
    put_file(in_scratch("g.wrp"), graph);
    expect_tame(1, "-$(>hit)\\x1b", "$WRP validate $T/g");
    put_file(in_scratch(pool_format(&memory, "g_modules/%s", new_file)), code);
    expect_tame(0, "launch " TAMED, "$WRP inspect $T/g");
    expect_tame(0, "-$(>hit)" TAMED, "$WRP inspect $T/g");
    expect_tame(0, "launch \\\\x1b", "$WRP inspect --dot $T/g");
    expect_tame(0, "-$(>hit)\\u001B", "$WRP inspect --json $T/g");
    expect_tame(1, "kernel '" TAMED, "$WRP diff $T/g " SIMPLE "/graph");
    expect_tame(0, "linked -$(>hit)" TAMED,
                "wrp=$(realpath $WRP) && cd $T && export WRP_CACHE_DIR=cache && $wrp run g && $wrp link g");
    EXITS(0, "", "test -z \"$(find $T -name hit)\"");
}

TEST(names, a_path_is_escaped_by_every_verb) {
    cr_assert_eq(setenv("P", in_scratch(NASTY "\xff"), 1), 0);
    EXITS(0, "", "cp -r " SIMPLE " \"$P\"");
    expect_tame(0, TAMED "\\xff/graph: valid", "$WRP validate \"$P/graph\"");
    expect_tame(0, "\\u001B\\u007F\\u009B\\u202E\\n\\\\xff/graph", "$WRP validate --json \"$P/graph\"");
    expect_tame(0, TAMED "\\xff/graph\n", "$WRP diff \"$P/graph\" \"$P/graph\"");
    expect_tame(0, TAMED "\\xff/graph: linked", "$WRP link \"$P/graph\"");
    expect_tame(0, "\\u007F", "$WRP verify \"$P\" --json $T/out.json && cat $T/out.json");
    static const char *const verbs[] = {"inspect", "validate", "run", "verify", "check", "link", "diff x"};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        expect_tame(2, TAMED "\\xff/none", pool_format(&memory, "$WRP %s \"$P/none\"", verbs[i]));
    /* The command that a failure shows must still lead to the case. */
    expect_tame(1, "cannot read 'r2_x.npy'",
                "rm \"$P/r2_x.npy\" && bash -c \"$($WRP verify \"$P\" | sed -n 's/^  repeat: wrp/$WRP/p')\"");
}

TEST(names, a_path_may_hold_anything_and_leave_out_its_ending) {
    cr_assert_eq(setenv("WRP", absolute_path(&memory, getenv("WRP")), 1), 0);
    cr_assert_eq(setenv("P", "-a b \xe6\x97\xa5'$(touch hit);`touch hit`", 1), 0);
    EXITS(0, "", "cp -r " SIMPLE " \"$T/$P\"");
    static const char *const verbs[] = {"inspect --", "validate --", "run --set \"x=$P/r0_x.npy\" --get \"y=$P/y\" --",
                                        "verify --",  "link --",     "diff -- \"$P/graph\""};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        EXITS(0, "", "cd $T && export WRP_CACHE_DIR=\"$P/cache\" && $WRP %s \"$P/graph\" && $WRP %s \"$P/graph.wrp\"",
              verbs[i], verbs[i]);
    EXITS(0, "", "cd $T && cmp -i 0:128 -- \"$P/y\" \"$P/r0_y.expect.npy\" && test -z \"$(find . -name hit)\"");
    EXITS(2, "put -- before a path", "cd $T && $WRP inspect \"$P/graph\"");
    EXITS(1, "repeat: wrp verify './-a b", "cd $T && rm -- \"$P/r2_x.npy\" && $WRP verify -- \"$P\"");
}
