/* Events' names, as people type them. All but rs_names_next need a started PAPI. */
#ifndef RS_PAPI_NAMES_H
#define RS_PAPI_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { RS_EVENT_NAME_SIZE = 256 };

/* An event that PAPI knows, under the one spelling that all ranks give it. */
struct rs_named_event {
    int code;
    char name[RS_EVENT_NAME_SIZE];
};

/* Copies a list's next word, cut to fit, and moves *list past it. False at the end. */
bool rs_names_next(const char **list, char *word, size_t size);

/* PAPI knows every software-defined event, since the program may yet register it. */
bool rs_names_resolve(const char *typed, struct rs_named_event *event);

/* Finds an event of the same component whose name differs in letter case alone. */
bool rs_names_respell(const char *name, struct rs_named_event *event);

/* Writes "; did you mean X?" and is true, or else writes where to find the names. */
bool rs_names_suggest(const char *typed, char *advice, size_t size);

/* Calls `visit` for the presets (with RS_PRESETS) or a component's events, while it is true. */
enum { RS_PRESETS = -1 };
void rs_names_each(int component, bool (*visit)(const struct rs_named_event *, void *context),
                   void *context);

/* The component that a name such as "sde:::lib::count" starts with, or -1. */
int rs_names_component(const char *name);

#endif
