#include "output/reduce/assembly.h"

#include "base/command/memory.h"
#include "output/hdf5/group.h"

#include <stdlib.h>

struct chunk {
    struct rs_piece **pieces;
    size_t count, capacity;
    int64_t rows;
};

struct rs_assembly {
    const struct rs_tables *tables;
    struct rs_packer *packer;
    struct rs_index chunks; /* by table and first row */
    struct rs_parcel joined;
    struct rs_file *file;
    /* Open datasets take much memory, so a group is open only while its rows come. */
    struct stored {
        struct rs_group *group;
        int64_t rows;
    } stored[];
};

static struct rs_group *create_group(struct rs_file *file, const struct rs_table *table)
{
    struct rs_group *group = rs_group_create(file, table->name, table->description, table->columns,
                                             table->column_count, table->total);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == RS_TEXT)
            rs_group_write_strings(group, i, table->held[i].strings, table->held[i].string_count);
    return group;
}

struct rs_assembly *rs_assembly_begin(const struct rs_tables *tables, struct rs_file *file,
                                      struct rs_packer *packer)
{
    struct rs_assembly *assembly =
        rs_allocate(1, sizeof *assembly + tables->count * sizeof *assembly->stored);
    *assembly = (struct rs_assembly){tables, packer, .chunks.value_size = sizeof(struct chunk),
                                     .file = file};
    RS_EACH (tables, struct rs_table *, table)
        if (!(*table)->total && !(*table)->is_omitted)
            rs_group_close(create_group(file, *table));
    return assembly;
}

static void keep(struct chunk *chunk, struct rs_parcel *parcel)
{
    chunk->pieces =
        rs_reserve(chunk->pieces, &chunk->capacity, chunk->count + 1, sizeof(struct rs_piece *));
    chunk->pieces[chunk->count] = (void *)parcel->data;
    *parcel = (struct rs_parcel){0};
    chunk->rows += chunk->pieces[chunk->count++]->count;
}

static void drop(struct chunk *chunk)
{
    for (size_t i = 0; i < chunk->count; i++)
        free(chunk->pieces[i]);
    free(chunk->pieces);
    *chunk = (struct chunk){0};
}

/* HDF5 wants all chunks of a dataset to be of one size. */
static void pad(struct rs_assembly *assembly, const struct rs_table *table, struct chunk *chunk)
{
    struct rs_piece head = {table->total, table->number, (uint32_t)(RS_CHUNK_ROWS - chunk->rows),
                            (uint32_t)table->row_size, 0};
    char *zeroes = rs_allocate(head.count, head.row_size);
    assembly->joined.length = 0;
    rs_piece_pack(assembly->packer, &head, zeroes, &assembly->joined);
    keep(chunk, &assembly->joined);
    free(zeroes);
}

static int by_first_row(const void *left, const void *right)
{
    const struct rs_piece *a = *(struct rs_piece *const *)left,
                          *b = *(struct rs_piece *const *)right;
    return (a->first > b->first) - (a->first < b->first);
}

void rs_assembly_add(struct rs_assembly *assembly, struct rs_parcel *piece)
{
    const struct rs_piece *head = (const void *)piece->data;
    const struct rs_table *table = assembly->tables->items[head->table];
    int64_t first = head->first / RS_CHUNK_ROWS * RS_CHUNK_ROWS;
    const int64_t key[] = {head->table, first};
    struct chunk *chunk = rs_index_at(&assembly->chunks, key, sizeof key);
    keep(chunk, piece);
    if (chunk->rows < RS_CHUNK_ROWS && first + chunk->rows < table->total)
        return;
    struct stored *stored = &assembly->stored[head->table];
    if (!stored->rows)
        stored->group = create_group(assembly->file, table);
    stored->rows += chunk->rows;
    if (first && chunk->rows < RS_CHUNK_ROWS)
        pad(assembly, table, chunk);
    qsort(chunk->pieces, chunk->count, sizeof(struct rs_piece *), by_first_row);
    for (size_t i = 0, offset = 0; i < table->column_count; i++) {
        size_t width = rs_column_width(table->columns[i].type);
        rs_pieces_join(chunk->pieces, chunk->count, offset, width, &assembly->joined);
        rs_group_write_chunk(stored->group, i, first, assembly->joined.data,
                             assembly->joined.length);
        offset += width;
    }
    drop(chunk);
    if (stored->rows == table->total)
        rs_group_close(stored->group);
}

bool rs_assembly_end(struct rs_assembly *assembly)
{
    bool is_whole = true;
    for (size_t i = 0; i < assembly->tables->count; i++) {
        if (assembly->stored[i].rows == assembly->tables->items[i]->total)
            continue;
        is_whole = false;
        if (assembly->stored[i].group)
            rs_group_close(assembly->stored[i].group);
    }
    for (uint32_t i = 0; i < assembly->chunks.count; i++)
        drop((struct chunk *)assembly->chunks.values + i);
    rs_index_free(&assembly->chunks);
    free(assembly->joined.data);
    free(assembly);
    return is_whole;
}
