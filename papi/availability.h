/* Finding out what can be counted by trying it: PAPI's own lists promise events
 * that a virtual machine or the kernel's settings then refuse. Needs a started PAPI. */
#ifndef RS_PAPI_AVAILABILITY_H
#define RS_PAPI_AVAILABILITY_H

#include "papi/names.h"

enum { RS_REASON_SIZE = 512 };

/* PAPI's result of counting these events together. `first` (may be NULL) gets a reading of each. No
 * set of ours may be running. */
int rs_try_codes(const int *codes, size_t count, long long *first);

/* Resolves a name and tries the event alone. If it cannot be counted, `reason` gives the cause and
 * the cure, and event->name the best spelling known. */
bool rs_try_name(const char *typed, struct rs_named_event *event, char *reason);
bool rs_try_event(struct rs_named_event *event, char *reason);

/* Whether the kernel refuses all of the processor's counters; if so, `reason` says why. */
bool rs_processor_refuses(char *reason);

/* Whether PAPI has turned a component off; if so, `reason` says why. 0 is the processor's. */
bool rs_component_is_disabled(int component, char *reason);

#endif
