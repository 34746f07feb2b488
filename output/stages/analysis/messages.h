/* Compares each sampled receive or send with the best time seen for its size and locality. A zeroed
 * struct rs_messages has seen none. */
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
    RS_MESSAGE_STYLES,
};

/* Paces are seconds for each unit of rs_transfer_weight; 0 is "none seen". */
struct rs_messages {
    double best_pace[RS_MESSAGE_STYLES][2][RS_SIZE_BUCKETS]; /* [style][between nodes][size] */
};

/* Where a sample was taken. */
struct rs_endpoint {
    uint32_t position; /* in job->ranks */
    enum rs_message_style style;
};

enum rs_message_style rs_message_style(const struct rs_call *call);

/* Learns from a sample, once every rank's host is known. */
void rs_messages_add(struct rs_messages *messages, const struct rs_job *job,
                     struct rs_endpoint endpoint, const struct rs_kept_sample *sample);

/* Once all samples are added. */
struct rs_verdict rs_messages_judge(const struct rs_messages *messages, const struct rs_job *job,
                                    struct rs_endpoint endpoint,
                                    const struct rs_kept_sample *sample);

#endif
