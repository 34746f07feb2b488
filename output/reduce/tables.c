#include "output/reduce/tables.h"

#include "base/command/memory.h"
#include "output/hdf5/digest.h"

#include <stdlib.h>

enum { WINDOW_BYTES = 128 << 20 };

struct code {
    uint16_t table, column;
    rs_text text;
    uint32_t code;
};

static const struct rs_field code_fields[] = {RS_FIELD(struct code, table, KEY),
                                              RS_FIELD(struct code, column, KEY),
                                              RS_TEXT_FIELD(struct code, text, KEY)};

/* On the way up, each of `rows` is a count. */
struct place {
    int64_t window, rows[];
};

struct rs_table *rs_tables_add(struct rs_tables *tables, const char *name, const char *description,
                               const struct rs_column *columns, size_t column_count)
{
    struct rs_table *table = rs_allocate(1, sizeof *table + column_count * sizeof *table->held);
    *table = (struct rs_table){name,
                               description,
                               columns,
                               column_count,
                               .tables = tables,
                               .number = (uint32_t)tables->count,
                               .rows = rs_spill_new(tables->spills)};
    for (size_t i = 0; i < column_count; i++)
        table->row_size += rs_column_width(columns[i].type);
    table->starts = rs_reserve(NULL, &table->start_capacity, 1, sizeof *table->starts);
    tables->items =
        rs_reserve(tables->items, &tables->capacity, tables->count + 1, sizeof(struct rs_table *));
    return tables->items[tables->count++] = table;
}

void rs_table_refer(struct rs_table *table, const char *column, const struct rs_table *other)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, column) == 0)
            table->held[i].refers_to = other;
}

void rs_table_omit(struct rs_table *table)
{
    table->is_omitted = true;
}

void rs_tables_begin(struct rs_tables *tables)
{
    tables->by_rank = tables->count;
    tables->codes = rs_totals_new(sizeof(struct code), code_fields, RS_COUNT_OF(code_fields));
    tables->blocks = rs_list_new(sizeof(int32_t), NULL, 0);
    tables->places = rs_list_new(sizeof(struct place) + tables->by_rank * sizeof(int64_t), NULL, 0);
    rs_exchange_add(tables->exchange, (struct rs_cargo){tables->codes, NULL, RS_FOR_END, true});
    rs_exchange_add(tables->exchange,
                    (struct rs_cargo){NULL, tables->blocks, RS_FOR_THIS_NODE, false});
    rs_exchange_add(tables->exchange, (struct rs_cargo){NULL, tables->places, RS_FOR_END, true});
}

void rs_tables_add_rank(struct rs_tables *tables, int32_t rank)
{
    int32_t *lasts = tables->blocks->items;
    if (tables->blocks->count && lasts[tables->blocks->count - 1] == rank - 1)
        lasts[tables->blocks->count - 1] = rank;
    else
        rs_list_add(tables->blocks, rank, &rank);
}

/* Where a block's rows start among this node's; after the last block, where they end. */
static int64_t start_of(const struct rs_table *table, size_t block)
{
    return block <= table->block ? table->starts[block] : table->count;
}

static void enter_block(struct rs_table *table, int32_t rank)
{
    const struct rs_list *blocks = table->tables->blocks;
    while (table->block + 1 < blocks->count && blocks->ranks[table->block + 1] <= rank) {
        table->starts = rs_reserve(table->starts, &table->start_capacity, ++table->block + 1,
                                   sizeof *table->starts);
        table->starts[table->block] = table->count;
    }
}

static void note_text(struct rs_table *table, size_t column, int32_t rank, rs_text text)
{
    struct rs_held_column *held = &table->held[column];
    held->codes =
        rs_reserve(held->codes, &held->code_capacity, (size_t)text + 1, sizeof *held->codes);
    held->codes[text] = 1;
    rs_totals_add(table->tables->codes, rank,
                  &(struct code){(uint16_t)table->number, (uint16_t)column, text, 0});
}

void rs_table_append(struct rs_table *table, const void *row)
{
    if (table->digest)
        rs_digest_add_row(table->digest, row);
    int32_t rank = 0;
    if (table->number < table->tables->by_rank)
        enter_block(table, rank = *(const int32_t *)((const char *)row + table->columns->offset));
    char values[table->row_size], *end = values;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct rs_held_column *held = &table->held[i];
        const void *field = (const char *)row + table->columns[i].offset;
        size_t width = rs_column_width(table->columns[i].type);
        /* Copies of a constant size need no call. */
        if (width == sizeof(int64_t))
            memcpy(end, field, sizeof(int64_t));
        else if (width == sizeof(int32_t))
            memcpy(end, field, sizeof(int32_t));
        else
            memcpy(end, field, width);
        end += width;
        if (table->columns[i].type != RS_TEXT)
            continue;
        rs_text text = *(const rs_text *)field;
        if (text >= held->code_capacity || !held->codes[text])
            note_text(table, i, rank, text);
    }
    rs_spill_write(table->rows, values, sizeof values);
    table->count++;
}

