/* Every byte of every argument of the generator's kernels must reach their output. */
#include "conformance/unit/harness.h"
#include "oracle/generate/signatures.h"

enum {
    MOST_WORDS = 1024
};

typedef struct call {
    signature kernel;
    wrp_launch_desc desc;
    wrp_view data, out;
    LIST(wrp_arg *) leaves;
} call;

static void make_argument(call *c, const parameter *p, wrp_arg *arg) {
    static const wrp_view no_lists[WRP_MAX_RANK];
    wrp_arg *members = pool_take(&memory, p->members.count, sizeof *members);
    for (size_t i = 0; i < p->members.count; i++) make_argument(c, &p->members.items[i], &members[i]);
    if (p->kind == PARAMETER_VALUE)
        *arg = wrp_arg_value(pool_take(&memory, p->value->size, 1), p->value->size, p->value->alignment);
    if (p->kind == PARAMETER_ARRAY) *arg = wrp_arg_array(c->data);
    if (p->kind == PARAMETER_INDEXED) *arg = wrp_arg_indexed(c->data, no_lists);
    if (p->kind == PARAMETER_HANDLE) *arg = wrp_arg_handle(NULL);
    if (p->kind == PARAMETER_STRUCT)
        *arg = wrp_arg_struct(members, p->members.count);
    else
        *APPEND(&memory, c->leaves) = arg;
}

static void run(const call *c, uint32_t words[MOST_WORDS]) {
    OK(wrp_fill_byte(stream, c->out, 0, &err));
    OK(wrp_launch(stream, &c->desc, &err));
    OK(wrp_read(stream, c->out, words, MOST_WORDS * sizeof *words, &err));
    for (int64_t i = words_written(&c->kernel, c->desc.flags); i < MOST_WORDS; i++)
        if (words[i]) cr_assert_fail("%s writes word %d", c->kernel.name, (int)i);
}

static void expect_other_output(const call *c, const uint32_t *usual) {
    uint32_t words[MOST_WORDS];
    run(c, words);
    if (memcmp(usual, words, sizeof words) == 0) cr_assert_fail("a change does not show in %s", c->kernel.name);
}

static void vary(const call *c, wrp_arg *arg, wrp_object *mesh, const uint32_t *usual) {
    wrp_arg before = *arg;
    for (size_t i = 0; arg->kind == WRP_ARG_VALUE && i < arg->size; i++) {
        ((uint8_t *)arg->value)[i] = 0x80;
        expect_other_output(c, usual);
        ((uint8_t *)arg->value)[i] = 0;
    }
    wrp_view others[] = {c->data,
                         c->data,
                         c->data,
                         c->data,
                         wrp_view_with_grad(c->data, c->data),
                         wrp_view_reshape(c->data, 2, (int64_t[]){2, 1})};
    others[0].offset = 4, others[1].shape[0] = 1, others[2].strides[0] = 8, others[3].flags = WRP_VIEW_RETAIN_GRAD;
    for (size_t i = 0; before.view.buffer && i < COUNT_OF(others); i++)
        arg->view = others[i], expect_other_output(c, usual);
    if (arg->kind == WRP_ARG_HANDLE) arg->object = mesh, expect_other_output(c, usual);
    *arg = before;
}

static void check_kernel(call c, wrp_object *mesh) {
    size_t count = c.kernel.parameters.count;
    wrp_arg *args = pool_take(&memory, 2 * count, sizeof *args);
    for (size_t i = 0; i < (c.kernel.has_backward ? 2 * count : count); i++) {
        const parameter *p = &c.kernel.parameters.items[i < count ? i : i - count];
        if (p == &c.kernel.parameters.items[c.kernel.out])
            args[i] = wrp_arg_array(c.out);
        else
            make_argument(&c, i >= count && p->kind == PARAMETER_INDEXED ? &(parameter){.kind = PARAMETER_ARRAY} : p,
                          &args[i]);
    }
    c.desc.kernel = c.kernel.name, c.desc.rank = c.kernel.rank, c.desc.args = args, c.desc.arg_count = count;
    if (c.kernel.has_backward) c.desc.flags = WRP_LAUNCH_BACKWARD, c.desc.adjoints = args + count;
    for (int axis = 0; axis < c.kernel.rank; axis++) c.desc.extents[axis] = 1;
    uint32_t usual[MOST_WORDS];
    run(&c, usual);
    EACH (leaf, c.leaves) vary(&c, *leaf, mesh, usual);
}

TEST(signatures, every_byte_of_every_argument_reaches_the_output) {
    call c = {.data = wrp_view_slice(INTS(1, 2, 3), 0, 0, 2, 1),
              .out = int_buffer((int32_t[MOST_WORDS]){0}, MOST_WORDS)};
    wrp_object *mesh;
    OK(wrp_mesh_create(
        stream,
        &WRP_SIZED(wrp_mesh_desc, .positions = wrp_view_retype(INTS(5, 0, 0), WRP_F32, 1), .indices = INTS(0, 0, 0)),
        &mesh, &err));
    keep_object(mesh);
    for (unsigned module = 0; module < SIGNATURE_MODULES; module++) {
        const char *source = signature_source(&memory, module);
        put_file(in_scratch("k.c"), (wrp_bytes){source, strlen(source)});
        EXITS(0, "",
              "cc -fPIC -c -DWRP_KERNELS_ONLY -Iengine/include -Ioracle/include -Ioracle/generate/kernels $T/k.c -o "
              "$T/k.o");
        c.desc = WRP_SIZED(wrp_launch_desc, .module = load_module(in_scratch("k.o")));
        for (unsigned index = 0; index < KERNELS_IN_A_MODULE; index++) {
            c.kernel = signature_of(&memory, module, index);
            check_kernel(c, mesh);
        }
    }
}
