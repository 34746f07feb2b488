/* A table of the profile, written as its rows arrive (see docs/file-format.md).
 *
 *     struct row { int32_t rank; rs_text name; double time; };
 *     static const struct rs_column columns[] = {
 *         RS_COLUMN(struct row, rank, "", "rank in the world"),
 *         RS_TEXT_COLUMN(struct row, name, "what was timed"),
 *         RS_COLUMN(struct row, time, "s", "how long it took"),
 *     };
 *     table = RS_JOB_TABLE(job, "name", "what a row is", columns);
 *     rs_table_append(table, &(struct row){...});
 *
 * The job closes its tables and reports failures to write, so callers check nothing. */
#ifndef RS_OUTPUT_HDF5_TABLE_H
#define RS_OUTPUT_HDF5_TABLE_H

#include "output/read/strings.h"

#include <stddef.h>
#include <stdint.h>

enum rs_column_type { RS_INT8, RS_INT16, RS_INT32, RS_INT64, RS_FLOAT, RS_DOUBLE, RS_TEXT };

struct rs_column {
    const char *name;
    enum rs_column_type type;
    size_t offset;
    const char *units; /* "s", "B", "1/s", or "" for counts, ratios and labels */
    const char *description;
};

/* Unsigned fields are stored as signed ones of their width, which are safe to subtract. */
/* clang-format off */
#define RS_COLUMN_TYPE(value) _Generic((value), \
    int8_t: RS_INT8, uint8_t: RS_INT8, int16_t: RS_INT16, uint16_t: RS_INT16, \
    int32_t: RS_INT32, uint32_t: RS_INT32, int64_t: RS_INT64, uint64_t: RS_INT64, \
    float: RS_FLOAT, double: RS_DOUBLE)
#define RS_COLUMN(row, field, units, description) \
    {#field, RS_COLUMN_TYPE(((row *)0)->field), offsetof(row, field), units, description}
#define RS_TEXT_COLUMN(row, field, description) \
    {#field, RS_TEXT, offsetof(row, field), "", description}
/* clang-format on */

struct rs_table;

void rs_table_append(struct rs_table *table, const void *row);

#endif
