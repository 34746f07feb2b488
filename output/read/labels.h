/* The text of qualities, functions' meanings and region paths. */
#ifndef RS_OUTPUT_READ_LABELS_H
#define RS_OUTPUT_READ_LABELS_H

#include "base/formats/activity.h"
#include "output/read/strings.h"

/* What is not exact about a row. */
enum rs_quality {
    RS_QUALITY_TIME_SAMPLED = 1,
    RS_QUALITY_BYTES_ESTIMATED = 2,
    RS_QUALITY_FOLDED = 4,
    RS_QUALITY_THROTTLED = 8,
    RS_QUALITY_DROPPED = 16,
    RS_QUALITY_OPEN = 32,        /* a region that the end of an unfinished record closed */
    RS_QUALITY_BY_NODE = 64,     /* a pair that stands for the ranks of a node */
    RS_QUALITY_OVERLAPPED = 128, /* a region, or its parent, that other tasks ran in */
    RS_QUALITY_UNSEEN = 256,
    RS_QUALITY_SAMPLED = 512, /* this and the next four are of sampled stacks */
    RS_QUALITY_FEW_SAMPLES = 1024,
    RS_QUALITY_CUT = 2048,
    RS_QUALITY_GUESSED = 4096,
    RS_QUALITY_THINNED = 8192,
    RS_QUALITY_ESTIMATED = 16384, /* an activity that the kernel's figures tell from others */
    RS_QUALITY_LAUNCH = 32768,    /* a region that only starts a kernel on a GPU */
    RS_QUALITY_LIMIT = 65536,
    RS_QUALITY_TOO_LOW = RS_QUALITY_DROPPED | RS_QUALITY_UNSEEN, /* of a rank, and so of its rows */
};

/* "exact", or the flags' names joined by commas. */
rs_text rs_quality_text(unsigned quality);

rs_text rs_activity_text(enum rs_activity activity);
rs_text rs_category_text(enum rs_category category);

/* The names of the flags of enum rs_trait, joined by commas. */
rs_text rs_traits_text(unsigned traits);

/* The path of the region `name` inside the one at `parent`, which is empty at the top. */
rs_text rs_join_path(rs_text parent, rs_text name);

/* What rs_join_path would give, if it has been asked before; else 0. */
rs_text rs_find_path(rs_text parent, rs_text name);

/* An amount of distinct paths. */
struct rs_paths {
    size_t count, bytes;
};

/* All that rs_join_path has made. */
struct rs_paths rs_paths_made(void);

void rs_labels_forget_all(void);

#endif
