#include "output/print.h"

#include "output/memory.h"
#include "output/text.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ELLIPSIS "..."

enum { GAP = 2, NARROWEST_COLUMN = 8, GRID_COLUMN_LIMIT = 16 };

/* Three significant digits, or all of the whole part. */
static struct rs_figure with_unit(double value, const char *unit)
{
    struct rs_figure figure = {"n/a"};
    int decimals = (fabs(value) < 9.995) + (fabs(value) < 99.95);
    if (isfinite(value))
        snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, unit);
    return figure;
}

static struct rs_figure scaled(double value, const char *const units[], size_t count)
{
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= 999.5; unit++)
        value /= 1000;
    return with_unit(value, units[unit]);
}

struct rs_figure rs_show_seconds(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return seconds == 0 ? (struct rs_figure){"0 s"}
                        : scaled(seconds * 1e9, units, RS_COUNT_OF(units));
}

struct rs_figure rs_show_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct rs_figure figure = scaled(bytes, units, RS_COUNT_OF(units));
    if (fabs(bytes) < 999.5)
        snprintf(figure.text, sizeof figure.text, "%.0f B", bytes);
    return figure;
}

struct rs_figure rs_show_count(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    struct rs_figure figure = scaled(count, units, RS_COUNT_OF(units));
    if (fabs(count) < 999.5)
        snprintf(figure.text, sizeof figure.text, "%.0f", count);
    else if (fabs(count) < 9999.5)
        snprintf(figure.text, sizeof figure.text, "%ld,%03ld", lround(count) / 1000,
                 labs(lround(count)) % 1000);
    return figure;
}

struct rs_figure rs_show_percent(double share)
{
    struct rs_figure figure = {"n/a"};
    if (isfinite(share))
        snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * share);
    return figure;
}

/* Control characters, line separators, and the marks that reorder text on the screen. */
static bool steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* To be freed. */
static char *printable(const char *string)
{
    char *safe = rs_allocate(strlen(string) + 1, sizeof "\\xNN"), *end = safe;
    while (*string) {
        uint32_t code;
        size_t length = rs_utf8_decode(string, &code);
        if (length && !steers_terminal(code)) {
            end = mempcpy(end, string, length);
            string += length;
        } else {
            end += snprintf(end, sizeof "\\xNN", "\\x%02x", (unsigned char)*string++);
        }
    }
    return safe;
}

/* Steps over a character of printable text. wcwidth would need a locale that the node may lack. */
static size_t take_character(const char **string)
{
    uint32_t code;
    *string += rs_utf8_decode(*string, &code);
    bool wide = (code >= 0x1100 && code <= 0x115f) || (code >= 0x2e80 && code <= 0xd7a3) ||
                (code >= 0xf900 && code <= 0xff60) || code >= 0x1f300;
    return wide ? 2 : 1;
}

static size_t width_of(const char *string)
{
    size_t width = 0;
    while (*string)
        width += take_character(&string);
    return width;
}

/* The end of the longest start of `string` that fits. */
static const char *fitting_end(const char *string, size_t width)
{
    for (const char *next = string; *next; string = next) {
        size_t taken = take_character(&next);
        if (taken > width)
            break;
        width -= taken;
    }
    return string;
}

static char *format_printable(const char *format, va_list arguments)
{
    char *raw = rs_format_list(format, arguments), *safe = printable(raw);
    free(raw);
    return safe;
}

void rs_print_wrapped(FILE *out, const char *lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);

    int indent = (int)strnlen(lead, RS_SUMMARY_WIDTH / 2);
    const char *line = text;
    do {
        const char *end = fitting_end(line, (size_t)(RS_SUMMARY_WIDTH - indent));
        const char *space = *end ? memrchr(line, ' ', (size_t)(end - line) + 1) : NULL;
        end = space && space > line ? space : end;
        fprintf(out, "%*.*s%.*s\n", indent, indent, line == text ? lead : "", (int)(end - line),
                line);
        line = end + strspn(end, " ");
    } while (*line);
    free(text);
}

void rs_print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    const char *end = fitting_end(text, RS_SUMMARY_WIDTH);
    if (*end)
        end = fitting_end(text, RS_SUMMARY_WIDTH - strlen(ELLIPSIS));
    fprintf(out, "%.*s%s\n", (int)(end - text), text, *end ? ELLIPSIS : "");
    free(text);
}

