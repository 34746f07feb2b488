/* Where the profile and the summary go: RANKSCOPE_OUTPUT and RANKSCOPE_SUMMARY. */
#ifndef RS_OUTPUT_DESTINATION_H
#define RS_OUTPUT_DESTINATION_H

#include "output/merge.h"

struct rs_destination {
    char *directory;        /* ends in a slash */
    char *stem, *extension; /* of the file's name */
    bool replaces;          /* otherwise a number is added to a name that is taken */
    char *temporary;        /* NULL unless open */
    char *leftovers;        /* how this run's temporary files' names begin */
    int descriptor;
};

/* Works out the name, from `chosen` or, if that is NULL, from the run's own `setting`. New names
 * end in `extension`. */
void rs_destination_choose(struct rs_destination *destination, const struct rs_view *first,
                           const char *chosen, const char *setting, const char *extension,
                           const struct rs_merge_options *options);

/* To be freed. */
char *rs_destination_path(const struct rs_destination *destination);

/* Prints "cannot write the WHAT PATH: PROBLEMSEQUEL". */
void rs_destination_complain(const struct rs_destination *destination, const char *what,
                             const char *problem, const char *sequel);

/* Creates an empty `temporary` file in the directory. Returns NULL, or why it cannot. */
const char *rs_destination_open(struct rs_destination *destination);

/* Makes the temporary file durable and gives it its name: to be freed, or NULL with errno. */
char *rs_destination_commit(struct rs_destination *destination);

/* Removes what killed writers of the same run left. It reads the whole directory. */
void rs_destination_remove_leftovers(const struct rs_destination *destination);

/* Removes a temporary file that was not committed. */
void rs_destination_free(struct rs_destination *destination);

#endif
