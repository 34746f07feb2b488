#ifndef RS_OUTPUT_MERGE_OPTIONS_H
#define RS_OUTPUT_MERGE_OPTIONS_H

#include <stdbool.h>

/* NULL leaves a choice to the first record. The strings must outlive the merge. */
struct rs_merge_options {
    /* As RANKSCOPE_OUTPUT and RANKSCOPE_SUMMARY, but relative to the current directory. The job's
     * own settings are relative to the directory in which it started. */
    const char *output;
    const char *summary;
    /* The job will yet write its own files: mark new names as a snapshot's, and replace none but
     * those named here. */
    bool snapshot;
    /* The caller is the job's own writer: warnings that a rank has printed are not repeated, no
     * earlier writer can have left a temporary file, and no later run a profile to be kept. */
    bool at_finalize;
};

#endif
