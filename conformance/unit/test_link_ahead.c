#include "conformance/unit/wire.h"

static void copy_case(void) {
    EXITS(0, "", "cp -r " CORPUS "launch_simple/graph* $T/");
}

static wrp_status link_case(void) {
    return wrp_file_link(device, &WRP_SIZED(wrp_file_desc, .path = in_scratch("graph")), &err);
}

static wrp_status load_without_tools(void) {
    wrp_graph *graph;
    reopen_device((wrp_device_options){.cache_dir = "/dev/null/cache", .compiler = "no-such-compiler"});
    wrp_status status = wrp_graph_load(device, in_scratch("graph"), &graph, &err);
    if (status == WRP_OK) status = wrp_graph_launch(graph, NULL, &err);
    wrp_graph_release(graph);
    reopen_device((wrp_device_options){0});
    return status;
}

static const char *linked_path(void) {
    return shell("printf %%s $T/graph_modules/linked_*.so").output;
}

TEST(link_ahead, takes_the_place_of_the_compiler_and_the_cache) {
    copy_case();
    REFUSED(load_without_tools(), WRP_UNAVAILABLE, "run 'wrp link'");
    OK(link_case());
    OK(load_without_tools());
    EXITS(0, "", "cmp $T/graph.wrp " CORPUS "launch_simple/graph.wrp && test $(ls -A $T/graph_modules | wc -l) = 2");
}

TEST(link_ahead, is_tied_to_its_module) {
    copy_case();
    OK(link_case());
    const char *first = linked_path();
    EXITS(0, "", "echo >>$(echo $T/graph_modules/*.o)");
    REFUSED(load_without_tools(), WRP_UNAVAILABLE, "no-such-compiler");
    EXITS(0, "", "mv %s $T/first", first);
    OK(link_case());
    EXITS(0, "", "mv $T/first %s", linked_path());
    REFUSED(load_without_tools(), WRP_MALFORMED, "it was linked from another module");
}

TEST(link_ahead, a_damaged_copy_is_refused_until_it_is_linked_again) {
    copy_case();
    OK(link_case());
    wrp_bytes whole = contents(linked_path());
    const struct {
        wrp_bytes contents;
        wrp_status status;
        const char *words;
    } cases[] = {{patched(whole, whole.size / 2, WORDS(0xabcdef)), WRP_MALFORMED, "does not match its checksum"},
                 {{whole.data, whole.size - 1}, WRP_MALFORMED, "cut short"},
                 {{whole.data, 39}, WRP_MALFORMED, "cut short at byte 39"},
                 {patched(whole, whole.size - 8, WORDS(2)), WRP_UNSUPPORTED, "its version is 2"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file(linked_path(), cases[i].contents);
        REFUSED(load_without_tools(), cases[i].status, cases[i].words);
        CONTAINS(err.message, "run 'wrp link' again");
    }
    OK(link_case());
    OK(load_without_tools());
}

TEST(link_ahead, a_copy_that_this_machine_cannot_load_is_linked_anew) {
    copy_case();
    EXITS(0, "",
          "cd $T && cc -shared -x c /dev/null -o libnewer.so && "
          "printf '#!/bin/sh\\nexec cc \"$@\" -Wl,--no-as-needed -L%s -lnewer\\n' >newer-cc && chmod +x newer-cc",
          scratch);
    reopen_device((wrp_device_options){.compiler = in_scratch("newer-cc")});
    OK(link_case());
    REFUSED(load_without_tools(), WRP_UNAVAILABLE, "libnewer.so");
    OK(wrp_graph_launch(load(in_scratch("graph")), NULL, &err));
}

TEST(link_ahead, runs_no_code_and_gives_each_graph_its_own_variables) {
    EXITS(0, "",
          "cat conformance/unit/kernels/stateful.c - >$T/m.c <<'END'\n#include <stdio.h>\n"
          "__attribute__((constructor)) static void hello(void) { fclose(fopen(\"%s/ran\", \"w\")); }\nEND\n"
          "cc -fPIC -Iengine/include -c $T/m.c -o $T/m.o",
          scratch);
    wrp_view count = INTS(0);
    begin();
    OK(LAUNCH(load_module(in_scratch("m.o")), "count_calls", 1, wrp_arg_array(count)));
    OK(wrp_capture_bind(stream, "count", count, &err));
    OK(wrp_graph_save(end(), in_scratch("graph"), NULL, &err));
    EXITS(0, "", "rm $T/ran");
    OK(link_case());
    cr_assert_not(file_exists(in_scratch("ran")));
    wrp_graph *graphs[] = {load(in_scratch("graph")), load(in_scratch("graph"))};
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        OK(wrp_graph_launch(graphs[i], NULL, &err));
        cr_assert_eq(get_int(graphs[i], "count"), 1);
    }
}

TEST(link_ahead, refuses_a_module_whose_import_is_nowhere) {
    copy_case();
    EXITS(0, "",
          "echo 'void nowhere(void); void call(void) { nowhere(); }' | cc -fPIC -c -x c - -o $T/more.o && "
          "cd $T/graph_modules && ld -r *.o ../more.o -o ../both.o && mv ../both.o *.o");
    REFUSED(link_case(), WRP_MALFORMED, "nowhere");
}
