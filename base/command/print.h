/* The summary's look: figures, paragraphs and grids within RS_SUMMARY_WIDTH columns. Control
 * characters and bytes that are not UTF-8 are shown as escapes, so users' text stays text. */
#ifndef RS_BASE_COMMAND_PRINT_H
#define RS_BASE_COMMAND_PRINT_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdio.h>

enum { RS_SUMMARY_WIDTH = 100 };

/* Use as an argument: printf("%s", rs_show_seconds(time).text). NaN is shown as "n/a". */
struct rs_figure {
    char text[24];
};
struct rs_figure rs_show_seconds(double seconds); /* 412 us, 1.25 s, 86400 s */
struct rs_figure rs_show_bytes(double bytes);     /* 512 B, 1.25 MB; powers of 1000 */
struct rs_figure rs_show_count(double count);     /* 9,999 then 12.5 k, 1.25 M */
struct rs_figure rs_show_percent(double share);   /* 0.123 is 12.3% */

/* Prints `lead` and then the text, wrapped at spaces and indented to the lead's width. */
void rs_print_wrapped(FILE *out, const char *lead, const char *format, ...) RS_PRINTF(3, 4);

/* Prints one line, which loses its end if it is too long. */
void rs_print_line(FILE *out, const char *format, ...) RS_PRINTF(2, 3);

/* Prints a path whole, so that it can be copied; a long one as its name and then its directory. */
void rs_print_path(FILE *out, const char *lead, const char *path);

/* One unwrapped line on stderr, after "rankscope: ". */
void rs_complain(const char *format, ...) RS_PRINTF(1, 2);

/* Prints a blank line, the titles and the rows. `layout` has a letter for each column: r for
 * figures, l for text that may lose its end, p for paths, which may lose their start. The first
 * title is the section's heading, and the rows are indented below it.
 *
 *     struct rs_grid *grid = rs_grid_begin("lr", (const char *[]){"Functions", "time"});
 *     rs_grid_row(grid, (const char *[]){name, rs_show_seconds(time).text});
 *     rs_grid_print(grid, out); */
struct rs_grid *rs_grid_begin(const char *layout, const char *const titles[]);
void rs_grid_row(struct rs_grid *grid, const char *const cells[]);

/* Frees the grid. One without rows prints nothing. */
void rs_grid_print(struct rs_grid *grid, FILE *out);

#endif
