/* A record to measure into, and a walk over its blocks. */
#ifndef RS_TEST_CORE_FIXTURE_H
#define RS_TEST_CORE_FIXTURE_H

#include "base/settings.h"
#include "core/attach.h"
#include "core/call.h"
#include "core/record.h"
#include "core/storage.h"
#include "core/warn.h"
#include "test/check.h"

#include <unistd.h>

static char spool[] = "/tmp/rankscope-test-XXXXXX";

static inline void remove_spool(void)
{
    rs_storage_delete();
    rmdir(spool);
}

static inline struct rs_thread *open_record(const char *megabytes)
{
    CHECK(mkdtemp(spool) && atexit(remove_spool) == 0);
    setenv("RANKSCOPE_SPOOL", spool, true);
    setenv("RANKSCOPE_MEMORY", megabytes, true);
    rs_settings_load(NULL);
    rs_clock_start();
    CHECK(rs_record_open());
    rs_record->start_tick = 1;
    struct rs_thread *thread = rs_thread_attach();
    thread->row->call_end = 1;
    return thread;
}

/* The block of that kind after `previous`, or the first for NULL. */
static inline const void *next_block(const void *previous, enum rs_block_kind kind)
{
    const struct rs_block *block = previous;
    const char *next = block ? (const char *)block + block->size : (const char *)(rs_record + 1);
    for (; next < (const char *)rs_record + rs_record->used; next += block->size) {
        block = (const struct rs_block *)next;
        if (block->kind == kind)
            return block;
    }
    return NULL;
}

static inline struct rs_site *site_at(struct rs_thread *thread, struct rs_function *function,
                                      uint32_t line)
{
    struct rs_site *site = rs_site_find(thread, function, line);
    return site ? site : rs_site_add_source(thread, function, line, "test.c", line);
}

/* Seeded, so that a failure repeats. */
static inline uint64_t random_below(uint64_t limit)
{
    static _Thread_local uint64_t draws;
    return rs_hash(1, ++draws) % limit;
}

#endif
