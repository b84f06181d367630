#include "oracle/modes/warp_faults.h"

#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>

/* It holds the words of the failure, a zero byte and the cause. */
static const char *announcement_in(pool *memory, const char *folder) {
    return pool_format(memory, "%s/warp_fault", folder);
}

void announce_warp_fault(pool *memory, const char *folder, const wrp_case *t) {
    const char *words = t->warp_fault.words, *cause = t->warp_fault.cause;
    if (words && !write_file(announcement_in(memory, folder),
                             (wrp_bytes[]){{words, strlen(words) + 1}, {cause, strlen(cause)}}, 2))
        job_fail("cannot hand over the listed fault of Warp: %s", strerror(errno));
}

outcome judge_warp_fault(pool *memory, const char *folder, outcome found) {
    wrp_bytes listed;
    if (!read_file(memory, announcement_in(memory, folder), &listed)) return found;
    const char *words = listed.data, *cause = words + strlen(words) + 1;
    if (found.verdict != VERDICT_FAIL)
        return failure(memory, FAIL_BAD_WORKLOAD, "it lists a fault of Warp that does not show: %s", cause);
    if (found.kind != FAIL_OTHER && strstr(found.detail, words))
        return (outcome){.verdict = VERDICT_SKIP,
                         .detail = pool_format(memory, "Warp is wrong, as listed: %s\n%s", cause, found.detail)};
    found.detail =
        pool_format(memory, "%s\nthat is not the listed fault of Warp, which would say '%s'", found.detail, words);
    return found;
}
