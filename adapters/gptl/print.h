/* What both reports and both dialects print alike. */
#ifndef RS_GPTL_PRINT_H
#define RS_GPTL_PRINT_H

#include "adapters/gptl/figures.h"
#include "adapters/gptl/overhead.h"

#include <stdio.h>

enum { RS_GPTL_EXPONENT_FROM = 1000000 }; /* counts */

/* A timing file that is being written. */
struct rs_gptl_report {
    FILE *out;
    struct rs_gptl_overhead overhead;
    const char *first_name; /* thread 0's first timer, under the option percent; or NULL */
    double first_wall;
};

/* Opens the file by the print mode and writes its first lines. Never NULL: it may be stderr. */
FILE *rs_gptl_report_open(const char *path);

/* As in GPTL, a file that could not be written is no failure of the call: it gets a warning. */
void rs_gptl_report_close(FILE *out, const char *path);

/* Under dopr_quotes, a name is printed within quotes. */
int rs_gptl_name_width(const char *name);
void rs_gptl_print_name(FILE *out, const char *name, int width);

/* How much of a name goes into a heading, which scripts take to be one word. */
int rs_gptl_word_length(const char *name, int most);

/* Eight columns, after a space. */
void rs_gptl_print_count(FILE *out, uint64_t count);

void rs_gptl_print_estimated(FILE *out, const char *name);

/* The first columns of a table: calls, recursions and CPU time, which is `fixed` or has exponents.
 */
void rs_gptl_print_first_figures(FILE *out, const struct rs_gptl_figures *figures, bool fixed);

/* The last columns of a table: MPI bytes and events. */
void rs_gptl_print_last_headings(FILE *out);
void rs_gptl_print_last_figures(FILE *out, const struct rs_gptl_figures *figures);

double rs_gptl_percent(const struct rs_gptl_report *report, const struct rs_gptl_figures *figures);

#endif
