/* What commonly takes the place of a capture or a module on its way from one machine to another. */
#ifndef WRP_FORMAT_ACCIDENTS_H
#define WRP_FORMAT_ACCIDENTS_H

#include "wrp.h"

/* From a file's first 64 bytes: what it is, and what to do about it. NULL if it is none of them. */
const char *wrp_accident_of(wrp_bytes front);

#endif
