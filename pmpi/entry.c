#include "pmpi/entry.h"

#include "core/record.h"
#include "core/slow.h"
#include "core/wrappers.h"
#include "pmpi/mpi4py.h"
#include "pmpi/state.h"

#include <errno.h>
#include <execinfo.h>

enum { OWN_FRAMES_LIMIT = 16 }; /* ours and a Fortran binding's */

atomic_bool rs_mpi_paused;
int rs_mpi_callers;

static RS_NOINLINE bool stack_has_wrapper(const void *return_address)
{
    enum { FRAME_LIMIT = 128 };
    void *stack[FRAME_LIMIT];
    int error = errno;
    int depth = backtrace(stack, FRAME_LIMIT);
    errno = error;
    int frame = 0;
    while (frame < depth && stack[frame] != return_address)
        frame++;
    if (frame == depth) /* there is no unwinder */
        return true;
    for (; frame < depth; frame++)
        if (rs_is_in_wrapper(stack[frame]))
            return true;
    return false;
}

/* When the call ended is not known, so it counts with no time. Nor is what became of its requests.
 */
static void end_abandoned_call(struct rs_thread *thread)
{
    for (size_t depth = 0; depth < RS_COUNT_OF(rs_state_of(thread)->watches); depth++) {
        struct rs_watch *watch = &rs_state_of(thread)->watches[depth];
        for (; watch->count; watch->count--) {
            const struct rs_posted *request = watch->requests[watch->count - 1];
            if (request->started)
                rs_site_mark(request->origin.site, RS_CALL_BYTES_ESTIMATED);
        }
    }
    const struct rs_thread_row *row = thread->row;
    for (uint64_t index = 0; row->in_flight.communicating && index <= thread->sites.mask; index++) {
        struct rs_site *site = thread->sites.entries[index].value;
        if (!site || site->muted || site->id != row->in_flight.call ||
            !(site->function->traits & RS_TRAIT_MPI))
            continue;
        rs_site_mark(site, RS_CALL_TIME_SAMPLED);
        /* An untimed poll notes no start. */
        uint64_t start = row->call_start > row->call_end ? row->call_start : row->call_end;
        rs_call_leave(thread, site, start, start);
    }
}

static bool is_in_binding(void)
{
    return rs_entry.binding &&
           (rs_entry.inside & ~RS_BY_PMPI) == rs_binding_mark(rs_entry.binding_address);
}

bool rs_binding_awaits(const struct rs_mpi_function *function)
{
    return is_in_binding() && rs_entry.binding_family == function->family;
}

bool rs_is_nested(struct rs_caller caller)
{
    /* A walk of the stack is slow, so we remember from where, and how far below the wrapper, nested
     * calls have come. */
    enum { KNOWN_BITS = 12, DEPTH_SHIFT = 44 };
    static uint64_t known[1 << KNOWN_BITS];
    uintptr_t wrapper = rs_entry.inside & ~RS_BY_PMPI;
    if (!wrapper || is_in_binding())
        wrapper = rs_entry.binding;
    if (RS_LIKELY(!wrapper))
        return false;
    if (RS_LIKELY(caller.stack <= wrapper)) {
        uint64_t key = (uintptr_t)caller.address + ((wrapper - caller.stack) << DEPTH_SHIFT);
        uint64_t *entry = &known[key * RS_GOLDEN >> (64 - KNOWN_BITS)];
        if (RS_LIKELY(__atomic_load_n(entry, __ATOMIC_RELAXED) == key))
            return true;
        if (stack_has_wrapper(caller.address)) {
            __atomic_store_n(entry, key, __ATOMIC_RELAXED);
            return true;
        }
    }
    if (rs_self && rs_state_of(rs_self))
        end_abandoned_call(rs_self);
    rs_entry.inside &= RS_BY_PMPI;
    rs_entry.binding = 0;
    return false;
}

