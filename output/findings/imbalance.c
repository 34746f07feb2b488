/* straggler, load_imbalance and serial_phase: the same ranks have more work, all through the run.
 */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/cpu_waits.h"
#include "output/findings/late_hosts.h"
#include "output/findings/late_place.h"
#include "output/stages/roles/roles.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.05;
/* Seconds. A shorter loss needs twice the share, as it may be noise. */
static const double steady_loss = 1;
/* For a second or two, one core can be this much slower than another at the very same work. */
static const double passing_slowness = 1.5;

/* All that is known of one set of late ranks. */
struct lateness {
    struct rs_job *job;
    const struct rs_laggards *set;
    struct rs_late_place place;
    struct rs_extra_time extra;
    const char *limit; /* why it costs less than its ranks' extra time suggests; or "" */
    const char *ranks, *others;
};

#define FORMAT(...) rs_string(rs_intern_format(__VA_ARGS__))

static double work_of(const struct rs_job *job, size_t position)
{
    return ((const double *)rs_work(job)->seconds->items)[position];
}

static bool is_peer(const struct lateness *late, size_t position)
{
    const uint8_t *role_of = rs_roles(late->job)->of;
    return role_of[position] == role_of[late->set->slowest];
}

/* The host whose ranks of that role are the members, alone among several; or 0. */
static rs_text whole_node(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    const struct rs_rank_brief *ranks = late->job->ranks;
    rs_text host = ranks[set->slowest].host;
    size_t on_host = 0;
    for (size_t i = 0; i < late->job->rank_count; i++) {
        if (set->members[i] && ranks[i].host != host)
            return 0;
        on_host += ranks[i].host == host && is_peer(late, i);
    }
    return set->count > 1 && on_host < set->peers && 4 * set->count >= 3 * on_host ? host : 0;
}

static bool few_are_idle(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    for (size_t i = 0; i < late->job->rank_count; i++) {
        if (is_peer(late, i) && !set->members[i] && work_of(late->job, i) > set->most / 20)
            return false;
    }
    return 2 * set->count > set->peers;
}

/* Between two calls, serial code can hide beside parallel code. The samples tell them apart. */
static bool is_serial(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    return set->serial || (set->count == 1 && late->extra.is_exclusive && !late->place.region &&
                           late->job->ranks[set->slowest].rank == 0 &&
                           set->others_work > late->job->wall_time / 10);
}

static const char *describe_code(const struct lateness *late, const char *subject)
{
    const struct rs_extra_time *extra = &late->extra;
    return FORMAT("%s%s%s",
                  extra->places ? FORMAT(" %s is %s.", subject, rs_string(extra->places)) : "",
                  extra->reason ? " " : "", rs_string(extra->reason));
}

/* With functions to name, a bare address or one stretch among several is not worth giving. Nor is
 * a stretch that the others mostly have too, and end in another call. */
static bool gives_place(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    if (!late->place.region && set->extra < (set->most - set->others) / 2)
        return false;
    return !late->extra.function || late->place.region ||
           (late->place.is_precise && !late->extra.is_script && set->tasks == 1);
}

static const char *describe_excess(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    int32_t rank = late->job->ranks[set->slowest].rank;
    double work = work_of(late->job, set->slowest), rest = set->extra - (set->most - set->others);
    const char *excess;
    if (gives_place(late))
        excess = FORMAT("Rank %d spends %s %s, against %s on %s%s.", rank,
                        rs_show_seconds(set->most).text, late->place.words,
                        rs_show_seconds(set->others).text, late->others,
                        rest > set->extra / 20 ? FORMAT(", and %s more than they do elsewhere",
                                                        rs_show_seconds(rest).text)
                                               : "");
    else if (fabs(work - set->others_work - set->extra) < set->extra / 20)
        excess = FORMAT("Rank %d works for %s, against %s on %s.", rank, rs_show_seconds(work).text,
                        rs_show_seconds(set->others_work).text, late->others);
    else
        excess = FORMAT("Rank %d works for %s while %s wait.", rank,
                        rs_show_seconds(set->extra).text, late->others);
    bool is_hidden = gives_place(late) && rest < -set->extra / 10;
    /* Unlike work, sleep need not be done anywhere. */
    const char *limit = late->limit;
    if (late->extra.cause == RS_CAUSE_BLOCKED && !*limit)
        limit = FORMAT(", and doing without that sleep up to %s", rs_show_seconds(set->extra).text);
    return FORMAT("%s%s %sEven shares would save %s%s.", excess,
                  describe_code(late, "Its extra time"),
                  is_hidden ? "They make up for some of that elsewhere. " : "",
                  rs_show_seconds(set->cost).text, limit);
}

