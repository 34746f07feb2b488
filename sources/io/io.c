/* File I/O as a source. */
#include "core/warn.h"
#include "sources/io/entries.h"
#include "sources/io/mpi_files.h"
#include "sources/io/rows.h"
#include "sources/io/watch.h"

#include <stdio_ext.h>
#include <unistd.h>

static bool is_on;

static void start(void)
{
    is_on = rs_files_start(rs_io_source.room);
    if (!is_on) {
        rs_warn("io", "file I/O is not measured: naming files needs /proc and a little memory");
        return;
    }
    rs_descriptors[STDOUT_FILENO].stream = stdout;
    rs_io_divert(true);
    rs_io_watch_from_now();
}

static void start_with_stdio(void)
{
    start();
    if (is_on && !rs_io_follow_stdio(true))
        rs_warn("io", "this C library's stdio cannot be followed, so its bytes count as (unseen)");
}

static void join(void)
{
    if (is_on)
        rs_io_watch_from_now();
}

/* Sends each descriptor's next call the long way, which notices a pause or a new timeline. */
static void forget_rows(void)
{
    for (unsigned number = 0; is_on && number <= RS_GET(rs_highest_descriptor); number++)
        RS_SET(rs_descriptors[number].row, NULL);
}

static void control(struct rs_thread *thread, int level)
{
    (void)thread;
    if (level == 0)
        forget_rows();
}

static void heartbeat(void)
{
    if (is_on)
        rs_io_watch();
}

/* What a stream holds unwritten is the one write that its closing, or the exit, will make. */
static void count_buffered(struct rs_thread *thread)
{
    for (unsigned descriptor = 0; descriptor <= RS_GET(rs_highest_descriptor); descriptor++) {
        FILE *stream = RS_GET(rs_descriptors[descriptor].stream);
        size_t bytes = stream && stream->_fileno == (int)descriptor ? __fpending(stream) : 0;
        if (!bytes)
            continue;
        struct rs_file_block *file = RS_GET(rs_descriptors[descriptor].file);
        file = file ? file : rs_file_of_descriptor((int)descriptor, RS_LAYER_SYSTEM);
        struct rs_file_use_row *row = rs_io_row(thread, file, RS_LAYER_SYSTEM);
        if (row)
            rs_io_count(&row->traffic[RS_WRITE], bytes);
    }
}

static void finish(void)
{
    if (!is_on)
        return;
    struct rs_thread *thread = rs_io_thread();
    if (thread)
        count_buffered(thread);
    rs_io_watch();
    rs_io_divert(false);
    rs_io_follow_stdio(false); /* a plugin that holds our archive may be unloaded */
}

static void forked(void)
{
    is_on = false;
    rs_io_divert(false);
}

static void file_call(struct rs_file_call *call)
{
    if (is_on)
        rs_io_mpi_call(call);
}

static void thread_end(struct rs_thread *thread)
{
    (void)thread;
    rs_io_own.totals = NULL;
}

static void mark_foreign(void)
{
    rs_io_own.is_foreign = true;
}

/* No call of MPI ends within a file call, so the program has jumped out of this one. */
static void end_abandoned_call(struct rs_thread *thread)
{
    struct rs_thread_row *row = thread->row;
    if (row->enclosing.activity == RS_ACTIVITY_IO && !row->enclosing.communicating)
        row->in_flight = row->enclosing = (struct rs_in_flight){0};
}

struct rs_source rs_io_source = {
    .name = "io",
    .setting = RS_SETTING_IO,
    .percent = 25,
    .start = start_with_stdio,
    .join = join,
    .begin_run = forget_rows,
    .finish = finish,
    .forked = forked,
    .resume = start,
    .thread_end = thread_end,
    .foreign_thread_begin = mark_foreign,
    .heartbeat = heartbeat,
    .file_call = file_call,
    .control = control,
    .tick = end_abandoned_call,
};
