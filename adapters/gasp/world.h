/* The job's start and collective exit. A rank is a process, with one UPC thread or several. */
#ifndef RS_GASP_WORLD_H
#define RS_GASP_WORLD_H

#include "adapters/gasp/context.h"

/* On each UPC thread. It reaches no other thread. */
void rs_gasp_join(gasp_context_t context);

/* Collective over all UPC threads, whatever their settings: has the file written. */
void rs_gasp_exit(gasp_context_t context);

#endif
