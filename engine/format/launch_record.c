/* A launch's tail: the kernel's key and module id, the argument entries, the patches, and the pool of values. */
#include "engine/format/objects.h"
#include "engine/format/stream.h"

#include <stdlib.h>

enum {
    COUNTS_AT = 64,
    ARGUMENT_ENTRY_SIZE = 16,
    PATCH_SIZE = 24,
    UNSTATED_ALIGNMENT = 8
};

typedef struct tail_parts {
    wrp_reader entries, patches, pool;
    uint64_t pool_used;
} tail_parts;

static wrp_status read_patch(const wrp_file *file, wrp_reader *in, wrp_patch *patch, wrp_error *err) {
    *patch = (wrp_patch){.at = wrp_read_u32(in), .kind = WRP_PATCH_NULL, .target = WRP_NO_REF};
    uint32_t region_id = wrp_read_u32(in);
    uint64_t operand = wrp_read_u64(in);
    uint8_t kind = wrp_read_u8(in);
    wrp_read_bytes(in, 7);
    if (kind == WRP_PATCH_NULL || (kind == WRP_PATCH_HANDLE && !operand)) return WRP_OK;
    if (kind == WRP_PATCH_HANDLE) {
        patch->kind = WRP_PATCH_HANDLE;
        return wrp_file_object(file, operand, &patch->object, err);
    }
    if (kind != WRP_PATCH_ADDRESS)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "unknown relocation kind %u; use a newer wrp, or if the file is damaged, recapture", kind);
    patch->kind = WRP_PATCH_ADDRESS;
    patch->target.offset = operand;
    return wrp_file_region(file, region_id, "a pointer", &patch->target.region, err);
}

static int by_place(const void *left, const void *right) {
    return WRP_COMPARE(((const wrp_patch *)left)->at, ((const wrp_patch *)right)->at);
}

static wrp_status read_argument(wrp_file *file, tail_parts *parts, wrp_argument *argument, wrp_error *err) {
    wrp_read_u16(&parts->entries);
    argument->patch_count = wrp_read_u16(&parts->entries);
    uint32_t pool_offset = wrp_read_u32(&parts->entries);
    argument->size = wrp_read_u32(&parts->entries);
    uint32_t alignment = wrp_read_u32(&parts->entries);
    argument->alignment = alignment ? alignment : UNSTATED_ALIGNMENT;

    /* The sum matters too: arguments that shared their bytes could ask for far more memory than the file has. */
    parts->pool_used += argument->size;
    if (!wrp_fits(pool_offset, argument->size, parts->pool.size) || parts->pool_used > parts->pool.size)
        return WRP_FAIL(err, WRP_MALFORMED, "its %" PRIu32 " bytes at %" PRIu32 " do not fit in the pool of %zu",
                        argument->size, pool_offset, parts->pool.size);
    WRP_TRY(wrp_reader_expect(&parts->patches, argument->patch_count, PATCH_SIZE, "relocations", err));

    wrp_arena *arena = &file->program.fields;
    argument->value = wrp_arena_copy(arena, argument->size ? parts->pool.data + pool_offset : NULL, argument->size);
    argument->patches = wrp_arena_take(arena, argument->patch_count, sizeof *argument->patches);
    if (!argument->value || !argument->patches) return WRP_FAIL_NO_MEMORY(err, "an argument");
    for (uint32_t i = 0; i < argument->patch_count; i++)
        WRP_TRY(read_patch(file, &parts->patches, &argument->patches[i], err));
    qsort(argument->patches, argument->patch_count, sizeof *argument->patches, by_place);
    return WRP_OK;
}

/* Formats 3 and 10 list a key once, though two modules may have it, as two versions of one module do. A symbol holds a
 * digest of its kernel, so checking the modules later shows whether the two are the same. */
static wrp_status infer_kernel(wrp_file *file, uint32_t listed, uint32_t module, uint32_t *kernel, wrp_error *err) {
    wrp_kernel_entry entry = file->program.kernels.items[listed];
    entry.module = module;
    entry.inferred = true;
    *kernel = (uint32_t)file->program.kernels.count;
    return wrp_program_add_kernel(&file->program, entry, err);
}

static wrp_status find_kernel(wrp_file *file, wrp_bytes key, wrp_bytes module_id, uint32_t *kernel, wrp_error *err) {
    uint32_t module = wrp_program_find_module(&file->program, module_id);
    *kernel = wrp_program_find_kernel(&file->program, module, key);
    if (*kernel != WRP_MAP_ABSENT) return WRP_OK;
    uint32_t listed = wrp_map_find(&file->kernel_by_bare_key, 0, key);
    if (listed != WRP_MAP_ABSENT && module != WRP_MAP_ABSENT) return infer_kernel(file, listed, module, kernel, err);
    return WRP_FAIL(err, WRP_MALFORMED, "kernel '%.*s' of module '%.*s' is not listed; recapture",
                    (int)WRP_MIN(key.size, 300), key.size ? (const char *)key.data : "",
                    (int)WRP_MIN(module_id.size, 300), module_id.size ? (const char *)module_id.data : "");
}

