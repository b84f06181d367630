/* A source module as data. */
#ifndef WRP_FORMAT_SOURCE_TEXT_H
#define WRP_FORMAT_SOURCE_TEXT_H

#include "engine/base/memory.h"

/* Refuses what is no text. Otherwise it replaces `text` with a copy that has no byte order mark, ends every line in one
 * LF, and is followed by a zero byte, so that a module is the same whichever editor or checkout it came through. */
WRP_MUST_USE wrp_status wrp_source_text_clean(wrp_bytes *text, wrp_arena *arena, wrp_error *err);

#endif
