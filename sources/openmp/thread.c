#include "sources/openmp/thread.h"

#include "core/arena.h"
#include "core/attach.h"
#include "core/record.h"
#include "core/slow.h"

bool rs_omp_is_measuring;

struct rs_omp_thread *rs_omp_add_self(void)
{
    if (!__atomic_load_n(&rs_omp_is_measuring, __ATOMIC_RELAXED) || rs_slow_depth ||
        __atomic_load_n(&rs_record->flags, __ATOMIC_RELAXED) & RS_RECORD_DROPPED)
        return NULL;
    RS_SLOW_PATH(NULL);
    struct rs_thread *thread = rs_thread_attach();
    if (!thread || rs_omp_state(thread))
        return thread ? rs_omp_state(thread) : NULL;
    const struct rs_team_thread_block empty = {
        .block = {.kind = RS_BLOCK_TEAM_THREAD, .thread = thread->number}};
    struct rs_team_thread_block *block =
        rs_record_append(&empty, sizeof empty, sizeof empty, RS_ROOM_SPARE);
    struct rs_omp_thread *self = block ? rs_arena_allocate(sizeof *self) : NULL;
    if (!self) {
        rs_record_flag(RS_RECORD_DROPPED);
        return NULL;
    }
    *self = (struct rs_omp_thread){
        .thread = thread, .block = block, .by_address = RS_EMPTY_MAP, .by_place = RS_EMPTY_MAP};
    return thread->state[rs_openmp_source.slot] = self;
}
