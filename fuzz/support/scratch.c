#include "fuzz/support/scratch.h"

#include "fuzz/support/target.h"
#include "oracle/support/disk.h"

#include <stdlib.h>
#include <unistd.h>

const char *scratch_folder(void) {
    static pool memory;
    static const char *folder;
    if (folder) return folder;
    folder = make_scratch_folder(&memory);
    FUZZ_REQUIRE(folder, "cannot create a scratch folder");
    remove_folder_after_exit(folder);
    setenv("WRP_CC", "a-fuzz-target-runs-no-compiler", true);
    return folder;
}

/* In place of the C library's. Nothing here need survive a power cut, and waiting for a busy disk passes for a hang. */
int fsync(int fd) {
    (void)fd;
    return 0;
}
