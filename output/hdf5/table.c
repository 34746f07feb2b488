#include "output/hdf5/table.h"

#include "base/command/memory.h"
#include "output/hdf5/handles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct column {
    const struct rs_column *layout;
    hid_t dataset; /* 0 until the first chunk is written */
    char *values;  /* of the chunk being filled */
    /* A text column numbers its own strings, so that a reader loads no others. */
    int32_t *codes; /* by rs_text: the code plus one */
    const char **strings;
    size_t code_capacity, string_capacity, string_count;
};

struct rs_table {
    struct rs_file *const *file;
    bool omitted;
    struct rs_table *next;
    const char *name, *description;
    hid_t group;
    size_t written, held, capacity; /* rows */
    size_t column_count;
    struct column columns[];
};

static hid_t hdf5_type(enum rs_column_type type)
{
    const hid_t types[] = {
        [RS_INT8] = H5T_NATIVE_INT8,   [RS_INT16] = H5T_NATIVE_INT16,
        [RS_INT32] = H5T_NATIVE_INT32, [RS_INT64] = H5T_NATIVE_INT64,
        [RS_FLOAT] = H5T_NATIVE_FLOAT, [RS_DOUBLE] = H5T_NATIVE_DOUBLE,
        [RS_TEXT] = H5T_NATIVE_INT32,
    };
    return types[type];
}

struct rs_table *rs_table_new(struct rs_table **list, struct rs_file *const *file, const char *name,
                              const char *description, const struct rs_column *columns,
                              size_t column_count)
{
    struct rs_table *table = rs_allocate(1, sizeof *table + column_count * sizeof *table->columns);
    table->file = file;
    table->name = name;
    table->description = description;
    table->column_count = column_count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i].layout = &columns[i];
    table->next = *list;
    return *list = table;
}

void rs_table_omit(struct rs_table *table)
{
    table->omitted = true;
}

/* A table that ends within its first chunk gets a chunk of just its size. */
static void create_dataset(struct rs_table *table, struct column *column)
{
    hsize_t rows = table->held, limit = rows == RS_CHUNK_ROWS ? H5S_UNLIMITED : rows;
    hid_t space = H5Screate_simple(1, &rows, &limit), options = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(options, false);
    if (rows) {
        H5Pset_chunk(options, 1, &rows);
        H5Pset_shuffle(options);
        H5Pset_deflate(options, RS_DEFLATE_LEVEL);
    }
    column->dataset = rs_file_check(*table->file, H5Dcreate2(table->group, column->layout->name,
                                                             hdf5_type(column->layout->type), space,
                                                             H5P_DEFAULT, options, H5P_DEFAULT));
    H5Pclose(options);
    H5Sclose(space);
    rs_file_annotate(*table->file, column->dataset, "units", column->layout->units);
    rs_file_annotate(*table->file, column->dataset, "description", column->layout->description);
}

static void write_chunk(struct rs_table *table, struct column *column)
{
    struct rs_file *file = *table->file;
    size_t width = rs_column_width(column->layout->type), rows = table->held, size = 0;
    hsize_t start = table->written, end = start + rows;
    if (start == 0) {
        create_dataset(table, column);
    } else if (rows) {
        rs_file_check(file, H5Dset_extent(column->dataset, &end));
        memset(column->values + rows * width, 0, (RS_CHUNK_ROWS - rows) * width);
        rows = RS_CHUNK_ROWS;
    }
    if (!rows || file->error)
        return;
    const void *chunk = rs_pack_chunk(file->packer, column->values, rows, width, &size);
    rs_file_check(file, H5Dwrite_chunk(column->dataset, H5P_DEFAULT, 0, &start, size, chunk));
}

static void write_held_rows(struct rs_table *table)
{
    struct rs_file *file = *table->file;
    if (!table->group && !file->error)
        table->group = rs_file_check(
            file, H5Gcreate2(file->root, table->name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    for (size_t i = 0; i < table->column_count && !(*table->file)->error; i++)
        write_chunk(table, &table->columns[i]);
    table->written += table->held;
    table->held = 0;
}

static int32_t code_of(struct column *column, rs_text text)
{
    if (text < column->code_capacity && column->codes[text])
        return column->codes[text] - 1;
    column->codes =
        rs_reserve(column->codes, &column->code_capacity, (size_t)text + 1, sizeof *column->codes);
    column->strings = rs_reserve(column->strings, &column->string_capacity,
                                 column->string_count + 1, sizeof *column->strings);
    column->strings[column->string_count++] = rs_string(text);
    column->codes[text] = (int32_t)column->string_count;
    return column->codes[text] - 1;
}

static void make_room(struct rs_table *table)
{
    table->capacity = table->capacity ? 4 * table->capacity : RS_CHUNK_ROWS / 256;
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        column->values = rs_checked(
            reallocarray(column->values, table->capacity, rs_column_width(column->layout->type)));
    }
}

void rs_table_append(struct rs_table *table, const void *row)
{
    if (table->held == table->capacity)
        make_room(table);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        const void *field = (const char *)row + column->layout->offset;
        size_t width = rs_column_width(column->layout->type);
        /* Copies of a constant size need no call. */
        if (column->layout->type == RS_TEXT)
            ((int32_t *)column->values)[table->held] = code_of(column, *(const rs_text *)field);
        else if (width == sizeof(int64_t))
            memcpy(column->values + table->held * width, field, sizeof(int64_t));
        else if (width == sizeof(int32_t))
            memcpy(column->values + table->held * width, field, sizeof(int32_t));
        else
            memcpy(column->values + table->held * width, field, width);
    }
    if (++table->held == RS_CHUNK_ROWS)
        write_held_rows(table);
}

static void write_strings(const struct rs_table *table, const struct column *column)
{
    struct rs_file *file = *table->file;
    char *path = rs_format("/strings/%s.%s", table->name, column->layout->name);
    hsize_t count = column->string_count;
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t dataset = rs_file_check(file, H5Dcreate2(file->strings, basename(path), file->text_type,
                                                   space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (count)
        rs_file_check(file, H5Dwrite(dataset, file->text_type, H5S_ALL, H5S_ALL,
                                     file->text_transfer, column->strings));
    rs_file_check(file, H5Dclose(dataset));
    H5Sclose(space);
    rs_file_annotate(file, column->dataset, "strings", path);
    free(path);
}

static void describe_table(const struct rs_table *table)
{
    char *names = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&names, &length));
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(out, "%s%s", i ? "," : "", table->columns[i].layout->name);
    fclose(out);
    rs_file_annotate(*table->file, table->group, "columns", rs_checked(names));
    rs_file_annotate(*table->file, table->group, "description", table->description);
    free(names);
}

static void close_table(struct rs_table *table)
{
    write_held_rows(table);
    describe_table(table);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        if (column->layout->type == RS_TEXT && !(*table->file)->error)
            write_strings(table, column);
        if (column->dataset > 0)
            rs_file_check(*table->file, H5Dclose(column->dataset));
        free(column->values);
        free(column->codes);
        free(column->strings);
    }
    if (table->group > 0)
        rs_file_check(*table->file, H5Gclose(table->group));
    free(table);
}

void rs_tables_close(struct rs_table *list)
{
    for (struct rs_table *table; (table = list);) {
        list = table->next;
        if (table->omitted || !*table->file)
            free(table);
        else
            close_table(table);
    }
}
