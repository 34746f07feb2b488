/* Keeps the summary short, whatever its stages print. */
#ifndef RS_OUTPUT_SUMMARY_FIT_H
#define RS_OUTPUT_SUMMARY_FIT_H

#include <stdbool.h>
#include <stdio.h>

/* With the lines about the profile that follow it, that makes 60. */
enum { RS_SUMMARY_LINES = 55 };

struct rs_summary_parts {
    size_t count;
    /* Prints a part, whose ranked lists have at most `rows` rows. Its sections each start with a
     * blank line, and must be the same ones for any `rows`. Returns whether they are essential. */
    bool (*print)(void *context, size_t part, size_t rows, FILE *out);
    void *context;
};

/* The text, to be freed. First its lists get shorter. Then the longest sections that are not
 * essential are left out, and named. At last the longest of the others lose their ends. */
char *rs_summary_fit(const struct rs_summary_parts *parts);

#endif
