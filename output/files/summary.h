/* Where the summary is shown: RANKSCOPE_SUMMARY. A zeroed target shows nothing. */
#ifndef RS_OUTPUT_FILES_SUMMARY_H
#define RS_OUTPUT_FILES_SUMMARY_H

#include "output/files/destination.h"

#include <stdio.h>

struct rs_summary_target {
    FILE *stream;
    bool to_file;
    struct rs_destination file;
};

void rs_summary_target_choose(struct rs_summary_target *target, const struct rs_view *first,
                              const struct rs_merge_options *options);

/* Adds the profile's path, unless that is NULL. What cannot go to its file goes to stderr. */
void rs_summary_target_print(struct rs_summary_target *target, const char *summary,
                             const char *profile);

void rs_summary_target_free(struct rs_summary_target *target);

#endif
