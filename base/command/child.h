/* Other programs, as the commands run them: launchers, Slurm's tools, ldd. */
#ifndef RS_BASE_COMMAND_CHILD_H
#define RS_BASE_COMMAND_CHILD_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct rs_child {
    pid_t pid;
    FILE *output;
};

enum rs_child_flag {
    RS_CHILD_WITH_ERRORS = 1, /* its stderr joins its output; by default it is ours */
    RS_CHILD_QUIET = 2,       /* its stderr is discarded */
    RS_CHILD_OWN_SESSION = 4,
};

/* Starts arguments[0], looked up in PATH, with no input. False, with errno, if it cannot. */
bool rs_child_start(struct rs_child *child, const char *const arguments[], unsigned flags);

/* Closes its output and waits for it. True if it exited with status 0. */
bool rs_child_finish(struct rs_child *child);

/* All that a program prints on stdout, to be freed; NULL unless it succeeded. */
char *rs_child_output(const char *const arguments[]);

/* The prefix under which the running program, in bin/ or lib/rankscope/, is installed. */
const char *rs_own_prefix(void);

/* A word as the shell must be given it, to be freed. */
char *rs_shell_quote(const char *word);

#endif
