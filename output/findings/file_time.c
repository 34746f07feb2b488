#include "output/findings/file_time.h"

#include "output/findings/losses.h"
#include "output/read/file_call.h"

#include <fnmatch.h>
#include <math.h>

enum {
    MANY_CALLS = 200, /* of one rank */
    REQUESTS_OF_A_TINY_FILE = 4,
    REQUESTS_OF_A_FORMAT = 32, /* in which a library such as HDF5 writes even a tiny file */
    LARGE_FILE = 1000000,
};

static const struct rs_field total_fields[] = {
    RS_FIELD(struct rs_access_total, access, KEY),
    RS_FIELD(struct rs_access_total, calls, SUM),
    RS_FIELD(struct rs_access_total, bytes, SUM),
    RS_FIELD(struct rs_access_total, seconds, SUM),
    RS_FIELD(struct rs_access_total, bytes_written, SUM),
    RS_FIELD(struct rs_access_total, most_calls, MOST),
    RS_FIELD(struct rs_access_total, least_collective, LEAST),
    RS_FIELD(struct rs_access_total, module_seconds, SUM),
};

static const struct rs_field site_fields[] = {
    RS_TEXT_FIELD(struct rs_file_site, function, KEY),
    RS_TEXT_FIELD(struct rs_file_site, site, KEY),
    RS_TEXT_FIELD(struct rs_file_site, region, KEY),
    RS_FIELD(struct rs_file_site, access, KEY),
    RS_FIELD(struct rs_file_site, seconds, SUM),
};

static void begin(void *state, struct rs_job *job)
{
    struct rs_file_times *times = state;
    times->ranks = RS_JOB_LIST(job, struct rs_file_time, RS_FOR_END);
    times->totals = RS_JOB_TOTALS(job, struct rs_access_total, total_fields, RS_FOR_END);
    times->sites = RS_JOB_TOTALS(job, struct rs_file_site, site_fields, RS_FOR_END);
}

enum layer { SYSTEM, INDEPENDENT, COLLECTIVE, LAYERS };

/* Some calls of one thread. */
struct piece {
    enum rs_access access;
    enum layer layer;
    int32_t thread;
    double calls, bytes, seconds;
    bool writes, is_module;
    const struct rs_call *call; /* NULL for the system's */
};

/* A rank's pieces are gone through twice: to count their calls, and to add them up. */
struct sums {
    struct rs_file_times *times; /* NULL the first time */
    double counted[RS_ACCESSES];
    struct rs_access_total totals[RS_ACCESSES];
    struct rs_thread_loss seconds[RS_ACCESSES][LAYERS], writing[RS_ACCESSES], mpi_writing;
    double bytes[RS_ACCESSES][LAYERS];
};

static void add(struct sums *sums, struct piece piece)
{
    if (!sums->times) {
        sums->counted[piece.access] += piece.calls;
        return;
    }
    enum rs_access access =
        sums->counted[piece.access] >= MANY_CALLS ? piece.access : RS_BULK_ACCESS;
    struct rs_access_total *total = &sums->totals[access];
    total->calls += piece.calls;
    total->bytes += piece.bytes;
    total->seconds += piece.seconds;
    total->bytes_written += piece.writes ? piece.bytes : 0;
    total->module_seconds += piece.is_module ? piece.seconds : 0;
    sums->bytes[access][piece.layer] += piece.bytes;
    rs_thread_loss_add(&sums->seconds[access][piece.layer], piece.thread, piece.seconds);
    const struct rs_call *call = piece.call;
    if (piece.writes && !call)
        rs_thread_loss_add(&sums->writing[access], piece.thread, piece.seconds);
    else if (piece.writes && access == RS_BULK_ACCESS)
        rs_thread_loss_add(&sums->mpi_writing, piece.thread,
                           fmin(piece.seconds, piece.bytes / RS_FAIR_BANDWIDTH));
    if (call)
        rs_totals_add(sums->times->sites, call->rank,
                      &(struct rs_file_site){call->function, call->place.site, call->region, access,
                                             call->traits, piece.seconds});
}

static enum rs_access access_of(double calls, double bytes)
{
    return bytes < calls * RS_SMALL_REQUEST ? RS_SMALL_ACCESS : RS_BULK_ACCESS;
}

static void add_call(struct sums *sums, const struct rs_call *call)
{
    double bytes = (double)call->bytes_sent + (double)call->bytes_recv, calls = (double)call->count;
    /* A large file's close or sync is where its bytes reach the disk. */
    enum rs_access without_bytes = 4 * calls >= MANY_CALLS ? RS_META_ACCESS : RS_BULK_ACCESS;
    add(sums,
        (struct piece){bytes > 0 ? access_of(calls, bytes) : without_bytes,
                       call->traits & RS_TRAIT_COLLECTIVE ? COLLECTIVE : INDEPENDENT, call->thread,
                       calls, bytes, call->time, call->bytes_sent > 0, false, call});
}

