/* The table communicators. */
#include "output/stages/stage.h"
#include "output/stages/tables/columns.h"

/* Beyond this many distinct names on a node, communicators keep their rows but not their names. */
enum { NAME_LIMIT = 65536 };

struct row {
    int32_t rank, size, remote_size;
    rs_text name;
    uint64_t id, count, bytes_sent, bytes_recv;
    double time;
};

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_COLUMN(struct row, id, "", "the same on all members; -1 in the row (other)"),
    RS_TEXT_COLUMN(struct row, name, "its name in MPI; may be empty"),
    RS_COLUMN(struct row, size, "", "ranks in the local group"),
    RS_COLUMN(struct row, remote_size, "", "ranks in the remote group; 0 without one"),
    RS_COLUMN(struct row, count, "", "calls that communicated on it"),
    RS_COLUMN(struct row, time, "s", "time in those calls"),
    RS_BYTES_COLUMNS(struct row),
};

struct state {
    struct rs_table *table;
    size_t names;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "communicators", "each rank's communicators", columns);
}

static rs_text name_of(struct state *state, const char *name)
{
    bool is_new = *name && !rs_text_find(name);
    return rs_intern(is_new && ++state->names > NAME_LIMIT ? "(other)" : name);
}

static struct row *row_of(struct state *state, struct rs_index *rows,
                          const struct rs_comm_block *comm)
{
    static const struct rs_comm_block other = {
        .id = UINT64_MAX, .size = -1, .remote_size = -1, .name = "(other)"};
    comm = comm ? comm : &other;
    struct row *row = rs_index_at(rows, &comm->id, sizeof comm->id);
    row->id = comm->id;
    row->name = name_of(state, comm->name);
    row->size = comm->size;
    row->remote_size = comm->remote_size;
    return row;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    struct rs_index rows = {.value_size = sizeof(struct row)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_COMM, struct rs_comm_block, comm)
        row_of(state, &rows, comm);
    RS_VIEW_EACH (rank->view, RS_BLOCK_COMM_USE, struct rs_comm_use_row, use) {
        if (!use->comm && !use->count)
            continue;
        struct row *row = row_of(
            state, &rows, RS_VIEW_GET(rank->view, use->comm, RS_BLOCK_COMM, struct rs_comm_block));
        row->count += use->count;
        row->time += rs_rank_seconds(rank, use->ticks);
        row->bytes_sent += use->bytes_sent;
        row->bytes_recv += use->bytes_recv + use->bytes_recv_elsewhere;
    }
    for (uint32_t i = 0; i < rows.count; i++) {
        struct row *row = (struct row *)rows.values + i;
        row->rank = rank->rank;
        rs_table_append(state->table, row);
    }
    rs_index_free(&rows);
}

const struct rs_stage rs_communicators_stage = {sizeof(struct state), .begin = begin,
                                                .rank = add_rank};
