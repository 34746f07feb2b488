#include "runtime/runtime.h"

#include "base/settings.h"
#include "core/arena.h"
#include "core/attach.h"
#include "core/node.h"
#include "core/poll.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/storage.h"
#include "core/symbol.h"
#include "core/timer.h"
#include "core/warn.h"
#include "core/workers.h"
#include "runtime/exit.h"
#include "runtime/facts.h"
#include "runtime/heartbeat.h"
#include "runtime/heirs.h"
#include "runtime/identity.h"
#include "runtime/prune.h"
#include "runtime/sources.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum phase { IDLE, STARTING, OFF, MEASURING, CLOSED, FINISHED, FORKED, INHERITED };

static _Atomic enum phase phase;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static pid_t owner;
static bool joined, declined, finish_held;

/* RS_SLOW_PATH for steps that run other libraries' code, which may use floating point. */
#define UNNOTICED \
    RS_SLOW_PATH(NULL); \
    RS_KEEP_FLOATING_POINT

static void set_state(enum rs_record_state state)
{
    __atomic_store_n(&rs_record->state, state, __ATOMIC_RELEASE);
    rs_storage_keep();
}

static void start_wall_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    rs_record->start_unix_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    rs_record->start_tick = rs_ticks();
    rs_record->alive_tick = rs_record->start_tick;
}

/* The record as it was at a fork. The parent goes on writing to the pages that the two share. */
static RS_THREAD_LOCAL struct {
    struct rs_thread *thread;
    void *copy;
    size_t size;
    uint64_t stamp;
} at_fork;

static void prepare_fork(void)
{
    at_fork.copy = NULL;
    if ((phase != MEASURING && phase != INHERITED) || joined)
        return;
    RS_SLOW_PATH(NULL);
    rs_heirs_watch();
    at_fork.thread = rs_thread_reserve(gettid());
    at_fork.stamp = rs_slow_stamp();
    at_fork.size = rs_record->used;
    at_fork.copy = at_fork.thread ? rs_arena_allocate(at_fork.size) : NULL;
    if (at_fork.copy)
        memcpy(at_fork.copy, rs_record, at_fork.size);
}

static void release_copy(void)
{
    rs_arena_release(at_fork.copy, at_fork.size);
}

static void enter_child(void)
{
    if (phase == FORKED)
        return;
    RS_SLOW_PATH(NULL);
    rs_workers_follow(false);
    RS_NOTIFY(forked, ());
    rs_storage_abandon();
    /* A thread that was in a slow path may have left a lock held, or the copy behind. */
    if (!at_fork.copy || !at_fork.stamp || at_fork.stamp != rs_slow_stamp()) {
        phase = FORKED;
        rs_self = NULL;
        return;
    }
    phase = INHERITED;
    memcpy(rs_record, at_fork.copy, at_fork.size);
    release_copy();
    rs_record->pid = getpid();
    rs_timer_forget();
    rs_threads_end_all_but(at_fork.thread);
}

static void complain(const char *variable, const char *message)
{
    rs_warn(variable, "%s", message);
}

static void load_settings(void)
{
    RS_SLOW_PATH(NULL);
    if (rs_is_spare_copy())
        declined = true;
    else
        rs_settings_load(complain);
}

void rs_runtime_load_settings(void)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load_settings);
}

/* A supervisor that ends first must leave the names of the outputs to the rank that it forked. */
static void note_supervisor(void)
{
    RS_SLOW_PATH(NULL);
    if (rs_heirs_remain() && (rs_presume_rank() || rs_next_symbol("PMPI_Init")))
        rs_record_fact("supervisor", "1");
}

static void finish_without_world(void)
{
    if (phase != MEASURING || joined)
        return;
    finish_held = false;
    note_supervisor();
    rs_identify_lone_process();
    rs_warnings_print();
    rs_runtime_finish(&(struct rs_transport){.size = 1});
}

static void start(void)
{
    UNNOTICED;
    rs_runtime_load_settings();
    rs_clock_start();
    phase = STARTING;
    if (!rs_runtime_enabled()) {
        phase = OFF;
        return;
    }
    rs_spool_prune();
    rs_sources_take_shares();
    if (!rs_record_open()) {
        phase = OFF;
        rs_warn("memory", "there is no memory for the record, so this process is not measured");
        return;
    }
    owner = getpid();
    rs_polls_sampled = strcmp(rs_setting_text(RS_SETTING_POLLS), "sample") == 0;
    rs_identify_run();
    rs_node_start();
    rs_heartbeat_now();
    start_wall_time();
    rs_note_facts();
    rs_record_fact("record", rs_storage_path());
    pthread_atfork(prepare_fork, release_copy, enter_child);
    rs_on_sudden_exit(finish_without_world);
    rs_workers_adopt();
    rs_workers_follow(true);
    rs_sources_start();
    start_wall_time(); /* again, without our own start */
    phase = MEASURING;
}

static void adopt_if_inherited(void)
{
    if (phase != INHERITED)
        return;
    UNNOTICED;
    owner = getpid();
    rs_storage_adopt(rs_record->host);
    rs_record_fact("record", rs_storage_path());
    rs_on_sudden_exit(finish_without_world);
    RS_NOTIFY(resume, ());
    rs_workers_follow(true);
    phase = MEASURING;
}

struct rs_thread *rs_runtime_attach(void)
{
    if (rs_slow_depth)
        return rs_self;
    if (phase != IDLE && phase != STARTING && phase != MEASURING)
        return NULL;
    RS_SLOW_PATH(NULL);
    pthread_once(&started, start);
    return phase == MEASURING ? rs_thread_attach() : NULL;
}

