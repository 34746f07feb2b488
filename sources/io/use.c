#include "sources/io/use.h"

#include "core/slow.h"

#include <string.h>

struct rs_io_use rs_io_use_of(int descriptor)
{
    struct rs_thread *thread = rs_slow_depth ? NULL : rs_io_thread();
    if (!thread || (unsigned)descriptor >= RS_IO_DESCRIPTORS)
        return (struct rs_io_use){0};
    struct rs_descriptor *entry = &rs_descriptors[descriptor];
    struct rs_file_block *file = __atomic_load_n(&entry->file, __ATOMIC_ACQUIRE);
    /* What is first met within MPI is MPI's own, or serves its file calls. */
    enum rs_file_layer layer =
        thread->row->in_flight.communicating ? RS_LAYER_BENEATH_MPI : RS_LAYER_SYSTEM;
    if (!file || (file == &rs_no_file && RS_GET(entry->layer) > layer)) {
        if ((layer == RS_LAYER_BENEATH_MPI && !RS_GET(rs_mpi_has_files)) || !rs_files_are_ours())
            return (struct rs_io_use){thread, NULL};
        file = rs_file_of_descriptor(descriptor, layer);
    }
    struct rs_file_use_row *row = rs_io_row(thread, file, RS_GET(entry->layer));
    if (row && row != RS_GET(entry->row) && row->layer == RS_LAYER_SYSTEM &&
        rs_clock_uses_counter) {
        __atomic_store_n(&entry->row, row, __ATOMIC_SEQ_CST);
        if (__atomic_load_n(&entry->file, __ATOMIC_SEQ_CST) != file)
            RS_SET(entry->row, NULL);
    }
    return (struct rs_io_use){thread, row};
}

void rs_io_begin(struct rs_io_timing *timing, struct rs_thread *thread,
                 const struct rs_io_function *function, uint32_t file)
{
    timing->thread = NULL;
    if (!thread || thread->row->in_flight.communicating)
        return;
    timing->thread = thread;
    /* This is a signal handler, or the program has jumped out of a file call, never to end it. */
    if (thread->row->in_flight.activity == RS_ACTIVITY_IO)
        thread->row->in_flight = thread->row->enclosing = (struct rs_in_flight){0};
    struct rs_io_thread_block *block = rs_io_own.block;
    memcpy(block->function, function->name, sizeof block->function);
    block->file = file;
    rs_span_begin(thread, &timing->span, rs_io_shown(block->block.id), rs_ticks());
}

void rs_io_begin_on(struct rs_io_timing *timing, struct rs_io_use use,
                    const struct rs_io_function *function)
{
    rs_io_begin(timing, use.row ? use.thread : NULL, function, use.row ? use.row->file : 0);
}

void rs_io_end(struct rs_io_timing *timing)
{
    if (!timing->thread)
        return;
    timing->end = rs_ticks();
    timing->ticks = rs_span_withdraw(timing->thread, &timing->span, timing->end);
}

void rs_io_credit_time(const struct rs_io_timing *timing, uint64_t *sum)
{
    struct rs_thread *thread = timing->thread;
    if (!thread)
        return;
    rs_io_charge(sum, timing->ticks, timing->end);
    rs_io_add(&thread->row->ticks[RS_ACTIVITY_IO], timing->ticks);
}
