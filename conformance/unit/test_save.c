#include "conformance/unit/wire.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static wrp_bytes saved(wrp_graph *graph) {
    OK(wrp_graph_save(graph, in_scratch("g"), NULL, &err));
    return contents(in_scratch("g.wrp"));
}

static void expect_bytes(wrp_bytes got, wrp_bytes wanted) {
    cr_assert_eq(got.size, wanted.size, "want %zu bytes, got %zu", wanted.size, got.size);
    for (size_t i = 0; i < got.size; i++)
        cr_assert_eq(((const uint8_t *)got.data)[i], ((const uint8_t *)wanted.data)[i], "byte %zu differs", i);
}

static wrp_status write_zero(wrp_stream *on, void *view, wrp_error *error) {
    return wrp_write(on, *(wrp_view *)view, &(int32_t){0}, 4, error);
}

/* The inline write becomes a pattern fill, the do-while its body and a while, and the allocation a size. */
TEST(save, the_bytes_are_those_of_the_specification) {
    wrp_view x = INTS(1, 2, 3, 4), flag = wrp_view_slice(x, 0, 0, 1, 1);
    wrp_buffer *temporary;
    begin();
    OK(wrp_capture_bind(stream, "x", x, &err));
    OK(wrp_alloc(stream, 8, 0, &temporary, &err));
    OK(wrp_copy(stream, wrp_view_bytes(temporary, 1, 5), wrp_view_bytes(x.buffer, 7, 5), &err));
    OK(wrp_do_while(stream, flag, write_zero, &flag, &err));
    wrp_buffer_release(temporary);
    wrp_bytes fill = WORDS(10, 36, 1, 4, U64(0), U64(1), 0);
    wrp_bytes warps =
        wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("x"), WORDS(1)),
                    WORDS(2, REGION(1, 16), 1, 2, 3, 4, SIZE_ONLY_REGION(2, 8)),
                    JOIN(WORDS(5, 6, 24, 2, 0, U64(8), MEMSET(2, 0, 0, 8), 4, 40, 2, 1, U64(1), U64(7), U64(5)), fill,
                         WORDS(CONTROL(8, 1, 36, 1, 0, 0)), fill));
    expect_bytes(saved(end()), sealed(warps, WORDS(1, 1, ARRAY_TYPE(WRP_I32, 1, 1, 4, 0, 0, 0)), NULL, 0));
    cr_assert_not(file_exists(in_scratch("g_modules")));
}

/* Only addresses and the names of module files may differ, so the records are compared with those blanked. */
TEST(save, a_launch_from_warp_is_written_back_as_warp_wrote_it) {
    enum {
        ARGUMENTS = 3,
        PATCHES = 4,
        POOL = 120
    };
    wrp_bytes theirs = contents(CORPUS "launch_simple/graph.wrp"), ours = saved(load(CORPUS "launch_simple/graph"));
    size_t record = section_offset(theirs, 2) + 4;
    cr_assert(word_at(theirs, record + 68) == ARGUMENTS && word_at(theirs, record + 72) == PATCHES &&
              word_at(theirs, record + 76) == POOL);
    cr_assert_neq(word_at(theirs, theirs.size - POOL), 0);
    theirs = patched(patched(theirs, theirs.size - POOL, WORDS(U64(0))), theirs.size - POOL + 64, WORDS(U64(0)));
    for (size_t section = 1; section < 3; section++)
        expect_bytes(section_of(ours, section), section_of(theirs, section));
}

/* Warp packs adjoints by their own sizes, so only a padded one leaves the next where the kernel looks for it. */
TEST(save, the_adjoint_of_an_indexed_array_takes_the_room_of_its_argument) {
    wrp_view x = INTS(0);
    wrp_arg args[] = {wrp_arg_indexed(x, &x), wrp_arg_array(x)}, adjoints[] = {wrp_arg_array(x), wrp_arg_array(x)};
    begin();
    OK(wrp_launch(stream,
                  &WRP_SIZED(wrp_launch_desc, .module = kernels(), .kernel = "gather", .flags = WRP_LAUNCH_BACKWARD,
                             .extents = {1}, .args = args, .arg_count = 2, .adjoints = adjoints),
                  &err));
    wrp_bytes file = saved(end());
    size_t record = section_offset(file, 2) + 4, names = word_at(file, record + 64);
    size_t third_entry = record + 80 + (names & 0xffff) + (names >> 16) + 32;
    cr_assert_eq(word_at(file, third_entry + 8), 104);
}

