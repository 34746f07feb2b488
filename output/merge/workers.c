#include "output/merge/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_link(const struct rs_link *link)
{
    if (link->parent >= 0)
        close(link->parent);
    for (size_t i = 0; i < link->child_count; i++)
        close(link->children[i]);
}

char *rs_merge_with_workers(const struct rs_merge_options *options, size_t workers, size_t fanout,
                            rs_feed *feed, void *context)
{
    struct rs_link link = {.parent = -1};
    pid_t children[RS_TREE_FANOUT] = {0};
    size_t self = 0, end = workers;
    fflush(NULL);
    /* Each subtree is a range of workers. A new process goes on in this loop, for its own. */
    for (size_t next = 1; next < end && !link.is_broken;) {
        size_t span = (end - self - 2) / fanout + 1;
        int ends[2] = {-1, -1};
        pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
        close(ends[child != 0]);
        if (child == 0) {
            close_link(&link);
            link = (struct rs_link){.parent = ends[1]};
            end = next + span < end ? next + span : end;
            self = next++;
            continue;
        }
        link.is_broken = child < 0;
        children[link.child_count] = child;
        link.children[link.child_count++] = ends[0];
        next += span;
    }

    struct rs_merge *merge = rs_merge_begin(options, &link);
    if (!link.is_broken)
        feed(merge, self, workers, context);
    char *path = rs_merge_end(merge);
    close_link(&link);
    for (size_t i = 0; i < link.child_count; i++)
        if (children[i] > 0)
            waitpid(children[i], NULL, 0);
    if (self)
        _exit(EXIT_SUCCESS);
    return link.is_broken && workers > 1 ? rs_merge_with_workers(options, 1, fanout, feed, context)
                                         : path;
}