/* Computing must be done somewhere, so it can only be spread. File calls can go on meanwhile. */
static void word_serial(const struct lateness *late, struct rs_finding *finding)
{
    const struct rs_laggards *set = late->set;
    bool is_removable = late->extra.cause == RS_CAUSE_IO && !*late->limit;
    const char *place = "";
    if (gives_place(late) && set->serial)
        place =
            FORMAT("%s %s", set->extra > 1.05 * set->most ? ", foremost" : "", late->place.words);
    struct rs_figure spread = rs_show_seconds(set->cost), whole = rs_show_seconds(set->extra);
    const char *saving =
        is_removable ? FORMAT("Doing it meanwhile, or not at all, would save those %s.", whole.text)
        : *late->limit
            ? FORMAT("Spreading it over the ranks would save %s%s.", spread.text, late->limit)
            : FORMAT("Spreading it over the ranks would save %s; only dropping it would save all.",
                     spread.text);
    finding->kind = "serial_phase";
    finding->seconds = is_removable ? set->extra : set->cost;
    finding->evidence = rs_intern_format(
        "A serial phase: while %s wait, %s works alone for %s%s.%s %s", late->others, late->ranks,
        whole.text, place, describe_code(late, "That time"), saving);
    finding->advice = rs_intern(
        late->extra.cause == RS_CAUSE_IO
            ? "Try letting the others go on meanwhile, using the files less often, or sharing the "
              "calls among the ranks with MPI-IO."
            : "Try sharing that work among the ranks, doing it less often, or letting the others "
              "go "
              "on meanwhile.");
}

static const char *advice_for(const struct rs_extra_time *extra, const char *for_more_work,
                              const char *otherwise)
{
    static const char *const advice[RS_CAUSES] = {
        [RS_CAUSE_SLOW_CORE] = "Try other cores or nodes, and see whether the lateness stays with "
                               "the hardware. If it follows the ranks, look at their data.",
        [RS_CAUSE_CPU_WAIT] = "Try finding what else runs on those cores, and binding each rank to "
                              "cores of its own.",
        [RS_CAUSE_IO] = "Try sharing the file calls more evenly, or making fewer and larger ones.",
        [RS_CAUSE_BLOCKED] = "Try finding what it sleeps for, such as a lock, a device or a timer, "
                             "or moving some of that to other ranks.",
    };
    enum rs_cause cause = extra->cause;
    if (extra->is_guess)
        return "Try checking that the ranks have equal parts of the problem. If they have, see "
               "whether the lateness stays with the hardware on other cores or nodes.";
    return advice[cause] ? advice[cause] : cause == RS_CAUSE_MORE_WORK ? for_more_work : otherwise;
}

static void word_uneven(const struct lateness *late, struct rs_finding *finding)
{
    static const char divide[] = "Try dividing that work by what it costs rather than by count, or "
                                 "dealing it out in smaller pieces.";
    const struct rs_laggards *set = late->set;
    enum rs_cause cause = late->extra.cause;
    rs_text node = set->others_alike && cause != RS_CAUSE_MORE_WORK ? whole_node(late) : 0;
    const char *title, *advice;
    if (few_are_idle(late)) {
        finding->kind = "load_imbalance";
        title = FORMAT("Idle ranks: only %s have work to speak of.", late->ranks);
        advice = "Try giving the others a share of it. If they only hand out tasks, that is the "
                 "price of the design, and it falls as workers are added.";
    } else if (node) {
        finding->kind = "straggler";
        title =
            FORMAT("A slow node: %s (%s) keeps the others waiting.", rs_string(node), late->ranks);
        advice = "Try running without that node (sbatch --exclude). If the same ranks are slow on "
                 "another, they have more work than the rest.";
    } else if (set->count == 1 && set->others_alike) {
        finding->kind = "straggler";
        title = "A straggler keeps the others waiting.";
        advice = advice_for(
            &late->extra,
            "Try moving some of that work to other ranks: divide it by what it costs.",
            (set->tasks > 2 || !set->task) && !late->extra.function
                ? "Try checking whether its core is shared or slow, since it lags in many places. "
                  "If not, give it a smaller part of the problem."
                : "Try moving some of that work to other ranks. If it has no more than they have, "
                  "check whether its core is shared or slow.");
    } else {
        finding->kind = "load_imbalance";
        title = FORMAT("Load imbalance: the others wait for %s.", late->ranks);
        advice = advice_for(&late->extra, divide, divide);
    }
    finding->evidence = rs_intern_format("%s %s", title, describe_excess(late));
    finding->advice = rs_intern(advice);
}

