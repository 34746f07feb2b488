/* Each thread's bounded timeline (struct rs_timeline_block). */
#ifndef RS_CORE_TIMELINE_H
#define RS_CORE_TIMELINE_H

#include "core/thread.h"

/* Starts the thread's timeline afresh, from the record's start_tick. */
void rs_timeline_start(struct rs_thread *thread);

/* Closes the bins that ended by `end`, sharing the call from `start` to `end`, which is already in
 * the thread's totals, among them. Then runs the observers' tick. Keeps errno. */
void rs_timeline_tick(struct rs_thread *thread, uint64_t start, uint64_t end)
    RS_SHARED(timeline_tick);

/* The resident size for the bins that close from now on. Thread-safe. */
void rs_timeline_note_memory(uint64_t bytes);

#endif
