#ifndef WRP_MODEL_APPENDED_TWIN_H
#define WRP_MODEL_APPENDED_TWIN_H

#include <stddef.h>

/* The twin that the model's NVRTC appended to this PTX, for the caller to free, or NULL. */
char *appended_twin(const char *text, size_t *size);

#endif
