/* Where the summary is shown: RANKSCOPE_SUMMARY. A zeroed outlet shows nothing. */
#ifndef RS_OUTPUT_OUTLET_H
#define RS_OUTPUT_OUTLET_H

#include "output/destination.h"

#include <stdio.h>

struct rs_outlet {
    FILE *stream;
    bool to_file;
    struct rs_destination file;
};

void rs_outlet_choose(struct rs_outlet *outlet, const struct rs_view *first,
                      const struct rs_merge_options *options);

/* Adds the profile's path, unless that is NULL. What cannot go to its file goes to stderr. */
void rs_outlet_print(struct rs_outlet *outlet, const char *summary, const char *profile);

void rs_outlet_free(struct rs_outlet *outlet);

#endif
