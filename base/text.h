/* Reading what people type. ASCII only: the program's locale has no say, and no floating point. */
#ifndef RS_BASE_TEXT_H
#define RS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A copy, to be freed, without surrounding white space and one pair of quotes. */
char *rs_text_trimmed(const char *text);

/* Whether `text` is one of the '|'-separated `words`, in any case: its position, or -1. */
int rs_text_choice(const char *text, const char *words);

/* Single-letter edits between two names, ignoring case; names are cut at 63 bytes. */
size_t rs_text_distance(const char *first, const char *second);

struct rs_unit {
    const char *words; /* as for rs_text_choice; "" matches a bare number */
    int64_t worth;
};

/* A non-negative number ("1.5", "1,5", "200 000", "1,000,000", "2e5") times its unit, rounded up;
 * or -1. `units` ends with a NULL. "1,500" is 1500 if commas_group, and otherwise ambiguous. */
int64_t rs_text_quantity(const char *text, const struct rs_unit *units, bool commas_group);

#endif
