/* What differs between GPTL 8.1.1 and the CIME/E3SM fork. Each library defines rs_gptl_dialect. */
#ifndef RS_GPTL_DIALECT_H
#define RS_GPTL_DIALECT_H

#include "adapters/gptl/options.h"

#include <stdbool.h>
#include <stdio.h>

enum { RS_GPTL_LONGEST_NAME = 127 }; /* bytes, in either dialect */

/* Gives a C function its Fortran name too, where Fortran passes it what C does. */
#define RS_GPTL_FORTRAN_TOO(function, name) \
    RS_EXPORT __attribute__((alias(#function))) __typeof__(function) name

struct rs_gptl_figures;
struct rs_gptl_report;
struct rs_gptl_summary;

struct rs_gptl_option_number {
    int number;
    enum rs_gptl_option option;
};

struct rs_gptl_dialect {
    const char *version;
    size_t longest_name;
    bool cuts_long_names; /* rather than refuse them */
    bool ignores_early;   /* timer calls before GPTLinitialize succeed and do nothing */
    bool marks_running;   /* with '!' before a name */
    bool zero_is_world;   /* as a communicator */
    /* The options above those that both number alike; a number of 0 ends them. */
    struct rs_gptl_option_number options[8];
    /* Each prints the part of a line after the name. */
    void (*print_headings)(const struct rs_gptl_report *report);
    void (*print_figures)(const struct rs_gptl_report *report,
                          const struct rs_gptl_figures *figures);
    void (*print_summary)(FILE *out, const struct rs_gptl_summary *summary);
};

extern const struct rs_gptl_dialect rs_gptl_dialect;

#endif
