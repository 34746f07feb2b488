/* A node packs each long run of rows into pieces, which go straight to the root. Short runs would
 * compress badly, so they climb the tree as they are, until they meet their neighbours: where ranks
 * are dealt out to the nodes in turn, that is at the parent. */
#include "output/reduce/rows.h"

#include "base/command/memory.h"
#include "output/hdf5/group.h"
#include "output/reduce/assembly.h"

#include <stdlib.h>

enum { LONG_RUN = 128, CLIMBING_BYTES = 32 << 20 /* from one node; it packs the rest */ };

struct packed {
    size_t position, size;
};

struct carrier {
    struct rs_tables *tables;
    struct rs_link *link;
    struct rs_assembly *assembly; /* the root's */
    struct rs_packer *packer;
    struct rs_list *runs;   /* not packed yet */
    struct rs_list *pieces; /* of struct packed, filed under their windows */
    struct rs_spill *store; /* their bytes */
    struct rs_parcel rows, parcel;
};

static int by_place(const void *left, const void *right)
{
    const struct rs_row_run *a = left, *b = right;
    return a->table != b->table ? (int)a->table - (int)b->table
                                : (a->first > b->first) - (a->first < b->first);
}

/* Makes a piece of each chunk's part of some adjacent runs. */
static void pack(struct carrier *carrier, const struct rs_row_run *run, int64_t end)
{
    size_t row_size = carrier->tables->items[run->table]->row_size;
    for (int64_t next = run->first; next < end;) {
        int64_t first = next, limit = (first / RS_CHUNK_ROWS + 1) * RS_CHUNK_ROWS;
        limit = limit < end ? limit : end;
        struct rs_piece head = {first, run->table, (uint32_t)(limit - first), (uint32_t)row_size,
                                0};
        int32_t window = (int32_t)run->window;
        carrier->rows.length = carrier->parcel.length = 0;
        char *rows = rs_parcel_add(&carrier->rows, head.count * row_size);
        while (next < limit) {
            run += next == run->first + run->count;
            int64_t stop = run->first + run->count < limit ? run->first + run->count : limit;
            rs_tables_read(carrier->tables, run, next - run->first, stop - next,
                           rows + (size_t)(next - first) * row_size);
            next = stop;
        }
        rs_piece_pack(carrier->packer, &head, rows, &carrier->parcel);
        size_t size = carrier->parcel.length;
        rs_list_add(
            carrier->pieces, window,
            &(struct packed){rs_spill_write(carrier->store, carrier->parcel.data, size), size});
    }
}

/* Leaves only runs that are short, with their neighbours, and that fit in `room` bytes. */
static void pack_runs(struct carrier *carrier, size_t room)
{
    struct rs_row_run *runs = carrier->runs->items;
    size_t count = carrier->runs->count, kept = 0;
    qsort(runs, count, sizeof *runs, by_place);
    for (size_t first = 0, after = 0; first < count; first = after) {
        int64_t end = runs[first].first;
        while (after < count && runs[after].table == runs[first].table && runs[after].first == end)
            end += runs[after++].count;
        size_t rows = (size_t)(end - runs[first].first);
        size_t bytes = rows * carrier->tables->items[runs[first].table]->row_size +
                       (after - first) * sizeof *runs;
        if (rows >= LONG_RUN || bytes > room) {
            pack(carrier, &runs[first], end);
            continue;
        }
        room -= bytes;
        memmove(runs + kept, runs + first, (after - first) * sizeof *runs);
        kept += after - first;
    }
    carrier->runs->count = kept;
    rs_list_sort(carrier->pieces);
}

static void pass_on_piece(struct carrier *carrier)
{
    if (carrier->assembly)
        rs_assembly_add(carrier->assembly, &carrier->parcel);
    else
        rs_link_send(carrier->link, carrier->link->parent, RS_PARCEL_PIECE, &carrier->parcel);
}

