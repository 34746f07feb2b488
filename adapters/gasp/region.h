/* The events that are regions: functions, upc_forall loops and the user's own. */
#ifndef RS_GASP_REGION_H
#define RS_GASP_REGION_H

#include "adapters/gasp/context.h"

/* A start, an end or an atomic event, which is an entry that takes no time. */
void rs_gasp_region(gasp_context_t context, struct rs_thread *thread, unsigned tag, int type,
                    const char *name, struct rs_gasp_place place);

/* The name to show for what the program gave, which may be NULL. */
const char *rs_gasp_name(const char *name);

#endif
