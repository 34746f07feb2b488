/* Derived events that have a name: ratios of two of PAPI's presets. */
#ifndef RS_PAPI_DERIVED_H
#define RS_PAPI_DERIVED_H

struct rs_derived {
    const char *name;
    const char *numerator, *denominator;
    const char *description;
};

/* Ends with a NULL name. */
extern const struct rs_derived rs_derived_events[];

/* In any letter case, with or without GPTL's prefix. NULL if there is none. */
const struct rs_derived *rs_derived_find(const char *name);

/* The preset to count where the processor lacks this one, or NULL. */
const char *rs_derived_substitute(const char *preset);

#endif
