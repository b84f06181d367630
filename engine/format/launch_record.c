/* A launch's tail: the kernel's key and module id, the argument entries, the patches, and the pool of values. */
#include "engine/format/objects.h"
#include "engine/format/stream.h"

#include <stdlib.h>

enum {
    COUNTS_AT = 64,
    ARGUMENT_ENTRY_SIZE = 16,
    PATCH_SIZE = 24,
    UNSTATED_ALIGNMENT = 8,
    /* From WRPX 2 on: */
    NAMED_VALUE_KIND = 4,
    READ_ONLY_FLAG = 1
};

typedef struct tail_parts {
    wrp_reader entries, patches, pool;
    uint64_t pool_used;
} tail_parts;

static wrp_status add_value_use(const wrp_program *program, wrp_argument *argument, uint32_t at, uint64_t value,
                                wrp_error *err) {
    if (value >= program->values.count)
        return WRP_FAIL(err, WRP_MALFORMED, "a relocation names value %" PRIu64 ", and there are %zu", value,
                        program->values.count);
    argument->values[argument->value_count++] = (wrp_value_use){at, (uint32_t)value};
    return WRP_OK;
}

static wrp_status read_relocation(const wrp_file *file, wrp_reader *in, wrp_argument *argument, wrp_error *err) {
    uint32_t at = wrp_read_u32(in), region_id = wrp_read_u32(in);
    uint64_t operand = wrp_read_u64(in);
    uint8_t kind = wrp_read_u8(in), flags = wrp_read_u8(in);
    wrp_read_u16(in);
    uint32_t element_size = wrp_read_u32(in);
    if (!file->format->has_additions) flags = 0, element_size = 0;
    if (flags & ~READ_ONLY_FLAG)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "a relocation has the unknown flags 0x%x; use a newer wrp", flags);
    if (kind == NAMED_VALUE_KIND && file->format->has_additions)
        return add_value_use(&file->program, argument, at, operand, err);
    wrp_patch *patch = &argument->patches[argument->patch_count++];
    *patch = (wrp_patch){.at = at, .kind = WRP_PATCH_NULL, .target = WRP_NO_REF};
    if (kind == WRP_PATCH_NULL || (kind == WRP_PATCH_HANDLE && !operand)) return WRP_OK;
    patch->read_only = flags & READ_ONLY_FLAG;
    if (kind == WRP_PATCH_HANDLE) {
        patch->kind = WRP_PATCH_HANDLE;
        return wrp_file_object(file, operand, &patch->object, err);
    }
    if (kind != WRP_PATCH_ADDRESS)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "unknown relocation kind %u; use a newer wrp, or if the file is damaged, recapture", kind);
    patch->kind = WRP_PATCH_ADDRESS;
    patch->target.offset = operand;
    patch->element_size = element_size;
    return wrp_file_region(file, region_id, "a pointer", &patch->target.region, err);
}

static int by_place(const void *left, const void *right) {
    return WRP_COMPARE(((const wrp_patch *)left)->at, ((const wrp_patch *)right)->at);
}

static int by_place_of_use(const void *left, const void *right) {
    return WRP_COMPARE(((const wrp_value_use *)left)->at, ((const wrp_value_use *)right)->at);
}

