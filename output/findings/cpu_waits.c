#include "output/findings/cpu_waits.h"

#include "output/read/file_call.h"
#include "output/stages/placement/claims.h"

#include <math.h>
#include <string.h>

static const double slowest_forwarding = 40e-6; /* seconds for each write */

enum { FEWEST_WRITES = 1000 };

struct state {
    struct rs_list *writes; /* a double, for the ranks that print much */
    struct rs_index hosts;  /* empty if there are none */
};

struct host {
    double writes, waited;
};

static void begin(void *state, struct rs_job *job)
{
    ((struct state *)state)->writes = RS_JOB_LIST(job, double, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    double writes = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_FILE_USE, struct rs_file_use_row, row) {
        const struct rs_file_block *file = rs_view_file(rank->view, row->file);
        if (file && strcmp(file->path, RS_FILE_PRINTED) == 0)
            writes += (double)rs_requests_of(&row->traffic[RS_WRITE]);
    }
    if (writes >= FEWEST_WRITES)
        rs_list_add(((struct state *)state)->writes, rank->rank, &writes);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->hosts.value_size = sizeof(struct host);
    for (size_t i = 0; i < job->rank_count && state->writes->count; i++) {
        struct host *host = rs_index_at(&state->hosts, &job->ranks[i].host, sizeof(rs_text));
        const double *writes = rs_list_find(state->writes, job->ranks[i].rank, NULL);
        host->writes += writes ? *writes : 0;
        host->waited += rs_placement_tenants(job)[i].cpu_wait_time;
    }
}

struct rs_cpu_wait rs_cpu_wait_of(const struct rs_job *job, size_t position)
{
    const struct state *state = rs_job_state(job, &rs_cpu_waits_stage);
    const struct host *host =
        rs_index_find(&state->hosts, &job->ranks[position].host, sizeof(rs_text));
    double wait = rs_placement_tenants(job)[position].cpu_wait_time;
    double share = host && wait > 0 ? fmin(1, host->writes * slowest_forwarding / host->waited) : 0;
    return (struct rs_cpu_wait){wait * share, wait * (1 - share)};
}

static void release(void *state)
{
    rs_index_free(&((struct state *)state)->hosts);
}

const struct rs_stage rs_cpu_waits_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                            .end = end, .release = release};
