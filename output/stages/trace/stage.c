/* The trace's tables (docs/trace-format.md). They are in the file only if a rank was traced. */
#include "output/stages/stage.h"
#include "base/command/print.h"
#include "base/formats/trace.h"
#include "output/stages/trace/events.h"

#include <math.h>

struct window_row {
    int32_t rank;
    int64_t origin;
    double start, end, share;
    int64_t events, first_event, first_transfer;
    rs_text opened_by, closed_by, quality;
};

static const struct rs_column window_columns[] = {
    RS_COLUMN(struct window_row, rank, "", "rank in the world"),
    RS_COLUMN(struct window_row, origin, "ns", "the host's Unix time at the return of MPI_Init"),
    RS_COLUMN(struct window_row, start, "s", "when the window opened, from origin; NaN if never"),
    RS_COLUMN(struct window_row, end, "s", "when it closed, from origin"),
    RS_COLUMN(struct window_row, share, "", "the part of the rank's wall time that it covers"),
    RS_COLUMN(struct window_row, events, "", "calls and region boundaries recorded"),
    RS_COLUMN(struct window_row, first_event, "", "where the rank's rows of trace_events begin"),
    RS_COLUMN(struct window_row, first_transfer, "", "where its rows of trace_transfers begin"),
    RS_TEXT_COLUMN(struct window_row, opened_by, "init, time, region or pcontrol"),
    RS_TEXT_COLUMN(struct window_row, closed_by, "full, pcontrol, or the state the rank ended in"),
    RS_TEXT_COLUMN(struct window_row, quality, "exact, or channels_lost: see trace_channels"),
};

struct channel_row {
    int32_t rank, peer, tag;
    uint64_t comm, sent, received;
};

static const struct rs_column channel_columns[] = {
    RS_COLUMN(struct channel_row, rank, "", "rank in the world"),
    RS_COLUMN(struct channel_row, peer, "", "the other rank; -1 in another world"),
    RS_COLUMN(struct channel_row, tag, "", "the messages' tag"),
    RS_COLUMN(struct channel_row, comm, "", "the communicator's id"),
    RS_COLUMN(struct channel_row, sent, "", "messages sent before the window"),
    RS_COLUMN(struct channel_row, received, "", "messages received before the window"),
};

static const char *const trigger_names[RS_TRIGGERS] = {
    [RS_TRIGGER_INIT] = "init",
    [RS_TRIGGER_TIME] = "time",
    [RS_TRIGGER_REGION] = "region",
    [RS_TRIGGER_PCONTROL] = "pcontrol",
};

/* Of the windows that opened. */
struct sums {
    int32_t ranks, full_ranks;
    int64_t events;
    double latest_start, earliest_end, least_share;
};

static const struct rs_field fields[] = {
    RS_FIELD(struct sums, ranks, SUM),          RS_FIELD(struct sums, full_ranks, SUM),
    RS_FIELD(struct sums, events, SUM),         RS_FIELD(struct sums, latest_start, MOST),
    RS_FIELD(struct sums, earliest_end, LEAST), RS_FIELD(struct sums, least_share, LEAST),
};

struct trace {
    struct rs_table *windows, *channels;
    struct rs_event_tables tables;
    struct rs_totals *sums;
};

static void begin(void *state, struct rs_job *job)
{
    struct trace *trace = state;
    trace->windows =
        RS_JOB_TABLE(job, "trace_windows", "the part of each rank's run traced", window_columns);
    trace->channels = RS_JOB_TABLE(job, "trace_channels",
                                   "messages before the window, a row for each thread's channel",
                                   channel_columns);
    rs_event_tables_begin(&trace->tables, job);
    trace->sums = RS_JOB_TOTALS(job, struct sums, fields, RS_FOR_END);
    rs_table_refer(trace->windows, "first_event", trace->tables.events);
    rs_table_refer(trace->windows, "first_transfer", trace->tables.transfers);
    rs_table_refer(trace->tables.transfers, "event", trace->tables.events);
}