static wrp_graph *adder(wrp_module *module, size_t count, int32_t amount) {
    wrp_view value = INTS(0), large = int_buffer(pool_take(&memory, count, 4), count);
    begin();
    OK(LAUNCH(module, "add", 1, wrp_arg_array(value), wrp_arg_i32(amount)));
    OK(wrp_capture_bind(stream, "value", value, &err));
    OK(wrp_capture_bind(stream, "large", large, &err));
    return end();
}

static void expect_saved_adder(const char *path, int32_t amount) {
    wrp_graph *graph = load(path);
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "value"), amount);
}

TEST(save, a_shared_library_makes_it_wrpx) {
    wrp_bytes file = saved(adder(load_module(compile_kernels("basic", "-fPIC -shared")), 1, 3));
    cr_assert_arr_eq(file.data, "WRPX\2\0\0", 8);
    expect_saved_adder(in_scratch("g"), 3);
    wrp_graph *graph;
    put_file(in_scratch("g.wrp"), patched(unsealed(file), 0, (wrp_bytes){"WRP1\17", 5}));
    REFUSED(wrp_graph_load(device, in_scratch("g"), &graph, &err), WRP_MALFORMED, "only a WRPX file");
}

TEST(save, so_does_an_object_that_warp_would_run_wrongly) {
    static const char *const needs[] = {"static int n; __attribute__((constructor)) static void f(void) {n = 1;}",
                                        "__thread int n;"};
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        put_file(in_scratch("extra.h"), (wrp_bytes){needs[i], strlen(needs[i])});
        cr_assert_arr_eq(
            saved(adder(load_module(compile_kernels("basic", "-O0 -fPIC -c -include $T/extra.h")), 1, 3)).data, "WRPX",
            4);
        expect_saved_adder(in_scratch("g"), 3);
    }
}

TEST(save, paths_may_hold_anything_and_a_replaced_file_keeps_its_mode) {
    const char *path = in_scratch("my 図 $(x) 'a.b'");
    wrp_graph *graph = adder(kernels(), 1, 4);
    OK(wrp_graph_save(graph, path, NULL, &err));
    EXITS(0, "", "chmod 604 $T/my*.wrp");
    OK(wrp_graph_save(graph, pool_format(&memory, "%s.wrp", path), NULL, &err));
    expect_saved_adder(path, 4);
    EXITS(0, "604", "stat -c %%a $T/my*.wrp");
    REFUSED(wrp_graph_save(graph, in_scratch(""), NULL, &err), WRP_INVALID_ARGUMENT, "does not end in a name");
    REFUSED(wrp_graph_save(graph, in_scratch("no/such/g"), NULL, &err), WRP_IO_FAILED, "no/such/g.wrp': No such file");
}

/* Past the limit a write fails, as on a full disk, or if the signal is not ignored, kills the process there and then.
 */
static int save_within(wrp_graph *graph, rlim_t bytes, bool killed) {
    const char *path = in_scratch("g");
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
        _exit((int)wrp_graph_save(graph, path, NULL, NULL));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

TEST(save, a_full_disk_or_a_kill_leaves_the_previous_capture_whole) {
    wrp_bytes before = saved(adder(kernels(), 1, 1));
    wrp_module *other = load_module(compile_kernels("basic", "-fPIC -c -g -O0"));
    /* One stops in its module, and the other in its .wrp file. */
    wrp_graph *replacements[] = {adder(other, 1, 2), adder(other, 100000, 2)};
    for (int killed = 0; killed < 2; killed++) {
        for (rlim_t limit = 0; limit < 400000; limit = 3 * limit + 1000) {
            cr_assert_eq(save_within(replacements[limit > 4000], limit, killed), killed ? -SIGXFSZ : WRP_IO_FAILED);
            expect_bytes(contents(in_scratch("g.wrp")), before);
            expect_saved_adder(in_scratch("g"), 1);
        }
        if (!killed) EXITS(1, "", "ls -A $T $T/g_modules | grep '\\.tmp$'");
    }
    cr_assert_eq(save_within(replacements[1], RLIM_INFINITY, false), WRP_OK);
    expect_saved_adder(in_scratch("g"), 2);
}