static bool may_be_chance(const struct lateness *late)
{
    const struct rs_laggards *set = late->set;
    enum rs_cause cause = late->extra.cause;
    return set->cost < steady_loss && set->most < passing_slowness * set->others &&
           (cause == RS_CAUSE_UNKNOWN || cause == RS_CAUSE_SLOW_CORE);
}

static void report(struct rs_job *job, const struct rs_laggards *set, const char *limit,
                   struct rs_table *hosts)
{
    const struct rs_roles *roles = rs_roles(job);
    struct lateness late = {job,
                            set,
                            rs_late_place_of(job, set),
                            rs_extra_time_of(job, set),
                            limit,
                            .others = "the others"};
    if (may_be_chance(&late))
        return;
    if (roles->count > 1)
        late.others =
            FORMAT("the other ranks of %s", rs_string(roles->items[roles->of[set->slowest]].name));
    struct rs_finding finding = {.seconds = set->cost,
                                 .region = late.place.region,
                                 .site = gives_place(&late) ? late.place.site : late.extra.line,
                                 .function = late.extra.function};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (set->members[i])
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    late.ranks = rs_finding_name_ranks(&finding.ranks);
    (is_serial(&late) ? word_serial : word_uneven)(&late, &finding);
    rs_late_hosts_add(hosts, job, set, &finding, late.extra.cause);
    rs_finding_add(job, &finding);
}

/* By position: how far the work that earlier rules have explained is above its role's mean. */
static double *explained_lateness(const struct rs_job *job)
{
    const struct rs_roles *roles = rs_roles(job);
    const double *explained = rs_explained_work(job);
    double sums[RS_ROLE_LIMIT] = {0}, ranks[RS_ROLE_LIMIT] = {0};
    for (size_t i = 0; i < job->rank_count; i++) {
        sums[roles->of[i]] += explained[i];
        ranks[roles->of[i]]++;
    }
    double *lateness = rs_allocate(job->rank_count, sizeof *lateness);
    for (size_t i = 0; i < job->rank_count; i++)
        lateness[i] = fmax(0, explained[i] - sums[roles->of[i]] / ranks[roles->of[i]]);
    return lateness;
}

/* The run cannot be shorter than another role's work. */
static double room_to_gain(const struct rs_job *job, const struct rs_laggards *set)
{
    const struct rs_roles *roles = rs_roles(job);
    size_t own = roles->of[set->slowest];
    double room = INFINITY;
    for (size_t i = 0; i < roles->count; i++)
        room = i == own ? room : fmin(room, roles->items[own].most_work - roles->items[i].work);
    return fmax(0, room);
}

static void judge_set(struct rs_job *job, struct rs_laggards *set, double *explained,
                      struct rs_table *hosts)
{
    double known = fmin(set->cost, explained[set->slowest]), room = room_to_gain(job, set);
    for (size_t i = 0; i < job->rank_count; i++)
        explained[i] = set->members[i] ? fmax(0, explained[i] - known) : explained[i];
    bool is_new = known < set->cost / 2;
    const char *limit = room < set->cost - known ? ", and then another role sets the pace"
                        : known > set->cost / 20 ? " beyond what another finding explains"
                                                 : "";
    set->cost = fmin(set->cost - known, room);
    job->explained += set->cost;
    /* Only its own waits for a CPU can pass for a rank's work. */
    double sure = set->cost - rs_cpu_wait_of(job, set->slowest).other;
    if (is_new &&
        rs_is_substantial(job, sure, set->cost < steady_loss ? 2 * least_share : least_share))
        report(job, set, limit, hosts);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    struct rs_table *hosts = rs_late_hosts_table(job);
    double *explained = explained_lateness(job);
    for (size_t role = 0; role < rs_roles(job)->count; role++) {
        struct rs_laggards sets[RS_LAGGARD_LIMIT];
        size_t count = rs_laggards_find(job, role, sets);
        /* What earlier rules explain, such as output, is more often serial. */
        for (int serial = 1; serial >= 0; serial--)
            for (size_t i = 0; i < count; i++)
                if (sets[i].serial == serial)
                    judge_set(job, &sets[i], explained, hosts);
        for (size_t i = 0; i < count; i++)
            free(sets[i].members);
    }
    free(explained);
}

const struct rs_stage rs_imbalance_stage = {.judge = judge};
