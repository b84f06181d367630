/* A case.json as editors save it, and as people type it. */
#include "conformance/unit/harness.h"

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
