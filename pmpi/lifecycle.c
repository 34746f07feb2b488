#include "pmpi/lifecycle.h"

#include "base/settings.h"
#include "core/record.h"
#include "core/workers.h"
#include "pmpi/world.h"
#include "runtime/roll_call.h"
#include "runtime/runtime.h"

/* A call that is outside mpi_time. */
struct lifecycle_call {
    struct rs_site *site; /* NULL if it is not counted */
    rs_any_function real;
    uint64_t start;
    bool is_outermost; /* not another tool's passing on of a call that we have seen */
};

static RS_THREAD_LOCAL bool within_lifecycle;
static RS_THREAD_LOCAL struct lifecycle_call finalize_call;

static struct lifecycle_call begin(struct rs_mpi_function *function, struct rs_caller caller,
                                   bool measuring)
{
    struct rs_admission admission = rs_mpi_admit(function, caller, measuring || rs_mpi_live);
    struct rs_site *site = admission.thread ? rs_mpi_site(function, admission) : NULL;
    struct lifecycle_call call = {.real = admission.real, .is_outermost = !within_lifecycle};
    if (site && !site->muted) {
        call.site = site;
        call.start = rs_call_enter(rs_self, call.site, RS_PEER_NONE);
    }
    return call;
}

static RS_NOINLINE RS_WRAPPER rs_word forward(const struct lifecycle_call *call,
                                              const rs_word *arguments, bool hide_inner_calls)
{
    within_lifecycle = hide_inner_calls;
    uintptr_t outer = rs_entry.inside, binding = rs_entry.binding;
    rs_entry.inside = rs_entry.binding = 0;
    if (hide_inner_calls)
        rs_store_stack_pointer(&rs_entry.inside);
    /* Variadic for MPI_Pcontrol's sake. */
    rs_word result = ((rs_word(*)(rs_word, ...))call->real)(
        arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
    rs_entry.inside = outer;
    rs_entry.binding = binding;
    within_lifecycle = !call->is_outermost;
    return result;
}

static void count(struct lifecycle_call *call)
{
    if (!call->site)
        return;
    if (call->site->function->category == RS_CATEGORY_LIFECYCLE)
        rs_call_leave_lifecycle(rs_self, call->site, call->start, rs_ticks());
    else
        rs_call_leave(rs_self, call->site, call->start, rs_ticks());
    call->site = NULL;
}

static rs_word initialize(struct rs_mpi_function *function, struct rs_caller caller,
                          const rs_word *arguments, void (*enter_world)(void))
{
    bool taking_part = !within_lifecycle && rs_world_prepare();
    struct lifecycle_call call = begin(function, caller, taking_part);
    if (!taking_part)
        return forward(&call, arguments, true);

    rs_foreign_threads_begin();
    if (rs_setting_number(RS_SETTING_TIMEOUT) != 0)
        rs_roll_call_begin();
    rs_word result = forward(&call, arguments, true);
    if (enter_world == rs_world_open_session && (int)result == MPI_SUCCESS)
        rs_roll_call_end_if_done();
    else
        rs_roll_call_end();
    count(&call);
    if ((int)result == MPI_SUCCESS)
        enter_world();
    rs_foreign_threads_end();
    return result;
}

static void count_finalize(void)
{
    count(&finalize_call);
}

static void enter_world(void)
{
    rs_world_enter(count_finalize);
}

rs_word rs_mpi_init(struct rs_mpi_function *function, struct rs_caller caller,
                    const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    return initialize(function, caller, arguments, enter_world);
}

rs_word rs_mpi_finalize(struct rs_mpi_function *function, struct rs_caller caller,
                        const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    struct lifecycle_call call = begin(function, caller, false);
    if (!rs_world_begin_finalize())
        return forward(&call, arguments, false);
    finalize_call = call;
    /* The program's MPI_COMM_SELF callbacks run within, and their calls count. */
    rs_word result = forward(&call, arguments, false);
    count_finalize();
    rs_world_end_finalize();
    return result;
}

rs_word rs_mpi_abort(struct rs_mpi_function *function, struct rs_caller caller,
                     const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    struct lifecycle_call call = begin(function, caller, false);
    if (rs_mpi_live)
        rs_runtime_end_early(RS_STATE_ABORTED);
    return forward(&call, arguments, true);
}

static void set_paused(bool paused)
{
    if (atomic_exchange(&rs_mpi_paused, paused) == paused)
        return;
    rs_mpi_changed();
    uint64_t now = rs_ticks();
    if (!paused) {
        rs_record->paused_ticks += rs_elapsed(rs_record->paused_since, now);
        if (rs_self)
            rs_self->row->call_end = now;
    }
    rs_record->paused_since = paused ? now : 0;
}

rs_word rs_mpi_pcontrol(struct rs_mpi_function *function, struct rs_caller caller,
                        const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    enum { PAUSE, RESUME };
    int level = (int)arguments[0];
    bool by_program = rs_is_nested(caller) ? rs_binding_awaits(function) : !rs_entry.inside;
    bool obeyed = by_program && rs_mpi_live && rs_runtime_thread();
    if (obeyed && level == RESUME)
        set_paused(false);
    struct lifecycle_call call = begin(function, caller, false);
    rs_word result = forward(&call, arguments, true);
    count(&call);
    if (obeyed && level == PAUSE)
        set_paused(true);
    if (obeyed)
        RS_NOTIFY(control, (rs_self, level));
    return result;
}

rs_word rs_mpi_session_init(struct rs_mpi_function *function, struct rs_caller caller,
                            const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    return initialize(function, caller, arguments, rs_world_open_session);
}

rs_word rs_mpi_session_finalize(struct rs_mpi_function *function, struct rs_caller caller,
                                const rs_word arguments[RS_LIFECYCLE_ARGUMENTS])
{
    uint64_t entry = rs_ticks();
    struct lifecycle_call call = begin(function, caller, false);
    rs_word result = forward(&call, arguments, true);
    count(&call);
    if (call.is_outermost && (int)result == MPI_SUCCESS)
        rs_world_close_session(entry);
    return result;
}
