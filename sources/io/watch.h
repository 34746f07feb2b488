/* What /proc adds to the wrappers' figures, so that no call has to wait for it. */
#ifndef RS_SOURCES_IO_WATCH_H
#define RS_SOURCES_IO_WATCH_H

/* Counts unseen bytes from now on. */
void rs_io_watch_from_now(void);

/* Notes unseen bytes, new files' file systems and the paths of calls in flight. Thread-safe, and
 * allocates nothing. */
void rs_io_watch(void);

#endif
