/* rankscope-writer: a node's part of the merge at finalize (see base/formats/parcel.h). */
#include "base/command/print.h"
#include "output/merge/merge.h"

#include <stdlib.h>
#include <unistd.h>

static void add_record(struct rs_merge *merge, const struct rs_parcel *record)
{
    struct rs_view view;
    const char *problem = rs_view_open(&view, record->data, record->length)
                              ? rs_merge_add(merge, &view, true)
                              : view.problem;
    if (problem)
        rs_complain("a rank's record is left out: %s", problem);
    rs_view_close(&view);
}

/* Returns whether the file was written. */
static bool take_part(struct rs_link *link, struct rs_parcel *parcel)
{
    const struct rs_parcel_place *place = rs_parcel_take(parcel, sizeof *place);
    link->parent = place->is_root ? -1 : STDIN_FILENO;
    while (link->child_count < place->children && link->child_count < RS_TREE_FANOUT)
        link->children[link->child_count++] = STDIN_FILENO;

    struct rs_merge *merge = rs_merge_begin(&(struct rs_merge_options){.at_finalize = true}, link);
    while (rs_link_receive(link, STDIN_FILENO, parcel) && parcel->kind == RS_PARCEL_RECORD)
        add_record(merge, parcel);
    char *path = rs_merge_end(merge);
    bool written = path;
    free(path);
    return written;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1 || isatty(STDIN_FILENO)) {
        rs_complain("rankscope-writer is started by librankscope.so. To write a profile from the "
                    "records that a job left, run rankscope-collect.");
        return EXIT_FAILURE;
    }
    struct rs_link link = {0};
    struct rs_parcel parcel = {0};
    bool written = rs_link_receive(&link, STDIN_FILENO, &parcel) && take_part(&link, &parcel);
    parcel.length = 0;
    rs_link_send(&link, STDIN_FILENO, written ? RS_PARCEL_WRITTEN : RS_PARCEL_REFUSED, &parcel);
    free(parcel.data);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
