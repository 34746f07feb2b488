/* The bound on what ended runs leave in a spool. */
#ifndef RS_RUNTIME_PRUNE_H
#define RS_RUNTIME_PRUNE_H

/* Removes the records of ended runs, a whole run at a time, with a warning: those whose last sign
 * of life is older than RS_SPOOL_STALE_DAYS, and the oldest beyond RS_SPOOL_STALE_BYTES. The newest
 * always stays. */
enum { RS_SPOOL_STALE_BYTES = 1 << 30, RS_SPOOL_STALE_DAYS = 14 };
void rs_spool_prune(void);

#endif
