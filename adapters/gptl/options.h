/* The values given to GPTLsetoption and GPTLsetutr. */
#ifndef RS_GPTL_OPTIONS_H
#define RS_GPTL_OPTIONS_H

#include <stdbool.h>

enum rs_gptl_option {
    /* Both dialects give these the same numbers. */
    RS_GPTL_SYNC_MPI,
    RS_GPTL_WALL,
    RS_GPTL_CPU,
    RS_GPTL_ABORT_ON_ERROR,
    RS_GPTL_OVERHEAD,
    RS_GPTL_DEPTH_LIMIT,
    RS_GPTL_VERBOSE,
    RS_GPTL_NARROW_PRINT,
    RS_GPTL_PERCENT = 9,
    RS_GPTL_PER_SECOND,
    RS_GPTL_MULTIPLEX,
    RS_GPTL_PREAMBLE,
    RS_GPTL_THREAD_SORT,
    RS_GPTL_PARENTS,
    RS_GPTL_COLLISIONS,
    RS_GPTL_METHOD,
    /* Each dialect numbers those of these that it has. */
    RS_GPTL_MEMORY_USAGE,
    RS_GPTL_MEMORY_GROWTH,
    RS_GPTL_TABLE_SIZE,
    RS_GPTL_MAX_THREADS,
    RS_GPTL_ONLY_RANK_0,
    RS_GPTL_PROFILE_OVERHEAD,
    RS_GPTL_QUOTES,
    RS_GPTL_PRINT_MODE,
    RS_GPTL_CLOCK,
    RS_GPTL_OPTIONS
};

enum rs_gptl_method {
    RS_GPTL_FIRST_PARENT = 1,
    RS_GPTL_LAST_PARENT,
    RS_GPTL_MOST_FREQUENT,
    RS_GPTL_FULL_TREE,
};

enum { RS_GPTL_WRITE = 1, RS_GPTL_APPEND };
enum { RS_GPTL_PLACEBO = 7 }; /* the clock that stands still */

extern const struct rs_gptl_option_rule {
    const char *name;
    int fallback, least, most;
    bool kept; /* by GPTLfinalize */
} rs_gptl_option_rules[RS_GPTL_OPTIONS];

extern int rs_gptl_options[RS_GPTL_OPTIONS];
extern int rs_gptl_event_count; /* how many of events.h are on */

/* Restores the defaults of those that GPTLfinalize does not keep. */
void rs_gptl_options_finalize(void);

static inline bool rs_gptl_clock_runs(void)
{
    return rs_gptl_options[RS_GPTL_CLOCK] != RS_GPTL_PLACEBO;
}

static inline bool rs_gptl_usage_wanted(void)
{
    return rs_gptl_options[RS_GPTL_CPU] || rs_gptl_event_count;
}

#endif
