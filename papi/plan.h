/* The process's events, and how their counters are shared out among PAPI's event sets.
 * It only grows. Change it with the session's lock held, while no thread's meter is open. */
#ifndef RS_PAPI_PLAN_H
#define RS_PAPI_PLAN_H

#include "base/formats/counters.h"
#include "papi/availability.h"
#include "papi/energy.h"
#include "papi/recipe.h"

enum { RS_MAX_SETS = 16 };

struct rs_event {
    char name[RS_EVENT_NAME_SIZE];
    char description[RS_REASON_SIZE]; /* of a refused event, the reason */
    enum rs_event_kind kind;
    uint8_t counter, denominator;
    bool published; /* the record and the user know of it as it is now */
};

struct rs_counter {
    struct rs_event *event;
    uint8_t set;
    /* These count as unavailable until a reading shows otherwise: a software-defined event may
     * never be registered, and a processor or hypervisor may accept an event that it does not
     * count. */
    bool is_software_defined, is_hardware;
    struct rs_wrap wrap;
};

/* Counters that run together. Several sets of RS_SCOPE_THREAD are multiplexed. */
struct rs_set {
    int component;
    enum rs_scope scope;
    bool is_energy;
    size_t size;
    int codes[RS_MAX_COUNTERS];
    uint8_t counters[RS_MAX_COUNTERS];
    struct rs_recipe recipe; /* for RS_SCOPE_THREAD */
};

struct rs_plan {
    size_t event_count, counter_count, set_count;
    bool multiplexed;
    bool samples;                            /* the counters below, unless they take turns */
    uint8_t role_counters[RS_COUNTED_ROLES]; /* or RS_NO_COUNTER */
    struct rs_set sets[RS_MAX_SETS];
    struct rs_counter counters[RS_MAX_COUNTERS];
    struct rs_event events[RS_MAX_EVENTS];
};
extern struct rs_plan rs_plan;

/* NULL if nothing of that name was asked for. */
struct rs_event *rs_plan_find(const char *name);

/* Finds room for those of `count` countable events (one or two) that have none yet, in one set if
 * they fit. False if that would need multiplexing that is not allowed, or if a limit is reached. */
bool rs_plan_place(const struct rs_named_event *events, size_t count, bool may_multiplex);

/* Each returns the event, or NULL if it is refused or there are too many. */
struct rs_event *rs_plan_add_ratio(const char *name, const char *description,
                                   const struct rs_event *numerator,
                                   const struct rs_event *denominator);
struct rs_event *rs_plan_refuse(const char *name, const char *reason);

/* Listing the processor's events, as a suggestion does, makes PAPI forget the codes that it gave
 * some of them before. This looks those up again. */
void rs_plan_renew_codes(void);

bool rs_plan_is_multiplexed(unsigned counter);

/* Whether a counter has yet to show that it counts, and the news that it has. Thread-safe. */
bool rs_plan_awaits(unsigned counter);
void rs_plan_note_counting(unsigned counter);

/* Writes what has changed to the record, and gives one warning for each reason of refusal. */
void rs_plan_publish(void);

/* Notes an event in the record, and tells nobody. With a reason, it notes it as not counted. */
void rs_plan_record(const struct rs_event *event, const char *reason);

#endif
