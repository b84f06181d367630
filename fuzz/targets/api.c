/* The input is a program of calls to the public API, right and wrong, in any order, with one allocation failure. It
 * never breaks a rule that wrp.h leaves to the caller, and each call must keep what wrp.h promises. */
#include "fuzz/support/scratch.h"
#include "fuzz/targets/api/world.h"

/* Here, so that the processes which AFL++ forks share one folder. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    scratch_folder();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    world w;
    open_world(&w, (input){data, size});
    make_calls(&w);
    close_world(&w);
    return 0;
}
