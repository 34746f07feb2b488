/* The CPU time that goes into input and output outside the file calls, and the code that asks for
 * it. All of it comes from the samples. */
#ifndef RS_OUTPUT_FINDINGS_IO_CODE_H
#define RS_OUTPUT_FINDINGS_IO_CODE_H

#include "output/findings/findings.h"

/* A rank's seconds, by enum rs_io_purpose. */
struct rs_io_code_time {
    float library, preparing, text, parsing;
};

/* Of struct rs_io_code_time, for the ranks that have any to speak of. */
const struct rs_list *rs_io_code_times(const struct rs_job *job);

/* What code does for files. The last is the file calls, with the I/O libraries' time. */
enum rs_io_code { RS_FORMATTING_CODE, RS_PARSING_CODE, RS_CALLING_CODE, RS_IO_CODES };

/* Sets the finding's function, and its site and region if it has none. Returns words such as " in
 * save at app.py:7", or "" if the samples do not tell. */
const char *rs_io_code_locate(const struct rs_job *job, struct rs_finding *finding,
                              enum rs_io_code kind);

#endif
