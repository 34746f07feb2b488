#include "base/settings.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PREFIX "RANKSCOPE_"

enum { VARIABLE_LIMIT = 64, MESSAGE_LIMIT = 640, CLOSE_ENOUGH = 3 };

const struct rs_setting_info rs_setting_info[RS_SETTINGS] = {
#define RS_SETTING(name, type, fallback, choices, meaning) \
    {PREFIX #name, RS_TYPE_##type, fallback, choices, meaning},
#include "base/settings.def"
#undef RS_SETTING
};

static const char ALL_NAMES[] =
#define RS_SETTING(name, ...) ", " #name
#include "base/settings.def"
#undef RS_SETTING
    ;

typedef void complaint(const char *variable, const char *message);

static char *values[RS_SETTINGS];

static enum rs_setting closest_setting(const char *variable, size_t *distance)
{
    enum rs_setting closest = 0;
    *distance = SIZE_MAX;
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        size_t edits = rs_text_distance(variable, rs_setting_info[setting].variable);
        if (edits < *distance) {
            *distance = edits;
            closest = setting;
        }
    }
    return closest;
}

static void load_value(enum rs_setting setting, const char *value, complaint *complain)
{
    const struct rs_setting_info *info = &rs_setting_info[setting];
    char problem[MESSAGE_LIMIT / 4];
    char *clean = rs_setting_clean(setting, value, problem, sizeof problem);
    if (clean && *clean) {
        free(values[setting]);
        values[setting] = clean;
    } else if (!clean && complain) {
        char message[MESSAGE_LIMIT];
        snprintf(message, sizeof message, "%s=%.80s is ignored: %s", info->variable, value,
                 problem);
        complain(info->variable, message);
    } else {
        free(clean);
    }
}

static void load_variable(const char *variable, const char *value, complaint *complain)
{
    size_t distance;
    enum rs_setting setting = closest_setting(variable, &distance);
    const char *proper = rs_setting_info[setting].variable;
    if (distance == 0) {
        if (strcmp(variable, proper) == 0 || !getenv(proper))
            load_value(setting, value, complain);
    } else if (complain) {
        char guess[VARIABLE_LIMIT] = "";
        if (distance <= CLOSE_ENOUGH)
            snprintf(guess, sizeof guess, " Did you mean %s?", proper);
        char message[MESSAGE_LIMIT];
        snprintf(message, sizeof message, "%s is not a setting.%s The settings are " PREFIX "%s",
                 variable, guess, ALL_NAMES + strlen(", "));
        complain(variable, message);
    }
}

/* Module systems and build tools set these for every package. */
static bool describes_the_package(const char *suffix)
{
    return rs_text_choice(suffix, "ROOT|HOME|DIR|PREFIX|BASE|VERSION|PATH|LIB|LIBS|LIBDIR|INC|"
                                  "INCDIR|BIN|CFLAGS") >= 0;
}

void rs_settings_load(complaint *complain)
{
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        free(values[setting]);
        values[setting] = NULL;
    }
    /* A set-uid program must not write where its caller says. */
    if (getauxval(AT_SECURE))
        return;
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        char prefix[sizeof PREFIX] = "";
        strncat(prefix, *entry, strlen(PREFIX));
        if (!equals || rs_text_choice(prefix, PREFIX) < 0)
            continue;
        char variable[VARIABLE_LIMIT];
        snprintf(variable, sizeof variable, "%.*s", (int)(equals - *entry), *entry);
        if (!describes_the_package(variable + strlen(PREFIX)))
            load_variable(variable, equals + 1, complain);
    }
}

bool rs_setting_given(enum rs_setting setting)
{
    return values[setting] != NULL;
}

const char *rs_setting_text(enum rs_setting setting)
{
    return values[setting] ? values[setting] : rs_setting_info[setting].fallback;
}

int64_t rs_setting_number(enum rs_setting setting)
{
    const char *text = rs_setting_text(setting);
    switch (rs_setting_info[setting].type) {
    case RS_TYPE_SWITCH:
        return strcmp(text, "on") == 0;
    case RS_TYPE_SWITCH_OR_RATE:
    case RS_TYPE_COUNT:
    case RS_TYPE_MEGABYTES:
        return strtoll(text, NULL, 10);
    case RS_TYPE_SECONDS:
        return rs_parse_milliseconds(text);
    default:
        return rs_text_choice(text, rs_setting_info[setting].choices);
    }
}

bool rs_setting_asks_for(enum rs_setting setting, const char *value)
{
    const char *given = getenv(rs_setting_info[setting].variable);
    char problem[128];
    char *clean = given ? rs_setting_clean(setting, given, problem, sizeof problem) : NULL;
    bool same = clean && strcmp(clean, value) == 0;
    free(clean);
    return same;
}
