/* Whole files and scratch folders. On failure these leave the cause in errno. */
#ifndef ORACLE_SUPPORT_DISK_H
#define ORACLE_SUPPORT_DISK_H

#include "oracle/support/pool.h"
#include "wrp.h"

#include <sys/types.h>

/* The contents are followed by a zero byte. It reads pipes too. */
WRP_MUST_USE bool read_file(pool *memory, const char *path, wrp_bytes *contents);
WRP_MUST_USE bool write_file(const char *path, const wrp_bytes *parts, size_t part_count);
bool file_exists(const char *path);

bool starts_with(wrp_bytes contents, const char *prefix);
/* What a clone holds in place of a large file, until it is fetched. */
bool is_lfs_pointer(wrp_bytes contents);
#define LFS_POINTER_ADVICE "it is a Git LFS pointer, not the file itself; run 'git lfs pull'"

/* NULL on failure. */
char *make_scratch_folder(pool *memory);
/* The same in /dev/shm, where files cost less and none may be run. NULL if that lacks the room, or $TMPDIR is set. */
char *make_memory_folder(pool *memory, uint64_t room);
/* With those above it. One that is there will do. */
bool make_folders(const char *path, mode_t access);
void remove_folder(const char *path);
/* Even if this process is interrupted or killed. A process of its own waits for that. */
void remove_folder_after_exit(const char *path);

/* Without links; NULL if there is no such file. */
char *absolute_path(pool *memory, const char *path);
char *folder_of(pool *memory, const char *path);
/* The file's name without its folder and extension. */
char *stem_of(pool *memory, const char *path);

#endif
