#include "test/output/inspect.h"

#include "base/command/memory.h"
#include "output/merge/merge.h"
#include "output/read/strings.h"

#include <hdf5.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct profile {
    hid_t file;
};

static hid_t need(hid_t result, const char *what)
{
    if (result < 0) {
        fprintf(stderr, "the profile has no %s\n", what);
        exit(EXIT_FAILURE);
    }
    return result;
}

struct profile *profile_merge(struct rs_record_header *const records[], size_t count)
{
    struct rs_merge *merge =
        rs_merge_begin(&(struct rs_merge_options){.output = P_tmpdir, .summary = "off"}, NULL);
    for (size_t i = 0; i < count; i++) {
        struct rs_view view;
        snprintf(records[i]->run, sizeof records[i]->run, "test%d", getpid());
        bool sound = rs_view_open(&view, records[i], records[i]->used);
        const char *problem = sound ? rs_merge_add(merge, &view, false) : view.problem;
        if (problem) {
            fprintf(stderr, "record %zu is refused: %s\n", i, problem);
            exit(EXIT_FAILURE);
        }
        rs_view_close(&view);
        free(records[i]);
    }
    char *path = rs_merge_end(merge);
    struct profile *profile = profile_open(path ? path : "");
    free(path);
    return profile;
}

struct profile *profile_open(const char *path)
{
    struct profile *profile = rs_allocate(1, sizeof *profile);
    profile->file = need(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), "file");
    unlink(path);
    return profile;
}

void profile_close(struct profile *profile)
{
    H5Fclose(profile->file);
    free(profile);
}

/* Frees the path. A NULL value only counts the rows. */
static size_t read_item(struct profile *profile, char *path, size_t row, hid_t type, void *value)
{
    hid_t dataset = need(H5Dopen2(profile->file, path, H5P_DEFAULT), path);
    hid_t space = H5Dget_space(dataset), one = H5Screate(H5S_SCALAR);
    size_t rows = (size_t)H5Sget_simple_extent_npoints(space);
    hsize_t position = row;
    if (value) {
        need(row < rows ? 0 : -1, "such row");
        if (H5Sget_simple_extent_ndims(space))
            H5Sselect_elements(space, H5S_SELECT_SET, 1, &position);
        need(H5Dread(dataset, type, one, space, H5P_DEFAULT, value), path);
    }
    H5Sclose(one);
    H5Sclose(space);
    H5Dclose(dataset);
    free(path);
    return rows;
}

static hid_t text_type(void)
{
    static hid_t type;
    if (!type) {
        type = H5Tcopy(H5T_C_S1);
        H5Tset_size(type, H5T_VARIABLE);
        H5Tset_cset(type, H5T_CSET_UTF8);
    }
    return type;
}

static const char *keep(char *string)
{
    const char *kept = rs_string(rs_intern(string));
    H5free_memory(string);
    return kept;
}

static void read_attribute(struct profile *profile, const char *object, const char *name,
                           hid_t type, void *value)
{
    hid_t attribute =
        need(H5Aopen_by_name(profile->file, object, name, H5P_DEFAULT, H5P_DEFAULT), name);
    need(H5Aread(attribute, type, value), name);
    H5Aclose(attribute);
}

static const char *text_attribute(struct profile *profile, const char *object, const char *name)
{
    char *text = NULL;
    read_attribute(profile, object, name, text_type(), &text);
    return keep(text);
}

size_t profile_rows(struct profile *profile, const char *table)
{
    const char *columns = text_attribute(profile, table, "columns");
    char *path = rs_format("%s/%.*s", table, (int)strcspn(columns, ","), columns);
    return read_item(profile, path, 0, 0, NULL);
}

double profile_number(struct profile *profile, const char *table, const char *column, size_t row)
{
    double value = 0;
    read_item(profile, rs_format("%s/%s", table, column), row, H5T_NATIVE_DOUBLE, &value);
    return value;
}

const char *profile_text(struct profile *profile, const char *table, const char *column, size_t row)
{
    size_t code = (size_t)profile_number(profile, table, column, row);
    const char *strings =
        text_attribute(profile, rs_string(rs_intern_format("%s/%s", table, column)), "strings");
    char *text = NULL;
    read_item(profile, rs_format("%s", strings), code, text_type(), &text);
    return keep(text);
}

double profile_attribute(struct profile *profile, const char *name)
{
    double value = 0;
    read_attribute(profile, "/", name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

const char *profile_text_attribute(struct profile *profile, const char *name)
{
    return text_attribute(profile, "/", name);
}

const char *profile_summary(struct profile *profile)
{
    char *text = NULL;
    read_item(profile, rs_format("summary"), 0, text_type(), &text);
    return keep(text);
}

static void *read_all(struct profile *profile, const char *path, hid_t type, size_t *rows)
{
    hid_t dataset = need(H5Dopen2(profile->file, path, H5P_DEFAULT), path),
          space = H5Dget_space(dataset);
    *rows = (size_t)H5Sget_simple_extent_npoints(space);
    void *values = rs_allocate(*rows, H5Tget_size(type));
    need(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), path);
    H5Sclose(space);
    H5Dclose(dataset);
    return values;
}

/* Texts are given as their rs_text. */
static double *read_column(struct profile *profile, const char *path, size_t *rows)
{
    double *values = read_all(profile, path, H5T_NATIVE_DOUBLE, rows);
    if (H5Aexists_by_name(profile->file, path, "strings", H5P_DEFAULT) <= 0)
        return values;
    size_t count;
    char **strings =
        read_all(profile, text_attribute(profile, path, "strings"), text_type(), &count);
    for (size_t i = 0; i < *rows; i++)
        values[i] = values[i] >= 0 && values[i] < (double)count
                        ? rs_intern(strings[(size_t)values[i]])
                        : -INFINITY;
    for (size_t i = 0; i < count; i++)
        H5free_memory(strings[i]);
    free(strings);
    return values;
}

static herr_t compare_column(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    (void)root;
    (void)link;
    struct profile **profiles = context;
    if (!strchr(path, '/') || strncmp(path, "strings/", strlen("strings/")) == 0)
        return 0;
    size_t rows[2], row = 0;
    double *a = read_column(profiles[0], path, &rows[0]),
           *b = read_column(profiles[1], path, &rows[1]);
    while (rows[0] == rows[1] && row < rows[0] &&
           (fabs(a[row] - b[row]) <= 1e-10 * fabs(a[row]) || (isnan(a[row]) && isnan(b[row]))))
        row++;
    bool differs = rows[0] != rows[1] || row < rows[0];
    if (differs)
        fprintf(stderr, "%s has %zu and %zu rows, and differs in row %zu\n", path, rows[0], rows[1],
                row);
    free(a);
    free(b);
    return differs;
}

bool profiles_are_alike(struct profile *a, struct profile *b)
{
    if (H5Lvisit(a->file, H5_INDEX_NAME, H5_ITER_INC, compare_column, (struct profile *[]){a, b}) !=
        0)
        return false;
    if (profile_summary(a) != profile_summary(b))
        fprintf(stderr, "the summaries differ:\n%s\n%s", profile_summary(a), profile_summary(b));
    return profile_summary(a) == profile_summary(b);
}
