/* The ring in which the kernel leaves a perf event's samples. Thread-safe; allocates nothing. */
#ifndef RS_CORE_PERF_RING_H
#define RS_CORE_PERF_RING_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/resource.h>

/* Maps a page and then `size` bytes of data, or gives NULL. Each user has some locked memory for
 * rings. What goes beyond that is taken from RLIMIT_MEMLOCK, which the program needs for RDMA, so
 * such a ring is given back. */
struct perf_event_mmap_page *rs_perf_ring_map(int descriptor, size_t size);

/* RLIMIT_MEMLOCK. */
rlim_t rs_locking_limit(void);

#endif
