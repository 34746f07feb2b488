/* scale RANKS WORKERS [STACKS]: merges every rank of large_job.h as rankscope-collect would, into a
 * profile in the current directory. */
#include "output/merge/workers.h"
#include "test/check.h"
#include "test/output/large_job.h"

static void feed(struct rs_merge *merge, size_t worker, size_t workers, void *context)
{
    int ranks = *(int *)context;
    for (int rank = 0; rank < ranks; rank++) {
        if ((size_t)(rank - rank % JOB_RANKS_PER_HOST) * workers / (size_t)ranks != worker)
            continue;
        const struct rs_record_header *record = large_job_record(rank, ranks);
        struct rs_view view;
        CHECK(rs_view_open(&view, record, record->used) && !rs_merge_add(merge, &view, false));
        rs_view_close(&view);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    if (argc > 3)
        large_job_stacks = (int)strtol(argv[3], NULL, 10);
    int ranks = (int)strtol(argv[1], NULL, 10);
    char *path = rs_merge_with_workers(&(struct rs_merge_options){0}, strtoul(argv[2], NULL, 10),
                                       RS_TREE_FANOUT, feed, &ranks);
    CHECK(path);
    free(path);
    return 0;
}
