#include "engine/format/versions.h"

#include "engine/format/additions.h"
#include <stdio.h>

enum {
    OLDEST_LIKE_15 = 13,
    USUAL_VERSION = 15
};

/* A row never changes once released: `make compat` holds each to its fingerprint. */
static const wrp_format formats[] = {
    {3, .written_by = "Warp 1.13", .loaded_by = "Warp 1.13",
     .unrecorded = "fills with a value, scans, sorts, sums and sparse operations", .last_opcode = 6,
     .launch = WRP_LAUNCH_FLAT, .kernels_by_key = true, .old_meshes = true},
    {10, .written_by = "Warp 1.14", .loaded_by = "Warp 1.14",
     .unrecorded = "fills with a value, sorts, sums and sparse operations", .last_opcode = 8,
     .launch = WRP_LAUNCH_SHORT, .kernels_by_key = true, .old_meshes = true},
    {13, .loaded_by = "Warp 1.15 to 1.18", .unrecorded = "sums and inner products", .last_opcode = 16},
    {14, .written_by = "Warp 1.15", .loaded_by = "Warp 1.15 to 1.18", .unrecorded = "sums and inner products",
     .last_opcode = 16},
    {15, .written_by = "Warp 1.16 or 1.17", .loaded_by = "Warp 1.16 to 1.18", .last_opcode = 16},
    {16, .written_by = "Warp 1.18", .loaded_by = "Warp 1.18", .last_opcode = 16, .wide_extents = true,
     .strict_segments = true},
    {18, .written_by = "Warp 1.19", .last_opcode = 16, .wide_extents = true, .strict_segments = true,
     .names_producer = true},
    {20, .written_by = "Warp 1.20", .last_opcode = 22, .wide_extents = true, .strict_segments = true,
     .names_producer = true},
    {1, .extended = true, .last_opcode = 22, .wide_extents = true},
    {2, .extended = true, .last_opcode = 22, .wide_extents = true, .has_additions = true},
};

static const wrp_format *const newest_extended = &formats[WRP_COUNT_OF(formats) - 1];

const wrp_format *wrp_format_at(size_t index) {
    return index < WRP_COUNT_OF(formats) ? &formats[index] : NULL;
}

const wrp_format *wrp_format_find(bool extended, uint32_t version) {
    for (const wrp_format *format = formats; format <= newest_extended; format++)
        if (format->extended == extended && format->version == version) return format;
    return NULL;
}

bool wrp_format_holds_op(const wrp_format *format, uint32_t opcode) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode);
    return desc && (desc->since_wrpx ? wrp_format_is_since(format, desc->since_wrpx) : opcode <= format->last_opcode);
}

const char *wrp_format_magic(bool extended) {
    return extended ? "WRPX" : "WRP1";
}

wrp_status wrp_format_refuse(bool extended, uint32_t version, wrp_error *err) {
    char known[WRP_COUNT_OF(formats) * sizeof ", 4294967295"] = "";
    uint32_t newest = 0;
    for (const wrp_format *format = formats; format <= newest_extended; format++) {
        if (format->extended != extended) continue;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%" PRIu32, used ? ", " : "", format->version);
        newest = format->version;
    }
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "at byte 4: %s format version %" PRIu32 " is not supported (this release reads %s); %s %s",
                    wrp_format_magic(extended), version, known,
                    version > newest ? "use a newer wrp, or recapture with" : "no release writes it, so recapture with",
                    extended ? "this release" : "Warp 1.13 to 1.20");
}

static bool is_like_15(const wrp_format *format) {
    return !format->extended && format->version >= OLDEST_LIKE_15 && format->version <= USUAL_VERSION;
}

bool wrp_formats_are_alike(const wrp_format *a, const wrp_format *b) {
    return a == b || (is_like_15(a) && is_like_15(b));
}

/* 15 is the last that more than one release loads. The modules of a later file stay with the release that made them. */
static const wrp_format *warp_format_for(const wrp_program *program) {
    const wrp_format *origin = program->origin;
    return origin && origin->version > USUAL_VERSION ? origin : wrp_format_find(false, USUAL_VERSION);
}

static const char *why_op_is_beyond(const wrp_program *program, const wrp_op *op, const wrp_format *format) {
    if (op->opcode == WRP_OP_LAUNCH)
        return ((const wrp_launch_op *)op->fields)->fixed_bounds
                   ? "its kernels were compiled for the launch bounds of Warp 1.13"
                   : NULL;
    if (!wrp_format_holds_op(format, op->opcode)) return "it has an operation that format 15 lacks";
    wrp_footprint footprint;
    if (wrp_op_check(program, op, &footprint, NULL) != WRP_OK) return NULL;
    if (footprint.warp_refuses) return "Warp would refuse the operands of one of its operations";
    return footprint.warp_differs ? "Warp would mistake the overlapping operands of one of its operations" : NULL;
}

const char *wrp_why_beyond_warp(const wrp_program *program) {
    const wrp_format *origin = program->origin, *format = warp_format_for(program);
    WRP_EACH (op, program->ops) {
        const char *why = why_op_is_beyond(program, op, format);
        if (why) return why;
    }
    WRP_EACH (module, program->modules)
        if (module->beyond_warp || (module->uses_cpu_blocks && format->version == USUAL_VERSION))
            return "Warp cannot load one of its modules";
    WRP_EACH (object, program->objects) {
        if (object->shape.type != WRP_OBJECT_MESH) return "it has a BVH or a hash grid";
        if (object->state.size) return "a mesh has been refitted, or its arrays have changed since it was built";
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
            if (object->arrays[which].offset) return "an array of a mesh does not start its region";
        if (!object->shape.item_count) return "Warp cannot query a mesh with no triangles";
        if (origin && origin->old_meshes) return "its kernels were compiled for the mesh of Warp 1.13 and 1.14";
    }
    const char *addition = wrp_first_addition(program);
    return addition ? addition : origin && origin->extended ? "it was saved as WRPX before" : NULL;
}

const wrp_format *wrp_format_for(const wrp_program *program) {
    return wrp_why_beyond_warp(program) ? newest_extended : warp_format_for(program);
}
