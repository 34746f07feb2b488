#include "sources/stacks/rings.h"

#include "base/proc.h"
#include "core/arena.h"
#include "core/clock.h"
#include "core/marks.h"
#include "core/perf_ring.h"
#include "sources/stacks/pace.h"
#include "sources/stacks/sample.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_RING = 256 << 10,
    LARGEST_SAMPLE = 16 << 10,
    SMALLEST_RING = 32 << 10,
    RINGS_BYTES = 768 << 10, /* of all, unless each CPU's thread needs more */
    HEAD_BYTES = 384,        /* a sample's bytes beside its stack, at most */
    EAGER_RINGS = 8,         /* later threads first have to use the CPU */
    /* An opening costs 0.1 ms, and some programs make threads without end. */
    OPENINGS_AT_ONCE = 256,
    OPENINGS_A_SECOND = 20,
};
static const uint64_t MILLISECOND = 1000000, SECOND = 1000000000;

/* Never freed, and used again for the next thread with its number. */
struct rs_ring {
    struct perf_event_mmap_page *page; /* NULL while closed */
    size_t size, samples;              /* its bytes of data, and how many samples those hold */
    pid_t tid;
    int descriptor; /* in the table of the thread `opener`, unless that is 0 */
    pid_t opener;
    uint64_t period, mean; /* as drawn, and what it was drawn around */
    uint64_t owed;         /* to the next sample's weight */
    unsigned until_draw;
    uint64_t cpu_when_closed;
    struct rs_marks *marks;
    void *old_page; /* blank, where the thread may have yet to read its last ring's position */
};

_Static_assert(LARGEST_RING / LARGEST_SAMPLE <= RS_MARKS, "each sample may need a mark");

static size_t open_count, open_bytes;
static uint64_t draws;
static atomic_bool has_opened;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t samples_in(size_t size)
{
    return size >= LARGEST_RING / 2 ? size / LARGEST_SAMPLE : size / (LARGEST_SAMPLE / 2);
}

static int open_event(pid_t tid, uint64_t period, size_t size, int group)
{
    size_t stack = size / samples_in(size);
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = RS_PERF_REGISTERS,
        .sample_stack_user = (uint32_t)(stack - HEAD_BYTES),
        .exclude_kernel = true,
        .exclude_hv = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .watermark = true, /* nobody waits, so wake as seldom as can be */
        .wakeup_watermark = (uint32_t)size,
    };
    return (int)syscall(SYS_perf_event_open, &event, tid, -1, group, PERF_FLAG_FD_CLOEXEC);
}

/* The kernel looks at the group after it has checked our rights, and before anything slow. */
bool rs_rings_are_allowed(void)
{
    return open_event(0, SECOND, SMALLEST_RING, INT32_MAX) < 0 && errno == EBADF;
}

void rs_rings_warm_up(void)
{
    close(open_event(0, SECOND, SMALLEST_RING, -1));
}

bool rs_rings_are_proven(void)
{
    return has_opened;
}

static struct rs_ring *ring_of(const struct rs_thread *thread)
{
    const struct rs_sampled *sampled = rs_sampled_find(thread);
    return sampled ? sampled->ring : NULL;
}

/* io_uring holds all of the user's rings against RLIMIT_MEMLOCK, so they stay under half of it. */
static size_t size_for_next(void)
{
    static rlim_t cpus;
    char online[256];
    if (!cpus && rs_proc_read("/sys/devices/system/cpu/possible", online, sizeof online))
        cpus = 1 + strtoul(strrchr(online, '-') ? strrchr(online, '-') + 1 : "0", NULL, 10);
    size_t size = open_count < 4 ? (size_t)LARGEST_RING >> (open_count + 1) / 2 : SMALLEST_RING;
    while (size > SMALLEST_RING && size * cpus > rs_locking_limit() / 2)
        size /= 2;
    return size > page_size() ? size : page_size();
}

static bool open_ring(struct rs_sampled *sampled, pid_t tid)
{
    struct rs_ring *ring = sampled->ring;
    if (!ring->marks && !(ring->marks = rs_marks_of(sampled->thread)))
        return false;
    ring->size = size_for_next();
    ring->samples = samples_in(ring->size);
    ring->mean = rs_period;
    ring->period = rs_pace_draw(&draws);
    ring->owed = 0;
    ring->until_draw = RS_SAMPLES_PER_DRAW;
    ring->descriptor = open_event(tid, ring->period, ring->size, -1);
    ring->page = ring->descriptor < 0 ? NULL : rs_perf_ring_map(ring->descriptor, ring->size);
    if (!ring->page) {
        close(ring->descriptor);
        return false;
    }
    ring->tid = tid;
    ring->opener = gettid();
    open_count++;
    open_bytes += ring->size;
    rs_marks_follow(ring->marks, (const uint64_t *)&ring->page->data_head);
    return true;
}

