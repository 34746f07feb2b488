/* Finds the runs that a request is about: here, in a job's staging directory and on other nodes. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_SEARCH_H
#define RS_OUTPUT_COMMANDS_COLLECT_SEARCH_H

#include "output/commands/collect/gather.h"
#include "output/commands/collect/request.h"

struct rs_search {
    const struct rs_request *request;
    struct rs_arguments spools; /* absolute */
    char *staging;              /* NULL without a job */
    struct rs_gather gather;    /* its launcher is NULL if only this node is searched */
    struct rs_inventory inventory;
    struct rs_runs runs;
    bool incomplete; /* some place could not be searched, which has been said */
};

void rs_search_begin(struct rs_search *search, const struct rs_request *request);

/* Looks again, replacing the runs with all that are there now. */
void rs_search_look(struct rs_search *search);

/* Deletes the records of those of the runs that have ended. False, having said why, on failure. */
bool rs_search_remove(struct rs_search *search, const struct rs_runs *runs);

#endif
