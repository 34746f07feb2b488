#include "output/stages/roles/compare.h"

#include "output/stages/stacks/samples.h"

#include <math.h>

enum { FEWEST_SAMPLES = 4 }; /* that one side has and the other should have had, for one routine */

static const double hardly = 0.1;      /* of the other side's seconds */
static const double own_share = 0.6;   /* of the work */
static const double least_work = 0.03; /* of the run; less is mere overhead, whatever its code */

static double mean_of(const struct rs_mix *mix, double sum)
{
    return sum / rs_mix_sums(mix)->ranks;
}

static bool lacks(const struct rs_mix *other, double theirs, const struct rs_mix *mix, double ours)
{
    return theirs + mean_of(other, rs_mix_sums(other)->left_out) <= hardly * ours &&
           ours >= FEWEST_SAMPLES * fmax(rs_mix_grain(mix), rs_mix_grain(other));
}

/* The stacks are gone, so this is the better of two sums whose terms do not overlap: the routines'
 * own times, and the whole times of one caller's callees. */
static double time_in_own_code(const struct rs_mix *mix, const struct rs_mix *other)
{
    struct rs_index callers = {.value_size = sizeof(double)};
    double own = 0, under_one = 0;
    RS_EACH (mix->rows, struct rs_mix_row, row) {
        struct rs_mix_row ours = rs_mix_mean(mix, row), theirs = rs_mix_mean(other, row);
        if (!lacks(other, fmax(theirs.own, theirs.work), mix, fmax(ours.own, ours.work)))
            continue;
        own += ours.own;
        double *callees = rs_index_at(&callers, &row->caller, sizeof row->caller);
        *callees = row->caller ? *callees + ours.work : ours.work;
        under_one = fmax(under_one, *callees);
    }
    rs_index_free(&callers);
    return fmax(own, under_one);
}

static bool works_apart(const struct rs_mix *mix, const struct rs_mix *other, double wall_time)
{
    const struct rs_mix_sums *sums = rs_mix_sums(mix);
    double io = mean_of(mix, sums->io), work = mean_of(mix, sums->sampled) + io;
    double own_io = mean_of(other, rs_mix_sums(other)->io) <= hardly * io ? io : 0;
    return work > least_work * wall_time && work > mean_of(mix, sums->work) / 4 &&
           time_in_own_code(mix, other) + own_io >= own_share * work;
}

/* What little it does is what keeps the other busy. */
static bool has_a_smaller_part(const struct rs_mix *mix, const struct rs_mix *other)
{
    double same = 0, others_work = mean_of(other, rs_mix_sums(other)->sampled);
    RS_EACH (mix->rows, struct rs_mix_row, row)
        if (row->is_telling && rs_mix_mean(other, row).own >= hardly * others_work)
            same += mean_of(mix, row->own);
    return same > 1.5 * rs_mix_grain(mix) && same > mean_of(mix, rs_mix_sums(mix)->sampled) / 3;
}

bool rs_mix_serves(const struct rs_mix *server, const struct rs_mix *client, double wall_time)
{
    const struct rs_mix_sums *sums = rs_mix_sums(server);
    double at_own_sites = 0;
    RS_EACH (server->rows, struct rs_mix_row, row)
        if (!row->function && !rs_totals_find(client->rows, row))
            at_own_sites += row->all;
    /* A rank that takes messages and does nothing for them is only starved. */
    bool answers = sums->sends > 0 || mean_of(server, sums->io) > wall_time / 100;
    return answers && mean_of(server, at_own_sites) >= wall_time / 3 &&
           at_own_sites >= own_share * sums->message_time &&
           mean_of(server, sums->work - sums->io) <
               hardly * mean_of(client, rs_mix_sums(client)->work) &&
           !has_a_smaller_part(server, client);
}

bool rs_mixes_differ(const struct rs_mix *a, const struct rs_mix *b, double wall_time)
{
    return rs_mix_sums(a)->program != rs_mix_sums(b)->program ||
           (works_apart(a, b, wall_time) && works_apart(b, a, wall_time)) ||
           rs_mix_serves(a, b, wall_time) || rs_mix_serves(b, a, wall_time);
}

double rs_mix_overlap(const struct rs_mix *a, const struct rs_mix *b)
{
    double overlap = 0;
    RS_EACH (a->rows, struct rs_mix_row, row) {
        struct rs_mix_row ours = rs_mix_mean(a, row), theirs = rs_mix_mean(b, row);
        overlap += fmin(fmax(ours.own, ours.all), fmax(theirs.own, theirs.all));
    }
    return overlap;
}

/* A script's line or module, or the outermost function, says less than another name, and a site
 * least. */
static double distinction(const struct rs_mix *mixes, size_t count, size_t which,
                          const struct rs_mix_row *row)
{
    double time = mean_of(&mixes[which], fmax(row->own, row->all));
    for (size_t i = 0; i < count; i++) {
        struct rs_mix_row theirs = rs_mix_mean(&mixes[i], row);
        if (i != which && fmax(theirs.own, theirs.all) > hardly * time)
            return 0;
    }
    if (!row->function)
        return time / 40;
    /* Waiting counts for a main loop, which also works, but little for a routine that only waits.
     */
    time = fmin(time, 3 * mean_of(&mixes[which], fmax(row->own, row->work)) + time / 20);
    bool says_less = row->line || row->depth == 1 || *rs_string(row->function) == '<';
    return !row->is_telling ? 0 : says_less ? time / 4 : time;
}

const struct rs_mix_row *rs_mix_hallmark(const struct rs_mix *mixes, size_t count, size_t which)
{
    const struct rs_mix_row *best = NULL;
    double most = 0;
    RS_EACH (mixes[which].rows, struct rs_mix_row, row) {
        double time = distinction(mixes, count, which, row);
        if (time <= 0)
            continue;
        int order = best ? rs_longer_first(time, most) : -1;
        order = order ? order : row->depth - best->depth;
        if ((order ? order : rs_mix_row_order(row, best)) < 0) {
            best = row;
            most = time;
        }
    }
    return best;
}