bool rs_runtime_start(void)
{
    pthread_once(&started, start);
    adopt_if_inherited();
    if (phase == MEASURING && !joined)
        rs_presume_rank();
    return rs_runtime_enabled();
}

void rs_runtime_decline(void)
{
    declined = true;
    enum phase expected = MEASURING;
    if (atomic_compare_exchange_strong(&phase, &expected, FINISHED))
        rs_storage_delete();
}

bool rs_runtime_enabled(void)
{
    return phase != IDLE && phase != FORKED && phase != INHERITED && !declined &&
           rs_setting_number(RS_SETTING_ENABLE);
}

static void place_in_world(const struct rs_world *world)
{
    rs_record->rank = world->rank;
    rs_record->world_size = world->size;
    if (world->uses_mpi)
        rs_record_flag(RS_RECORD_USES_MPI);
    rs_record_fact("mpi_library", world->library);
    rs_record_fact("spawned", world->spawned ? "1" : NULL);
}

void rs_runtime_join(const struct rs_world *world)
{
    adopt_if_inherited();
    UNNOTICED;
    if (world->rank == 0 && rs_runtime_enabled())
        rs_warnings_print();
    if (phase != MEASURING || rs_record->flags & RS_RECORD_USES_MPI || (joined && !world->uses_mpi))
        return;
    place_in_world(world);
    if (joined)
        return;
    joined = true;
    RS_NOTIFY(join, ());
    if (world->size == 1)
        rs_identify_lone_process();
    rs_heartbeat_now();
    rs_heartbeat_start();
    start_wall_time();
    set_state(RS_STATE_RUNNING);
    RS_NOTIFY(begin_run, ());
    if (rs_self) {
        rs_timeline_start(rs_self);
        rs_self->row->call_end = rs_ticks();
        rs_self->outside_mark = rs_self->row->call_end - rs_self->row->call_ticks;
    }
}

void rs_runtime_stop_clock_at(uint64_t tick)
{
    if (phase != MEASURING || finish_held || rs_record->end_tick)
        return;
    rs_record->end_tick = tick;
    set_state(RS_STATE_FINALIZING);
}

void rs_runtime_stop_clock(void)
{
    rs_runtime_stop_clock_at(rs_ticks());
}

void rs_runtime_close(void)
{
    rs_runtime_stop_clock();
    enum phase expected = MEASURING;
    if (finish_held || !atomic_compare_exchange_strong(&phase, &expected, CLOSED))
        return;
    UNNOTICED;
    rs_workers_follow(false);
    RS_NOTIFY(finish, ());
    rs_heartbeat_now();
    set_state(RS_STATE_FINISHED);
}

static bool may_overlap;

static void delete_record(void)
{
    rs_storage_delete();
    rs_node_remove_files();
}

void rs_runtime_begin_overlap(void)
{
    may_overlap = true;
}

void rs_runtime_end_overlap(void)
{
    RS_WAITING_PATH(NULL);
    may_overlap = false;
    rs_deliver_await();
}

void rs_runtime_finish(const struct rs_transport *transport)
{
    rs_runtime_close();
    if (finish_held || !rs_runtime_enabled())
        return;
    enum phase before = atomic_exchange(&phase, FINISHED);
    if (before == FINISHED)
        return;
    RS_WAITING_PATH(NULL);
    RS_KEEP_FLOATING_POINT;
    rs_timer_stop();
    if (!transport)
        return;
    size_t length = 0;
    void *packed = before == CLOSED ? rs_record_pack(&length) : NULL;
    rs_deliver(transport, packed, length, may_overlap, delete_record);
    free(packed);
}

void rs_runtime_hold_finish(bool held)
{
    finish_held = held;
}

bool rs_runtime_finish_is_held(void)
{
    return finish_held;
}

void rs_runtime_end_early(enum rs_record_state state)
{
    if (phase != MEASURING || rs_record->state == RS_STATE_ABORTED)
        return;
    UNNOTICED;
    if (rs_self)
        RS_NOTIFY(tick, (rs_self));
    rs_heartbeat_now();
    set_state(state);
}

/* The text as it has to stand between a shell's single quotes. */
static const char *quoted(const char *text, char *buffer, size_t size)
{
    char *end = buffer;
    for (; *text && end + sizeof "'\\''" < buffer + size; text++)
        end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
    *end = '\0';
    return buffer;
}

void rs_runtime_say_records_stay(const char *why)
{
    RS_SLOW_PATH(NULL);
    if (!rs_record || !rs_node_may_speak("kept"))
        return;
    char spool[PATH_MAX];
    if (rs_storage_path())
        rs_say("%s. The records stay on each node; this makes the profile: rankscope-collect "
               "--run %s '%s'",
               why, rs_record->run, quoted(rs_storage_directory(), spool, sizeof spool));
    else
        rs_say("%s, and the spool holds no record, so there is no profile", why);
}

static void after_all_destructors(int status, void *unused)
{
    (void)status;
    (void)unused;
    if (phase == MEASURING && rs_record->state == RS_STATE_EXITED)
        rs_runtime_say_records_stay("the program exited without finalizing");
}

__attribute__((destructor)) static void at_exit(void)
{
    if (phase != MEASURING || getpid() != owner)
        return;
    if (joined) {
        /* Another library's destructor may yet finalize. */
        rs_runtime_end_early(RS_STATE_EXITED);
        on_exit(after_all_destructors, NULL);
    }
    finish_without_world();
}