static wrp_status read_argument(wrp_file *file, tail_parts *parts, wrp_argument *argument, wrp_error *err) {
    wrp_read_u16(&parts->entries);
    uint32_t relocation_count = wrp_read_u16(&parts->entries);
    uint32_t pool_offset = wrp_read_u32(&parts->entries);
    argument->size = wrp_read_u32(&parts->entries);
    uint32_t alignment = wrp_read_u32(&parts->entries);
    argument->alignment = alignment ? alignment : UNSTATED_ALIGNMENT;

    /* The sum matters too: arguments that shared their bytes could ask for far more memory than the file has. */
    parts->pool_used += argument->size;
    if (!wrp_fits(pool_offset, argument->size, parts->pool.size) || parts->pool_used > parts->pool.size)
        return WRP_FAIL(err, WRP_MALFORMED, "its %" PRIu32 " bytes at %" PRIu32 " do not fit in the pool of %zu",
                        argument->size, pool_offset, parts->pool.size);
    WRP_TRY(wrp_reader_expect(&parts->patches, relocation_count, PATCH_SIZE, "relocations", err));

    wrp_arena *arena = &file->program.fields;
    argument->value = wrp_arena_copy(arena, argument->size ? parts->pool.data + pool_offset : NULL, argument->size);
    argument->patches = wrp_arena_take(arena, relocation_count, sizeof *argument->patches);
    if (file->program.values.count)
        argument->values = wrp_arena_take(arena, relocation_count, sizeof *argument->values);
    if (!argument->value || !argument->patches || (file->program.values.count && !argument->values))
        return WRP_FAIL_NO_MEMORY(err, "an argument");
    for (uint32_t i = 0; i < relocation_count; i++) WRP_TRY(read_relocation(file, &parts->patches, argument, err));
    if (argument->value_count)
        qsort(argument->values, argument->value_count, sizeof *argument->values, by_place_of_use);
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

static void write_relocations(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                              const wrp_argument *argument) {
    for (const wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++) {
        bool has_promises = format->has_additions && patch->kind != WRP_PATCH_NULL;
        wrp_put_integer(out, patch->at, 4);
        wrp_put_integer(out, wrp_program_region_id(program, patch->target), 4);
        wrp_put_integer(out, patch->kind == WRP_PATCH_HANDLE ? wrp_saved_handle(patch->object) : patch->target.offset,
                        8);
        wrp_put_integer(out, patch->kind, 1);
        wrp_put_integer(out, has_promises && patch->read_only ? READ_ONLY_FLAG : 0, 3);
        wrp_put_integer(out, has_promises ? patch->element_size : 0, 4);
    }
    for (uint32_t i = 0; i < argument->value_count; i++) {
        wrp_put_integer(out, argument->values[i].at, 4);
        wrp_put_integer(out, UINT32_MAX, 4);
        wrp_put_integer(out, argument->values[i].value, 8);
        wrp_put_integer(out, NAMED_VALUE_KIND, 8);
    }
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

void wrp_launch_record_write(wrp_writer *out, size_t record_at, const wrp_program *program, const wrp_format *format,
                             const wrp_launch_op *launch) {
    const wrp_kernel_entry *kernel = &program->kernels.items[launch->kernel];
    wrp_bytes key = wrp_text_bytes(kernel->key), module_id = wrp_text_bytes(program->modules.items[kernel->module].id);
    wrp_put_bytes(out, key.data, key.size);
    wrp_put_bytes(out, module_id.data, module_id.size);

    uint32_t count = wrp_launch_argument_count(launch), patch_count = 0;
    uint64_t pool_size = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wrp_argument *layout = layout_of(program, launch, i);
        uint32_t relocation_count = launch->arguments[i].patch_count + launch->arguments[i].value_count;
        pool_size = wrp_align_up(pool_size, layout->alignment);
        wrp_put_integer(out, i + 1, 2);
        wrp_put_integer(out, relocation_count, 2);
        wrp_put_integer(out, pool_size, 4);
        wrp_put_integer(out, layout->size, 4);
        wrp_put_integer(out, layout->alignment, 4);
        pool_size += layout->size;
        patch_count += relocation_count;
    }
    for (uint32_t i = 0; i < count; i++) write_relocations(out, program, format, &launch->arguments[i]);
    write_pool(out, program, launch);

    uint16_t small_counts[] = {(uint16_t)key.size, (uint16_t)module_id.size, (uint16_t)launch->param_count, 0};
    uint32_t large_counts[] = {patch_count, (uint32_t)pool_size};
    wrp_put_at(out, record_at + COUNTS_AT, small_counts, sizeof small_counts);
    wrp_put_at(out, record_at + COUNTS_AT + sizeof small_counts, large_counts, sizeof large_counts);
}
