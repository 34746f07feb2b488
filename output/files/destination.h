/* Where the profile and the summary go: RANKSCOPE_OUTPUT and RANKSCOPE_SUMMARY. */
#ifndef RS_OUTPUT_FILES_DESTINATION_H
#define RS_OUTPUT_FILES_DESTINATION_H

#include "output/merge/options.h"
#include "output/read/strings.h"
#include "output/read/view.h"

#include <sys/stat.h>

enum rs_product { RS_PRODUCT_PROFILE, RS_PRODUCT_SUMMARY };

struct rs_destination {
    char *directory;        /* ends in a slash */
    char *stem, *extension; /* of the file's name */
    char *asked;            /* the path that the user gave this run's file; else NULL */
    char *temporary;        /* NULL unless open */
    char *leftovers;        /* how this run's temporary files' names begin */
    int descriptor;
    bool is_for_staff; /* who would otherwise delete it unread, after a strict umask */
    enum rs_product product;
    int64_t started_ns;  /* a file written since is not an earlier one */
    rs_text run, launch; /* the second is the launcher's name for a run of one process, or empty */
};

/* Works out the name, from `chosen` or, if that is NULL, from the run's own setting. */
void rs_destination_choose(struct rs_destination *destination, const struct rs_view *first,
                           const char *chosen, enum rs_product product,
                           const struct rs_merge_options *options);

/* Whether a file is the user's own, writable, and last written before the run started. */
bool rs_destination_predates(const struct rs_destination *destination, const struct stat *file);

/* Dates a file by the clock that runs start by, which a file server's may be far from. */
void rs_destination_stamp(int descriptor);

/* To be freed. */
char *rs_destination_path(const struct rs_destination *destination);

/* Prints "cannot write the WHAT PATH: PROBLEMSEQUEL". */
void rs_destination_complain(const struct rs_destination *destination, const char *what,
                             const char *problem, const char *sequel);

/* Creates an empty `temporary` file in the directory. Returns NULL, or why it cannot. */
const char *rs_destination_open(struct rs_destination *destination);

/* Makes the temporary file durable and gives it its name: to be freed, or NULL with errno. It
 * replaces only an empty file or an earlier profile that was asked for, whose permissions it takes.
 * Otherwise a number is added to a name that is taken, and a name that was asked for says so. */
char *rs_destination_commit(struct rs_destination *destination);

/* Removes what killed writers of the same run left. It reads the whole directory. */
void rs_destination_remove_leftovers(const struct rs_destination *destination);

/* Removes a temporary file that was not committed. */
void rs_destination_free(struct rs_destination *destination);

#endif
