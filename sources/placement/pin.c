#include "sources/placement/pin.h"

#include "core/descriptors.h"
#include "core/node.h"
#include "core/record.h"
#include "core/warn.h"
#include "sources/placement/kernel.h"
#include "sources/placement/openmp.h"
#include "sources/placement/plan.h"
#include "sources/placement/topology.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct rs_pin_wish wish;
static bool announced;
static bool may_be_undone; /* the rank has fewer cores than OpenMP would start threads */
static struct rs_cpus node;
static struct rs_cpuset share, in_use, ever_used; /* cores */

void rs_pin_announce(void)
{
    struct rs_launch launch = rs_node_launch();
    rs_binding_get(getpid(), &wish.allowed);
    wish.threads_are_a_guess = rs_openmp_threads_are_a_guess();
    wish.threads = rs_openmp_binds() ? 1 : rs_openmp_fix_threads(rs_cpuset_count(&wish.allowed));
    wish.order = launch.local_rank >= 0 ? launch.local_rank : RS_MAX_CPUS + getpid();

    int file = rs_node_open("pin", O_WRONLY | O_CREAT | O_APPEND);
    if (file < 0)
        return;
    announced = rs_write_without_signals(file, &wish, sizeof wish);
    close(file);
}

struct wishes {
    struct rs_pin_wish *items;
    size_t count;
};

/* With room for `spare` more. It is this rank's alone if the file cannot be read. */
static struct wishes read_wishes(size_t spare)
{
    int file = announced ? rs_node_open("pin", O_RDONLY) : -1;
    struct stat status;
    size_t count =
        file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size / sizeof wish : 0;
    count = count < RS_MAX_CPUS ? count : RS_MAX_CPUS;
    struct wishes all = {calloc(count + spare + 1, sizeof wish), count};
    if (all.items &&
        (!count || read(file, all.items, count * sizeof wish) != (ssize_t)(count * sizeof wish))) {
        all.items[0] = wish;
        all.count = 1;
    }
    if (file >= 0)
        close(file);
    return all;
}

/* Ranks that do not pin, or lack the library, still need cores. Where nothing shows that the
 * launcher told ranks apart, they are taken to be like this one. */
static void add_silent_ranks(struct wishes *all, int local_size)
{
    struct rs_cpuset present = {0};
    for (size_t i = 0; i < all->count; i++) {
        int order = all->items[i].order;
        if (order < 0 || order >= local_size ||
            !rs_cpuset_equal(&all->items[i].allowed, &wish.allowed))
            return;
        rs_cpuset_add(&present, order);
    }
    struct rs_cpuset cores = rs_cores_of(node, &wish.allowed);
    if (rs_cpuset_count(&cores) <= (wish.threads_are_a_guess ? 1 : wish.threads))
        return;
    for (int order = 0; order < local_size; order++) {
        if (rs_cpuset_has(&present, order))
            continue;
        all->items[all->count] = wish;
        all->items[all->count++].order = order;
    }
}

static int by_order(const void *a, const void *b)
{
    int first = ((const struct rs_pin_wish *)a)->order;
    int second = ((const struct rs_pin_wish *)b)->order;
    return (first > second) - (first < second);
}

static void warn_of_shortage(struct wishes all)
{
    struct rs_cpuset allowed = {0};
    long threads = 0;
    for (size_t i = 0; i < all.count; i++) {
        rs_cpuset_unite(&allowed, &all.items[i].allowed);
        threads += all.items[i].threads;
    }
    struct rs_cpuset cores = rs_cores_of(node, &allowed);
    rs_warn("pin",
            "RANKSCOPE_PIN=core changes nothing on %s: too few cores (%d allowed) for %zu ranks "
            "with %ld threads in all; %s",
            rs_record->host, rs_cpuset_count(&cores), all.count, threads,
            threads > (long)all.count ? "lower OMP_NUM_THREADS, or give each rank more cores"
                                      : "start fewer ranks a node, or allow them more cores");
}

static bool plan_share(struct wishes all)
{
    struct rs_cpuset *shares = calloc(all.count, sizeof *shares);
    bool fits = shares && rs_plan_shares(node, all.items, all.count, shares);
    for (size_t i = 0; fits && i < all.count; i++)
        if (all.items[i].order == wish.order)
            share = shares[i];
    free(shares);
    return fits;
}

