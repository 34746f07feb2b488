#include "sources/placement/plan.h"

#include <stdlib.h>

/* Neighbouring free cores of one package and NUMA node. */
struct domain {
    int first, cores, ranks;
};

/* The ranks that are allowed the same CPUs, and the cores that are left for them. */
struct group {
    const struct rs_pin_wish *wishes;
    struct rs_cpuset *shares;
    struct rs_cpuset taken;
    int member_count, core_count, domain_count;
    int members[RS_MAX_CPUS], cores[RS_MAX_CPUS];
    struct domain domains[RS_MAX_CPUS];
    struct rs_cpu place_of_core[RS_MAX_CPUS];
};

static void find_free_cores(struct group *group, const struct rs_cpuset *allowed_cores)
{
    const struct rs_cpu *previous = NULL;
    group->core_count = group->domain_count = 0;
    RS_CPUSET_EACH(allowed_cores, core)
    {
        if (rs_cpuset_has(&group->taken, core))
            continue;
        const struct rs_cpu *place = &group->place_of_core[core];
        if (!previous || place->numa != previous->numa || place->package != previous->package)
            group->domains[group->domain_count++] = (struct domain){.first = group->core_count};
        group->domains[group->domain_count - 1].cores++;
        group->cores[group->core_count++] = core;
        previous = place;
    }
}

/* Gives each rank in turn to the domain that then has the most cores for each of its ranks. */
static bool fill_domains(struct group *group, int threads)
{
    for (int i = 0; i < group->member_count; i++) {
        struct domain *best = group->domains;
        for (struct domain *next = best; next < group->domains + group->domain_count; next++)
            if (next->cores * (best->ranks + 1) > best->cores * (next->ranks + 1))
                best = next;
        if (++best->ranks * threads > best->cores)
            return false;
    }
    return true;
}

static int64_t threads_of(const struct group *group, const int *members, int count)
{
    int64_t threads = 0;
    for (int i = 0; i < count; i++)
        threads += group->wishes[members[i]].threads;
    return threads;
}

static void divide(struct group *group, const struct domain *domain, const int *members)
{
    int spare = domain->cores - (int)threads_of(group, members, domain->ranks);
    const int *core = group->cores + domain->first;
    for (int i = 0; i < domain->ranks; i++) {
        int threads = group->wishes[members[i]].threads;
        int extra = spare * (i + 1) / domain->ranks - spare * i / domain->ranks;
        for (int place = 0; place < threads + extra; place++, core++) {
            rs_cpuset_add(&group->shares[members[i]], *core);
            if (place < threads)
                rs_cpuset_add(&group->taken, *core);
        }
    }
}

static bool place_group(struct group *group)
{
    if (threads_of(group, group->members, group->member_count) > group->core_count)
        return false;
    int most_threads = 1;
    for (int i = 0; i < group->member_count; i++)
        if (group->wishes[group->members[i]].threads > most_threads)
            most_threads = group->wishes[group->members[i]].threads;
    if (!fill_domains(group, most_threads)) {
        group->domains[0] = (struct domain){0, group->core_count, group->member_count};
        group->domain_count = 1;
    }
    const int *members = group->members;
    for (int i = 0; i < group->domain_count; members += group->domains[i++].ranks)
        divide(group, &group->domains[i], members);
    return true;
}

/* Of the ranks without a share, the one with the least choice; `count` if there is none. */
static size_t most_confined(const struct group *group, size_t count)
{
    size_t found = count;
    int fewest = RS_MAX_CPUS + 1;
    for (size_t i = 0; i < count; i++) {
        int cpus = rs_cpuset_count(&group->wishes[i].allowed);
        if (cpus < fewest && rs_cpuset_next(&group->shares[i], -1) < 0) {
            found = i;
            fewest = cpus;
        }
    }
    return found;
}

bool rs_plan_shares(struct rs_cpus node, const struct rs_pin_wish *wishes, size_t count,
                    struct rs_cpuset *shares)
{
    struct group *group = count <= RS_MAX_CPUS ? calloc(1, sizeof *group) : NULL;
    if (!group)
        return false;
    group->wishes = wishes;
    group->shares = shares;
    for (size_t cpu = 0; cpu < node.count; cpu++)
        if (rs_cpu_at(node, (int)cpu))
            group->place_of_core[node.items[cpu].core] = node.items[cpu];

    bool fits = true;
    for (size_t first; fits && (first = most_confined(group, count)) < count;) {
        group->member_count = 0;
        for (size_t i = first; i < count; i++)
            if (rs_cpuset_equal(&wishes[i].allowed, &wishes[first].allowed))
                group->members[group->member_count++] = (int)i;
        struct rs_cpuset allowed_cores = rs_cores_of(node, &wishes[first].allowed);
        find_free_cores(group, &allowed_cores);
        fits = place_group(group);
    }
    free(group);
    return fits;
}
