#include "output/stages/analysis/messages.h"

#include <math.h>
#include <string.h>

/* If every message was late, the best time seen is itself a wait. So rs_slowest_transfer bounds it,
 * and a latency above these is suspect: [0] within a node, [1] between nodes. */
static const double usual_latency[2] = {5e-6, 50e-6};

/* A call that seems quicker than this found its message already moved. */
static const double best_bandwidth = 100e9;

/* Caches and contention make ordinary transfers up to this many times slower than the best. */
static const double ordinary_spread = 2;

/* Within a node, a blocking send this large does not return until the receiver has most of it. */
static const double unbuffered_bytes = 256e3;

/* One-sided calls that complete less than this often have nothing to do, so they set no pace. */
static const double least_window_bytes = 4096;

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
    if (call->category == RS_CATEGORY_POLL)
        return RS_MESSAGE_POLLS;
    if (call->category == RS_CATEGORY_ONE_SIDED)
        return RS_MESSAGE_WINDOW;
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

static enum rs_message_style style_of(struct rs_endpoint endpoint,
                                      const struct rs_kept_sample *sample)
{
    bool only_sends = endpoint.style == RS_MESSAGE_WAIT && sample->awaits == RS_AWAITS_RECEIVER;
    return only_sends ? RS_MESSAGE_WAIT_FOR_SENDS : endpoint.style;
}

static bool has_other_end(const struct rs_kept_sample *sample)
{
    return sample->awaits != RS_AWAITS_NOBODY && sample->awaits != RS_AWAITS_UNKNOWN;
}

/* A call that names no rank is taken to stay on its node if the whole job does. */
static bool is_remote(const struct rs_job *job, struct rs_endpoint endpoint,
                      const struct rs_kept_sample *sample)
{
    if (sample->peer == RS_PEER_NONE && job->rank_count == (size_t)job->world_size)
        return job->ranks[0].host != job->ranks[job->rank_count - 1].host;
    return rs_between_nodes(job, endpoint.position, sample->peer);
}

void rs_messages_add(struct rs_messages *messages, const struct rs_job *job,
                     struct rs_endpoint endpoint, const struct rs_kept_sample *sample)
{
    double bytes = moved_bytes(endpoint, sample);
    if (!has_other_end(sample) || sample->seconds <= bytes / best_bandwidth ||
        (endpoint.style == RS_MESSAGE_WINDOW && bytes < least_window_bytes))
        return;
    bool remote = is_remote(job, endpoint, sample);
    improve(&messages->best_pace[style_of(endpoint, sample)][remote][size_bucket(bytes)],
            sample->seconds / rs_transfer_weight(bytes));
}

static double best_time(const struct rs_messages *messages, enum rs_message_style style,
                        bool remote, double bytes)
{
    int size = size_bucket(bytes);
    double pace = messages->best_pace[style][remote][size];
    /* Where one side is always late, it is that side whose calls hold only the transfer. */
    if (style == RS_MESSAGE_SEND || style == RS_MESSAGE_WAIT_FOR_SENDS)
        improve(&pace, messages->best_pace[RS_MESSAGE_RECEIVE][remote][size]);
    else if (!remote && bytes >= unbuffered_bytes)
        improve(&pace, messages->best_pace[RS_MESSAGE_SEND][remote][size]);
    double limit = rs_slowest_transfer(remote, bytes);
    return pace > 0 ? fmin(limit, pace * rs_transfer_weight(bytes)) : limit;
}

struct rs_wait_verdict rs_messages_judge(const struct rs_messages *messages,
                                         const struct rs_job *job, struct rs_endpoint endpoint,
                                         const struct rs_kept_sample *sample)
{
    struct rs_wait_verdict verdict = {.basis = RS_BASIS_WHOLE,
                                      .transfer = sample->seconds,
                                      .late = {.rank = RS_NOBODY},
                                      .rival = RS_NOBODY,
                                      .busiest = RS_NOBODY};
    if (sample->awaits == RS_AWAITS_UNKNOWN)
        verdict.missed = fmax(0, sample->seconds - rs_slowest_transfer(false, 0));
    if (!has_other_end(sample))
        return verdict;

    bool remote = is_remote(job, endpoint, sample);
    double bytes = moved_bytes(endpoint, sample), slowest = rs_slowest_transfer(remote, bytes);
    double best = best_time(messages, style_of(endpoint, sample), remote, bytes);
    if (sample->seconds > ordinary_spread * best)
        verdict.transfer = best;
    verdict.doubtful = fmax(0, fmin(sample->seconds, slowest) - verdict.transfer);
    double usual = slowest - rs_slowest_transfer(remote, 0) + usual_latency[remote];
    verdict.missed = fmax(0, verdict.transfer - usual);
    if (!sample->among_others)
        verdict.late.rank = verdict.busiest = sample->peer;
    if (sample->awaits == RS_AWAITS_EITHER)
        verdict.rival = sample->receiver;
    return verdict;
}