static bool find_share(struct wishes all)
{
    qsort(all.items, all.count, sizeof wish, by_order);
    bool fits = plan_share(all);
    if (!fits) {
        for (size_t i = 0; i < all.count; i++)
            all.items[i].threads = all.items[i].threads_are_a_guess ? 1 : all.items[i].threads;
        fits = plan_share(all);
        may_be_undone = wish.threads_are_a_guess && wish.threads > 1;
    }
    if (!fits && rs_openmp_binds())
        rs_warn("pin", "RANKSCOPE_PIN=core changes nothing, as OpenMP binds the threads, and puts "
                       "several ranks' on one core; unset OMP_PROC_BIND and OMP_PLACES");
    else if (!fits)
        warn_of_shortage(all);
    return fits;
}

bool rs_pin_decide(void)
{
    node = rs_topology_get(true);
    if (!node.count)
        return false;
    int local_size = rs_node_launch().local_size;
    local_size = local_size <= RS_MAX_CPUS ? local_size : 0;

    /* Some MPI libraries bind a rank in MPI_Init: then it has those CPUs to itself. */
    struct rs_cpuset before = wish.allowed;
    rs_binding_get(getpid(), &wish.allowed);
    if (!rs_cpuset_equal(&before, &wish.allowed)) {
        announced = false;
        local_size = 0;
    }
    struct wishes all = read_wishes((size_t)local_size);
    if (!all.items)
        return false;
    add_silent_ranks(&all, local_size);
    bool fits = find_share(all);
    free(all.items);
    return fits && !rs_openmp_binds();
}

static struct rs_cpuset cpus_of(int core)
{
    struct rs_cpuset cpus = {0};
    RS_CPUSET_EACH(&wish.allowed, cpu)
    {
        if ((size_t)cpu < node.count && node.items[cpu].core == core)
            rs_cpuset_add(&cpus, cpu);
    }
    return cpus;
}

/* Whether a binding is the rank's whole one, or that of a thread that we pinned. */
static bool is_inherited(const struct rs_cpuset *binding)
{
    struct rs_cpuset cores = rs_cores_of(node, binding);
    return rs_cpuset_equal(binding, &wish.allowed) ||
           (rs_cpuset_count(&cores) == 1 && rs_cpuset_within(&cores, &ever_used));
}

static int free_core(int preferred)
{
    int found = -1, place = 0;
    RS_CPUSET_EACH(&share, core)
    {
        if (!rs_cpuset_has(&in_use, core) && (found < 0 || place == preferred))
            found = core;
        place++;
    }
    return found;
}

int rs_pin_thread(pid_t tid, int preferred)
{
    struct rs_cpuset binding;
    if (!rs_binding_get(tid, &binding) || !is_inherited(&binding))
        return -1;
    int core = free_core(preferred);
    if (core < 0 && may_be_undone) {
        rs_warn(
            "pin",
            "RANKSCOPE_PIN=core is undone on %s: too few cores (%d a rank) for the threads that "
            "the program starts; lower OMP_NUM_THREADS, or give each rank more cores",
            rs_record->host, rs_cpuset_count(&share));
        return RS_PIN_GIVEN_UP;
    }
    if (core < 0) {
        rs_warn("pin-threads",
                "RANKSCOPE_PIN=core leaves some threads unpinned: too few cores (%d) for a rank's "
                "threads; start fewer, or give each rank more cores",
                rs_cpuset_count(&share));
        rs_binding_set(tid, &wish.allowed);
        return -1;
    }
    binding = cpus_of(core);
    if (!rs_binding_set(tid, &binding))
        return -1;
    rs_cpuset_add(&in_use, core);
    rs_cpuset_add(&ever_used, core);
    return core;
}

void rs_pin_release(int core)
{
    rs_cpuset_remove(&in_use, core);
}

bool rs_pin_restore(pid_t tid, int core)
{
    struct rs_cpuset binding;
    if (!rs_binding_get(tid, &binding) || !rs_cpuset_equal(&binding, &wish.allowed))
        return false;
    struct rs_cpuset cpus = cpus_of(core);
    return !rs_cpuset_equal(&cpus, &binding) && rs_binding_set(tid, &cpus);
}

void rs_pin_undo(pid_t tid)
{
    struct rs_cpuset binding;
    if (rs_binding_get(tid, &binding) && is_inherited(&binding))
        rs_binding_set(tid, &wish.allowed);
}
