#include "output/stages/analysis/messages.h"

#include <math.h>
#include <string.h>

/* If every message was late, the best time seen is itself a wait. No transfer is believed to take
 * longer than these allow: [0] within a node, [1] between nodes. */
static const double worst_latency[2] = {20e-6, 200e-6};
static const double worst_bandwidth[2] = {1e9, 100e6};

/* A call that seems quicker than this found its message already moved. */
static const double best_bandwidth = 100e9;

/* Caches and contention make ordinary transfers up to this many times slower than the best. */
static const double ordinary_spread = 2;

/* Within a node, a blocking send this large does not return until the receiver has most of it. */
static const double unbuffered_bytes = 256e3;

struct pace {
    int32_t place; /* in best_pace */
    double pace;
};

static const struct rs_field fields[] = {RS_FIELD(struct pace, place, KEY),
                                         RS_FIELD(struct pace, pace, LEAST)};

void rs_messages_begin(struct rs_messages *messages, struct rs_job *job)
{
    messages->paces = RS_JOB_TOTALS(job, struct pace, fields, RS_FOR_SHARED);
}

static double *pace_at(struct rs_messages *messages, int32_t place)
{
    int32_t row = place / RS_SIZE_BUCKETS;
    return &messages->best_pace[row / 2][row % 2][place % RS_SIZE_BUCKETS];
}

void rs_messages_share(struct rs_messages *messages)
{
    for (int32_t place = 0; place < RS_MESSAGE_STYLES * 2 * RS_SIZE_BUCKETS; place++) {
        double pace = *pace_at(messages, place);
        rs_totals_add(messages->paces, 0, &(struct pace){place, pace > 0 ? pace : NAN});
    }
}

void rs_messages_take_shared(struct rs_messages *messages)
{
    RS_EACH (messages->paces, struct pace, best)
        *pace_at(messages, best->place) = fmax(0, best->pace);
}

enum rs_message_style rs_message_style(const struct rs_call *call)
{
    if (call->category == RS_CATEGORY_WAIT)
        return RS_MESSAGE_WAIT;
    if (call->category == RS_CATEGORY_SEND)
        return RS_MESSAGE_SEND;
    if (call->bytes_sent)
        return RS_MESSAGE_EXCHANGE;
    return strcasestr(rs_string(call->function), "probe") ? RS_MESSAGE_PROBE : RS_MESSAGE_RECEIVE;
}

static void improve(double *best, double pace)
{
    if (pace > 0 && (*best == 0 || pace < *best))
        *best = pace;
}

static double moved_bytes(struct rs_endpoint endpoint, const struct rs_kept_sample *sample)
{
    return endpoint.style == RS_MESSAGE_PROBE ? 0 : sample->bytes;
}

static int size_bucket(double bytes)
{
    int bits;
    frexp(bytes, &bits);
    return bits < RS_SIZE_BUCKETS ? bits : RS_SIZE_BUCKETS - 1;
}

static bool between_nodes(const struct rs_job *job, struct rs_endpoint endpoint,
                          const struct rs_rank_brief *peer)
{
    return !peer || peer->host != job->ranks[endpoint.position].host;
}

void rs_messages_add(struct rs_messages *messages, const struct rs_job *job,
                     struct rs_endpoint endpoint, const struct rs_kept_sample *sample)
{
    double bytes = moved_bytes(endpoint, sample);
    if (sample->seconds <= bytes / best_bandwidth)
        return;
    bool remote = between_nodes(job, endpoint, rs_job_rank(job, sample->peer));
    improve(&messages->best_pace[endpoint.style][remote][size_bucket(bytes)],
            sample->seconds / rs_transfer_weight(bytes));
}

static double best_time(const struct rs_messages *messages, enum rs_message_style style,
                        bool remote, double bytes)
{
    int size = size_bucket(bytes);
    double pace = messages->best_pace[style][remote][size];
    /* Where one side is always late, it is that side whose calls hold only the transfer. */
    if (style == RS_MESSAGE_SEND)
        improve(&pace, messages->best_pace[RS_MESSAGE_RECEIVE][remote][size]);
    else if (!remote && bytes >= unbuffered_bytes)
        improve(&pace, messages->best_pace[RS_MESSAGE_SEND][remote][size]);
    double limit = worst_latency[remote] + bytes / worst_bandwidth[remote];
    return pace > 0 ? fmin(limit, pace * rs_transfer_weight(bytes)) : limit;
}

struct rs_wait_verdict rs_messages_judge(const struct rs_messages *messages,
                                         const struct rs_job *job, struct rs_endpoint endpoint,
                                         const struct rs_kept_sample *sample)
{
    const struct rs_rank_brief *peer = rs_job_rank(job, sample->peer);
    double best = best_time(messages, endpoint.style, between_nodes(job, endpoint, peer),
                            moved_bytes(endpoint, sample));
    return (struct rs_wait_verdict){
        .basis = RS_BASIS_WHOLE,
        .transfer = sample->seconds > ordinary_spread * best ? best : sample->seconds,
        .late = {.rank = sample->peer},
        .busiest = sample->peer,
    };
}
