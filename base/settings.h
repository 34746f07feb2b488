/* The RANKSCOPE_* settings of settings.def. */
#ifndef RS_BASE_SETTINGS_H
#define RS_BASE_SETTINGS_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum rs_setting {
#define RS_SETTING(name, ...) RS_SETTING_##name,
#include "base/settings.def"
#undef RS_SETTING
    RS_SETTINGS
};

enum rs_setting_type {
    RS_TYPE_SWITCH,
    RS_TYPE_SWITCH_OR_RATE,
    RS_TYPE_CHOICE,
    RS_TYPE_CHOICE_OR_TEXT,
    RS_TYPE_TEXT,
    RS_TYPE_COUNT,
    RS_TYPE_MEGABYTES,
    RS_TYPE_SECONDS,
};

struct rs_setting_info {
    const char *variable; /* with its prefix */
    enum rs_setting_type type;
    const char *fallback;
    const char *choices;
    const char *meaning;
};
extern const struct rs_setting_info rs_setting_info[RS_SETTINGS];

/* Reads the environment; call it before the getters, from one thread. Each unknown name or bad
 * value, which leaves the default, goes to `complain` (may be NULL) with the valid choices. */
void rs_settings_load(void (*complain)(const char *variable, const char *message));

/* The value's clean spelling, to be freed; or NULL, with the reason in `problem`. */
char *rs_setting_clean(enum rs_setting setting, const char *value, char *problem, size_t size);

/* Whether the environment gives this clean value now. For code that may run long before the load.
 */
bool rs_setting_asks_for(enum rs_setting setting, const char *value);

/* Milliseconds in a time as people type it ("90", "1.5 s", "2m", "1:30:00"), or -1. */
int64_t rs_parse_milliseconds(const char *text);

bool rs_setting_given(enum rs_setting setting) RS_SHARED(setting_given);

/* The clean value, or the default. Never NULL. */
const char *rs_setting_text(enum rs_setting setting) RS_SHARED(setting_text);

/* 0 or 1 for a switch, a choice's position, a count, megabytes, or milliseconds (-1 if unset).
 * A switch or rate gives the rate, and 0 for on or off. */
int64_t rs_setting_number(enum rs_setting setting) RS_SHARED(setting_number);

#endif
