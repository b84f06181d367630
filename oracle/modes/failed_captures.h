/* Captures that must fail, and leave nothing behind for the real one. */
#ifndef ORACLE_MODES_FAILED_CAPTURES_H
#define ORACLE_MODES_FAILED_CAPTURES_H

#include "oracle/modes/rig.h"

void fail_some_captures(rig *r);
/* Inside a capture. */
void try_nested_capture(wrp_stream *stream);

#endif
