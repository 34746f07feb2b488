/* The calling process's record (see base/formats/record.h). Thread-safe unless noted; errno is
 * kept. */
#ifndef RS_CORE_RECORD_H
#define RS_CORE_RECORD_H

#include "base/compiler.h"
#include "base/formats/record.h"

#include <stdbool.h>
#include <stddef.h>

/* NULL until rs_record_open; then valid for the life of the process. */
extern struct rs_record_header *rs_record RS_SHARED(record);

/* Which part of the record's bounded space a block may use. */
enum rs_room {
    RS_ROOM_ORDINARY,     /* refusing it sets RS_RECORD_FULL */
    RS_ROOM_OPTIONAL,     /* a quarter of the reserve, for "(other)" rows that have a substitute */
    RS_ROOM_SPARE,        /* half of the reserve, for "(other)" rows of which there may be many */
    RS_ROOM_RESERVE,      /* "(other)" rows, and what a profile cannot do without */
    RS_ROOM_WAIT_SAMPLES, /* a share: a quarter of the ordinary room, at most */
    RS_ROOM_SIZES,        /* a third of it, at most */
    RS_ROOM_FURTHER_ROWS, /* a sixteenth, for rs_site_row_for */
    RS_ROOM_SHARES,       /* and on: see rs_record_share */
};

/* A new room, of `extra` bytes beyond RANKSCOPE_MEMORY, or else of at most `percent` of the
 * ordinary room, or else that room itself. A full share sets no flag: its owner counts the loss.
 * Call it before rs_record_open, once for a source. */
enum rs_room rs_record_share(unsigned percent, size_t extra);

/* Creates the record in the spool, or in private memory with a warning. Call it once, before any
 * function below. False if there is no memory at all. */
bool rs_record_open(void);

/* Appends a block of `capacity` bytes that begins as a copy of the `filled` bytes at `initial`
 * (a struct that starts with a struct rs_block, whose kind and thread the caller sets) and is zero
 * after them. Returns it, or NULL if there is no room. Takes a lock: not for the hot path. */
void *rs_record_append(const void *initial, size_t filled, size_t capacity, enum rs_room room)
    RS_SHARED(record_append);

/* The same for a block of `head_size` bytes followed by one or two strings; second may be NULL. */
void *rs_record_append_text(const void *head, size_t head_size, const char *first,
                            const char *second, enum rs_room room) RS_SHARED(record_append_text);

/* NULL for 0, and for a block that is not there yet. */
const void *rs_record_block(uint32_t id) RS_SHARED(record_block);

/* Notes how the job ran. Does nothing for a NULL value. */
void rs_record_fact(const char *key, const char *value) RS_SHARED(record_fact);

void rs_record_flag(enum rs_record_flag flag);

RS_INLINE bool rs_record_is_full(void)
{
    return __atomic_load_n(&rs_record->flags, __ATOMIC_RELAXED) & RS_RECORD_FULL;
}

/* For a measuring thread, now and then. If the record's file is only a copy (see core/storage.h)
 * and no other thread measures, the file becomes the record again. */
void rs_record_catch_up(void);

/* The packed record, to be freed; NULL without memory. Other threads may go on measuring. */
void *rs_record_pack(size_t *length);

#endif
