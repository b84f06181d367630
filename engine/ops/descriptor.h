/* How an operation describes itself: its fields in a file, its rules, and the memory that it touches. */
#ifndef WRP_OPS_DESCRIPTOR_H
#define WRP_OPS_DESCRIPTOR_H

#include "engine/base/checked.h"
#include "engine/ops/program.h"

typedef enum wrp_wire {
    WRP_WIRE_END,
    WRP_WIRE_FLAG, /* one byte, 0 or 1 */
    WRP_WIRE_TYPE, /* one byte, WRP_I32 to WRP_F64 */
    WRP_WIRE_U8,
    WRP_WIRE_I32, /* never negative */
    WRP_WIRE_U32,
    WRP_WIRE_U64,   /* below 2^63 */
    WRP_WIRE_BITS,  /* any 8 bytes */
    WRP_WIRE_REF,   /* a region id at `at`, and an offset at `offset_at` unless that is 0 */
    WRP_WIRE_TAIL,  /* the bytes after the fixed part */
    WRP_WIRE_OBJECT /* four bytes, an index into the program's objects */
} wrp_wire;

typedef struct wrp_field {
    const char *name;
    wrp_wire wire;
    uint16_t at, offset_at; /* from the start of the record */
    size_t member;          /* in the decoded struct */
    uint32_t since_wrpx;    /* if not 0, only WRPX stores it, from this version on; elsewhere it is 0 or implied */
    /* Of an operand, which generic code fills from the member of the same name in the public description: */
    size_t call_member;
    wrp_type type;        /* what its view must hold; WRP_NO_TYPE for anything */
    int32_t strided_rank; /* up to this rank, its view need not be contiguous */
} wrp_field;

/* These read the types of the decoded struct and the public description from typedefs named op_fields and op_call. */
// clang-format off
#define WRP_FIELD_(field, kind, place) .name = #field, .wire = WRP_WIRE_##kind, .at = (place), .member = offsetof(op_fields, field)
#define WRP_CALL_(field) .call_member = offsetof(op_call, field)
#define WRP_FIELD(place, kind, field) {WRP_FIELD_(field, kind, place)}
#define WRP_FIELD_SINCE(version, place, kind, field) {WRP_FIELD_(field, kind, place), .since_wrpx = (version)}
#define WRP_REF(region, offset, field) {WRP_FIELD_(field, REF, region), .offset_at = (offset)}
#define WRP_OPERAND(region, offset, field, of) \
    {WRP_FIELD_(field, REF, region), .offset_at = (offset), WRP_CALL_(field), .type = WRP_##of}
#define WRP_STRIDED_OPERAND(region, offset, field) \
    {WRP_FIELD_(field, REF, region), .offset_at = (offset), WRP_CALL_(field), .strided_rank = 1}
#define WRP_ANY_VIEW_OPERAND(region, offset, field) \
    {WRP_FIELD_(field, REF, region), .offset_at = (offset), WRP_CALL_(field), .strided_rank = WRP_MAX_RANK}
#define WRP_OBJECT_OPERAND(place, field) {WRP_FIELD_(field, OBJECT, place), WRP_CALL_(field)}
#define WRP_TAIL(field) WRP_FIELD(0, TAIL, field)
#define WRP_END {.wire = WRP_WIRE_END}
// clang-format on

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
    WRP_MOST_SPANS = 10
};

/* What checking an operation finds out. A launch lists no spans: it may touch all of each region that it is given. */
typedef struct wrp_footprint {
    const wrp_program *program;
    wrp_span spans[WRP_MOST_SPANS];
    size_t span_count;
    uint64_t scratch_size; /* of host memory, which the graph provides before its first launch */
    const char *warning;   /* valid, but Warp would not replay it as we do */
    bool warp_refuses;     /* so a file that holds it is WRPX */
    bool warp_differs;     /* it would give other results, so the same holds */
} wrp_footprint;

/* A call with no elements records no operation of its own. If it still has a result, that is these zero bytes. */
typedef struct wrp_trivial_call {
    bool is_trivial;
    wrp_memset_op zeros;
} wrp_trivial_call;

typedef struct wrp_op_desc {
    const char *name;
    size_t fixed_size;  /* in a file, with the record's 8-byte header */
    size_t struct_size; /* decoded */
    const wrp_field *fields;
    /* For a WRP_TAIL: its size, given the other fields and the bytes that the record has left. */
    uint64_t (*tail_size)(const void *fields, uint64_t available);
    /* The rules beyond each field's range, failing as WRP_MALFORMED. It adds each span to the footprint.
     * NULL if there are neither. */
    wrp_status (*check)(const void *fields, wrp_footprint *footprint, wrp_error *err);
    /* For WRP_DESCRIBED_OPS. Operands have been checked and filled in; this sets the other fields from the public
     * description. Afterwards, each span is checked against the view that it came from. */
    size_t call_size;
    wrp_status (*from_call)(const void *call, void *fields, wrp_trivial_call *trivial, wrp_error *err);
    uint32_t since_wrpx; /* if not 0, only WRPX holds it, from this version on */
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
/* `count` items of `item_size` bytes, `stride` apart. With no items, the array may be absent. */
WRP_MUST_USE wrp_status wrp_footprint_add_strided(wrp_footprint *footprint, const char *name, wrp_ref start,
                                                  uint64_t count, uint64_t stride, uint64_t item_size,
                                                  wrp_access access, wrp_error *err);
/* These two name the span after a member of `op`, and read `footprint` and `err` too. */
#define WRP_ADD_ARRAY(member, count, item_size, access) \
    WRP_TRY(wrp_footprint_add_strided(footprint, #member, op->member, count, item_size, item_size, access, err))
#define WRP_ADD_OPTIONAL_ARRAY(member, count, item_size, access) \
    if (wrp_ref_present(op->member)) WRP_ADD_ARRAY(member, count, item_size, access)
WRP_MUST_USE wrp_status wrp_span_check(const wrp_program *program, const char *name, wrp_ref start, uint64_t size,
                                       wrp_error *err);

/* Every operation passes this before it enters a program, whether it comes from a call or from a file. */
WRP_MUST_USE wrp_status wrp_op_check(const wrp_program *program, const wrp_op *op, wrp_footprint *footprint,
                                     wrp_error *err);

/* Visits each reference that is present, those in arguments included. */
void wrp_op_each_ref(const wrp_op *op, void (*visit)(void *user, wrp_ref *ref), void *user);

/* Writes the present bytes of its named values into a copy of its own. */
void wrp_argument_put_values(const wrp_program *program, const wrp_argument *argument, uint8_t *copy);

wrp_status wrp_fail_runaway_loop(uint64_t turns, wrp_error *err);

typedef struct wrp_op_label {
    char text[200];
} wrp_op_label;

/* Such as "op 7 (launch of 'blend') at byte 448". */
wrp_op_label wrp_op_label_of(const wrp_program *program, const wrp_op *op);
/* Puts that in front of the message. */
void wrp_op_locate_error(const wrp_program *program, const wrp_op *op, wrp_error *err);

/* Whether a span that is written overlaps another, among those from `first` on. */
bool wrp_writes_overlap(const wrp_footprint *footprint, size_t first);

/* Whether two spans of a program share bytes. */
static inline bool wrp_spans_overlap(const wrp_span *a, const wrp_span *b) {
    return a->start.region == b->start.region && wrp_overlap(a->start.offset, a->size, b->start.offset, b->size);
}

#endif
