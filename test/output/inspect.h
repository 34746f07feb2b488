/* Merges records and reads the file back with plain HDF5. Link rankscope_synthetic. Asking for
 * what the file lacks ends the test with a message. */
#ifndef RS_TEST_OUTPUT_INSPECT_H
#define RS_TEST_OUTPUT_INSPECT_H

#include "base/formats/record.h"

#include <stdbool.h>
#include <stddef.h>

/* Merges the records, in rank order, into a temporary file, and frees them. */
struct profile *profile_merge(struct rs_record_header *const records[], size_t count);
/* Takes over the file, which is deleted. */
struct profile *profile_open(const char *path);
void profile_close(struct profile *profile);

/* Strings stay valid until the profile is closed. */
size_t profile_rows(struct profile *profile, const char *table);
double profile_number(struct profile *profile, const char *table, const char *column, size_t row);
const char *profile_text(struct profile *profile, const char *table, const char *column,
                         size_t row);
double profile_attribute(struct profile *profile, const char *name);
const char *profile_text_attribute(struct profile *profile, const char *name);
const char *profile_summary(struct profile *profile);

/* Whether the summaries and all tables are equal, up to rounding. It prints what is not. */
bool profiles_are_alike(struct profile *a, struct profile *b);

#endif
