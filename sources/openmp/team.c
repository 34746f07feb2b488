#include "sources/openmp/team.h"

#include "core/arena.h"
#include "core/record.h"
#include "sources/openmp/construct.h"

#include <stdatomic.h>

enum { MOST_THREADS = UINT16_MAX + 1 }; /* that a record can tell apart */

static atomic_uint in_teams; /* threads, now */

static RS_NOINLINE struct rs_team *make_room(struct rs_team **place, unsigned threads)
{
    if (!*place && !(*place = rs_arena_allocate(sizeof **place)))
        return NULL;
    struct rs_team *team = *place;
    uint32_t capacity = 1;
    while (capacity < threads)
        capacity *= 2;
    /* The old ones stay, since idle workers point to them. */
    struct rs_member *members = rs_arena_allocate(capacity * sizeof *members);
    if (!members)
        return NULL;
    team->members = members;
    team->capacity = capacity;
    return team;
}

struct rs_team *rs_team_begin(struct rs_omp_thread *self, unsigned threads, const void *caller,
                              const void *body)
{
    if (__atomic_load_n(&rs_record->paused_since, __ATOMIC_RELAXED) ||
        self->thread->row->in_flight.communicating)
        return NULL;
    threads = threads < MOST_THREADS ? threads : MOST_THREADS;
    struct rs_construct_row *row = rs_construct_find(self, caller, body);
    struct rs_team **place = self->team ? &self->team->inner : &self->first, *team = *place;
    if (RS_UNLIKELY(!row ||
                    ((!team || team->capacity < threads) && !(team = make_room(place, threads)))))
        return NULL;

    uint64_t now = team->started = rs_ticks();
    team->is_outermost = !self->member;
    team->row = row;
    team->threads = 0;
    team->outer = self->team;
    team->outer_member = self->member;
    team->outer_resumed = self->resumed;
    team->was_waiting = self->is_waiting;
    if (team->is_outermost)
        row->started = now;
    self->team = team;
    self->member = NULL;
    rs_omp_wait(self, now);
    return team;
}

/* A worker that the run found asleep, or spinning, has been waiting for its first region. */
static RS_NOINLINE void become_worker(struct rs_omp_thread *self, bool was_attached, uint64_t now)
{
    self->block->is_worker = true;
    self->member = NULL;
    uint64_t since = was_attached ? self->thread->row->call_end : rs_record->start_tick;
    rs_omp_wait(self, since > rs_record->start_tick && since < now ? since : rs_record->start_tick);
}

/* The primary thread of a nested team is in another already. */
static unsigned newcomers(const struct rs_team *team)
{
    return team->threads ? team->threads - !team->is_outermost : 0;
}

static void count_team(struct rs_omp_thread *self, struct rs_team *team, unsigned threads)
{
    team->threads = threads;
    unsigned added = newcomers(team), at_once = atomic_fetch_add(&in_teams, added) + added;
    if (RS_UNLIKELY(at_once > self->block->most_at_once))
        self->block->most_at_once = at_once;
}

struct rs_omp_thread *rs_team_join(struct rs_team *team, unsigned number, unsigned threads)
{
    bool was_attached = rs_self;
    struct rs_omp_thread *self = number < team->capacity ? rs_omp_attach() : NULL;
    if (RS_UNLIKELY(!self))
        return NULL;
    uint64_t now = rs_ticks();
    if (number == 0)
        count_team(self, team, threads);
    else if (RS_UNLIKELY(!self->is_waiting))
        become_worker(self, was_attached, now);
    rs_omp_resume(self, now);
    self->member = &team->members[number];
    *self->member = (struct rs_member){.started = team->started};
    if (team->is_outermost) {
        self->block->started = team->started;
        self->block->joined = now;
        self->block->waited_before = self->thread->row->ticks[RS_ACTIVITY_OPENMP];
    }
    return self;
}

static void count_region(const struct rs_team *team, uint64_t ticks)
{
    struct rs_construct_sums *sums = &team->row->sums;
    uint64_t threads = 0, busiest = 0;
    for (uint32_t number = 0; number < team->threads && number < team->capacity; number++) {
        const struct rs_member *member = &team->members[number];
        if (RS_UNLIKELY(member->started != team->started))
            continue;
        uint64_t work = member->work_ticks < ticks ? member->work_ticks : ticks;
        threads++;
        busiest = work > busiest ? work : busiest;
        sums->work_ticks += work;
        sums->lock_ticks += member->lock_ticks;
    }
    sums->count++;
    sums->threads = threads > sums->threads ? threads : sums->threads;
    sums->ticks += ticks;
    sums->team_ticks += threads * ticks;
    sums->busiest_ticks += threads * busiest;
}

void rs_team_end(struct rs_omp_thread *self)
{
    struct rs_team *team = self->team;
    uint64_t now = rs_ticks();
    rs_omp_wait(self, now);
    if (team->is_outermost)
        team->row->started = 0;
    in_teams -= newcomers(team);
    count_region(team, rs_elapsed(team->started, now));
    if (!team->was_waiting)
        rs_omp_resume(self, now);
    self->team = team->outer;
    self->member = team->outer_member;
    self->resumed = team->outer_resumed;
}
