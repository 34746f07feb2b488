/* Who may read the files that we write, and whose links and files we trust. */
#ifndef RS_OUTPUT_FILES_PERMISSIONS_H
#define RS_OUTPUT_FILES_PERMISSIONS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* `mode` less the umask. Where all may write to the directory, others get nothing, and nor does the
 * group unless the directory sets it: a user's own group may hold everybody. */
mode_t rs_new_mode(const char *directory, mode_t mode);

/* Makes a directory, with such a mode. */
void rs_make_directory(const char *path);

/* Makes the directories of a path, from the one whose name includes path[from] on. Where all may
 * write to their parent, they are for their owner and for the group that it sets. If another user
 * has been there first, they are cut out of the path. Returns whether the parent is a site's: one
 * that all may write to, and that sets the group. */
bool rs_make_divisions(char *path, size_t from);

/* Gives a file the group, mode and access list of the one at `path`, which it is to replace; but
 * nothing to others where all may write to the directory. */
void rs_copy_permissions(int descriptor, const char *path, const struct stat *status,
                         const char *directory);

/* Whether another user may have put this file or link in our way. */
bool rs_may_be_planted(const char *path, const struct stat *status);

/* Where the links at the end of a path lead, short of one that may be planted. The target need not
 * exist. To be freed. */
char *rs_link_target(const char *path);

/* stdout or stderr, if it is that file; else NULL. */
FILE *rs_standard_stream_of(const struct stat *file);

#endif
