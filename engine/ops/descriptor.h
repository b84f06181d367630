/* How an operation describes itself: its fields in a file, its rules, and the memory that it touches. */
#ifndef WRP_OPS_DESCRIPTOR_H
#define WRP_OPS_DESCRIPTOR_H

#include "engine/base/checked.h"
#include "engine/ops/program.h"

typedef enum wrp_wire {
    WRP_WIRE_END,
    WRP_WIRE_FLAG, /* one byte, 0 or 1 */
    WRP_WIRE_U8,
    WRP_WIRE_I32, /* never negative */
    WRP_WIRE_U32,
    WRP_WIRE_U64, /* below 2^63 */
    WRP_WIRE_REF, /* a region id at `at`, and an offset at `offset_at` unless that is 0 */
    WRP_WIRE_TAIL /* the bytes after the fixed part */
} wrp_wire;

typedef struct wrp_field {
    const char *name;
    wrp_wire wire;
    uint16_t at, offset_at; /* from the start of the record */
    size_t member;          /* in the decoded struct */
} wrp_field;

/* These read the decoded struct's type from a typedef named `op_fields`. */
#define WRP_FIELD(at, wire, member) \
    { #member, WRP_WIRE_##wire, at, 0, offsetof(op_fields, member) }
#define WRP_REF(region_at, offset_at, member) \
    { #member, WRP_WIRE_REF, region_at, offset_at, offsetof(op_fields, member) }
#define WRP_TAIL(member) WRP_FIELD(0, TAIL, member)
#define WRP_END \
    { NULL, WRP_WIRE_END, 0, 0, 0 }

#define WRP_MEMBER(type, fields, field) ((type *)((char *)(fields) + (field)->member))

typedef enum wrp_access {
    WRP_READS = 1,
    WRP_WRITES = 2,
    WRP_UPDATES = WRP_READS | WRP_WRITES
} wrp_access;

typedef struct wrp_span {
    const char *name;
    wrp_ref start;
    uint64_t size;
    wrp_access access;
} wrp_span;

enum {
    WRP_MOST_SPANS = 10,
    WRP_LARGEST_FIXED_SIZE = 160
};

/* What checking an operation finds out. A launch lists no spans: it may touch all of each region that it is given. */
typedef struct wrp_footprint {
    const wrp_program *program;
    wrp_span spans[WRP_MOST_SPANS];
    size_t span_count;
    const char *warning; /* valid, but Warp would not replay it as we do */
} wrp_footprint;

typedef struct wrp_op_desc {
    const char *name;
    size_t fixed_size;  /* in a file, with the record's 8-byte header */
    size_t struct_size; /* decoded */
    const wrp_field *fields;
    /* For a WRP_TAIL: its size, given the other fields and the bytes that the record has left. */
    uint64_t (*tail_size)(const void *fields, uint64_t available);
    /* The rules beyond each field's range, failing as WRP_MALFORMED. It adds each span to the footprint. */
    wrp_status (*check)(const void *fields, wrp_footprint *footprint, wrp_error *err);
} wrp_op_desc;

#define WRP_DECLARE_OP(code, NAME, name) extern const wrp_op_desc wrp_op_##name;
WRP_ALL_OPS(WRP_DECLARE_OP)
#undef WRP_DECLARE_OP

/* NULL for an opcode that we do not know. */
const wrp_op_desc *wrp_op_desc_of(uint32_t opcode);
size_t wrp_wire_size(wrp_wire wire);

/* Fails unless the span is present and inside its region. */
WRP_MUST_USE wrp_status wrp_footprint_add(wrp_footprint *footprint, const char *name, wrp_ref start, uint64_t size,
                                          wrp_access access, wrp_error *err);
WRP_MUST_USE wrp_status wrp_span_check(const wrp_program *program, const char *name, wrp_ref start, uint64_t size,
                                       wrp_error *err);

/* Every operation passes this before it enters a program, whether it comes from a call or from a file. */
WRP_MUST_USE wrp_status wrp_op_check(const wrp_program *program, const wrp_op *op, wrp_footprint *footprint,
                                     wrp_error *err);

/* Visits each reference that is present, those in arguments included. */
void wrp_op_each_ref(const wrp_op *op, void (*visit)(void *user, wrp_ref *ref), void *user);

wrp_status wrp_fail_runaway_loop(uint64_t turns, wrp_error *err);

/* Puts "op 7 (launch of 'blend') at byte 448: " in front of the message. */
void wrp_op_locate_error(const wrp_program *program, const wrp_op *op, wrp_error *err);

#endif
