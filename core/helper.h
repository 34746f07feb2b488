/* Our own programs in LIBDIR/rankscope/, which keep large libraries out of the user's process.
 *
 * A helper is not our child, so the program's SIGCHLD handler and wait calls never see it. It talks
 * over a socket, which is its standard input, and must end when that closes. */
#ifndef RS_CORE_HELPER_H
#define RS_CORE_HELPER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct rs_helper {
    int socket; /* -1 once it has ended */
    ino_t inode;
    pid_t pid;
    unsigned patience;   /* seconds for each send or receive */
    const char *trouble; /* after a failure: "cannot be started", "ended early" and so on */
};

/* Starts the program arguments[0] with a clean environment (HWLOC_*, TZ, TMPDIR and LD_LIBRARY_PATH
 * are kept). Of our descriptors it gets only 1 and 2, and those only if they are the job's output.
 */
bool rs_helper_start(struct rs_helper *helper, const char *const arguments[], unsigned patience);

/* Each moves all of the bytes, or fails, as does every later call. A helper is killed if it runs
 * out of patience, or sooner if it is stopped or uses no CPU time at all. */
bool rs_helper_send(struct rs_helper *helper, const void *data, size_t length);
bool rs_helper_receive(struct rs_helper *helper, void *data, size_t length);

/* Call it after rs_helper_start, whatever that returned. */
void rs_helper_end(struct rs_helper *helper);

#endif
