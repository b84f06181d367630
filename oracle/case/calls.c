#include "oracle/case/calls.h"

#include "wrp_kernel.h"

#define VIEW_OFFSET(type, member) offsetof(type, member),
#define LAYOUT(name, ...)       \
    {#name,                     \
     sizeof(wrp_##name##_desc), \
     WRP_FIRST_(__VA_ARGS__, ), \
     {WRP_FOLD_(VIEW_OFFSET, wrp_##name##_desc, __VA_ARGS__) 0}},

const call_layout call_layouts[CALL_KINDS] = {ALL_CALLS(LAYOUT)};