static void take_from_child(struct carrier *carrier, int child)
{
    struct rs_parcel *parcel = &carrier->parcel;
    while (rs_link_receive(carrier->link, child, parcel) && parcel->kind == RS_PARCEL_PIECE)
        pass_on_piece(carrier);
    while (parcel->position < parcel->length && !carrier->link->is_broken) {
        struct rs_row_run run = *(struct rs_row_run *)rs_parcel_take(parcel, sizeof run);
        const struct rs_table *table = carrier->tables->items[run.table];
        size_t size = (size_t)run.count * table->row_size;
        run.position = rs_spill_write(table->rows, rs_parcel_take(parcel, size), size);
        run.block = SIZE_MAX;
        rs_list_add(carrier->runs, 0, &run);
    }
}

/* Rows that a temporary file has lost are zeroes, which must not reach the root. */
static void check_spills(struct carrier *carrier)
{
    carrier->link->is_broken |= !carrier->assembly && carrier->tables->spills->error;
}

static void give_pieces(struct carrier *carrier, int32_t window)
{
    size_t count;
    const struct packed *pieces = rs_list_find(carrier->pieces, window, &count);
    for (size_t i = 0; i < count; i++) {
        carrier->parcel.length = 0;
        rs_spill_seek(carrier->store, pieces[i].position);
        if (rs_spill_read(carrier->store, rs_parcel_add(&carrier->parcel, pieces[i].size),
                          pieces[i].size))
            pass_on_piece(carrier);
    }
}

static void give_runs(struct carrier *carrier)
{
    struct rs_parcel *parcel = &carrier->parcel;
    parcel->length = 0;
    RS_EACH (carrier->runs, struct rs_row_run, run) {
        size_t size = (size_t)run->count * carrier->tables->items[run->table]->row_size;
        *(struct rs_row_run *)rs_parcel_add(parcel, sizeof *run) = *run;
        rs_tables_read(carrier->tables, run, 0, run->count, rs_parcel_add(parcel, size));
    }
    rs_list_clear(carrier->runs);
    check_spills(carrier);
    rs_link_send(carrier->link, carrier->link->parent, RS_PARCEL_UP, parcel);
}

/* Returns whether another window follows. */
static bool carry_window(struct carrier *carrier, int32_t window)
{
    struct rs_link *link = carrier->link;
    for (size_t i = 0; i < link->child_count; i++)
        take_from_child(carrier, link->children[i]);
    pack_runs(carrier, carrier->assembly ? 0 : CLIMBING_BYTES);
    give_pieces(carrier, window);
    if (carrier->assembly && window + 1 == carrier->tables->windows)
        return false;
    if (!carrier->assembly) {
        give_runs(carrier);
        rs_link_receive(link, link->parent, &carrier->parcel);
    }
    carrier->parcel.length = 0;
    for (size_t i = 0; i < link->child_count; i++)
        rs_link_send(link, link->children[i], RS_PARCEL_DOWN, &carrier->parcel);
    return !link->is_broken;
}

bool rs_rows_deliver(struct rs_tables *tables, struct rs_file *file)
{
    struct carrier carrier = {.tables = tables,
                              .link = tables->exchange->link,
                              .packer = rs_packer_new(),
                              .runs = rs_list_new(sizeof(struct rs_row_run), NULL, 0),
                              .pieces = rs_list_new(sizeof(struct packed), NULL, 0),
                              .store = rs_spill_new(tables->spills)};
    carrier.assembly = file ? rs_assembly_begin(tables, file, carrier.packer) : NULL;
    rs_tables_list_runs(tables, carrier.runs);
    pack_runs(&carrier, SIZE_MAX); /* while the children pack theirs */
    for (int32_t window = 0; carry_window(&carrier, window);)
        window++;
    if (file && !rs_assembly_end(carrier.assembly) && !tables->spills->error)
        carrier.link->is_broken = true;
    rs_packer_free(carrier.packer);
    rs_list_free(carrier.runs);
    rs_list_free(carrier.pieces);
    free(carrier.rows.data);
    free(carrier.parcel.data);
    return !carrier.link->is_broken;
}
