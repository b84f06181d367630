/* Source modules on the CPU: what is saved, what is refused, and the commands. */
#include "engine/format/linked.h"

#include "conformance/unit/source_graph.h"
#include "conformance/unit/wire.h"

#include <elf.h>

#define NO_COMPILER "WRP_CC=/nowhere WRP_CACHE_DIR=$T/unused "
#define PRINT_TOTAL " --get total=$T/total && od -An -td4 $T/total"

static void reopen_compiling(void) {
    reopen_device((wrp_device_options){.flags = WRP_DEVICE_COMPILES});
}

/* With no checksums, so that its module can be edited. */
static const char *save_editable(void) {
    const char *path = save_adding(load_source(ADDING_SOURCE), "g");
    put_file(in_scratch("g.wrp"), unsealed(contents(in_scratch("g.wrp"))));
    return path;
}

TEST(source, is_saved_as_text_and_compiled_only_when_asked) {
    const char *path = save_adding(load_source(ADDING_SOURCE), "g");
    cr_assert_str_eq(shell("cat $T/g_modules/kernels_*.c").output, ADDING_SOURCE);
    cr_assert_arr_eq(contents(in_scratch("g.wrp")).data, "WRPX\2\0\0", 8);
    REFUSED(try_load(path), WRP_UNSUPPORTED, "WRP_DEVICE_COMPILES");
    CONTAINS(err.message, "--compile");
    reopen_compiling();
    wrp_graph *graph = load(path);
    OK(wrp_graph_save(graph, in_scratch("again"), NULL, &err));
    EXITS(0, "", "cmp $T/g.wrp $T/again.wrp && diff -r $T/g_modules $T/again_modules");
    cr_assert_eq(total_after_launch(graph), 307);
}

static const char *with_line_ends(const char *text, const char *line_end) {
    const char *made = "";
    for (size_t size; *text; text += size + 1)
        made = pool_format(&memory, "%s%.*s%s", made, (int)(size = strcspn(text, "\n")), text, line_end);
    return made;
}

TEST(source, is_the_same_module_however_an_editor_saved_it) {
    const char *variants[] = {"\xef\xbb\xbf" ADDING_SOURCE, with_line_ends(ADDING_SOURCE, "\r\n"),
                              with_line_ends(ADDING_SOURCE, "\r"),
                              pool_copy(&memory, ADDING_SOURCE, strlen(ADDING_SOURCE) - 1)};
    reopen_compiling();
    const char *clean = save_adding(load_source(ADDING_SOURCE), "clean");
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        save_adding(load_source(variants[i]), "variant");
        EXITS(0, "", "cmp $T/clean.wrp $T/variant.wrp");
        /* As a checkout on Windows changes it. */
        put_file(shell("printf %%s $T/clean_modules/*.c").output, (wrp_bytes){variants[i], strlen(variants[i])});
        cr_assert_eq(total_after_launch(load(clean)), 307);
    }
    EXITS(0, "", "sed -i s/100/101/ $T/clean_modules/*.c");
    REFUSED(try_load(clean), WRP_MALFORMED, "does not match its checksum");
}

TEST(source, what_is_no_source_is_refused_by_name) {
    wrp_module *module;
    REFUSED(try_text(""), WRP_MALFORMED, "its source is empty");
    REFUSED(try_text("\xef\xbb\xbf"), WRP_MALFORMED, "its source is empty");
    REFUSED(try_source((wrp_bytes){"\xff\xfe#\0i\0", 6}, &module), WRP_MALFORMED, "UTF-16");
    REFUSED(try_source(contents(compile_kernels("echo", "-fPIC -c")), &module), WRP_MALFORMED, "is compiled code");
    REFUSED(try_text(".version 9.0\n.target sm_75\n"), WRP_MALFORMED, "is compiled code");
    REFUSED(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .code = {"", 1}, .flags = 2), &module, &err),
            WRP_UNSUPPORTED, "unknown module flags");
}

TEST(source, a_compile_error_carries_the_first_message) {
    REFUSED(try_text("#include \"wrp_kernel.h\"\n"
                     "#warning only a warning, about an error\n"
                     "WRP_KERNEL(k, 1) { first_mistake = 1; }\n"
                     "WRP_KERNEL(l, 1) { second_mistake = 1; }\n"),
            WRP_MALFORMED, "module 'kernels': cc cannot compile it: source.c:3:");
    CONTAINS(err.message, "first_mistake");
    cr_assert_null(strstr(err.message, "second_mistake"), "%s", err.message);
    REFUSED(try_text("int f(void) { return misspelt(); }\n"), WRP_MALFORMED, "misspelt");
    reopen_device((wrp_device_options){.compiler = "false"});
    REFUSED(try_text(ADDING_SOURCE), WRP_MALFORMED, "false cannot compile it: it gave no reason");
    reopen_device((wrp_device_options){.compiler = "no-such-cc"});
    REFUSED(try_text(ADDING_SOURCE), WRP_UNAVAILABLE, "cannot run 'no-such-cc' to compile it");
}

