#include "output/hdf5/group.h"

#include "base/command/memory.h"
#include "output/hdf5/handles.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLUSH_BYTES = 16 << 20 };

struct rs_group {
    struct rs_file *file;
    const char *name;
    const struct rs_column *columns;
    size_t column_count;
    hid_t datasets[]; /* 0 where the file had failed */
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

static void create_datasets(struct rs_group *group, hid_t parent, hsize_t rows)
{
    struct rs_file *file = group->file;
    hid_t space = H5Screate_simple(1, &rows, NULL), options = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(options, false);
    if (rows) {
        H5Pset_chunk(options, 1, &(hsize_t){rows < RS_CHUNK_ROWS ? rows : RS_CHUNK_ROWS});
        H5Pset_shuffle(options);
        H5Pset_deflate(options, RS_DEFLATE_LEVEL);
    }
    for (size_t i = 0; i < group->column_count && !file->error; i++) {
        const struct rs_column *column = &group->columns[i];
        group->datasets[i] =
            rs_file_check(file, H5Dcreate2(parent, column->name, hdf5_type(column->type), space,
                                           H5P_DEFAULT, options, H5P_DEFAULT));
        rs_file_annotate(file, group->datasets[i], "units", column->units);
        rs_file_annotate(file, group->datasets[i], "description", column->description);
    }
    H5Pclose(options);
    H5Sclose(space);
}

struct rs_group *rs_group_create(struct rs_file *file, const char *name, const char *description,
                                 const struct rs_column *columns, size_t column_count, int64_t rows)
{
    struct rs_group *group = rs_allocate(1, sizeof *group + column_count * sizeof(hid_t));
    *group = (struct rs_group){file, name, columns, column_count};
    if (file->error)
        return group;
    hid_t parent = rs_file_check(
        file, H5Gcreate2(file->root, name, H5P_DEFAULT, file->group_options, H5P_DEFAULT));
    char *names = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&names, &length));
    for (size_t i = 0; i < column_count; i++)
        fprintf(out, "%s%s", i ? "," : "", columns[i].name);
    fclose(out);
    rs_file_annotate(file, parent, "columns", rs_checked(names));
    rs_file_annotate(file, parent, "description", description);
    free(names);
    create_datasets(group, parent, (hsize_t)rows);
    rs_file_check(file, H5Gclose(parent));
    return group;
}

void rs_group_write_chunk(struct rs_group *group, size_t column, int64_t first_row,
                          const void *chunk, size_t size)
{
    struct rs_file *file = group->file;
    if (file->error)
        return;
    rs_file_check(file, H5Dwrite_chunk(group->datasets[column], H5P_DEFAULT, 0,
                                       &(hsize_t){(hsize_t)first_row}, size, chunk));
    /* The file is synced in the end, so the disk should work while the rest of it comes. */
    void *descriptor;
    if ((file->unflushed += size) > FLUSH_BYTES &&
        H5Fget_vfd_handle(file->root, H5P_DEFAULT, &descriptor) >= 0) {
        sync_file_range(*(int *)descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        file->unflushed = 0;
    }
}

static void write_list(struct rs_file *file, const char *name, const char **strings, size_t count)
{
    hid_t space = H5Screate_simple(1, &(hsize_t){count}, NULL);
    hid_t dataset = rs_file_check(file, H5Dcreate2(file->strings, name, file->text_type, space,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (count)
        rs_file_check(file, H5Dwrite(dataset, file->text_type, H5S_ALL, H5S_ALL,
                                     file->text_transfer, strings));
    rs_file_check(file, H5Dclose(dataset));
    H5Sclose(space);
}

/* Most columns of a small profile have no string or one, often the same, and share a list. */
void rs_group_write_strings(struct rs_group *group, size_t column, const char **strings,
                            size_t count)
{
    struct rs_file *file = group->file;
    if (file->error)
        return;
    rs_text *path =
        rs_index_at(&file->string_lists, count ? (void *)strings : "", count * sizeof *strings);
    if (!*path) {
        *path = rs_intern_format("/strings/%s.%s", group->name, group->columns[column].name);
        write_list(file, basename(rs_string(*path)), strings, count);
    }
    rs_file_annotate(file, group->datasets[column], "strings", rs_string(*path));
}

void rs_group_close(struct rs_group *group)
{
    for (size_t i = 0; i < group->column_count; i++)
        if (group->datasets[i] > 0)
            rs_file_check(group->file, H5Dclose(group->datasets[i]));
    free(group);
}
