/* rankscope-writer: the process that rank 0 feeds at finalize (see base/formats/writer.h). */
#include "base/formats/writer.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/merge/merge.h"

#include <stdlib.h>
#include <unistd.h>

/* Above the most that RANKSCOPE_MEMORY and RANKSCOPE_TRACE_EVENTS allow together. */
static const uint64_t record_limit = UINT64_C(8) << 30;

static void add_record(struct rs_merge *merge, const void *record, size_t length)
{
    struct rs_view view;
    const char *problem =
        rs_view_open(&view, record, length) ? rs_merge_add(merge, &view, true) : view.problem;
    if (problem)
        rs_complain("a rank's record is left out: %s", problem);
    rs_view_close(&view);
}

/* False if the stream ends before its closing mark. */
static bool merge_stream(struct rs_merge *merge)
{
    void *record = NULL;
    size_t capacity = 0;
    uint64_t length = 1;
    while (fread(&length, sizeof length, 1, stdin) == 1 && length && length <= record_limit) {
        record = rs_reserve(record, &capacity, length, 1);
        if (fread(record, length, 1, stdin) != 1)
            break;
        add_record(merge, record, length);
    }
    free(record);
    return length == 0 && !feof(stdin) && !ferror(stdin);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1 || isatty(STDIN_FILENO)) {
        rs_complain("rankscope-writer is started by librankscope.so. To write a profile from the "
                    "records that a job left, run rankscope-collect.");
        return EXIT_FAILURE;
    }
    static char buffer[RS_BATCH_BYTES];
    setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
    struct rs_merge *merge = rs_merge_begin(&(struct rs_merge_options){.at_finalize = true});
    char *path = NULL;
    if (merge_stream(merge))
        path = rs_merge_end(merge);
    else
        rs_merge_abandon(merge);

    char answer = path ? RS_WRITER_DONE : RS_WRITER_FAILED;
    free(path);
    bool answered = write(STDIN_FILENO, &answer, 1) == 1;
    return answered && answer == RS_WRITER_DONE ? EXIT_SUCCESS : EXIT_FAILURE;
}
