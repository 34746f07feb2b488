#include "pmpi/gate.h"

#include "base/settings.h"
#include "core/record.h"
#include "core/slow.h"
#include "pmpi/completion.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <execinfo.h>

enum { OWN_FRAMES_LIMIT = 16 }; /* ours and a Fortran binding's */

RS_THREAD_LOCAL struct rs_gate rs_gate;
uintptr_t rs_detours = RS_NOT_LIVE;

bool rs_mpi_set_detour(enum rs_detour detour, bool set)
{
    /* The first use loads the unwinder, which a call from a signal handler could not do. */
    if (detour == RS_NOT_LIVE && !set)
        backtrace(&(void *){NULL}, 1);
    uintptr_t before = set ? __atomic_fetch_or(&rs_detours, detour, __ATOMIC_SEQ_CST)
                           : __atomic_fetch_and(&rs_detours, ~(uintptr_t)detour, __ATOMIC_SEQ_CST);
    rs_sites_unstamp();
    return (bool)(before & detour) != set;
}

/* The list that gate.h makes, by the linker's names for its ends. Offsets are from the entry. */
extern const struct code_range {
    int32_t start, end;
} wrappers_start[] __asm__("__start_rankscope_wrappers") __attribute__((visibility("hidden")));
extern const struct code_range wrappers_end[] __asm__("__stop_rankscope_wrappers")
    __attribute__((visibility("hidden")));

static bool is_in_wrapper(const void *return_address)
{
    for (const struct code_range *range = wrappers_start; range < wrappers_end; range++) {
        intptr_t offset = (intptr_t)return_address - (intptr_t)range;
        if (offset > range->start && offset <= range->end)
            return true;
    }
    return false;
}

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
        if (is_in_wrapper(stack[frame]))
            return true;
    return false;
}

/* When the call ended is not known, so it counts with no time. */
static void count_abandoned_call(struct rs_thread *thread)
{
    for (uint64_t index = 0; thread->row->in_flight.communicating && index <= thread->sites.mask;
         index++) {
        struct rs_site *site = thread->sites.entries[index].value;
        if (site && !site->muted && site->id == thread->row->in_flight.call &&
            site->function->traits & RS_TRAIT_MPI) {
            __atomic_fetch_or(&site->row->flags, RS_CALL_TIME_SAMPLED, __ATOMIC_RELAXED);
            uint64_t start = thread->row->call_start > thread->row->call_end
                                 ? thread->row->call_start
                                 : thread->row->call_end; /* an untimed poll notes no start */
            rs_call_leave(thread, site, start, start);
        }
    }
}

static RS_NOINLINE void forget_wrapper(void)
{
    if (rs_self && rs_state_of(rs_self)) {
        if (rs_gate.inside & RS_COMPLETES)
            rs_completion_abandoned(rs_self);
        if (rs_state_of(rs_self)->rooms_swapped) {
            rs_swap_rooms(rs_state_of(rs_self));
            rs_completion_abandoned(rs_self);
        }
        count_abandoned_call(rs_self);
    }
    rs_gate.inside = 0;
    rs_gate.noted = 0;
}

bool rs_gate_check_inside(struct rs_caller caller)
{
    /* A walk of the stack is slow, so we remember from where, and how far below the wrapper, nested
     * calls have come. */
    enum { KNOWN_BITS = 12, DEPTH_SHIFT = 44 };
    static uint64_t known[1 << KNOWN_BITS];
    if (RS_LIKELY(caller.stack <= rs_gate.inside)) {
        uint64_t key = (uintptr_t)caller.address + ((rs_gate.inside - caller.stack) << DEPTH_SHIFT);
        uint64_t *entry = &known[key * RS_GOLDEN >> (64 - KNOWN_BITS)];
        if (RS_LIKELY(__atomic_load_n(entry, __ATOMIC_RELAXED) == key))
            return true;
        if (stack_has_wrapper(caller.address)) {
            __atomic_store_n(entry, key, __ATOMIC_RELAXED);
            return true;
        }
    }
    forget_wrapper();
    return false;
}

RS_INLINE struct rs_thread *attached_thread(void)
{
    struct rs_thread *thread = rs_runtime_thread();
    return thread && (thread->state[rs_mpi_source.slot] || rs_mpi_state_add(thread)) ? thread
                                                                                     : NULL;
}

