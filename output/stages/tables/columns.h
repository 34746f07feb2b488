/* Columns and figures that several of these tables have. */
#ifndef RS_OUTPUT_STAGES_TABLES_COLUMNS_H
#define RS_OUTPUT_STAGES_TABLES_COLUMNS_H

#include "base/command/print.h"
#include "output/read/rank.h"
#include "output/reduce/table.h"

#define RS_RANK_COLUMN(row) RS_COLUMN(row, rank, "", "rank in the world")
#define RS_THREAD_COLUMN(row) RS_COLUMN(row, thread, "", "thread of the rank; 0 is the main thread")
#define RS_BYTES_COLUMNS(row) \
    RS_COLUMN(row, bytes_sent, "B", "bytes sent, put or written"), \
        RS_COLUMN(row, bytes_recv, "B", "bytes received, got or read")
#define RS_QUALITY_COLUMN(row) RS_TEXT_COLUMN(row, quality, "exact, or what is not")

/* A figure for the summary, marked if its quality has any of `doubts`. notes.c has the legend. */
static inline struct rs_figure rs_marked(struct rs_figure figure, unsigned quality, unsigned doubts)
{
    struct rs_figure marked = figure;
    quality &= doubts;
    if (quality)
        snprintf(marked.text, sizeof marked.text, "%c%.22s",
                 quality & (RS_QUALITY_THROTTLED | RS_QUALITY_TOO_LOW | RS_QUALITY_LAUNCH) ? '>'
                                                                                           : '~',
                 figure.text);
    return marked;
}

static inline struct rs_figure rs_show_rank(int32_t rank)
{
    struct rs_figure figure;
    snprintf(figure.text, sizeof figure.text, "%d", rank);
    return figure;
}

/* A section's heading, which tells if rows are left out. */
struct rs_title {
    char text[64];
};
static inline struct rs_title rs_title(const char *name, size_t shown, size_t available)
{
    struct rs_title title;
    if (shown < available)
        snprintf(title.text, sizeof title.text, "%s (%zu of %zu)", name, shown, available);
    else
        snprintf(title.text, sizeof title.text, "%s", name);
    return title;
}

enum {
    RS_DOUBTFUL_COUNT = RS_QUALITY_THROTTLED | RS_QUALITY_TOO_LOW,
    RS_DOUBTFUL_TIME = RS_DOUBTFUL_COUNT | RS_QUALITY_TIME_SAMPLED,
    RS_DOUBTFUL_BYTES = RS_QUALITY_TOO_LOW | RS_QUALITY_BYTES_ESTIMATED,
};

#endif