static bool is_followed_within(const struct rs_mpi_function *function, bool by_pmpi)
{
    const struct rs_mpi_state *state = rs_self ? rs_state_of(rs_self) : NULL;
    /* Within a wait, a PMPI_* call may be another tool passing that very call on. */
    if (function->flags & RS_WATCHES && state && state->watches[0].count)
        return !by_pmpi && !state->watches[1].count;
    return function->flags & (RS_WATCHES | RS_FOLLOWED);
}

struct rs_admission rs_mpi_admit(struct rs_mpi_function *function, struct rs_caller caller,
                                 bool measuring)
{
    uintptr_t inside = rs_entry.inside;
    bool by_pmpi = inside & RS_BY_PMPI, followed = false;
    rs_entry.inside &= ~RS_BY_PMPI;
    struct rs_admission admission = {
        .real = by_pmpi ? rs_mpi_resolve(&function->bare, function->symbol)
                        : rs_mpi_resolve(&function->next, function->symbol + 1)};
    if (!measuring)
        return admission;
    if (!rs_is_nested(caller)) {
        admission.address = by_pmpi ? NULL : caller.address;
        /* MPI's own threads call PMPI_* too, and are none of the program's. */
        followed = rs_self || function->flags & (RS_WATCHES | RS_FOLLOWED);
    } else if (rs_binding_awaits(function)) {
        admission.address = rs_entry.binding_address;
        admission.inside = inside;
        rs_entry.inside = 0;
    } else {
        followed = is_followed_within(function, by_pmpi);
    }
    if (admission.address || followed)
        admission.thread = rs_mpi_thread();
    if (rs_mpi_paused && function->core.category != RS_CATEGORY_LIFECYCLE)
        admission.address = NULL;
    return admission;
}

/* Adds the frames above the first, and returns a key for all. */
static RS_NOINLINE uint64_t add_callers(const void **frames, size_t *count, int wanted)
{
    RS_SLOW_PATH(NULL);
    void *stack[OWN_FRAMES_LIMIT + RS_MAX_FRAMES];
    int depth = backtrace(stack, OWN_FRAMES_LIMIT + 1 + wanted), frame = 0;
    while (frame < depth && stack[frame] != frames[0])
        frame++;
    uint64_t key = rs_mix((uintptr_t)frames[0]);
    while (++frame < depth && wanted--)
        key = rs_mix(key ^ (uintptr_t)(frames[(*count)++] = stack[frame]));
    return key;
}

struct rs_site *rs_mpi_site(struct rs_mpi_function *function, struct rs_admission admission)
{
    struct rs_thread *thread = admission.thread;
    if (!admission.address)
        return rs_site_muted(thread, &function->core);
    const void *frames[RS_MAX_FRAMES];
    frames[0] = admission.address;
    size_t count = 1;
    uint64_t key = rs_mpi_callers && !rs_is_in_mpi4py(frames[0])
                       ? add_callers(frames, &count, rs_mpi_callers)
                       : (uintptr_t)frames[0];
    struct rs_site *site = rs_site_find(thread, &function->core, key);
    if (site)
        return site;
    if (rs_is_in_mpi4py(frames[0]) || (!rs_record_is_full() && rs_mpi4py_recognise(frames[0])))
        return rs_mpi4py_site(thread, &function->core, frames[0], rs_mpi_callers);
    /* MPICH's Fortran bindings turn the program's PMPI_* calls into MPI_* calls. */
    if (rs_record_is_full() || !rs_mpi_owns(frames[0]))
        return rs_site_add(thread, &function->core, key, frames, count);
    site = rs_site_muted(thread, &function->core);
    rs_site_file(thread, key, site);
    return site;
}

void rs_binding_count(struct rs_mpi_function *function)
{
    rs_entry.inside = 0;
    if (!rs_mpi_live)
        return;
    struct rs_admission admission =
        rs_mpi_admit(function, (struct rs_caller){rs_entry.binding_address, 0}, true);
    struct rs_site *site = admission.thread ? rs_mpi_site(function, admission) : NULL;
    if (site && !site->muted) {
        uint64_t now = rs_call_enter(rs_self, site, RS_PEER_NONE);
        rs_call_leave(rs_self, site, now, now);
    }
}
