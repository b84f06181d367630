/* An allocator that shows misuse. Each block lies between guard bytes and starts out poisoned. A freed block is
 * poisoned again and held back, so that a late read gets nonsense and a late write is seen. For use inside a job. */
#ifndef ORACLE_SUPPORT_HEAP_H
#define ORACLE_SUPPORT_HEAP_H

#include "wrp.h"

extern const wrp_allocator guarded_allocator;

/* While no block is live or held back: other guards and other poison than variant 0 has. The reference takes one, so
 * that a read past a block does not agree with the engine's. An odd variant's blocks are never at an even one's
 * addresses, which in two forks of one process they could otherwise be. */
void heap_vary(uint8_t variant);
/* A new block is then the one of its size that was freed last, if there is one. */
void heap_reuse_freed(bool from_now_on);
/* Past this, the block that was freed first is checked once more and let go. The default is 64 MiB. */
void heap_hold_back(size_t most_bytes);
/* Does that to all of them now. */
void heap_forget_freed(void);
size_t heap_live_bytes(void);
/* How many blocks the calling thread has asked for. */
size_t heap_allocation_count(void);

void *heap_allocate(size_t size);
void heap_free(void *block, size_t size);
/* Says what the block is, should its guards be damaged. The name is borrowed. */
void heap_label(const void *bytes, const char *name);

/* These fail the job: for a damaged guard or freed block, and for a block that is still allocated. */
void heap_check(const char *when);
void heap_check_empty(void);

#endif
