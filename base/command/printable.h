/* Text as a terminal will show it. All but the first function take only what it returns. */
#ifndef RS_BASE_COMMAND_PRINTABLE_H
#define RS_BASE_COMMAND_PRINTABLE_H

#include <stddef.h>

#define RS_ELLIPSIS "..."

/* With escapes for control characters and for bytes that are not UTF-8. To be freed. */
char *rs_printable(const char *string);

/* Steps over a character and returns the columns that it takes. */
size_t rs_take_character(const char **string);

size_t rs_width_of(const char *string);

/* The end of the longest start of `string` that fits. */
const char *rs_fitting_end(const char *string, size_t width);

#endif
