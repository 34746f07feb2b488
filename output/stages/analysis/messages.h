/* Compares each sampled receive, send or one-sided call with the best time seen for its size and
 * locality. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_MESSAGES_H
#define RS_OUTPUT_STAGES_ANALYSIS_MESSAGES_H

#include "output/stages/analysis/wait_sample.h"
#include "output/stages/stage.h"

/* Calls whose times can be compared. */
enum rs_message_style {
    RS_MESSAGE_RECEIVE,
    RS_MESSAGE_EXCHANGE, /* also sends */
    RS_MESSAGE_WAIT,
    RS_MESSAGE_PROBE,
    RS_MESSAGE_SEND,
    RS_MESSAGE_WAIT_FOR_SENDS,
    RS_MESSAGE_POLLS, /* a whole loop of them */
    RS_MESSAGE_WINDOW,
    RS_MESSAGE_STYLES,
};

/* Paces are seconds for each unit of rs_transfer_weight; 0 is "none seen". */
struct rs_messages {
    double best_pace[RS_MESSAGE_STYLES][2][RS_SIZE_BUCKETS]; /* [style][between nodes][size] */
    struct rs_totals *paces; /* the same, on their way between nodes */
};

/* Where a sample was taken. */
struct rs_endpoint {
    uint32_t position; /* in job->ranks */
    enum rs_message_style style;
};

enum rs_message_style rs_message_style(const struct rs_call *call);

void rs_messages_begin(struct rs_messages *messages, struct rs_job *job);

/* Learns from a sample, once all of the node's ranks have come. */
void rs_messages_add(struct rs_messages *messages, const struct rs_job *job,
                     struct rs_endpoint endpoint, const struct rs_kept_sample *sample);

/* In `node`, after the last sample; and in `shared`. */
void rs_messages_share(struct rs_messages *messages);
void rs_messages_take_shared(struct rs_messages *messages);

/* After that. */
struct rs_wait_verdict rs_messages_judge(const struct rs_messages *messages,
                                         const struct rs_job *job, struct rs_endpoint endpoint,
                                         const struct rs_kept_sample *sample);

#endif
