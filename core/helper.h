/* Our own programs in LIBDIR/rankscope/, which keep large libraries out of the user's process. */
#ifndef RS_CORE_HELPER_H
#define RS_CORE_HELPER_H

/* Starts the program arguments[0] with a clean environment (HWLOC_*, TZ, TMPDIR and LD_LIBRARY_PATH
 * are kept), our stdout and stderr, and one end of a socket pair as its standard input. Returns the
 * other end, which the caller closes, or -1 with errno. Write with MSG_NOSIGNAL.
 *
 * The helper is not our child, so the program's SIGCHLD handler and wait calls never see it. It
 * reports through the socket, and must end when that closes. */
int rs_helper_start(const char *const arguments[]);

#endif
