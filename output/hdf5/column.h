/* A column of a table: a member of the struct that is its row (see docs/file-format.md).
 *
 *     struct row { int32_t rank; rs_text name; double time; };
 *     static const struct rs_column columns[] = {
 *         RS_COLUMN(struct row, rank, "", "rank in the world"),
 *         RS_TEXT_COLUMN(struct row, name, "what was timed"),
 *         RS_COLUMN(struct row, time, "s", "how long it took"),
 *     }; */
#ifndef RS_OUTPUT_HDF5_COLUMN_H
#define RS_OUTPUT_HDF5_COLUMN_H

#include "output/read/strings.h"

#include <stdbool.h>
#include <string.h>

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
#define RS_COLUMN_TYPE(value) _Generic((value), bool: RS_INT8, \
    int8_t: RS_INT8, uint8_t: RS_INT8, int16_t: RS_INT16, uint16_t: RS_INT16, \
    int32_t: RS_INT32, uint32_t: RS_INT32, int64_t: RS_INT64, uint64_t: RS_INT64, \
    float: RS_FLOAT, double: RS_DOUBLE)
#define RS_COLUMN(row, field, units, description) \
    {#field, RS_COLUMN_TYPE(((row *)0)->field), offsetof(row, field), units, description}
#define RS_TEXT_COLUMN(row, field, description) \
    {#field, RS_TEXT, offsetof(row, field), "", description}
/* clang-format on */

static inline size_t rs_column_width(enum rs_column_type type)
{
    static const uint8_t widths[] = {1, 2, 4, 8, 4, 8, 4};
    return widths[type];
}

/* For any type but the two real ones. `at` is aligned. */
static inline int64_t rs_integer_at(const void *at, enum rs_column_type type)
{
    if (type == RS_INT8 || type == RS_INT16)
        return type == RS_INT8 ? *(const int8_t *)at : *(const int16_t *)at;
    return type == RS_INT64 ? *(const int64_t *)at : *(const int32_t *)at;
}

static inline void rs_set_integer_at(void *at, enum rs_column_type type, int64_t value)
{
    if (type == RS_INT8)
        *(int8_t *)at = (int8_t)value;
    else if (type == RS_INT16)
        *(int16_t *)at = (int16_t)value;
    else if (type == RS_INT64)
        *(int64_t *)at = value;
    else
        *(int32_t *)at = (int32_t)value;
}

#endif
