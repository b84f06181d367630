/* The input is a file of a modules folder: an ELF object or library, PTX, a cubin, or a linked copy. It is checked as
 * each of them, by the readers themselves and through a capture that names it. It is only ever data: there is no device
 * here to load it. */
#include "fuzz/support/scratch.h"
#include "fuzz/targets/module/checks.h"

/* Here, so that the processes which AFL++ forks share one folder. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    scratch_folder();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    wrp_bytes code = {data, size};
    /* Seeds are plain modules, so the last byte has to choose what else varies. */
    uint8_t choice = size ? data[size - 1] : 0;
    reading as_elf = check_as_elf(code, choice), as_cuda = check_as_cuda(code, choice);
    FUZZ_REQUIRE(as_elf.status != WRP_OK || as_cuda.status != WRP_OK, "it is a module for both kinds of device");
    check_in_capture(code, &as_elf, &as_cuda, choice);
    check_as_linked_copy(code, &as_elf, choice);
    return 0;
}
