/* A workload's options, memory and objects as C. */
#include "oracle/shrink/listing.h"

#include "oracle/generate/generate.h"
#include "oracle/generate/kernels.h"
#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

const char listing_preamble[] =
    "#include \"" COMMON_KERNELS "\"\n\n"
    "/* Views of a block, from a byte offset. */\n"
    "#define VIEW(of, at, scalar, ...) ((wrp_view){.buffer = (of).buffer, .offset = at, .type = scalar, __VA_ARGS__})\n"
    "#define SPAN(of, at, scalar, count) \\\n"
    "    VIEW(of, at, scalar, .lanes = 1, .rank = 1, .shape = {count}, .strides = {(int64_t)wrp_type_size(scalar)})\n"
    "#define LAUNCH(...) wrp_case_launch(t, &WRP_SIZED(wrp_launch_desc, __VA_ARGS__))\n";

static void print_options(FILE *text, const wrp_case *t) {
    /* From the lowest bit. */
    static const char *const names[] = {
        "CALLBACK",      "AFTER_FAILURES", "BUSY_PROCESS",  "NO_CAPTURE",   "SHARED_LIBRARY", "FROM_MEMORY",
        "BEYOND_WARP",   "IDLE",           "CUBIN",         "MAY_FAIL",     "SIBLING",        "DAMAGED_FILES",
        "REUSED_MEMORY", "LARGER_WORK",    "EITHER_FORMAT", "WARMED_UP",    "EMPTY_BINDINGS", "VECTORS_128",
        "VECTORS_256",   "VECTORS_512",    "ONE_THREAD",    "FIVE_THREADS", "SAVED_ON_CPU"};
    _Static_assert(WRP_CASE_SAVED_ON_CPU == 1 << (COUNT_OF(names) - 1), "a name for each option");
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (t->options >> bit & 1) fprintf(text, "    wrp_case_options(t, WRP_CASE_%s);\n", names[bit]);
    if (t->loop_turns) fprintf(text, "    wrp_case_loop_turns(t, %" PRIu64 ");\n", t->loop_turns);
    if (t->fewest_rounds > FEWEST_ROUNDS || t->steps > 1)
        fprintf(text, "    wrp_case_rounds(t, %u, %u);\n", t->fewest_rounds, t->steps);
    if (t->unsaveable) fprintf(text, "    wrp_case_expect_unsaveable(t, \"%s\");\n", t->unsaveable);
    EACH (source, t->later_modules) fprintf(text, "    wrp_case_load_later(t, \"%s\");\n", basename(*source));
}

const char *list_options(pool *memory, const wrp_case *t) {
    wrp_case telling = *t;
    telling.options &= ~(uint64_t)(WRP_CASE_IDLE | WRP_CASE_EITHER_FORMAT);
    pool_text listing;
    print_options(text_open(&listing), &telling);
    return text_close(memory, &listing);
}

static void print_images(FILE *text, const case_block *block) {
    fprintf(text, "    WRP_VALUES(t, %s, uint%" PRIu64 "_t", block->name, 8 * block->width);
    for (size_t at = 0; at < block->images.size; at += block->width) {
        uint64_t bits = 0;
        memcpy(&bits, (const uint8_t *)block->images.data + at, block->width);
        fprintf(text, ",%s%#" PRIx64, at % block->size % (8 * block->width) ? " " : "\n        ", bits);
    }
    fputs(");\n", text);
}

static void print_block(FILE *text, const case_block *block) {
    const char *name = block->name;
    const char *role = block->role == ROLE_INPUT         ? "input"
                       : block->role == ROLE_OUTPUT      ? "output"
                       : block->bound || block->is_value ? "state"
                                                         : "table";
    fprintf(text, "    wrp_view %s = wrp_case_%s(t, \"%s\", ", name, role, name);
    print_type(text, block->type);
    fprintf(text, ", %" PRIu64 ");\n", block->size / block->width);
    if (block->images.size)
        print_images(text, block);
    else if (block->role != ROLE_OUTPUT && block->size)
        fprintf(text, "    wrp_case_seed(t, wrp_case_range(t, %s, %.17g, %.17g), %" PRIu64 "U);\n", name, block->low,
                block->high, block->seed << 32 | block->seed >> 32);
    if (block->foreign) fprintf(text, "    wrp_case_foreign(t, %s);\n", name);
    if (block->on_host) fprintf(text, "    wrp_case_host(t, %s);\n", name);
    if (block->rebound) fprintf(text, "    wrp_case_rebind(t, %s);\n", name);
}

