/* Runs a program for the plugin, which lives in a daemon that has threads and may be root. */
#ifndef RS_BATCH_SLURM_AS_USER_H
#define RS_BATCH_SLURM_AS_USER_H

#include <stddef.h>
#include <sys/types.h>

struct rs_user {
    uid_t uid;
    gid_t gid;
    gid_t *groups;
    int group_count;
    int namespace; /* the mount namespace to enter, or -1 */
    /* A link to the directory to work in. A hook that Slurm moved into a container is in its root.
     */
    const char *directory_link;
};

struct rs_errand {
    const char *const *arguments;
    char *const *environment;
    const struct rs_user *user; /* NULL to stay who we are */
    int seconds;                /* after which it is killed; 0 for no limit */
    char *output;               /* gets its stdout; if NULL, that joins stderr */
    size_t capacity, length;
};

enum { RS_ERRAND_FAILED = -1, RS_ERRAND_LATE = -2 };

/* Returns the program's exit status, or one of the above. It returns on time even if the program
 * cannot be killed, and runs nothing unless it has become the user for good. */
int rs_errand_run(struct rs_errand *errand);

#endif
