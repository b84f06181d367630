/* Names are UTF-8, whatever the host's locale. */
#ifndef WRP_BASE_TEXT_H
#define WRP_BASE_TEXT_H

#include "wrp.h"

/* How many of the first bytes are whole characters, none of them zero. */
size_t wrp_text_valid_size(wrp_bytes text);

/* Copies as much as fits, with whatever could steer a terminal, or is no character, as \xNN or \uNNNN. */
void wrp_text_escape(char *out, size_t capacity, const char *text);

#endif
