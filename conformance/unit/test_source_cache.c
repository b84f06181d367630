/* The cache of compiled source. The compiler is a script that counts its runs. */
#include "conformance/unit/failing_io.h"
#include "conformance/unit/source_graph.h"

#include <errno.h>

static void put_compiler(const char *flags) {
    EXITS(0, "",
          "printf '#!/bin/sh\\ncase \"$*\" in *source.c*) printf x >>$T/runs;; esac\\nexec cc %s \"$@\"\\n' >$T/cc && "
          "chmod +x $T/cc && touch $T/runs",
          flags);
}

static size_t compilations(void) {
    return contents(in_scratch("runs")).size;
}

static int32_t added_by(const char *source) {
    reopen_device((wrp_device_options){.compiler = in_scratch("cc"), .cache_dir = in_scratch("cache")});
    wrp_view total = INTS(0);
    OK(LAUNCH(load_source(source), "add", 1, wrp_arg_array(total)));
    return peek(total, 0);
}

#define ADDS(amount) \
    "#include \"wrp_kernel.h\"\nWRP_KERNEL(add, 1, (wrp_array, a)) { WRP_AT(int32_t, a, 0) += " amount "; }\n"

TEST(source_cache, compiles_again_for_other_source_or_another_compiler) {
    put_compiler("-DAMOUNT=3");
    cr_assert_eq(added_by(ADDS("AMOUNT")), 3);
    cr_assert_eq(added_by(ADDS("AMOUNT")), 3);
    cr_assert_eq(compilations(), 1);
    cr_assert_eq(added_by(ADDS("-AMOUNT")), -3);
    put_compiler("-DAMOUNT=4");
    cr_assert_eq(added_by(ADDS("AMOUNT")), 4);
    cr_assert_eq(compilations(), 3);
}

TEST(source_cache, replaces_an_entry_that_is_damaged_or_another_source_s) {
    static const char *const damages[] = {"truncate -s 100 $entry", "truncate -s 0 $entry", "cp $T/other $entry",
                                          "printf xxxx | dd of=$entry bs=1 seek=70 conv=notrunc"};
    put_compiler("");
    cr_assert_eq(added_by(ADDS("1")), 1);
    EXITS(0, "", "mv $T/cache/*.o $T/other");
    cr_assert_eq(added_by(ADDS("2")), 2);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        EXITS(0, "", "entry=$(echo $T/cache/*.o) && %s", damages[i]);
        cr_assert_eq(added_by(ADDS("2")), 2);
        cr_assert_eq(added_by(ADDS("2")), 2);
        cr_assert_eq(compilations(), 3 + i, "%s", damages[i]);
    }
}

TEST(source_cache, is_not_used_if_others_can_write_to_it) {
    put_compiler("");
    cr_assert_eq(added_by(ADDS("1")), 1);
    EXITS(0, "", "chmod a+w $T/cache");
    cr_assert_eq(added_by(ADDS("1")), 1);
    cr_assert_eq(compilations(), 2);
}

TEST(source_cache, serves_processes_that_race_for_one_entry_and_leaves_nothing_else) {
    save_adding(load_source(ADDING_SOURCE), "g");
    EXITS(0, " 307 307 307 307 2\n",
          "mkdir $T/tmp && export TMPDIR=$T/tmp WRP_CACHE_DIR=$T/cache; for i in 1 2 3 4; do "
          "$WRP run $T/g --compile --get total=$T/total$i & done; wait; "
          "echo '' $(cat $T/total? | od -v -An -td4) $(find $T/cache $T/tmp -mindepth 1 | wc -l)");
}

TEST(source_cache, a_load_survives_each_allocation_failing) {
    const char *path = save_adding(load_source(ADDING_SOURCE), "g");
    /* It is empty until a load gets as far as storing. */
    reopen_device((wrp_device_options){.flags = WRP_DEVICE_COMPILES, .cache_dir = in_scratch("cache")});
    long before = heap.live_blocks, turn = 1;
    for (;; turn++) {
        heap.has_failed = false;
        heap.fail_at = heap.allocations + turn;
        wrp_status status = try_load(path);
        cr_assert_eq(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "allocation %ld: %s", turn, err.message);
        cr_assert_eq(heap.live_blocks, before, "allocation %ld", turn);
        if (!heap.has_failed) break;
    }
    heap.fail_at = 0;
    cr_assert_gt(turn, 10);
}

TEST(source_cache, each_failed_call_on_a_file_is_reported_or_harmless) {
    reopen_device((wrp_device_options){.cache_dir = in_scratch("cache")});
    static const char source[] = "int variable;\n";
    size_t reported = 0;
    for (long at = 1; at == 1 || io.failed; at++) {
        remove_folder(in_scratch("cache"));
        io = (failing_io){.fail_at = at};
        wrp_status status = try_text(source);
        io.fail_at = 0;
        if (status == WRP_OK) continue;
        cr_assert(io.failed && (status == WRP_IO_FAILED || status == WRP_UNAVAILABLE), "call %ld: %s", at, err.message);
        CONTAINS(err.message, strerror(EIO));
        reported++;
    }
    cr_assert_gt(reported, 10);
}
