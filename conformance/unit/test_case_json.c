/* A case.json as editors save it, and as people type it. */
#include "conformance/unit/npy_files.h"

#include <math.h>

#define SIMPLE CORPUS "launch_simple"

static finished verify_filtered(const char *filter) {
    return shell("cp -r " SIMPLE "/. $T && (%s) <" SIMPLE "/case.json >$T/case.json && $WRP verify $T", filter);
}

TEST(case_json, every_way_to_save_utf8_gives_the_same_result) {
    static const char *const filters[] = {"printf '\\357\\273\\277'; sed 's/$/\\r/'", "tr '\\n' '\\r'", "tr -d '\\n '",
                                          "sed 's/^ */\\t/; s/$/  \\n/'",
                                          "sed 's/One 1D/\xc3\x89t\xc3\xa9/; s/\"x\"/\"\\\\u0078\"/'"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        CONTAINS(verify_filtered(filters[i]).output, "1 passed, 0 failed");
        EXITS(1, "round 2: 'y'", "cp $T/r0_y.expect.npy $T/r2_y.expect.npy && $WRP verify $T");
    }
}

TEST(case_json, anything_else_fails_with_the_cause) {
    static const char *const cases[][2] = {
        {"iconv -t UTF-16", "as UTF-16 does; save it as UTF-8"},
        {"iconv -t UTF-16BE", "as UTF-16 does"},
        {"sed 's/One/\\xe9/'", "line 4: unable to decode byte 0xe9"},
        {"sed '2s|$| // from Warp|'", "JSON has no comments"},
        {"echo '# a case'; cat", "JSON has no comments"},
        {"cat; echo '/* the end */'", "JSON has no comments"},
        {"sed 's/\"launch\"/&,/'", "no trailing comma"},
        {"sed 's/r1_x.npy\"/&,/'", "no trailing comma"},
        {"echo 'version https://git-lfs.github.com/spec/v1'", "Git LFS pointer"},
        {"true", "case.json is empty"},
        {"sed 's/\"launches\": 2/&.0/'", "round 2: \"launches\" is a count, written with no sign, decimal point"},
        {"sed 's/\"launches\": 2/\"launches\": \"2\"/'", "round 2: \"launches\" is a count"},
        {"sed 's/\"launches\": 2/&, &/'", "duplicate"},
        {"sed 's/\"r2_y.expect.npy\"/null/'", "round 2: it gives no file name for 'y'"},
        {"sed 's/r0_x/.\\\\\\\\&/'", "cannot read '.\\r0_x.npy': No such file or directory; write the folders"},
        {"sed 's/r0_x/.\\\\&/'", "cannot read '.\\x0d0_x.npy': No such file or directory; write the folders"},
        {"sed 's/r0_x/.\\\\in/'", "with '/', not '\\'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        finished ended = verify_filtered(cases[i][0]);
        cr_assert_eq(ended.status, 1, "%s: %s", cases[i][0], ended.output);
        CONTAINS(ended.output, cases[i][1]);
    }
}

#define FLOATS(...) ((wrp_bytes){(const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__})})
#define DOUBLES(...) ((wrp_bytes){(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__})})

/* A graph that leaves the 16 bytes of "x" as they were set. `keys` are more of the round's. */
static void expect_verdict(int status, const char *words, const char *descr, wrp_bytes want, wrp_bytes got,
                           const char *keys) {
    const char *plan = pool_format(
        &memory, "{\"rounds\": [{\"set\": {\"x\": \"got\"}, \"expect\": {\"x\": \"want.npy\"}, %s}]}", keys);
    put_file(in_scratch("case.json"), (wrp_bytes){plan, strlen(plan)});
    put_file(in_scratch("graph.wrp"), small_file(WORDS(1, MEMSET(1, 0, 0, 0))));
    put_file(in_scratch("want.npy"), array_of(descr, strchr(descr, '8') ? "(2,)" : "(4,)", want));
    put_file(in_scratch("got"), got);
    finished ended = shell("$WRP verify $T");
    cr_assert(ended.status == status && strstr(ended.output, words), "%s, for '%s': %s", keys, words, ended.output);
}

TEST(case_json, ignore_leaves_out_the_bytes_that_it_marks_and_no_others) {
    static const char keys[] = "\"ignore\": {\"x\": \"mask.npy\"}";
    wrp_bytes want = WORDS(1, 2, 3, 4);
    put_file(in_scratch("mask.npy"), array_of("'|u1'", "(16,)", WORDS(0, NONE, 1, 0)));
    expect_verdict(0, "1 passed", "'<i4'", want, WORDS(1, NONE, 255, 4), keys);
    expect_verdict(1, "i32[2] at byte 8: want 3, got 259; 1 of 4", "'<i4'", want, WORDS(1, 9, 259, 4), keys);
    expect_verdict(1, "i32[3] at byte 12", "'<i4'", want, WORDS(1, 9, 9, 9), keys);
    expect_verdict(1, "i32[1] at byte 4", "'<i4'", want, WORDS(1, 9, 3, 4), "\"ignore\": {\"y\": \"mask.npy\"}");

    put_file(in_scratch("all"), WORDS(NONE, NONE, NONE, NONE));
    put_file(in_scratch("short"), WORDS(0));
    static const char *const mistakes[][2] = {{"{\"x\": \"all\"}", "and 0 for some"},
                                              {"{\"x\": \"short\"}", "a byte for each of the binding's 16"},
                                              {"{\"x\": \"absent\"}", "cannot read 'absent'"},
                                              {"{\"x\": true}", "no file name for 'x'"},
                                              {"[\"x\"]", "map names to files"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        expect_verdict(1, mistakes[i][1], "'<i4'", want, want, pool_format(&memory, "\"ignore\": %s", mistakes[i][0]));
}

TEST(case_json, a_tolerance_is_for_finite_floats_and_measured_from_the_answer) {
    static const char keys[] = "\"tolerance\": {\"atol\": 1, \"rtol\": 0.25}",
                      wide[] = "\"tolerance\": {\"rtol\": 1e308, \"atol\": 1e308}";
    wrp_bytes want = FLOATS(0, -8, 8, NAN);
    expect_verdict(0, "1 passed", "'<f4'", want, FLOATS(-1, -11, 5, NAN), keys);
    expect_verdict(1, "f32[0]", "'<f4'", want, FLOATS(1.001F, -8, 8, NAN), keys);
    expect_verdict(1, "f32[2]", "'<f4'", want, FLOATS(0, -8, 11.001F, NAN), keys);
    expect_verdict(1, "f32[0]", "'<f4'", want, FLOATS(1e-30F, -8, 8, NAN), "\"tolerance\": {\"rtol\": 0.25}");
    expect_verdict(1, "f32[0]", "'<f4'", want, FLOATS(-0.0F, -8, 8, NAN), "\"tolerance\": {}");
    expect_verdict(1, "3 of 4 differ", "'<f4'", want, FLOATS(NAN, -INFINITY, 8, 0), wide);
    expect_verdict(1, "2 of 2 differ", "'<f8'", DOUBLES(INFINITY, INFINITY), DOUBLES(1, -INFINITY), wide);
    expect_verdict(0, "1 passed", "'<f8'", DOUBLES(8, INFINITY), DOUBLES(11, INFINITY), keys);
    expect_verdict(1, "f64[1]", "'<f8'", DOUBLES(8, 8), DOUBLES(11, 4.999), keys);
    expect_verdict(1, "i32[3]", "'<i4'", WORDS(1, 2, 3, 4), WORDS(1, 2, 3, 5), wide);

    static const char *const mistakes[] = {
        "0.1", "null", "{\"rtol\": -1}", "{\"atol\": -1}", "{\"atol\": \"1\"}", "{\"tol\": 1}"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        expect_verdict(1, "round 0: \"tolerance\" has \"atol\" and \"rtol\"", "'<f4'", want, want,
                       pool_format(&memory, "\"tolerance\": %s", mistakes[i]));
}
