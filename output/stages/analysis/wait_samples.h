/* Holds the call rows that may have waited, with their samples, in a temporary file until all ranks
 * are known. Large jobs keep fewer samples a row, which bounds the file. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLES_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLES_H

#include "output/stages/analysis/collectives.h"
#include "output/stages/analysis/messages.h"

/* Its figures are of the calls that could have been sampled. */
struct rs_sampled_row {
    struct rs_endpoint endpoint;
    int32_t thread;
    rs_text region, function, site;
    uint32_t sample_count; /* 0 if it may have waited but has no samples */
    bool leading;          /* the rank's leading_thread */
    bool is_file_call;
    bool has_irregular_transfers; /* most of its time is a device's, or of unknown requests */
    float work;                   /* its rank's */
    float unjudged; /* seconds beyond `seconds` that may be waiting: those between polls, say */
    enum rs_wait_kind kind; /* of most of its time */
    double calls, bytes, seconds;
    double row_seconds; /* of all its calls */
};

struct rs_wait_samples {
    struct rs_spill *spill;
    struct rs_kept_sample *kept; /* of the row that was read last */
    size_t capacity;
};

/* Stores the latest rank's rows, but for a listener's, and shows its collectives to `collectives`.
 */
void rs_wait_samples_add(struct rs_wait_samples *samples, struct rs_totals *collectives,
                         const struct rs_job *job, const struct rs_rank *rank);

/* After a seek to the start, gives the rows in order. False at the end. */
bool rs_wait_samples_read(struct rs_wait_samples *samples, struct rs_sampled_row *row);

#endif
