#include "output/findings/remark.h"

#include "output/stages/activities/activities.h"
#include "output/stages/roles/roles.h"
#include "output/stages/stacks/stacks.h"

static const double shortest_judged = 0.2; /* seconds */
static const double disturbed_share = 0.07, much_mpi = 0.3, least_share_named = 0.1;
static const double served_share = 0.7; /* of the time in MPI */

static const char *name_hottest(const struct rs_job *job)
{
    const struct rs_stacks *stacks = rs_stacks(job);
    const struct rs_code_total *top = stacks->code.totals->items;
    const struct rs_sampling *sampling = stacks->sampling->items;
    if (!stacks->code.totals->count || top->sum.samples < RS_FEW_SAMPLES ||
        top->sum.self_time < least_share_named * sampling->cpu_time)
        return "";
    bool is_under = top->is_opaque && top->caller_time > top->sum.self_time / 2 && top->caller;
    return rs_string(
        rs_intern_format(", above all %s %s", is_under ? "under" : "in",
                         rs_string(rs_short_name(is_under ? top->caller : top->function))));
}

const char *rs_remark_on_none(const struct rs_job *job, double disturbance)
{
    if (job->wall_time < shortest_judged)
        return "but the run is too short to judge";
    double all = 0;
    unsigned top = RS_ACTIVITY_COMPUTE;
    for (unsigned activity = 0; activity < RS_ALL_ACTIVITIES; activity++) {
        all += rs_core_time(job, activity);
        top = rs_core_time(job, activity) > rs_core_time(job, top) ? activity : top;
    }
    double disturbed = disturbance / job->wall_time;
    rs_text doubt =
        disturbed < disturbed_share
            ? 0
            : rs_intern_format(". Waits for a CPU, of up to %.0f%% of the run, may hide "
                               "faults of that size",
                               100 * disturbed);
    const struct rs_roles *roles = rs_roles(job);
    double serving = 0; /* a manager is there to wait */
    for (const struct rs_role *role = roles->items; role < roles->items + roles->count; role++)
        serving += role->serves ? (job->wall_time - role->work) * (double)role->ranks.members : 0;
    double mpi = rs_core_time(job, RS_ACTIVITY_MPI),
           asleep = rs_core_time(job, RS_ACTIVITY_BLOCKED);
    bool sleeps = asleep > mpi;
    double waiting = sleeps ? asleep : mpi;
    if (waiting >= much_mpi * all && serving > served_share * waiting)
        return rs_string(rs_intern_format(
            "though %.0f%% of the core time is %s, mostly on ranks that only answer others%s%s",
            100 * waiting / all, sleeps ? "blocked" : "in MPI",
            sleeps ? ": they need no cores of their own" : "", rs_string(doubt)));
    if (mpi >= much_mpi * all && job->complete)
        return rs_string(rs_intern_format(
            "though %.0f%% of the core time is in MPI: start from the costliest call sites%s",
            100 * mpi / all, rs_string(doubt)));
    return rs_string(rs_intern_format("and %.0f%% of the core time is %s%s%s",
                                      100 * rs_core_time(job, top) / all, rs_activity_label(top),
                                      top == RS_ACTIVITY_COMPUTE ? name_hottest(job) : "",
                                      rs_string(doubt)));
}