static bool is_module(const struct rs_rank *rank, uint32_t id)
{
    static const char *const patterns[] = {"*.py",   "*.pyc",         "*.so",
                                           "*.so.*", "*/lib/python*", "*-packages*"};
    const struct rs_file_block *file = rs_view_file(rank->view, id);
    for (size_t i = 0; file && i < RS_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], file->path, 0) == 0)
            return true;
    return false;
}

static void add_use(struct sums *sums, const struct rs_rank *rank,
                    const struct rs_file_use_row *row)
{
    struct piece ways[RS_IO_WAYS];
    double requests = 0, bytes = 0, opens = (double)row->opens;
    for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++) {
        const struct rs_file_traffic *traffic = &row->traffic[way];
        ways[way] = (struct piece){.thread = row->block.thread,
                                   .calls = (double)rs_requests_of(traffic),
                                   .bytes = (double)traffic->bytes,
                                   .seconds = rs_rank_seconds(rank, traffic->ticks),
                                   .writes = way == RS_WRITE};
        requests += ways[way].calls;
        bytes += ways[way].bytes;
    }
    bool is_large = bytes >= LARGE_FILE * fmax(1, opens);
    bool fits_one_request = bytes < RS_SMALL_REQUEST * opens;
    bool is_tiny = !is_large && requests <= opens * (fits_one_request ? REQUESTS_OF_A_FORMAT
                                                                      : REQUESTS_OF_A_TINY_FILE);
    struct piece meta = {.access = RS_META_ACCESS,
                         .thread = row->block.thread,
                         .calls = (double)row->meta_calls,
                         .seconds = rs_rank_seconds(rank, row->meta_ticks),
                         .writes = ways[RS_WRITE].bytes > 0};
    if (is_large && meta.calls < MANY_CALLS)
        meta.access = RS_BULK_ACCESS;
    else if (requests > 0 && !is_tiny && meta.calls <= 2 * requests) /* a seek for each request */
        meta = (struct piece){access_of(requests, bytes), .thread = meta.thread,
                              .seconds = meta.seconds, .writes = meta.writes};
    meta.is_module = sums->times && sums->counted[RS_META_ACCESS] >= MANY_CALLS && !meta.writes &&
                     is_module(rank, row->file);
    add(sums, meta);
    for (struct piece *piece = ways; piece < ways + RS_IO_WAYS; piece++) {
        piece->access = is_tiny ? RS_META_ACCESS : access_of(piece->calls, piece->bytes);
        piece->is_module = meta.is_module;
        add(sums, *piece);
    }
}

static void add_pieces(struct sums *sums, const struct rs_rank *rank)
{
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++)
        if (call->category == RS_CATEGORY_FILE)
            add_call(sums, call);
    RS_VIEW_EACH (rank->view, RS_BLOCK_FILE_USE, struct rs_file_use_row, row)
        if (row->layer == RS_LAYER_SYSTEM)
            add_use(sums, rank, row);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct sums sums = {0};
    add_pieces(&sums, rank);
    sums.times = state;
    add_pieces(&sums, rank);

    struct rs_file_time time = {.mpi_writing = rs_rank_loss(job, sums.mpi_writing)};
    double all = 0;
    for (enum rs_access access = 0; access < RS_ACCESSES; access++) {
        double bandwidth = access == RS_BULK_ACCESS ? RS_FAIR_BANDWIDTH : RS_GOOD_BANDWIDTH;
        float *excess[LAYERS] = {time.system, time.independent, time.collective};
        for (enum layer layer = SYSTEM; layer < LAYERS; layer++) {
            float seconds = rs_rank_loss(job, sums.seconds[access][layer]);
            excess[layer][access] = (float)fmax(0, seconds - sums.bytes[access][layer] / bandwidth);
            time.mpi += access == RS_BULK_ACCESS && layer != SYSTEM ? seconds : 0;
        }
        time.writing[access] = rs_rank_loss(job, sums.writing[access]);
        struct rs_access_total *total = &sums.totals[access];
        const struct rs_thread_loss *collective = &sums.seconds[access][COLLECTIVE];
        time.calls[access] = (float)total->calls;
        total->access = access;
        total->most_calls = total->calls;
        total->least_collective =
            collective->main + collective->others > 0 ? time.collective[access] : NAN;
        rs_totals_add(sums.times->totals, rank->rank, total);
        all += total->seconds;
    }
    if (rs_is_noticeable(rank, all))
        rs_list_add(sums.times->ranks, rank->rank, &time);
}

const struct rs_stage rs_file_time_stage = {sizeof(struct rs_file_times), .begin = begin,
                                            .rank = add_rank};