wrp_status wrp_launch_record_read(wrp_file *file, wrp_reader fixed, wrp_reader *tail, wrp_launch_op *launch,
                                  wrp_error *err) {
    fixed.at = COUNTS_AT;
    wrp_bytes key = wrp_read_bytes(tail, wrp_read_u16(&fixed));
    wrp_bytes module_id = wrp_read_bytes(tail, wrp_read_u16(&fixed));
    launch->param_count = wrp_read_u16(&fixed);
    wrp_read_u16(&fixed);
    uint32_t count = wrp_launch_argument_count(launch);
    bool flat = file->format->launch == WRP_LAUNCH_FLAT;
    tail_parts parts = {.entries = wrp_read_slice(tail, flat ? 0 : (uint64_t)count * ARGUMENT_ENTRY_SIZE)};
    parts.patches = wrp_read_slice(tail, (uint64_t)wrp_read_u32(&fixed) * PATCH_SIZE);
    parts.pool = wrp_read_slice(tail, wrp_read_u32(&fixed));
    WRP_TRY(wrp_reader_check(tail, "the record", err));
    WRP_TRY(find_kernel(file, key, module_id, &launch->kernel, err));
    if (flat) return wrp_flat_arguments_read(file, tail, launch, err);

    launch->arguments = wrp_arena_take(&file->program.fields, count, sizeof *launch->arguments);
    if (!launch->arguments) return WRP_FAIL_NO_MEMORY(err, "the arguments");
    for (uint32_t i = 0; i < count; i++)
        WRP_TRY_AT(read_argument(file, &parts, &launch->arguments[i], err), err, "argument entry %" PRIu32, i);
    if (wrp_reader_left(&parts.patches))
        return WRP_FAIL(err, WRP_MALFORMED, "%zu relocations belong to no argument",
                        wrp_reader_left(&parts.patches) / PATCH_SIZE);
    return WRP_OK;
}

static void write_patch(wrp_writer *out, const wrp_program *program, const wrp_patch *patch) {
    wrp_put_integer(out, patch->at, 4);
    wrp_put_integer(out, wrp_program_region_id(program, patch->target), 4);
    wrp_put_integer(out, patch->kind == WRP_PATCH_HANDLE ? wrp_saved_handle(patch->object) : patch->target.offset, 8);
    wrp_put_integer(out, patch->kind, 8);
}

/* Warp packs adjoints by their own sizes, while a CPU kernel looks for each where its argument is. The two agree once
 * an adjoint has its argument's size and alignment. */
static const wrp_argument *layout_of(const wrp_program *program, const wrp_launch_op *launch, uint32_t index) {
    return &launch->arguments[program->target == WRP_TARGET_CPU ? index % launch->param_count : index];
}

static void write_pool(wrp_writer *out, const wrp_program *program, const wrp_launch_op *launch) {
    static const uint64_t no_address = 0;
    size_t pool_at = out->bytes.count;
    for (uint32_t i = 0; i < wrp_launch_argument_count(launch); i++) {
        const wrp_argument *argument = &launch->arguments[i], *layout = layout_of(program, launch, i);
        size_t used = out->bytes.count - pool_at, value_at = pool_at + wrp_align_up(used, layout->alignment);
        wrp_put_zeros(out, value_at - out->bytes.count);
        wrp_put_bytes(out, argument->value, argument->size);
        wrp_put_zeros(out, layout->size - argument->size);
        /* A graph loaded from Warp has the recording process's addresses here. */
        for (uint32_t k = 0; k < argument->patch_count; k++)
            wrp_put_at(out, value_at + argument->patches[k].at, &no_address, sizeof no_address);
    }
}

void wrp_launch_record_write(wrp_writer *out, size_t record_at, const wrp_program *program,
                             const wrp_launch_op *launch) {
    const wrp_kernel_entry *kernel = &program->kernels.items[launch->kernel];
    wrp_bytes key = wrp_text_bytes(kernel->key), module_id = wrp_text_bytes(program->modules.items[kernel->module].id);
    wrp_put_bytes(out, key.data, key.size);
    wrp_put_bytes(out, module_id.data, module_id.size);

    uint32_t count = wrp_launch_argument_count(launch), patch_count = 0;
    uint64_t pool_size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wrp_argument *layout = layout_of(program, launch, i);
        pool_size = wrp_align_up(pool_size, layout->alignment);
        wrp_put_integer(out, i + 1, 2);
        wrp_put_integer(out, launch->arguments[i].patch_count, 2);
        wrp_put_integer(out, pool_size, 4);
        wrp_put_integer(out, layout->size, 4);
        wrp_put_integer(out, layout->alignment, 4);
        pool_size += layout->size;
        patch_count += launch->arguments[i].patch_count;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < launch->arguments[i].patch_count; k++)
            write_patch(out, program, &launch->arguments[i].patches[k]);
    write_pool(out, program, launch);

    uint16_t small_counts[] = {(uint16_t)key.size, (uint16_t)module_id.size, (uint16_t)launch->param_count, 0};
    uint32_t large_counts[] = {patch_count, (uint32_t)pool_size};
    wrp_put_at(out, record_at + COUNTS_AT, small_counts, sizeof small_counts);
    wrp_put_at(out, record_at + COUNTS_AT + sizeof small_counts, large_counts, sizeof large_counts);
}
