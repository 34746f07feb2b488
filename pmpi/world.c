#include "pmpi/world.h"

#include "base/settings.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/source.h"
#include "core/symbol.h"
#include "pmpi/entry.h"
#include "pmpi/finish.h"
#include "pmpi/references.h"
#include "pmpi/request.h"
#include "runtime/exit.h"
#include "runtime/runtime.h"

#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

/* Recursive, since an error handler of the program's may run under it. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool joined, finished, has_comm_world, finalizing;
static int last_callback_result = MPI_SUCCESS;
static void (*before_finish)(void);

bool rs_world_prepare(void)
{
    RS_SLOW_PATH(&lock);
    if (rs_is_spare_copy())
        return false;
    rs_runtime_load_settings();
    enum rs_mpi_fit fit = rs_mpi_bind();
    if (fit == RS_MPI_FOREIGN)
        rs_runtime_decline();
    if (fit != RS_MPI_FITS || finished || !rs_runtime_start())
        return false;
    rs_references_check();
    return true;
}

static void join(MPI_Group world, bool spawned)
{
    struct rs_world place = {.uses_mpi = true, .library = rs_mpi_name(), .spawned = spawned};
    rs_mpi.Group_rank(world, &place.rank);
    rs_mpi.Group_size(world, &place.size);
    rs_comms_begin(world);
    joined = true;
    /* The first use loads the unwinder, which a call from a signal handler could not do. */
    backtrace(&(void *){NULL}, 1);
    rs_request_slot((rs_word)MPI_REQUEST_NULL); /* so that arrays with many are quick to watch */
    rs_mpi_callers = (int)rs_setting_number(RS_SETTING_CALLERS);
    rs_runtime_join(&place);
    rs_mpi_live = rs_record != NULL;
}

/* Returns whether this was the first time. */
static bool stop_measuring(void)
{
    if (finished)
        return false;
    finished = true;
    rs_references_audit();
    rs_mpi_live = false;
    rs_mpi_changed();
    rs_runtime_close();
    return true;
}

static void finish_world(void)
{
    if (!rs_runtime_enabled())
        return;
    before_finish();
    RS_WAITING_PATH(&lock);
    if (stop_measuring()) {
        rs_comms_end();
        /* After a callback has failed, MPI may abort. */
        if (finalizing && last_callback_result == MPI_SUCCESS)
            rs_runtime_begin_overlap();
        rs_mpi_finish(MPI_COMM_WORLD);
    }
}

void rs_world_callback_returned(int result)
{
    if (!finalizing)
        return;
    last_callback_result = result;
#ifdef OPEN_MPI
    if (result != MPI_SUCCESS)
        finish_world();
#endif
}

/* Attributes of MPI_COMM_SELF are deleted last to first, so ours, set at the start, goes last. */
static int finish_with_comm_self(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)extra;
    finish_world();
    return last_callback_result;
}

static int never_copy(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *copied)
{
    (void)comm;
    (void)key;
    (void)extra;
    (void)value;
    (void)copy;
    *copied = false;
    return MPI_SUCCESS;
}

void rs_world_enter(void (*last_call)(void))
{
    RS_SLOW_PATH(&lock);
    if (has_comm_world)
        return;
    int has_started = false;
    rs_mpi.Initialized(&has_started);
    if (!has_started) { /* a stub that comes before MPI has answered */
        rs_runtime_decline();
        return;
    }
    has_comm_world = true;
    before_finish = last_call;
    int key;
    rs_mpi.Comm_create_keyval(never_copy, finish_with_comm_self, &key, NULL);
    rs_mpi.Comm_set_attr(MPI_COMM_SELF, key, NULL);
    rs_mpi.Comm_free_keyval(&key);
    if (!joined) {
        int level;
        MPI_Group world;
        MPI_Comm parent;
        rs_mpi.Query_thread(&level);
        rs_threads_overlap = level == MPI_THREAD_MULTIPLE;
        rs_mpi.Comm_group(MPI_COMM_WORLD, &world);
        rs_mpi.Comm_get_parent(&parent);
        join(world, parent != MPI_COMM_NULL);
    }
    rs_comms_add_predefined();
}

bool rs_world_begin_finalize(void)
{
    RS_SLOW_PATH(&lock);
    if (!has_comm_world || finalizing || !rs_runtime_enabled())
        return false;
    finalizing = true;
    rs_runtime_stop_clock();
    return true;
}

static void close_own_session(void);

void rs_world_end_finalize(void)
{
    RS_WAITING_PATH(&lock);
    if (stop_measuring()) {
        rs_runtime_finish(NULL);
        rs_runtime_say_records_stay(
            "MPI_Finalize ended early, as it does when one of the program's "
            "MPI_COMM_SELF callbacks fails");
    }
    close_own_session();
    rs_runtime_end_overlap();
}

#ifdef RS_HAS_SESSIONS

static MPI_Session own_session;
static bool has_own_session;
static int open_sessions;
static uint64_t last_session_end;
static pid_t owner;

static void close_own_session(void)
{
    if (has_own_session)
        rs_mpi.Session_finalize(&own_session);
    has_own_session = false;
}

static void finish_sessions(void)
{
    if (getpid() != owner)
        return;
    RS_WAITING_PATH(&lock);
    if (has_comm_world || open_sessions || !has_own_session)
        return;
    rs_runtime_stop_clock_at(last_session_end);
    stop_measuring();
    rs_comms_end();
    rs_mpi_finish_session(own_session);
    close_own_session();
}

void rs_world_open_session(void)
{
    RS_SLOW_PATH(&lock);
    open_sessions++;
    rs_threads_overlap = true;
    MPI_Group world;
    if (joined ||
        rs_mpi.Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &own_session) != MPI_SUCCESS)
        return;
    has_own_session = true;
    if (rs_mpi.Group_from_session_pset(own_session, "mpi://WORLD", &world) != MPI_SUCCESS) {
        close_own_session();
        return;
    }
    owner = getpid();
    /* Our session keeps MPI's threads alive, and with them a process whose own have all ended. */
    static struct rs_source sessions = {.name = "sessions", .last_thread_end = finish_sessions};
    rs_source_add(&sessions);
    atexit(finish_sessions);
    rs_on_sudden_exit(finish_sessions);
    join(world, false);
}

void rs_world_close_session(uint64_t entry)
{
    RS_SLOW_PATH(&lock);
    open_sessions--;
    last_session_end = entry;
}

#else

static void close_own_session(void) {}
void rs_world_open_session(void) {}

void rs_world_close_session(uint64_t entry)
{
    (void)entry;
}

#endif
