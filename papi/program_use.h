#ifndef RS_PAPI_PROGRAM_USE_H
#define RS_PAPI_PROGRAM_USE_H

#include <stdbool.h>

/* Whether a loaded module calls the part of PAPI that counts events. */
bool rs_program_refers_to_papi(void);

#endif
