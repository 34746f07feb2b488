/* RANKSCOPE_INCLUDE and RANKSCOPE_EXCLUDE: lists of shell patterns, in any letter case, for a
 * function's bare name or, after "file:", for its source file. */
#ifndef RS_BASE_PATTERNS_H
#define RS_BASE_PATTERNS_H

#include <stdbool.h>
/* A function is timed if it is included and not excluded. */
struct rs_verdict {
    bool included, excluded;
};

struct rs_verdict rs_patterns_judge(const char *include, const char *exclude, const char *name,
                                    const char *file);

#endif