/* Such a file would be missing from the capture, and an edit to it would not reach the cache. */
TEST(source, includes_no_file_of_its_own) {
    put_file(in_scratch("own.h"), (wrp_bytes){"\n", 1});
    REFUSED(try_text(pool_format(&memory, "\n # include \"%s/own.h\"\n", scratch)), WRP_MALFORMED,
            "line 2 includes '/");
    REFUSED(try_text("#include <../own.h>\n"), WRP_MALFORMED, "no file of its own");
    REFUSED(try_text("#include \"engine/include/wrp.h\"\n"), WRP_MALFORMED, "engine/include/wrp.h");
}

TEST(source, a_failed_assertion_ends_the_launch_and_not_the_process) {
    wrp_module *module = load_source("#include <assert.h>\n#include <wrp_kernel.h>\n"
                                     "WRP_KERNEL(k, 1, (int32_t, limit)) { assert(tid[0] < limit); }\n");
    OK(LAUNCH(module, "k", 3, wrp_arg_i32(3)));
    REFUSED(LAUNCH(module, "k", 4, wrp_arg_i32(3)), WRP_RUN_FAILED, "tid[0] < limit");
}

TEST(source, a_load_checks_the_launches_against_what_was_compiled) {
    const char *path = save_editable();
    reopen_compiling();
    EXITS(0, "",
          "cp $T/g_modules/*.c $T/right && sed 's/int32_t, amount/int64_t, amount/' $T/right >$(ls $T/g_modules/*.c)");
    REFUSED(try_load(path), WRP_MALFORMED, "argument 1 has 4 bytes");
    EXITS(0, "", "sed '/WRP_BACKWARD/,$d' $T/right >$(ls $T/g_modules/*.c)");
    REFUSED(try_load(path), WRP_MALFORMED, "does not define the symbol 'add_cpu_backward'");
    EXITS(0, "", "sed 's/(add,/(sum,/' $T/right >$(ls $T/g_modules/*.c)");
    REFUSED(try_load(path), WRP_MALFORMED, "does not define the symbol 'add_cpu_forward'");
}

TEST(source, a_kernel_cannot_name_the_entry_point_of_another) {
    save_editable();
    EXITS(0, "", "LC_ALL=C sed -i s/add_cpu_backward/sum_cpu_backward/ $T/g.wrp");
    EXITS(1, "its symbols are not those of 'add'", "$WRP validate $T/g");
}

TEST(source, is_data_to_every_command_that_runs_nothing) {
    save_editable();
    EXITS(0, "", "echo 'this is no C' >$(ls $T/g_modules/*.c)");
    EXITS(0, "", "printf '#!/bin/sh\\ntouch $T/ran\\n' >$T/cc && chmod +x $T/cc");
    EXITS(0, "\"source\": true",
          "export WRP_CC=$T/cc && $WRP validate --strict $T/g && $WRP upgrade $T/g $T/new && $WRP diff $T/g $T/new && "
          "$WRP inspect --json $T/new && ! test -e $T/ran");
    EXITS(1, "--compile", "WRP_CC=$T/cc $WRP run $T/g");
    EXITS(1, "--compile", "WRP_CC=$T/cc $WRP link $T/g");
    cr_assert_not(file_exists(in_scratch("ran")));
    EXITS(1, "cannot compile it", "WRP_CC=$T/cc $WRP run $T/g --compile");
    cr_assert(file_exists(in_scratch("ran")));
}

TEST(source, a_linked_copy_spares_the_compiler) {
    save_adding(load_source(ADDING_SOURCE), "g");
    EXITS(0, " 307\n", "$WRP run $T/g --compile" PRINT_TOTAL);
    EXITS(2, "wrp link --compile", NO_COMPILER "$WRP run $T/g --compile");
    EXITS(0, "g: linked kernels_", "$WRP link --compile $T/g");
    EXITS(0, " 307\n", "$WRP upgrade $T/g $T/new && " NO_COMPILER "$WRP run $T/new --compile" PRINT_TOTAL);
    EXITS(1, "--compile", "$WRP run $T/g");
}

TEST(source, a_linked_copy_for_another_processor_is_passed_over) {
    const char *path = save_adding(load_source(ADDING_SOURCE), "g");
    wrp_digest source = wrp_digest_of((wrp_bytes){ADDING_SOURCE, strlen(ADDING_SOURCE)}, 0);
    wrp_bytes library;
    EXITS(0, "", "$WRP link --compile $T/g");
    OK(wrp_linked_read(contents(shell("printf %%s $T/g_modules/linked_*").output), source, &library, &err));
    ((Elf64_Ehdr *)library.data)->e_machine = EM_PPC64;
    OK(wrp_linked_write(in_scratch("g_modules"), source, library, 0, &err));
    EXITS(2, "cannot run '/nowhere' to compile it", NO_COMPILER "$WRP run $T/g --compile");
    reopen_compiling();
    cr_assert_eq(total_after_launch(load(path)), 307);
}
