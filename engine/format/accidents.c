#include "engine/format/accidents.h"

#include "engine/base/checked.h"

#include <string.h>

// clang-format off
#define STARTS(text) {text, sizeof(text) - 1}
// clang-format on

static const char web_page[] = "a web page, saved in place of a download; fetch the raw file";
static const char archive[] = "an archive, or compressed; unpack it first";

static const struct {
    wrp_bytes start;
    const char *what;
} accidents[] = {
    {STARTS("version https://git-lfs"), "a Git LFS pointer, in place of the file itself; run 'git lfs pull'"},
    {STARTS("/annex/objects/"), "a git-annex pointer, in place of the file itself; run 'git annex get'"},
    {STARTS("<!DOCTYPE"), web_page},
    {STARTS("<!doctype"), web_page},
    {STARTS("<html"), web_page},
    {STARTS("<?xml"), web_page},
    {STARTS("PK\3\4"), archive},
    {STARTS("\x1f\x8b"), archive},
    {STARTS("\x28\xb5\x2f\xfd"), archive},
    {STARTS("\3757zXZ"), archive},
    {STARTS("\x93NUMPY"), "a NumPy array"},
    {STARTS("\0\0\0\0\0\0\0\0"), "zeros, as an unfinished download or copy leaves; get it again"},
};

const char *wrp_accident_of(wrp_bytes front) {
    const char *start = front.data;
    size_t size = front.size;
    /* Web pages often start with blank lines. */
    for (; size && *start == '\n'; size--) start++;
    for (size_t i = 0; i < WRP_COUNT_OF(accidents); i++)
        if (size >= accidents[i].start.size && memcmp(start, accidents[i].start.data, accidents[i].start.size) == 0)
            return accidents[i].what;
    return NULL;
}
