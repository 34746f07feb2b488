#include "output/stages/analysis/collectives.h"

#include <math.h>

enum {
    CALL_LIMIT = 1 << 19,         /* further calls are not followed, which bounds memory */
    USUAL_ROWS = 16,              /* of collectives, on a rank */
    COMPARISONS_A_SITE = 1 << 20, /* over all ranks, which bounds the time that they take */
    FEWEST_SAMPLES = 2,
};

struct member {
    struct rs_culprit culprit;
    float seconds;
};

struct call {
    uint64_t key;
    int32_t members, seen;
    struct member quickest, root, longest_away;
    float quickest_bytes;
    float time_away; /* longest_away's, outside MPI since its previous collective */
    float busyness;  /* the busiest member's time outside MPI, less its time at this call's site */
    int32_t busiest;
    bool has_root;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot have them */
#define CULPRIT_FIELDS(who) \
    RS_FIELD(struct call, who.culprit.rank, ALONG), \
        RS_TEXT_FIELD(struct call, who.culprit.region, ALONG), \
        RS_TEXT_FIELD(struct call, who.culprit.site, ALONG)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct rs_field fields[] = {
    RS_FIELD(struct call, key, KEY),
    RS_FIELD(struct call, members, MOST),
    RS_FIELD(struct call, seen, SUM),
    RS_FIELD(struct call, quickest.seconds, LEAST),
    CULPRIT_FIELDS(quickest),
    RS_FIELD(struct call, quickest_bytes, ALONG),
    RS_FIELD(struct call, has_root, MOST),
    CULPRIT_FIELDS(root),
    RS_FIELD(struct call, root.seconds, ALONG),
    RS_FIELD(struct call, time_away, MOST),
    CULPRIT_FIELDS(longest_away),
    RS_FIELD(struct call, longest_away.seconds, ALONG),
    RS_FIELD(struct call, busyness, MOST),
    RS_FIELD(struct call, busiest, ALONG),
};

struct rs_totals *rs_collectives_begin(struct rs_job *job)
{
    struct rs_totals *collectives = RS_JOB_TOTALS(job, struct call, fields, RS_FOR_SHARED);
    collectives->limit = CALL_LIMIT;
    return collectives;
}

double rs_collectives_allowance(int32_t members, int32_t world_size)
{
    double communicators = (double)world_size / members;
    return fmax(FEWEST_SAMPLES, fmin((double)CALL_LIMIT / USUAL_ROWS / communicators,
                                     (double)COMPARISONS_A_SITE / world_size));
}

float rs_time_away(const struct rs_rank *rank, const struct rs_wait_sample *sample)
{
    return (float)rs_rank_seconds(rank, (uint64_t)sample->outside_kiloticks << 10);
}

void rs_collectives_add(struct rs_totals *collectives, const struct rs_rank *rank,
                        const struct rs_call *row, const struct rs_wait_sample *sample)
{
    struct member member = {{rank->rank, rs_rank_path(rank, sample->came_from), row->place.site},
                            (float)rs_rank_seconds(rank, sample->ticks)};
    struct call call = {
        .key = sample->key,
        .members = sample->members,
        .seen = 1,
        .quickest = member,
        .root = member,
        .longest_away = member,
        .quickest_bytes = (float)sample->bytes,
        .time_away = rs_time_away(rank, sample),
        .busyness = (float)(rank->work_time - row->time),
        .busiest = rank->rank,
        .has_root = sample->peer == rank->rank,
    };
    rs_totals_add(collectives, rank->rank, &call);
}

static bool hardly_waited(const struct call *call, const struct member *member, double longer)
{
    return member->seconds - call->quickest.seconds < (longer - call->quickest.seconds) / 4;
}

/* Members that only send can leave at once however early they came, so the quickest need not be the
 * last. Among those that hardly waited, a root is the one that the others need; failing that, the
 * one that was away for longest. */
static struct rs_culprit late_member(const struct call *call, double own_seconds)
{
    if (call->has_root && hardly_waited(call, &call->root, own_seconds))
        return call->root.culprit;
    if (call->time_away > 0 && hardly_waited(call, &call->longest_away, own_seconds))
        return call->longest_away.culprit;
    return call->quickest.culprit;
}

/* The members that read and write for the others take longer without waiting for anybody. So a call
 * has waited only for as long as another member was away for longer. */
static void judge_file_call(const struct call *call, const struct rs_kept_sample *sample,
                            struct rs_wait_verdict *verdict)
{
    double excess = sample->seconds - call->quickest.seconds;
    double wait = fmin(excess, call->time_away - sample->time_away);
    verdict->transfer = sample->seconds - wait;
    verdict->missed = excess - wait;
    verdict->late = call->longest_away.culprit;
}

static void judge_exchange(const struct call *call, const struct rs_kept_sample *sample,
                           bool remote, struct rs_wait_verdict *verdict)
{
    /* A member that moves more than the quickest, as a gather's root does, needs longer. */
    double scale = rs_transfer_weight(sample->bytes) / rs_transfer_weight(call->quickest_bytes);
    double slowest = call->quickest.seconds + rs_slowest_transfer(remote, sample->bytes);
    double most = fmin(sample->seconds, slowest);
    verdict->transfer = fmin(most, call->quickest.seconds * fmax(1, scale));
    verdict->doubtful = sample->is_even ? 0 : most - verdict->transfer;
    verdict->late = late_member(call, sample->seconds);
}

struct rs_wait_verdict rs_collectives_judge(const struct rs_totals *collectives,
                                            const struct rs_job *job, uint32_t position,
                                            const struct rs_kept_sample *sample)
{
    const struct call *call = rs_totals_find(collectives, &sample->key);
    if (!call || (call->seen < 2 && call->members > 1))
        return (struct rs_wait_verdict){.basis = RS_BASIS_NONE};
    struct rs_wait_verdict verdict = {
        .basis = call->seen < call->members ? RS_BASIS_PARTIAL : RS_BASIS_WHOLE,
        .rival = RS_NOBODY,
        .busiest = call->busiest,
    };
    if (sample->awaits == RS_AWAITS_FILE) {
        judge_file_call(call, sample, &verdict);
    } else {
        /* Where the ranks are takes a search, and matters only if their transfers can differ. */
        bool may_differ = !sample->is_even || sample->bytes > call->quickest_bytes;
        bool remote = may_differ && rs_between_nodes(job, position, call->quickest.culprit.rank);
        judge_exchange(call, sample, remote, &verdict);
    }
    if (sample->among_others)
        verdict.late = (struct rs_culprit){.rank = verdict.busiest = RS_NOBODY};
    return verdict;
}
