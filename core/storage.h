/* The memory behind the record: a file in the spool, or private memory where there is none. */
#ifndef RS_CORE_STORAGE_H
#define RS_CORE_STORAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Where the spool should be, to be freed; NULL without memory. */
char *rs_storage_spool_path(void);

/* Maps `size` zeroed bytes that never move, or returns NULL. Call it once. */
void *rs_storage_open(size_t size, const char *host);

/* Makes the first `size` bytes safe to touch. If the spool cannot hold them, the file is given up
 * for now, with a warning, and the memory stays. One thread at a time. False without memory. */
bool rs_storage_reserve(size_t size);

/* For each heartbeat and change of state, on any thread; it allocates nothing. Renews the file's
 * age. If the file was deleted or given up, it writes a copy of the record, then and at each later
 * call: to map a new file under a thread that is measuring would lose what that thread writes. */
void rs_storage_keep(void);

/* Whether the file is such a copy. */
bool rs_storage_is_behind(void);

/* Makes the copy the record's memory. No other thread may measure or append meanwhile. */
void rs_storage_catch_up(void);

/* The file's path, or NULL if the record would not outlive the process. */
const char *rs_storage_path(void);

/* The spool's absolute path, or NULL if it could not be used. */
const char *rs_storage_directory(void);

/* Removes the file, once its contents are safe elsewhere. The memory stays usable. */
void rs_storage_delete(void);

/* In a forked child: puts zeroed private memory in the place of the parent's record. */
void rs_storage_abandon(void);

/* Gives that memory a file of its own. No other thread may measure or append meanwhile. */
void rs_storage_adopt(const char *host);

#endif
