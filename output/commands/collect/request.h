/* What rankscope-collect is asked to do. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_REQUEST_H
#define RS_OUTPUT_COMMANDS_COLLECT_REQUEST_H

#include "base/command/arguments.h"
#include "output/merge/merge.h"

enum { RS_STATUS_DONE, RS_STATUS_FAILED, RS_STATUS_USAGE };

enum rs_action {
    RS_ACTION_WRITE,
    RS_ACTION_LIST,
    RS_ACTION_WHERE,
    RS_ACTION_WATCH,
    RS_ACTION_CLEAN
};

struct rs_request {
    enum rs_action action;
    struct rs_merge_options merge;
    const char *run, *job, *via; /* NULL unless given */
    const char *allocation;      /* a Slurm job whose nodes to search for any run; or NULL */
    bool all, keep;
    int64_t watch_milliseconds; /* 0 unless given */
    struct rs_arguments spools; /* as given */
};

/* Exits after --help or --version, and on a mistake. */
void rs_request_parse(struct rs_request *request, int argc, char **argv);

#endif
