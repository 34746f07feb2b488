#include "output/hdf5/digest.h"

#include "base/command/memory.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char mark[8] = "\x89RSDIG\0\n";

static const struct {
    const char *name;
    size_t rows; /* the first so many */
} wanted[] = {
    {"allocation", SIZE_MAX}, {"losses", SIZE_MAX},  {"findings", 1},
    {"late_hosts", SIZE_MAX}, {"module_totals", 32},
};

enum { TABLES = sizeof wanted / sizeof *wanted };

struct text {
    FILE *out;
    char *bytes;
    size_t length;
};

struct rs_digest_table {
    struct text text; /* an array of rows, the first of which names the columns */
    const struct rs_column *columns;
    size_t column_count, rows_left;
};

struct rs_digest {
    struct text attributes;
    struct rs_digest_table tables[TABLES];
};

static void open_text(struct text *text)
{
    text->out = rs_checked(open_memstream(&text->bytes, &text->length));
}

static const char *text_so_far(struct text *text)
{
    fflush(text->out);
    return rs_checked(text->bytes);
}

static void close_text(struct text *text)
{
    if (text->out)
        fclose(text->out);
    free(text->bytes);
}

static void put_string(FILE *out, const char *string)
{
    fputc('"', out);
    for (; *string; string++)
        if ((unsigned char)*string < ' ' || *string == '"' || *string == '\\')
            fprintf(out, "\\u%04x", (unsigned)*string);
        else
            fputc(*string, out);
    fputc('"', out);
}

static void put_value(FILE *out, enum rs_column_type type, const void *value)
{
    if (type == RS_TEXT) {
        put_string(out, rs_string(*(const rs_text *)value));
    } else if (type == RS_FLOAT || type == RS_DOUBLE) {
        double number = type == RS_FLOAT ? *(const float *)value : *(const double *)value;
        if (isfinite(number))
            fprintf(out, "%.17g", number);
        else
            fputs("null", out);
    } else {
        fprintf(out, "%" PRId64, rs_integer_at(value, type));
    }
}

struct rs_digest *rs_digest_new(void)
{
    struct rs_digest *digest = rs_allocate(1, sizeof *digest);
    open_text(&digest->attributes);
    return digest;
}

void rs_digest_free(struct rs_digest *digest)
{
    close_text(&digest->attributes);
    for (size_t i = 0; i < TABLES; i++)
        close_text(&digest->tables[i].text);
    free(digest);
}

void rs_digest_set(struct rs_digest *digest, const char *name, enum rs_column_type type,
                   const void *value)
{
    FILE *out = digest->attributes.out;
    fprintf(out, "%s\"%s\":", ftell(out) ? "," : "", name);
    put_value(out, type, value);
}

struct rs_digest_table *rs_digest_table(struct rs_digest *digest, const char *name,
                                        const struct rs_column *columns, size_t column_count)
{
    size_t place = 0;
    while (place < TABLES && strcmp(wanted[place].name, name) != 0)
        place++;
    if (place == TABLES)
        return NULL;
    struct rs_digest_table *table = &digest->tables[place];
    *table = (struct rs_digest_table){
        .columns = columns, .column_count = column_count, .rows_left = wanted[place].rows};
    open_text(&table->text);
    for (size_t i = 0; i < column_count; i++)
        fprintf(table->text.out, "%c\"%s\"", i ? ',' : '[', columns[i].name);
    fputc(']', table->text.out);
    return table;
}

void rs_digest_add_row(struct rs_digest_table *table, const void *row)
{
    if (!table->rows_left)
        return;
    table->rows_left--;
    for (size_t i = 0; i < table->column_count; i++) {
        fputs(i ? "," : ",[", table->text.out);
        put_value(table->text.out, table->columns[i].type,
                  (const char *)row + table->columns[i].offset);
    }
    fputc(']', table->text.out);
}

int rs_digest_append(struct rs_digest *digest, const char *path)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        return errno;
    errno = 0;
    int64_t length = fprintf(file, "{\"meta\":{%s}", text_so_far(&digest->attributes));
    for (size_t i = 0; i < TABLES; i++)
        if (digest->tables[i].text.out)
            length +=
                fprintf(file, ",\"%s\":[%s]", wanted[i].name, text_so_far(&digest->tables[i].text));
    length += fprintf(file, "}");
    uint64_t stored = htole64((uint64_t)length);
    fwrite(&stored, sizeof stored, 1, file);
    fwrite(mark, sizeof mark, 1, file);
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    int error = errno ? errno : EIO;
    return failed ? error : 0;
}
