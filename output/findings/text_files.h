/* Samples do not say which file a text is for. These guess it from the files' contents and sizes.
 */
#ifndef RS_OUTPUT_FINDINGS_TEXT_FILES_H
#define RS_OUTPUT_FINDINGS_TEXT_FILES_H

#include "output/findings/findings.h"
#include "output/stages/io/totals.h"

/* The bytes of files that may hold text. */
double rs_text_bytes(const struct rs_job *job, enum rs_io_way way);

/* Whether converting so many bytes can take these seconds, which are by position. Code that is
 * slower handles strings for some other purpose. */
bool rs_may_convert(const struct rs_job *job, const double *seconds, double bytes);

/* The family whose size fits those seconds best, or NULL. `has_rival`: another fits too. */
const struct rs_file_total *rs_text_file(const struct rs_job *job, enum rs_io_way way,
                                         const double *seconds, bool *has_rival);

#endif
