/* The --max-... options, and files that are as large as the defaults allow. */
#include "conformance/unit/wire.h"

#define SIMPLE CORPUS "launch_simple"

enum {
    WHILE = 8
};

static const char *const verbs[] = {"inspect", "validate", "run", "verify", "link", "diff $T/graph"};

static wrp_bytes nested_file(uint32_t depth) {
    wrp_bytes inner = WORDS(MEMSET(1, 0, 0, 4));
    for (; depth; depth--) inner = JOIN(WORDS(CONTROL(WHILE, 1, (uint32_t)inner.size, 1, 0, 0)), inner);
    return small_file(JOIN(WORDS(1), inner));
}

TEST(limit_options, every_verb_takes_each_and_names_the_one_that_refuses) {
    static const char *const cases[][2] = {
        {"launch_simple", "--max-region-bytes"}, {"launch_simple", "--max-module-bytes"},
        {"launch_simple", "--max-name-bytes"},   {"if_in_while", "--max-operations"},
        {"if_in_while", "--max-nesting"},        {"mesh_handles", "--max-handles"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXITS(0, "", "cp -r " CORPUS "%s/. $T", cases[i][0]);
        const char *flag = cases[i][1];
        for (size_t k = 0; k < COUNT_OF(verbs); k++) {
            EXITS(0, flag, "$WRP %s --help", verbs[k]);
            EXITS(1, pool_format(&memory, "is 1; %s raises it", flag), "$WRP %s $T/graph %s 1", verbs[k], flag);
        }
        EXITS(0, "1 passed", "$WRP verify $T %s %s", flag,
              strstr(flag, "bytes") && !strstr(flag, "name") ? "1M" : "1000");
    }
    EXITS(1, "--max-handles raises it", "$WRP validate --json $T/graph --max-handles 1");
    EXITS(1, "--max-handles raises it", "$WRP diff --json $T/graph $T/graph --max-handles 1");
    EXITS(1, "repeat: wrp verify --max-handles 1 ", "$WRP verify $T --max-handles 1");
}

TEST(limit_options, loop_turns_has_two_spellings) {
    const char *run = "$WRP run " CORPUS "while_loop/graph --set left=" CORPUS "while_loop/r3_left.npy";
    EXITS(1, "--max-loop-turns raises it", "%s --max-loop-turns 22", run);
    EXITS(0, "", "%s --max-loop-turns 23 && %s --loop-turns 23", run, run);
    EXITS(1, "--max-loop-turns raises it", "$WRP verify " CORPUS "while_loop --loop-turns 22");
}

static void put_region_of(uint64_t size) {
    put_file(in_scratch("graph.wrp"),
             wrp_file_of(WORDS(15, 0, 0, 0, 0, 0, 0), WORDS(1, SIZE_ONLY_REGION(1, size)), WORDS(0)));
}

TEST(limit_options, sizes_take_binary_suffixes) {
    static const char *const sizes[] = {"3", "3K", "3m", "3GiB", "3T"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        put_region_of(UINT64_C(3) << 10 * i);
        EXITS(0, "valid", "$WRP validate $T/graph --max-region-bytes %s", sizes[i]);
        put_region_of((UINT64_C(3) << 10 * i) + 1);
        EXITS(1, "raises it", "$WRP validate $T/graph --max-region-bytes %s", sizes[i]);
    }
    EXITS(1, "is 274877906944; --max-region-bytes raises it", "$WRP validate $T/graph");
    EXITS(0, "(default 256G)", "$WRP validate --help");
    static const char *const mistakes[] = {"''", "0", "-1", "1.5G", "1GB", "G", "16777217T", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        EXITS(2, "may end in K, M, G or T", "$WRP validate $T/graph --max-region-bytes %s", mistakes[i]);
    EXITS(2, "from 1 to 1024", "$WRP validate $T/graph --max-nesting 1025");
}

TEST(limit_options, the_deepest_nesting_comes_out_in_every_form) {
    put_file(in_scratch("graph.wrp"), nested_file(1024));
    put_file(in_scratch("less.wrp"), nested_file(1023));
    EXITS(0, "[depth 1024] memset", "$WRP validate --strict $T/graph && $WRP inspect $T/graph");
    EXITS(0, "1024\n1025\n", "$WRP inspect --dot $T/graph >$T/dot && grep -c subgraph $T/dot && grep -c '}$' $T/dot");
    EXITS(0, "1024\n", "$WRP inspect --json $T/graph >$T/json && grep -c '\"body\": \\[' $T/json");
    cr_assert_lt(contents(in_scratch("json")).size, 2 << 20);
    EXITS(0, "the same", "$WRP diff $T/graph $T/graph");
    EXITS(1, ".body[0] memset: only in B", "$WRP diff $T/graph $T/less");
    EXITS(1, ".body[0] memset\"", "$WRP diff --json $T/graph $T/less");
    put_file(in_scratch("graph.wrp"), nested_file(1025));
    EXITS(1, "--max-nesting can go no higher", "$WRP validate $T/graph");
}
