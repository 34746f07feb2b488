/* A small source: it counts the program's threads. */
#include "base/formats/census.h"
#include "core/record.h"
#include "core/thread.h"

struct rs_source rs_census_source;

static void begin_thread(struct rs_thread *thread)
{
    struct rs_census_row *row = thread->state[rs_census_source.slot];
    if (!row) {
        const struct rs_census_row empty = {
            .block = {.kind = RS_BLOCK_CENSUS, .thread = thread->number}};
        row = rs_record_append(&empty, sizeof empty, sizeof empty, rs_census_source.room);
        thread->state[rs_census_source.slot] = row;
    }
    if (row)
        row->threads++;
}

struct rs_source rs_census_source = {
    .name = "census", .setting = RS_SETTING_CENSUS, .percent = 1, .thread_begin = begin_thread};
