/* The directory of the records.
 *
 * A record is SPOOL/HOST-PID-RANDOM.rsrec, mode 0600. SPOOL/RUN.TOPIC.once are empty markers
 * through which the ranks of a node say a thing once; whoever removes a run's records removes them
 * too. */
#ifndef RS_BASE_SPOOL_H
#define RS_BASE_SPOOL_H

#include <stdbool.h>
#include <sys/types.h>

/* `setting` (RANKSCOPE_SPOOL) if it is not empty, else /dev/shm/rankscope-UID. To be freed. */
char *rs_spool_path(const char *setting, uid_t user);

/* Opens the directory, close-on-exec, making it (mode 0700) if asked. Returns -1, with the reason
 * in *problem, unless it is one in which no other user can replace our files. */
int rs_spool_open(const char *path, bool create, const char **problem);

#endif
