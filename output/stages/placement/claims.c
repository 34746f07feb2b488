#include "output/stages/placement/claims.h"

#include <math.h>
#include <stdlib.h>

/* Of the run. A thread that is busy for less is a helper, and needs no core of its own. */
static const double least_activity = 0.1;

struct load {
    double runnable; /* the mean number of threads that ran or waited to */
    uint32_t threads;
};

static const struct rs_field full_node_fields[] = {
    RS_FIELD(struct rs_full_nodes, count, SUM),   RS_FIELD(struct rs_full_nodes, load, MOST),
    RS_FIELD(struct rs_full_nodes, rank, ALONG),  RS_FIELD(struct rs_full_nodes, threads, ALONG),
    RS_FIELD(struct rs_full_nodes, cores, ALONG),
};

void rs_claims_begin(struct rs_claims *claims, struct rs_job *job)
{
    claims->core_sets.value_size = sizeof(struct rs_cpuset);
    claims->loads.value_size = sizeof(struct load);
    claims->full_nodes = RS_JOB_TOTALS(job, struct rs_full_nodes, full_node_fields, RS_FOR_END);
    claims->claims = RS_JOB_LIST(job, struct rs_claim, RS_FOR_THIS_NODE);
    claims->tenants = RS_JOB_LIST(job, struct rs_tenant, RS_FOR_END);
}

static struct rs_tenant *tenant_at(const struct rs_claims *claims, size_t position)
{
    return (struct rs_tenant *)claims->tenants->items + position;
}

static uint32_t core_set_number(struct rs_claims *claims, const struct rs_cpuset *cores)
{
    size_t words = RS_CPUSET_WORDS;
    while (words > 1 && !cores->words[words - 1])
        words--;
    uint32_t number = rs_index_add(&claims->core_sets, cores, words * sizeof *cores->words);
    ((struct rs_cpuset *)claims->core_sets.values)[number] = *cores;
    return number;
}

static const struct rs_cpuset *core_set(const struct rs_claims *claims, uint32_t number)
{
    return (const struct rs_cpuset *)claims->core_sets.values + number;
}

void rs_claims_begin_rank(struct rs_claims *claims, const struct rs_rank *rank, struct rs_cpus node)
{
    struct rs_cpuset usable = {0};
    int cpus = 0;
    for (int cpu = 0; (size_t)cpu < node.count; cpu++)
        if (rs_cpu_at(node, cpu) && node.items[cpu].allowed) {
            rs_cpuset_add(&usable, node.items[cpu].core);
            cpus++;
        }
    rs_list_add(
        claims->tenants, rank->rank,
        &(struct rs_tenant){.usable = core_set_number(claims, &usable),
                            .core_share = 1,
                            .cpus_a_core = (uint8_t)(cpus ? cpus / rs_cpuset_count(&usable) : 1)});
    rs_index_clear(&claims->loads);
    claims->seen_at_work = (struct rs_cpuset){0};
}

static bool spans_numa_nodes(struct rs_cpus node, const struct rs_cpuset *cpus)
{
    struct rs_cpuset cores = rs_cores_of(node, cpus);
    return rs_cpuset_count(&cores) > 1 && rs_cpus_in_common(node, cpus).numa < 0;
}

void rs_claims_add_thread(struct rs_claims *claims, const struct rs_placed_thread *thread,
                          struct rs_cpus node, double wall_time)
{
    double cpu_time = thread->user_time + thread->system_time;
    double share = wall_time > 0 ? cpu_time / wall_time : 0;
    /* Where the kernel does not tell the wait, a busy thread is taken to want a core throughout. */
    if (isnan(thread->cpu_wait_time))
        share = share >= least_activity;
    else if (wall_time > 0)
        share += thread->cpu_wait_time / wall_time;
    struct rs_cpuset cores = rs_cores_of(node, &thread->binding);
    if ((thread->thread != 0 && share < least_activity) || !rs_cpuset_count(&cores))
        return;

    uint32_t number = core_set_number(claims, &cores);
    struct load *load = rs_index_at(&claims->loads, &number, sizeof number);
    load->runnable += fmin(share, 1);
    load->threads++;

    struct rs_tenant *tenant = tenant_at(claims, claims->tenants->count - 1);
    tenant->wait_unknown |= isnan(thread->cpu_wait_time);
    tenant->cpu_time = fmaxf(tenant->cpu_time, (float)cpu_time);
    tenant->cpu_wait_time =
        fmaxf(tenant->cpu_wait_time, (float)thread->cpu_wait_time); /* fmaxf passes over NaN */
    tenant->migrations = fmaxf(tenant->migrations, (float)thread->migrations);
    tenant->left_numa_node |= thread->migrations != 0 && spans_numa_nodes(node, &thread->binding) &&
                              spans_numa_nodes(node, &thread->seen);
    rs_cpuset_unite(&claims->seen_at_work, &thread->seen);
}

