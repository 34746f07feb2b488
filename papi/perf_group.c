#include "papi/perf_group.h"

#include "base/counter_roles.h"
#include "core/perf_ring.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t ring_size(void)
{
    enum { RING_BYTES = 16 << 10 };
    return page_size() > RING_BYTES ? page_size() : RING_BYTES;
}

/* That of the first role that a native event has a part in, or 0. */
static uint64_t period_of(const struct rs_perf_group *group, uint32_t native)
{
    const struct rs_recipe *recipe = group->recipe;
    for (int role = 0; role < RS_COUNTED_ROLES; role++)
        for (uint32_t i = 0; i < recipe->term_count; i++)
            if (recipe->terms[i].native == native &&
                recipe->terms[i].event == group->cast.events[role])
                return rs_role_periods[role];
    return 0;
}

static bool add_member(struct rs_perf_group *group, struct perf_event_attr event, pid_t tid,
                       uint64_t period)
{
    bool leads = group->size == 0;
    event.read_format = PERF_FORMAT_GROUP;
    event.disabled = event.pinned = leads; /* so the kernel never gives its counters to others */
    event.sample_period = period;
    event.sample_type = period ? PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP : 0;
    int descriptor = (int)syscall(SYS_perf_event_open, &event, tid, -1,
                                  leads ? -1 : group->descriptors[0], PERF_FLAG_FD_CLOEXEC);
    if (descriptor >= 0)
        group->descriptors[group->size++] = descriptor;
    return descriptor >= 0;
}

static bool add_ring(struct rs_perf_group *group, pid_t tid)
{
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                          .size = sizeof clock,
                                          .config = PERF_COUNT_SW_CPU_CLOCK,
                                          .exclude_kernel = true,
                                          .exclude_hv = true};
    int leader = group->descriptors[0];
    if (!add_member(group, clock, tid, rs_role_periods[RS_ROLE_TIME]) ||
        !(group->ring = rs_perf_ring_map(leader, ring_size())))
        return false;
    for (uint32_t i = 0; i < group->size; i++)
        if (ioctl(group->descriptors[i], PERF_EVENT_IOC_ID, &group->ids[i]) != 0 ||
            (i && ioctl(group->descriptors[i], PERF_EVENT_IOC_SET_OUTPUT, leader) != 0))
            return false;
    return true;
}

bool rs_perf_group_open(struct rs_perf_group *group, const struct rs_recipe *recipe, pid_t tid,
                        const struct rs_cast *cast)
{
    *group = (struct rs_perf_group){.recipe = recipe};
    if (cast)
        group->cast = *cast;
    bool is_open = recipe->native_count && !recipe->is_unknown;
    for (uint32_t i = 0; is_open && i < recipe->native_count; i++)
        is_open = add_member(group, recipe->natives[i], tid, cast ? period_of(group, i) : 0);
    if (is_open && (!cast || add_ring(group, tid)))
        return true;
    rs_perf_group_close(group);
    return cast && rs_perf_group_open(group, recipe, tid, NULL);
}

void rs_perf_group_close(struct rs_perf_group *group)
{
    if (group->ring)
        munmap(group->ring, page_size() + ring_size());
    while (group->size)
        close(group->descriptors[--group->size]);
    *group = (struct rs_perf_group){0};
}

bool rs_perf_group_start(const struct rs_perf_group *group)
{
    return ioctl(group->descriptors[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) == 0 &&
           ioctl(group->descriptors[0], PERF_EVENT_IOC_ENABLE, 0) == 0;
}

void rs_perf_group_stop(const struct rs_perf_group *group)
{
    ioctl(group->descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
}

bool rs_perf_group_read(const struct rs_perf_group *group, long long *values)
{
    const struct rs_recipe *recipe = group->recipe;
    long long natives[1 + RS_MAX_NATIVES + 1]; /* their number comes first */
    size_t size = (1 + group->size) * sizeof *natives;
    if (read(group->descriptors[0], natives, size) != (ssize_t)size)
        return false;
    memset(values, 0, recipe->event_count * sizeof *values);
    for (const struct rs_term *term = recipe->terms; term < recipe->terms + recipe->term_count;
         term++)
        values[term->event] += term->weight * natives[1 + term->native];
    return true;
}

static void weigh(const struct rs_perf_group *group, uint64_t id, int64_t counts[RS_ROLES])
{
    const struct rs_recipe *recipe = group->recipe;
    if (id == group->ids[recipe->native_count])
        counts[RS_ROLE_TIME] = rs_role_periods[RS_ROLE_TIME];
    for (const struct rs_term *term = recipe->terms; term < recipe->terms + recipe->term_count;
         term++)
        for (int role = 0; role < RS_COUNTED_ROLES && id == group->ids[term->native]; role++)
            if (term->event == group->cast.events[role])
                counts[role] += term->weight * (int64_t)period_of(group, term->native);
}

void rs_perf_group_drain(const struct rs_perf_group *group,
                         void (*take)(uintptr_t address, const int64_t counts[RS_ROLES]))
{
    if (!group->ring)
        return;
    const char *data = (const char *)group->ring + page_size();
    size_t size = ring_size();
    uint64_t head = __atomic_load_n(&group->ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = group->ring->data_tail; take && tail < head;) {
        struct {
            struct perf_event_header header;
            uint64_t id, address;
        } sample;
        for (size_t at = 0; at < sizeof sample; at += sizeof(uint64_t)) /* it may wrap around */
            memcpy((char *)&sample + at, data + (tail + at) % size, sizeof(uint64_t));
        tail = sample.header.size ? tail + sample.header.size : head;
        /* The interrupt can come a little late, when the thread has entered the kernel. */
        if (sample.header.type != PERF_RECORD_SAMPLE ||
            (sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
            continue;
        int64_t counts[RS_ROLES] = {0};
        weigh(group, sample.id, counts);
        take(sample.address, counts);
    }
    __atomic_store_n(&group->ring->data_tail, head, __ATOMIC_RELEASE);
}