void rs_print_path(FILE *out, const char *lead, const char *path)
{
    char *safe = printable(path);
    const char *name = basename(safe);
    if (strlen(lead) + width_of(safe) <= RS_SUMMARY_WIDTH) {
        fprintf(out, "%s%s\n", lead, safe);
    } else {
        rs_print_wrapped(out, lead, "%s", name);
        rs_print_wrapped(out, "     in: ", "%.*s", (int)(name - safe), safe);
    }
    free(safe);
}

void rs_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    fprintf(stderr, "rankscope: %s\n", text);
    free(text);
}

struct rs_grid {
    const char *layout;
    size_t columns, count, capacity;
    size_t widths[GRID_COLUMN_LIMIT];
    char **cells;
};

static void add_cells(struct rs_grid *grid, const char *indent, const char *const cells[])
{
    grid->cells =
        rs_reserve(grid->cells, &grid->capacity, grid->count + grid->columns, sizeof *grid->cells);
    for (size_t column = 0; column < grid->columns; column++) {
        char *cell = grid->cells[grid->count++] = printable(cells[column]);
        size_t width = width_of(cell) + (column ? 0 : strlen(indent));
        if (width > grid->widths[column])
            grid->widths[column] = width;
    }
}

struct rs_grid *rs_grid_begin(const char *layout, const char *const titles[])
{
    struct rs_grid *grid = rs_allocate(1, sizeof *grid);
    grid->layout = layout;
    grid->columns = strnlen(layout, GRID_COLUMN_LIMIT);
    add_cells(grid, "", titles);
    return grid;
}

void rs_grid_row(struct rs_grid *grid, const char *const cells[])
{
    add_cells(grid, "  ", cells);
}

/* Narrows the widest columns of text until the grid fits. */
static void fit_columns(struct rs_grid *grid)
{
    size_t total = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        if (grid->widths[column] > RS_SUMMARY_WIDTH)
            grid->widths[column] = RS_SUMMARY_WIDTH;
        total += grid->widths[column] + (column ? GAP : 0);
    }
    for (; total > RS_SUMMARY_WIDTH; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < grid->columns; column++)
            if (grid->layout[column] != 'r' && (!widest || grid->widths[column] > *widest))
                widest = &grid->widths[column];
        if (!widest || *widest <= NARROWEST_COLUMN)
            return;
        --*widest;
    }
}

static void print_cell(FILE *out, char *cell, char kind, size_t width)
{
    const char *shown = cell, *before = "", *after = "";
    size_t used = width_of(cell);
    if (used > width && kind == 'p') {
        before = ELLIPSIS;
        for (used += strlen(ELLIPSIS); used > width && *shown;)
            used -= take_character(&shown);
    } else if (used > width) {
        after = ELLIPSIS;
        cell[fitting_end(cell, width - strlen(ELLIPSIS)) - cell] = '\0';
        used = width_of(cell) + strlen(ELLIPSIS);
    }
    int padding = used < width ? (int)(width - used) : 0;
    fprintf(out, "%*s%s%s%s%*s", kind == 'r' ? padding : 0, "", before, shown, after,
            kind == 'r' ? 0 : padding, "");
}

static void print_row(const struct rs_grid *grid, size_t row, FILE *out)
{
    char *line = NULL;
    size_t length = 0;
    FILE *buffer = rs_checked(open_memstream(&line, &length));
    for (size_t column = 0; column < grid->columns; column++) {
        fprintf(buffer, "%*s", column || row ? GAP : 0, "");
        print_cell(buffer, grid->cells[row * grid->columns + column], grid->layout[column],
                   grid->widths[column] - (column == 0 && row ? GAP : 0));
    }
    fclose(buffer);
    while (length && line[length - 1] == ' ')
        length--;
    rs_print_line(out, "%.*s", (int)length, line);
    free(line);
}

void rs_grid_print(struct rs_grid *grid, FILE *out)
{
    if (grid->count > grid->columns) {
        fit_columns(grid);
        fputc('\n', out);
        for (size_t row = 0; row * grid->columns < grid->count; row++)
            print_row(grid, row, out);
    }
    for (size_t i = 0; i < grid->count; i++)
        free(grid->cells[i]);
    free(grid->cells);
    free(grid);
}