static void add_channels(const struct trace *trace, const struct rs_rank *rank)
{
    RS_VIEW_EACH (rank->view, RS_BLOCK_TRACE_CHANNELS, struct rs_trace_channels_block, block) {
        for (size_t i = 0; i < RS_BLOCK_ITEMS(block, channels); i++) {
            const struct rs_trace_channel *channel = &block->channels[i];
            struct channel_row row = {rank->rank,    channel->peer < 0 ? -1 : channel->peer,
                                      channel->tag,  channel->comm,
                                      channel->sent, channel->received};
            rs_table_append(trace->channels, &row);
        }
    }
}

/* Returns whether it was cut short by being full. */
static bool add_contents(struct trace *trace, const struct rs_rank *rank,
                         const struct rs_trace_window_block *window, struct window_row *row)
{
    bool cut_short = window->ending != RS_ENDING_NONE && window->closed < rank->end_tick;
    uint64_t closed = cut_short ? window->closed : rank->end_tick;
    if (closed < window->opened)
        closed = window->opened;
    if (cut_short)
        row->closed_by = rs_intern(window->ending == RS_ENDING_FULL ? "full" : "pcontrol");
    row->start = rs_trace_seconds(rank, window->opened);
    row->end = rs_trace_seconds(rank, closed);
    row->share = rank->wall_time > 0 ? fmin((row->end - row->start) / rank->wall_time, 1) : 0;
    row->events = rs_event_tables_add(&trace->tables, rank, window->opened, closed);
    add_channels(trace, rank);
    return cut_short && window->ending == RS_ENDING_FULL;
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct trace *trace = state;
    const struct rs_trace_window_block *window =
        rs_view_next(rank->view, NULL, RS_BLOCK_TRACE_WINDOW, sizeof *window);
    if (!window || window->trigger >= RS_TRIGGERS)
        return;

    struct window_row row = {
        .rank = rank->rank,
        .origin = rank->view->header->start_unix_ns,
        .start = NAN,
        .end = NAN,
        .first_event = trace->tables.event_count,
        .first_transfer = trace->tables.transfer_count,
        .opened_by = rs_intern(trigger_names[window->trigger]),
        .closed_by = rank->state,
        .quality = rs_intern(window->channels_lost ? "channels_lost" : "exact"),
    };
    bool opened = window->opened, full = opened && add_contents(trace, rank, window, &row);
    if (!opened && rank->finished)
        rs_job_warn(job, rank->rank, "trace window",
                    "a rank's trace is empty: it never reached the time, region or MPI_Pcontrol(1) "
                    "that opens the window; check RANKSCOPE_TRACE_START");
    rs_table_append(trace->windows, &row);
    rs_totals_add(trace->sums, rank->rank,
                  &(struct sums){opened, full, row.events, opened ? fmax(0, row.start) : NAN,
                                 row.end, opened ? row.share : NAN});
}

static void end(void *state, struct rs_job *job)
{
    (void)job;
    const struct trace *trace = state;
    if (trace->sums->count)
        return;
    rs_table_omit(trace->windows);
    rs_table_omit(trace->channels);
    rs_table_omit(trace->tables.events);
    rs_table_omit(trace->tables.transfers);
}

static void summarize(void *state, const struct rs_job *job, FILE *out)
{
    const struct sums *trace = ((struct trace *)state)->sums->items;
    if (!trace->ranks)
        return;
    fputc('\n', out);
    rs_print_wrapped(out, "Trace  ",
                     "%s events on %d of %d ranks, from %s to %s: %s of the run%s. "
                     "`rankscope whatif` predicts from it what a speed-up would save.",
                     rs_show_count((double)trace->events).text, trace->ranks, job->world_size,
                     rs_show_seconds(trace->latest_start).text,
                     rs_show_seconds(trace->earliest_end).text,
                     rs_show_percent(trace->least_share).text,
                     trace->full_ranks ? ", which filled RANKSCOPE_TRACE_EVENTS" : "");
}

const struct rs_stage rs_trace_stage = {sizeof(struct trace), .begin = begin,
                                        .rank = add_rank,     .end = end,
                                        .summary = summarize, .summary_place = 90};