void rs_claims_end_rank(struct rs_claims *claims, const struct rs_rank *rank, struct rs_cpus node)
{
    struct rs_tenant *tenant = tenant_at(claims, claims->tenants->count - 1);
    for (uint32_t i = 0; i < claims->loads.count; i++) {
        const struct load *load = (const struct load *)claims->loads.values + i;
        uint32_t cores = *(const uint32_t *)rs_index_key(&claims->loads, i);
        /* Threads that take turns want one core between them; any that overlap want one each. */
        uint32_t threads = load->runnable > 1 + least_activity ? load->threads : 1;
        struct rs_claim claim = {.host = rank->host,
                                 .tenant = (uint32_t)claims->tenants->count - 1,
                                 .cores = cores,
                                 .core_count = (uint32_t)rs_cpuset_count(core_set(claims, cores)),
                                 .threads = threads};
        rs_list_add(claims->claims, rank->rank, &claim);
        tenant->threads += claim.threads;
    }
    tenant->spans_numa_nodes = tenant->threads > 1 && spans_numa_nodes(node, &claims->seen_at_work);
}

static int by_host_then_choice(const void *a, const void *b)
{
    const struct rs_claim *first = a, *second = b;
    if (first->host != second->host)
        return first->host < second->host ? -1 : 1;
    if (first->core_count != second->core_count)
        return first->core_count < second->core_count ? -1 : 1;
    return (first->tenant > second->tenant) - (first->tenant < second->tenant);
}

/* Seats threads on free cores of their binding. Returns whether all found one. */
static bool seat(const struct rs_cpuset *cores, unsigned threads, struct rs_cpuset *occupied)
{
    for (int core = rs_cpuset_next(cores, -1); core >= 0 && threads;
         core = rs_cpuset_next(cores, core)) {
        threads -= !rs_cpuset_has(occupied, core);
        rs_cpuset_add(occupied, core);
    }
    return threads == 0;
}

static void settle_host(struct rs_claims *claims, const struct rs_claim *first,
                        const struct rs_claim *end)
{
    struct rs_cpuset usable = {0}, occupied = {0}, crowded = {0};
    double threads = 0;
    for (const struct rs_claim *claim = first; claim < end; claim++) {
        const struct rs_cpuset *cores = core_set(claims, claim->cores);
        rs_cpuset_unite(&usable, cores);
        rs_cpuset_unite(&usable, core_set(claims, tenant_at(claims, claim->tenant)->usable));
        if (!seat(cores, claim->threads, &occupied))
            rs_cpuset_unite(&crowded, cores);
        threads += claim->threads;
    }
    int busy = rs_cpuset_count(&occupied), idle = rs_cpuset_count(&usable) - busy;
    int32_t rank = claims->tenants->ranks[first->tenant];
    if (threads > busy + idle)
        rs_totals_add(claims->full_nodes, rank,
                      &(struct rs_full_nodes){1, threads / (busy + idle), rank, (uint32_t)threads,
                                              (uint32_t)(busy + idle)});
    for (const struct rs_claim *claim = first; claim < end; claim++) {
        struct rs_tenant *tenant = tenant_at(claims, claim->tenant);
        tenant->crowded |= idle > 0 && rs_cpuset_within(core_set(claims, claim->cores), &crowded);
        tenant->node_is_full = threads > busy + idle;
        tenant->idle_cores = (uint16_t)idle;
        tenant->node_threads = (uint16_t)fmin(threads, UINT16_MAX);
        tenant->node_cpus = (uint16_t)((busy + idle) * tenant->cpus_a_core);
        tenant->core_share = (float)((double)tenant->threads * busy / threads);
    }
}

void rs_claims_settle(struct rs_claims *claims)
{
    struct rs_claim *all = claims->claims->items, *last = all + claims->claims->count;
    qsort(all, claims->claims->count, sizeof *all, by_host_then_choice);
    for (const struct rs_claim *first = all, *end = first; first < last; first = end) {
        while (end < last && end->host == first->host)
            end++;
        settle_host(claims, first, end);
    }
}

void rs_claims_free(struct rs_claims *claims)
{
    rs_index_free(&claims->core_sets);
    rs_index_free(&claims->loads);
}
