/* A checked, read-only view of one record: live, killed, packed or hostile.
 *
 * In an open view, every block lies within the record. Blocks of record_format.h's own kinds are
 * whole, their strings end within them, their enums are in range, and the ids that they hold name
 * earlier blocks of the right kind (or are 0 where that header allows it). Ids that "may be a later
 * block" are not checked: look them up, and expect NULL. Measured values and peers can be anything.
 *
 * Pairs and communicators have the calls that name them (struct rs_call_row) added to them.
 *
 * Optional parts check their own kinds as they read: RS_VIEW_EACH and RS_VIEW_GET pass over blocks
 * too short for the type, and RS_BLOCK_ITEMS and rs_block_text bound what follows it. */
#ifndef RS_OUTPUT_READ_VIEW_H
#define RS_OUTPUT_READ_VIEW_H

#include "base/command/index.h"
#include "base/formats/record.h"

#include <stdbool.h>
#include <stddef.h>

enum { RS_WORLD_LIMIT = 1 << 24 };

struct rs_view {
    const struct rs_record_header *header;
    uint32_t block_count; /* ids run from 1 to this */
    char problem[128];    /* why rs_view_open failed */

    struct rs_view_entry *entries;
    struct rs_index sums; /* copies of the rows that call rows add to */
    uint32_t first[RS_BLOCK_KINDS];
};

/* `data` is 8-aligned, outlives the view and does not change: read a live record, do not map it.
 * False, with nothing to close, if it is no sound record of this version. */
bool rs_view_open(struct rs_view *view, const void *data, size_t length);
void rs_view_close(struct rs_view *view);

/* The block with this id, if it is of this kind and has `size` bytes filled; else NULL. */
const void *rs_view_block(const struct rs_view *view, uint32_t id, unsigned kind, size_t size);
#define RS_VIEW_GET(view, id, kind, type) \
    ((const type *)rs_view_block(view, id, kind, sizeof(type)))

/* The next such block after `previous` (NULL for the first), in order of id; NULL at the end. */
const void *rs_view_next(const struct rs_view *view, const void *previous, unsigned kind,
                         size_t size);

/* RS_VIEW_EACH(view, RS_BLOCK_PAIR, struct rs_pair_row, pair) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them */
#define RS_VIEW_EACH(view, kind, type, name) \
    for (const type *name = rs_view_next(view, NULL, kind, sizeof(type)); name; \
         name = rs_view_next(view, name, kind, sizeof(type)))
/* NOLINTEND(bugprone-macro-parentheses) */

/* How many items of its flexible array a block has filled. */
#define RS_BLOCK_ITEMS(row, array) \
    (((row)->block.filled - (size_t)((const char *)(row)->array - (const char *)(row))) / \
     sizeof *(row)->array)

/* `text`, which points into the block, if it ends within the filled part; else NULL. */
const char *rs_block_text(const struct rs_block *block, const char *text);

/* The string that follows `first` in the block, or "" if there is none. */
const char *rs_block_second_text(const struct rs_block *block, const char *first);

/* Whether its frames after the first are a script's lines. */
bool rs_site_is_scripts(const struct rs_view *view, const struct rs_site_block *site);

/* A fact's last value, or NULL. */
const char *rs_view_fact(const struct rs_view *view, const char *key);

#endif
