/* The pinning plan, on hwloc's synthetic topologies. */
#include "output/commands/topology/describe.h"
#include "sources/placement/plan.h"
#include "test/check.h"

enum { MOST_RANKS = 16 };

/* CPUs 0-7 are the cores' first hardware threads and 8-15 their second, as Linux numbers them. */
#define TWO_SOCKETS_SMT "pack:2 [numa] core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"

static struct rs_cpu cpus[RS_MAX_CPUS];
static struct rs_pin_wish wishes[MOST_RANKS];
static struct rs_cpuset shares[MOST_RANKS];

/* `online` (may be NULL) lists the CPUs that exist. */
static struct rs_cpus node_of(const char *description, const char *online)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    CHECK(hwloc_topology_set_synthetic(topology, description) == 0);
    CHECK(hwloc_topology_load(topology) == 0);
    hwloc_bitmap_t kept = hwloc_bitmap_alloc();
    if (online) {
        hwloc_bitmap_list_sscanf(kept, online);
        CHECK(hwloc_topology_restrict(topology, kept, 0) == 0);
    }
    struct rs_cpus node = {cpus, rs_describe_cpus(topology, cpus)};
    hwloc_bitmap_free(kept);
    hwloc_topology_destroy(topology);
    return node;
}

static struct rs_cpuset set_of(const char *list)
{
    struct rs_cpuset set = {0};
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(bitmap, list);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(bitmap, cpu)) >= 0;)
        rs_cpuset_add(&set, cpu);
    hwloc_bitmap_free(bitmap);
    return set;
}

/* `allowed` has each rank's CPUs, parted by spaces. Gives the cores of each rank's threads. */
static const char *plan(struct rs_cpus node, int threads, const char *allowed)
{
    static char text[256];
    size_t count = 0;
    for (int used; sscanf(allowed, "%99s%n", text, &used) == 1; allowed += used, count++)
        wishes[count] = (struct rs_pin_wish){.allowed = set_of(text), .threads = threads};
    memset(shares, 0, sizeof shares);
    if (!rs_plan_shares(node, wishes, count, shares))
        return "too few";
    char *end = text;
    for (size_t rank = 0; rank < count; rank++)
        for (int thread = 0, core = -1; thread < threads; thread++) {
            core = rs_cpuset_next(&shares[rank], core);
            end += sprintf(end, "%s%d", thread ? "," : rank ? " " : "", core);
        }
    return text;
}

static void test_two_sockets_with_smt(void)
{
    struct rs_cpus node = node_of(TWO_SOCKETS_SMT, NULL);
    CHECK(cpus[13].core == 5 && cpus[13].package == 1 && cpus[13].numa == 1);
    CHECK_TEXT(plan(node, 1, "0-15 0-15"), "0 4");
    CHECK_TEXT(plan(node, 2, "0-15 0-15 0-15 0-15"), "0,1 2,3 4,5 6,7");
    CHECK_TEXT(plan(node, 3, "0-15 0-15"), "0,1,2 4,5,6");
    CHECK_TEXT(plan(node, 2, "0-15 0-15 0-15"), "0,1 2,3 4,5");
    CHECK_TEXT(plan(node, 8, "0-15"), "0,1,2,3,4,5,6,7");
    /* Hardware threads are no cores. */
    CHECK_TEXT(plan(node, 5, "0-15 0-15"), "too few");
    CHECK_TEXT(plan(node, 1, "0 8"), "too few");
    /* Bound to sockets in turn, as Open MPI does by default. */
    CHECK_TEXT(plan(node, 2, "0-3,8-11 4-7,12-15 0-3,8-11 4-7,12-15"), "0,1 4,5 2,3 6,7");
    /* Already right. */
    CHECK_TEXT(plan(node, 1, "6,14 1,9 3"), "6 1 3");
    /* A confined rank chooses first. */
    CHECK_TEXT(plan(node, 1, "0-3 0"), "1 0");
}

static void test_uneven_cores(void)
{
    /* Sockets of 3 and 6 cores, of which the first three have two hardware threads. */
    struct rs_cpus node = node_of("pack:2 [numa] core:6 pu:2", "0-5,12,14,16,18,20,22");
    CHECK_TEXT(plan(node, 3, "0-23 0-23 0-23"), "0,1,2 3,4,5 6,7,8");
    CHECK_TEXT(plan(node, 2, "0-23 0-23 0-23 0-23"), "0,1 3,4 5,6 7,8");
    CHECK_TEXT(plan(node, 4, "0-23"), "3,4,5,6");
    /* Only one rank of four threads fits within a socket. */
    CHECK_TEXT(plan(node, 4, "0-23 0-23"), "0,1,2,3 4,5,6,7");
    CHECK_TEXT(plan(node, 5, "0-23 0-23"), "too few");
}

static void test_restricted_cpuset(void)
{
    struct rs_cpus node = node_of(TWO_SOCKETS_SMT, NULL);
    CHECK_TEXT(plan(node, 2, "2-5 2-5"), "2,3 4,5");
    CHECK_TEXT(plan(node, 1, "1,9,14 1,9,14"), "1 6");
    CHECK_TEXT(plan(node, 1, "1,9,14 1,9,14 1,9,14"), "too few");
    CHECK_TEXT(plan(node, 1, "100"), "too few");
}

static unsigned draw(unsigned limit)
{
    static uint64_t state = 4;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

/* Each rank may use an aligned block of CPUs, so any two choices are nested or apart. */
static size_t draw_wishes(void)
{
    size_t count = 1 + draw(MOST_RANKS);
    for (size_t i = 0; i < count; i++) {
        unsigned size = 64U >> draw(5), first = draw(64 / size) * size;
        wishes[i] = (struct rs_pin_wish){.threads = 1 + (int32_t)draw(3)};
        for (unsigned cpu = first; cpu < first + size; cpu++)
            rs_cpuset_add(&wishes[i].allowed, (int)cpu);
    }
    return count;
}

static bool is_possible(struct rs_cpus node, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct rs_cpuset cores = rs_cores_of(node, &wishes[i].allowed);
        int threads = 0;
        for (size_t j = 0; j < count; j++)
            threads += rs_cpuset_within(&wishes[j].allowed, &wishes[i].allowed) * wishes[j].threads;
        if (threads > rs_cpuset_count(&cores))
            return false;
    }
    return true;
}

static void test_random_wishes_get_distinct_allowed_cores_whenever_possible(void)
{
    struct rs_cpus node = node_of("pack:2 l3:2 [numa] core:8 pu:2", NULL);
    for (int round = 0; round < 500; round++) {
        size_t count = draw_wishes();
        memset(shares, 0, sizeof shares);
        bool fits = rs_plan_shares(node, wishes, count, shares);
        CHECK_EQUAL(fits, is_possible(node, count));
        struct rs_cpuset taken = {0};
        for (size_t i = 0; fits && i < count; i++) {
            struct rs_cpuset allowed = rs_cores_of(node, &wishes[i].allowed);
            CHECK(rs_cpuset_within(&shares[i], &allowed));
            for (int thread = 0, core = -1; thread < wishes[i].threads; thread++) {
                core = rs_cpuset_next(&shares[i], core);
                CHECK(core >= 0 && !rs_cpuset_has(&taken, core));
                rs_cpuset_add(&taken, core);
            }
        }
    }
}

int main(void)
{
    test_two_sockets_with_smt();
    test_uneven_cores();
    test_restricted_cpuset();
    test_random_wishes_get_distinct_allowed_cores_whenever_possible();
    return 0;
}
