/* The PAPI and derived events that the program has turned on through GPTLsetoption. */
#ifndef RS_GPTL_EVENTS_H
#define RS_GPTL_EVENTS_H

#include "adapters/gptl/figures.h"
#include "adapters/gptl/name.h"

enum { RS_GPTL_MAX_EVENTS = 16, RS_GPTL_EVENT_NAME_SIZE = 128 };

struct rs_gptl_event {
    int code;
    int number; /* for rs_tally_value; -1 if Rankscope is off */
    bool derived;
    char name[RS_GPTL_EVENT_NAME_SIZE];
    char heading[9];
};

extern struct rs_gptl_event rs_gptl_events[RS_GPTL_MAX_EVENTS];

/* It returns as GPTL's functions do. */
int rs_gptl_event_set(int code, int on);

/* NULL unless it is on. */
const struct rs_gptl_event *rs_gptl_event_named(struct rs_gptl_text name);

/* NaN if it was not counted. */
double rs_gptl_event_value(const struct rs_gptl_event *event,
                           const struct rs_gptl_figures *figures);

/* PAPI's presets, whose codes are negative, get a column of millions a second. */
bool rs_gptl_event_has_rate(const struct rs_gptl_event *event);

#endif
