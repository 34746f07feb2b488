#include "output/findings/rule.h"

#include "base/command/memory.h"

#include <math.h>

static const double least_loss = 0.05; /* seconds: the system can delay any process for less */

bool rs_worth_reporting(const struct rs_job *job, double seconds, double share)
{
    return job->world_size > 1 && seconds >= least_loss && seconds >= share * job->wall_time;
}

double rs_mean_stalled(const struct rs_case *run)
{
    return run->waits->stalls.seconds / (double)run->job->rank_count;
}

double rs_largest(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    return largest;
}

struct rs_ranges rs_foremost_ranks(const struct rs_job *job, const double *values)
{
    double largest = rs_largest(values, job->rank_count);
    struct rs_ranges ranks = {0};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (values[i] > 0 && values[i] >= largest / 2)
            rs_ranges_add(&ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    return ranks;
}

void rs_site_sums_add(struct rs_site_sums *sums, const struct rs_call *call, double seconds)
{
    sums->sites.value_size = sizeof(struct rs_site_sum);
    rs_text key[] = {call->function, call->place.site, call->region};
    struct rs_site_sum *sum = rs_index_at(&sums->sites, key, sizeof key);
    sum->function = call->function;
    sum->traits = call->traits;
    sum->site = call->place.site;
    sum->region = call->region;
    sum->seconds += seconds;
    sum->calls += (double)call->count;
    sum->bytes +=
        (double)(call->bytes_sent > call->bytes_recv ? call->bytes_sent : call->bytes_recv);
}

struct rs_site_sum rs_site_sums_top(const struct rs_site_sums *sums)
{
    const struct rs_site_sum *all = sums->sites.values;
    struct rs_site_sum top = {0};
    for (uint32_t i = 0; i < sums->sites.count; i++) {
        if (i == 0 || all[i].seconds > top.seconds)
            top = all[i];
    }
    return top;
}

void rs_rank_values_set(struct rs_rank_values *values, const struct rs_job *job, double value)
{
    values->values = rs_reserve(values->values, &values->capacity, job->rank_count, sizeof value);
    values->values[job->rank_count - 1] = value;
}

double rs_rank_values_mean(const struct rs_rank_values *values, const struct rs_job *job)
{
    double sum = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        sum += values->values[i];
    return sum / (double)job->rank_count;
}
