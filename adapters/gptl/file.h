/* Files that GPTL's calls write. */
#ifndef RS_GPTL_FILE_H
#define RS_GPTL_FILE_H

#include <stdio.h>

/* fopen, for writing that raises no SIGXFSZ or SIGPIPE. */
FILE *rs_gptl_file_open(const char *path, const char *mode);

#endif
