/* layouts FOLDER: prints what the engine's own tables say of each version of the format, and saves its specimens there
 * as MAGIC-VERSION-DEVICE.wrp. The gate makes its fingerprints of the two. */
#include "conformance/compat/specimen.h"

#include <limits.h>
#include <stdio.h>

static const char *wire_name(wrp_wire wire) {
    switch (wire) {
    case WRP_WIRE_FLAG: return "flag";
    case WRP_WIRE_TYPE: return "type";
    case WRP_WIRE_U8: return "u8";
    case WRP_WIRE_I32: return "i32";
    case WRP_WIRE_U32: return "u32";
    case WRP_WIRE_U64: return "u64";
    case WRP_WIRE_BITS: return "bits";
    case WRP_WIRE_REF: return "ref";
    case WRP_WIRE_TAIL: return "tail";
    case WRP_WIRE_OBJECT: return "object";
    case WRP_WIRE_END: break;
    }
    return "";
}

/* Only those that are set, so that a new one leaves earlier versions as they were. */
static void print_rules(const wrp_format *format) {
    const struct {
        const char *name;
        bool is_set;
    } rules[] = {{"short launches", format->launch == WRP_LAUNCH_SHORT},
                 {"flat launches", format->launch == WRP_LAUNCH_FLAT},
                 {"kernels by key", format->kernels_by_key},
                 {"old meshes", format->old_meshes},
                 {"wide extents", format->wide_extents},
                 {"strict segments", format->strict_segments},
                 {"names its producer", format->names_producer},
                 {"additions", format->has_additions}};
    for (size_t i = 0; i < WRP_COUNT_OF(rules); i++)
        if (rules[i].is_set) printf("rule: %s\n", rules[i].name);
}

static void print_op(const wrp_format *format, const wrp_op_desc *desc, uint32_t opcode) {
    printf("op %" PRIu32 " %s, %zu bytes:", opcode, desc->name, desc->fixed_size);
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (!wrp_format_is_since(format, field->since_wrpx)) continue;
        printf(" %s=%s@%u", field->name, wire_name(field->wire), field->at);
        if (field->offset_at) printf("+%u", field->offset_at);
    }
    putchar('\n');
}

static bool print_format(const wrp_format *format, const char *folder) {
    const char *magic = wrp_format_magic(format->extended);
    printf("format %s-%" PRIu32 "\n", magic, format->version);
    print_rules(format);
    for (uint32_t opcode = 0; opcode < OPCODE_LIMIT; opcode++)
        if (wrp_format_holds_op(format, opcode)) print_op(format, wrp_op_desc_of(opcode), opcode);
    /* The others are only read, and their captures in the corpus hold them to their layout. */
    bool is_written = wrp_format_for(&(wrp_program){.origin = format}) == format;
    for (wrp_target target = WRP_TARGET_CUDA; is_written && target <= WRP_TARGET_CPU; target++) {
        char path[PATH_MAX];
        wrp_error err;
        snprintf(path, sizeof path, "%s/%s-%" PRIu32 "-%s.wrp", folder, magic, format->version,
                 wrp_target_name(target));
        if (save_specimen(format, target, path, &err) == WRP_OK) continue;
        fprintf(stderr, "layouts: %s: %s\n", path, err.message);
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) return fputs("Usage: layouts FOLDER\n", stderr), 2;
    for (size_t i = 0; wrp_format_at(i); i++)
        if (!print_format(wrp_format_at(i), argv[1])) return 1;
    return fflush(stdout) != 0;
}