static void print_declared_object(FILE *text, const wrp_case *t, const case_object *object) {
    const struct {
        const char *before;
        const wrp_view *view;
    } parts[] = {{"WRP_MESH(t, .positions = ", &object->mesh.positions},
                 {", .indices = ", &object->mesh.indices},
                 {", .velocities = ", &object->mesh.velocities},
                 {"wrp_case_bvh(t, ", &object->bvh.lowers},
                 {", ", &object->bvh.uppers}};
    const uint64_t *cells = object->grid.cells;
    fprintf(text, "    wrp_object *object_%zu = ", object->index);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].view->buffer) fputs(parts[i].before, text), print_view(text, t, parts[i].view);
    if (object->mesh.flags) fputs(", .flags = WRP_MESH_WINDING", text);
    if (object->kind == OBJECT_HASH_GRID)
        fprintf(text,
                "wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {%" PRIu64 ", %" PRIu64 ", %" PRIu64
                "}, .capacity = %" PRIu64 ")",
                cells[0], cells[1], cells[2], object->grid.capacity);
    fputs(");\n", text);
}

static void print_handles(FILE *text, const wrp_case *t, const case_layout *layout) {
    fputs("    wrp_case_handles(t, ", text);
    print_view(text, t, &layout->elements);
    for (int64_t i = 0; i < layout->elements.shape[0]; i++)
        fputs(i ? ", " : ", (wrp_object *[]){", text), print_object(text, layout->values[i].object);
    fputs(layout->elements.shape[0] ? "});\n" : ", NULL);\n", text);
}

static void print_layout(FILE *text, const wrp_case *t, const case_layout *layout) {
    static const char *const kinds[] = {
        [WRP_STORED_HANDLE] = "HANDLE", [WRP_STORED_POINTER] = "POINTER", [WRP_STORED_ARRAY] = "ARRAY"};
    size_t value_count = (size_t)layout->elements.shape[0] * layout->member_count;
    fputs("    wrp_case_layout(t, ", text);
    print_view(text, t, &layout->elements);
    for (size_t i = 0; i < layout->member_count; i++)
        fprintf(text, "%s{%" PRIu64 ", WRP_STORED_%s}", i ? ", " : ", (wrp_stored_member[]){",
                layout->members[i].offset, kinds[layout->members[i].kind]);
    fprintf(text, "}, %zu", layout->member_count);
    for (size_t i = 0; i < value_count; i++)
        fputs(i ? ",\n        " : ", (wrp_arg[]){\n        ", text), print_argument(text, t, &layout->values[i]);
    fputs(value_count ? "});\n" : ", NULL);\n", text);
}

const char *list_workload(pool *memory, const wrp_case *t, const char *name) {
    pool_text listing;
    FILE *text = text_open(&listing);
    fprintf(text, "\nWRP_WORKLOAD(%s) {\n", name);
    print_options(text, t);
    EACH (block, t->blocks)
        if (block->role != ROLE_TEMPORARY) print_block(text, block);
    EACH (buffer, t->buffers)
        if ((*buffer)->wrapped)
            fprintf(text, "    wrp_view wrapped_%zu = wrp_case_wrap(t, SPAN(%s, %" PRIu64 ", WRP_U8, %" PRIu64 "));\n",
                    (*buffer)->index, t->blocks.items[(*buffer)->block].name, (*buffer)->offset, (*buffer)->size);
    EACH (object, t->objects) print_declared_object(text, t, *object);
    EACH (layout, t->layouts) (layout->members ? print_layout : print_handles)(text, t, layout);
    EACH (binding, t->bindings) {
        fprintf(text, "    wrp_case_bind(t, \"%s\", ", binding->name);
        print_view(text, t, &binding->view);
        fputs(");\n", text);
    }
    fputc('\n', text);
    print_statements(text, t);
    fputs("}\n", text);
    return text_close(memory, &listing);
}

void write_generated_workloads(const char *folder, uint64_t seed, uint64_t count) {
    pool memory = {0};
    const char *path = pool_format(&memory, "%s/generated.c", folder);
    FILE *file = make_folders(folder, ACCESSPERMS) ? fopen(path, "wxe") : NULL;
    if (!file) job_fail("cannot create '%s': %s", path, strerror(errno));
    for (size_t i = 0; i < KERNEL_FILES; i++) provide_kernel_file(&memory, folder, i);
    fputs(listing_preamble, file);
    for (uint64_t i = 0; i < count; i++) {
        pool own = {0};
        wrp_case *t = describe_recipe(grow_recipe(&own, seed_of_workload(seed, i)), COMMON_KERNELS);
        fputs(list_workload(&own, t, pool_format(&own, "seed_0x%016" PRIx64, seed_of_workload(seed, i))), file);
        case_free(t);
        pool_free(&own);
    }
    if (ferror(file) || fclose(file) != 0) job_fail("cannot write '%s': %s", path, strerror(errno));
}