void rs_tables_announce(struct rs_tables *tables)
{
    struct place *place = rs_allocate(1, tables->places->size);
    for (size_t block = 0; block < tables->blocks->count; block++) {
        const int32_t *rank = &tables->blocks->ranks[block];
        for (size_t i = 0; i < tables->by_rank; i++)
            place->rows[i] =
                start_of(tables->items[i], block + 1) - start_of(tables->items[i], block);
        rs_list_add(tables->places, *rank, place);
        rs_index_add(&tables->exchange->asked, rank, sizeof *rank);
    }
    free(place);
}

void rs_tables_lay_out(struct rs_tables *tables)
{
    int64_t bytes = 0;
    for (size_t block = 0; block < tables->places->count; block++) {
        struct place *place =
            (void *)((char *)tables->places->items + block * tables->places->size);
        if (!block || bytes > WINDOW_BYTES) {
            tables->windows++;
            bytes = 0;
        }
        place->window = tables->windows - 1;
        for (size_t i = 0; i < tables->by_rank; i++) {
            int64_t count = place->rows[i];
            place->rows[i] = tables->items[i]->total;
            tables->items[i]->total += count;
            bytes += count * (int64_t)tables->items[i]->row_size;
        }
    }
    for (size_t i = tables->by_rank; i < tables->count; i++)
        tables->items[i]->total = tables->items[i]->count;
    /* A text column numbers its own strings, so that a reader loads no others. */
    RS_EACH (tables->codes, struct code, code) {
        struct rs_held_column *held = &tables->items[code->table]->held[code->column];
        held->strings = rs_reserve(held->strings, &held->string_capacity, held->string_count + 1,
                                   sizeof *held->strings);
        held->strings[code->code = (uint32_t)held->string_count++] = rs_string(code->text);
    }
}

static const struct place *place_of(const struct rs_tables *tables, size_t block)
{
    return rs_list_find(tables->places, tables->blocks->ranks[block], NULL);
}

void rs_tables_list_runs(struct rs_tables *tables, struct rs_list *runs)
{
    RS_EACH (tables->codes, struct code, code) {
        struct rs_held_column *held = &tables->items[code->table]->held[code->column];
        if (code->text < held->code_capacity)
            held->codes[code->text] = code->code + 1;
    }
    for (uint32_t i = 0; i < tables->count; i++) {
        const struct rs_table *table = tables->items[i];
        for (size_t block = 0; block <= table->block && table->count; block++) {
            const struct place *place = i < tables->by_rank ? place_of(tables, block) : NULL;
            int64_t start = start_of(table, block), count = start_of(table, block + 1) - start;
            if (count)
                rs_list_add(runs, 0,
                            &(struct rs_row_run){i, place ? (uint32_t)place->window : 0,
                                                 place ? place->rows[i] : 0, count,
                                                 (size_t)start * table->row_size, block});
        }
    }
}

void rs_tables_read(const struct rs_tables *tables, const struct rs_row_run *run, int64_t skipped,
                    int64_t count, char *rows)
{
    const struct rs_table *table = tables->items[run->table];
    size_t size = (size_t)count * table->row_size;
    rs_spill_seek(table->rows, run->position + (size_t)skipped * table->row_size);
    if (!rs_spill_read(table->rows, rows, size) || run->block == SIZE_MAX)
        return;
    for (size_t i = 0, offset = 0; i < table->column_count;
         offset += rs_column_width(table->columns[i++].type)) {
        const struct rs_table *other = table->held[i].refers_to;
        int64_t shift =
            other ? place_of(tables, run->block)->rows[other->number] - start_of(other, run->block)
                  : 0;
        for (size_t at = offset; shift && at < size; at += table->row_size) {
            int64_t number;
            memcpy(&number, rows + at, sizeof number);
            memcpy(rows + at, &(int64_t){number + shift}, sizeof number);
        }
        for (size_t at = offset; table->columns[i].type == RS_TEXT && at < size;
             at += table->row_size) {
            rs_text text;
            memcpy(&text, rows + at, sizeof text);
            memcpy(rows + at, &(uint32_t){table->held[i].codes[text] - 1}, sizeof text);
        }
    }
}

void rs_tables_free(struct rs_tables *tables)
{
    RS_EACH (tables, struct rs_table *, table) {
        for (size_t i = 0; i < (*table)->column_count; i++) {
            free((*table)->held[i].codes);
            free((*table)->held[i].strings);
        }
        free((*table)->starts);
        free(*table);
    }
    free(tables->items);
}
