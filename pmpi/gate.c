#include "pmpi/gate.h"

#include "core/record.h"
#include "core/settings.h"
#include "core/slow.h"
#include "pmpi/state.h"
#include "runtime/runtime.h"

#include <execinfo.h>

enum { OWN_FRAMES_LIMIT = 16 }; /* ours and a Fortran binding's */

RS_THREAD_LOCAL struct rs_gate rs_gate;
uintptr_t rs_detours = RS_NOT_LIVE;

bool rs_mpi_set_detour(enum rs_detour detour, bool set)
{
    uintptr_t before = set ? __atomic_fetch_or(&rs_detours, detour, __ATOMIC_SEQ_CST)
                           : __atomic_fetch_and(&rs_detours, ~(uintptr_t)detour, __ATOMIC_SEQ_CST);
    rs_sites_unstamp();
    return (bool)(before & detour) != set;
}

RS_INLINE struct rs_thread *attached_thread(void)
{
    struct rs_thread *thread = rs_runtime_thread();
    return thread && (thread->client[RS_CLIENT_MPI] || rs_mpi_state_add(thread)) ? thread : NULL;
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
    /* Within a completion, another tool may be passing that very call on. */
    bool follow = function->traits & RS_FREES ||
                  (function->traits & RS_COMPLETES && !(rs_gate.inside & RS_COMPLETES));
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
