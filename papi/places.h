/* The sampled events of the process by address, in the record. */
#ifndef RS_PAPI_PLACES_H
#define RS_PAPI_PLACES_H

#include "base/formats/counters.h"

enum { RS_PLACES_BYTES = 600 << 10 }; /* the most that they take */

/* With the session's lock, on any thread. */
void rs_places_add(uintptr_t address, const int64_t counts[RS_ROLES]);

/* Finds the modules of new places. That asks the loader, so it is for the program's threads: a fork
 * must not find one of ours holding the loader's lock. Thread-safe. */
void rs_places_locate(void);

/* Later samples at these addresses are of other code. Thread-safe. */
void rs_places_retire(uintptr_t start, uintptr_t end);

#endif