static struct rs_site *muted_site(struct rs_mpi_function *function)
{
    struct rs_thread *thread = attached_thread();
    return thread ? rs_site_muted(thread, &function->core) : NULL;
}

static struct rs_site *add_site(struct rs_thread *thread, struct rs_mpi_function *called,
                                uint64_t key, const void *const *frames, size_t count)
{
    struct rs_function *function = &called->core;
    rs_mpi_resolve(&called->next, called->symbol + 1);
    rs_mpi_resolve(&called->bare, called->symbol);
    /* MPICH's Fortran bindings turn the program's PMPI_* calls into MPI_* calls. */
    if (!rs_record_is_full() && rs_mpi_owns(frames[0])) {
        struct rs_site *muted = rs_site_muted(thread, function);
        rs_site_file(thread, key, muted);
        return muted;
    }
    return rs_site_add(thread, function, key, frames, count);
}

static RS_NOINLINE struct rs_site *
site_with_callers(struct rs_thread *thread, struct rs_mpi_function *function, const void *address)
{
    RS_SLOW_PATH(NULL);
    int wanted = 1 + (int)rs_setting_number(RS_SETTING_CALLERS);
    void *stack[OWN_FRAMES_LIMIT + RS_MAX_FRAMES];
    int depth = backtrace(stack, OWN_FRAMES_LIMIT + wanted);
    int first = 0;
    while (first < depth && stack[first] != address)
        first++;

    const void *frames[RS_MAX_FRAMES] = {address};
    uint64_t key = rs_mix((uintptr_t)address);
    int count = 1;
    for (; count < wanted && first + count < depth; count++) {
        frames[count] = stack[first + count];
        key = rs_mix(key ^ (uintptr_t)frames[count]);
    }
    struct rs_site *site = rs_site_find(thread, &function->core, key);
    return site ? site : add_site(thread, function, key, frames, (size_t)count);
}

struct rs_site *rs_mpi_site(struct rs_mpi_function *function, const void *address)
{
    uintptr_t detours = rs_mpi_detours();
    if (RS_UNLIKELY(detours & RS_PAUSED && function->core.category != RS_CATEGORY_LIFECYCLE))
        return muted_site(function);
    struct rs_thread *thread = attached_thread();
    if (RS_UNLIKELY(!thread))
        return NULL;
    if (RS_UNLIKELY(detours & RS_WANTS_CALLERS))
        return site_with_callers(thread, function, address);
    struct rs_site *site = rs_site_find(thread, &function->core, (uintptr_t)address);
    return site ? site : add_site(thread, function, (uintptr_t)address, &address, 1);
}

RS_INLINE struct rs_site *choose_site(struct rs_mpi_function *function, struct rs_caller caller,
                                      bool by_pmpi)
{
    if (!rs_is_nested(caller)) {
        /* MPI's own threads call PMPI_* too, and are none of the program's. */
        if (by_pmpi)
            return rs_self || function->traits ? muted_site(function) : NULL;
        return rs_mpi_site(function, caller.address);
    }
    if (rs_gate.noted == function->family) {
        rs_gate.noted = 0;
        return rs_mpi_site(function, rs_gate.noted_address);
    }
    bool follow = function->traits;
    /* Within a completion, a PMPI_* call may be another tool passing that very call on. */
    if (function->traits & rs_gate.inside & RS_COMPLETES)
        follow = !by_pmpi && !rs_state_of(rs_self)->rooms_swapped;
    return follow ? muted_site(function) : NULL;
}

RS_INLINE struct rs_route route(struct rs_mpi_function *function, struct rs_caller caller,
                                bool measuring)
{
    bool by_pmpi = rs_gate.by_pmpi;
    rs_gate.by_pmpi = false;
    rs_any_function real = rs_mpi_resolve(&function->next, function->symbol + 1);
    if (by_pmpi)
        real = rs_mpi_resolve(&function->bare, function->symbol);
    return (struct rs_route){measuring ? choose_site(function, caller, by_pmpi) : NULL, real};
}

struct rs_route rs_mpi_route(struct rs_mpi_function *function, struct rs_caller caller)
{
    return route(function, caller, rs_mpi_is_live());
}

struct rs_route rs_mpi_route_anyway(struct rs_mpi_function *function, struct rs_caller caller)
{
    return route(function, caller, true);
}
