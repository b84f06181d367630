/* The operations that order the others. What their numbers may be depends on their scope, which ordering.c checks. */
#include "engine/ops/descriptor.h"

#define op_fields wrp_stream_op
static const wrp_field stream_fields[] = {WRP_FIELD(8, U8, stream), WRP_END};
#undef op_fields

#define op_fields wrp_event_op
static const wrp_field event_fields[] = {WRP_FIELD(8, I32, event), WRP_END};
#undef op_fields

#define MARKER(its_name, type, its_fields) \
    { .name = (its_name), .fixed_size = 16, .struct_size = sizeof(type), .fields = (its_fields), .since_wrpx = 2 }

const wrp_op_desc wrp_op_stream = MARKER("stream", wrp_stream_op, stream_fields);
const wrp_op_desc wrp_op_event_record = MARKER("event_record", wrp_event_op, event_fields);
const wrp_op_desc wrp_op_event_wait = MARKER("event_wait", wrp_event_op, event_fields);
