/* A program that uses PAPI itself wins, as a thread can run only one event set. We stand in front
 * of PAPI_create_eventset and PAPI_shutdown, and free all our sets before either goes on. */
#ifndef RS_PAPI_PROGRAM_USE_H
#define RS_PAPI_PROGRAM_USE_H

#include <stdbool.h>

#define RS_PROGRAM_USES_PAPI \
    "the program uses PAPI itself, and keeps it; switch that off to count events with Rankscope"

/* Whether the link order puts PAPI in front of us, and some module refers to it. */
bool rs_program_may_use_papi_unseen(void);

#endif