static void close_ring(struct rs_sampled *sampled)
{
    struct rs_ring *ring = sampled->ring;
    if (ring->page) {
        rs_marks_follow(ring->marks, NULL);
        if (ring->old_page)
            munmap(ring->old_page, page_size());
        /* The kernel replaces a ring only as a whole. */
        ring->old_page = mmap(ring->page, page_size() + ring->size, PROT_READ,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        if (ring->old_page == MAP_FAILED)
            ring->old_page = NULL;
        else
            munmap((char *)ring->old_page + page_size(), ring->size);
        ring->page = NULL;
        ring->cpu_when_closed = sampled->row->cpu_ns;
        open_count--;
        open_bytes -= ring->size;
    }
    if (ring->opener == gettid()) {
        close(ring->descriptor);
        ring->opener = 0;
    }
}

static void take_sample(struct rs_sampled *sampled, const struct perf_event_header *header,
                        uint64_t end)
{
    struct rs_ring *ring = sampled->ring;
    const struct {
        struct perf_event_header header;
        uint64_t time, abi, registers[RS_REGISTERS], stack_room;
        uint8_t stack[];
    } *record = (const void *)header;
    if (header->type != PERF_RECORD_SAMPLE || header->size <= sizeof *record ||
        record->abi != PERF_SAMPLE_REGS_ABI_64)
        return;
    struct rs_mark mark = rs_marks_at(ring->marks, sampled->thread, end);
    struct rs_sample sample = {.sampled = sampled,
                               .time = record->time,
                               .weight = ring->period + ring->owed,
                               .region = mark.region,
                               .call = mark.span};
    rs_registers_of_perf(&sample.registers, record->registers);
    sample.copy = (struct rs_stack_copy){sample.registers.values[RS_SP], record->stack, 0};
    memcpy(&sample.copy.size, record->stack + record->stack_room, sizeof sample.copy.size);
    rs_sample_take(&sample);
    ring->owed = 0;
    ring->until_draw -= ring->until_draw > 0;
}

static void drain_ring(struct rs_sampled *sampled)
{
    static uint64_t joined[LARGEST_SAMPLE / sizeof(uint64_t)];
    struct rs_ring *ring = sampled->ring;
    uint64_t mean = rs_period, period = 0;
    if (!ring->until_draw || mean > 2 * ring->mean || ring->mean > 2 * mean) {
        period = rs_pace_draw(&draws);
        if (ring->opener != gettid() || ioctl(ring->descriptor, PERF_EVENT_IOC_PERIOD, &period))
            period = 0;
    }
    const char *data = (const char *)ring->page + page_size();
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        size_t offset = tail % ring->size, rest = ring->size - offset;
        const struct perf_event_header *header = (const void *)(data + offset);
        size_t size = header->size;
        if (size > rest && size <= sizeof joined) {
            memcpy(mempcpy(joined, header, rest), data, size - rest);
            header = (const void *)joined;
        }
        tail = size ? tail + size : head;
        if (size <= sizeof joined)
            take_sample(sampled, header, tail);
        __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
    }
    if (period) {
        ring->owed = ring->period / 2; /* what a new period cuts short, on average */
        ring->period = period;
        ring->mean = mean;
        ring->until_draw = RS_SAMPLES_PER_DRAW;
    }
}

uint64_t rs_rings_drain(void)
{
    uint64_t pause = UINT64_MAX;
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        const struct rs_ring *ring = ring_of(thread);
        if (!ring || !ring->page)
            continue;
        drain_ring(rs_sampled_find(thread));
        uint64_t lasts = ring->period * (ring->samples * 3 / 4);
        pause = lasts < pause ? lasts : pause;
    }
    return pause;
}

bool rs_rings_hold_samples(void)
{
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        const struct rs_ring *ring = ring_of(thread);
        if (ring && ring->page && ring->page->data_head != ring->page->data_tail)
            return true;
    }
    return false;
}

static bool has_room(void)
{
    static size_t cpus;
    cpu_set_t allowed[8];
    if (!cpus)
        cpus = sched_getaffinity(0, sizeof allowed, allowed) == 0
                   ? (size_t)CPU_COUNT_S(sizeof allowed, allowed)
                   : 1;
    return open_bytes < RINGS_BYTES || open_count < cpus;
}

static bool may_open(uint64_t now, unsigned keeping)
{
    static uint64_t paid_until;
    uint64_t price = SECOND / OPENINGS_A_SECOND;
    paid_until = paid_until > now ? paid_until : now;
    if (paid_until - now + keeping * price >= OPENINGS_AT_ONCE * price)
        return false;
    paid_until += price;
    return true;
}

bool rs_rings_tend(uint64_t now, uint64_t looked_at)
{
    static bool was_short;
    /* While a thread waits for a ring, sleepers give theirs up sooner. */
    uint64_t patience = was_short ? SECOND / 4 : 5 * SECOND;
    was_short = false;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        struct rs_sampled *sampled = rs_sampled_find(thread);
        if (!sampled ||
            !(sampled->ring || (sampled->ring = rs_arena_allocate(sizeof(struct rs_ring)))))
            continue;
        struct rs_ring *ring = sampled->ring;
        pid_t tid = __atomic_load_n(&thread->tid, __ATOMIC_RELAXED);
        bool is_idle = thread->number && rs_elapsed(sampled->ran_at, looked_at) > patience;
        if (ring->page && (ring->tid != tid || is_idle)) {
            drain_ring(sampled);
            close_ring(sampled);
        }
        bool is_eager = ring->tid != tid && (!thread->number || open_count < EAGER_RINGS);
        bool has_run = !is_idle && sampled->row->cpu_ns > ring->cpu_when_closed + MILLISECOND;
        if (ring->page || !tid || !(is_eager || has_run))
            continue;
        if (thread->number && !(has_room() && may_open(now, has_run ? 0 : OPENINGS_AT_ONCE / 2))) {
            was_short |= has_run;
            continue;
        }
        bool opened = open_ring(sampled, tid);
        if (!opened && !has_opened && errno != ESRCH)
            return false;
        has_opened = has_opened || opened;
        ring->tid = tid;
        ring->cpu_when_closed = sampled->row->cpu_ns + (opened ? 0 : SECOND);
        sampled->ran_at = now;
    }
    return true;
}

void rs_rings_close(void)
{
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (ring_of(thread))
            close_ring(rs_sampled_find(thread));
}
