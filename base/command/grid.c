#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/printable.h"

#include <stdlib.h>
#include <string.h>

/* Grids with short labels start their figures at the same place. */
enum { LABEL_WIDTH = 24 };
enum { GAP = 2, NARROWEST_COLUMN = 8, GRID_COLUMN_LIMIT = 16 };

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
        char *cell = grid->cells[grid->count++] = rs_printable(cells[column]);
        size_t width = rs_width_of(cell) + (column ? 0 : strlen(indent));
        if (width > grid->widths[column])
            grid->widths[column] = width;
    }
}

struct rs_grid *rs_grid_begin(const char *layout, const char *const titles[])
{
    struct rs_grid *grid = rs_allocate(1, sizeof *grid);
    grid->layout = layout;
    grid->columns = strnlen(layout, GRID_COLUMN_LIMIT);
    grid->widths[0] = LABEL_WIDTH;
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
    size_t used = rs_width_of(cell);
    if (used > width && kind == 'p') {
        before = RS_ELLIPSIS;
        for (used += strlen(RS_ELLIPSIS); used > width && *shown;)
            used -= rs_take_character(&shown);
    } else if (used > width) {
        after = RS_ELLIPSIS;
        cell[rs_fitting_end(cell, width - strlen(RS_ELLIPSIS)) - cell] = '\0';
        used = rs_width_of(cell) + strlen(RS_ELLIPSIS);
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
