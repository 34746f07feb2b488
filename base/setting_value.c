/* From a setting's value as typed to its clean spelling. */
#include "base/settings.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ON_WORDS "on|1|yes|y|true|enable|enabled"
#define OFF_WORDS "off|0|no|n|false|disable|disabled|none"
#define NO_LIMIT_WORDS "none|never|unlimited|inf|infinite|infinity"

enum { KIB = 1024, SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE };

static const struct rs_unit COUNT_UNITS[] = {{"", 1}, {"k", 1000}, {"m", 1000000}, {NULL, 0}};
static const struct rs_unit RATE_UNITS[] = {{"|hz|/s", 1}, {"k|khz", 1000}, {NULL, 0}};
static const struct rs_unit SIZE_UNITS[] = {
    {"|m|mb|mib", KIB}, {"k|kb|kib", 1}, {"g|gb|gib", (int64_t)KIB *KIB}, {NULL, 0}};
static const struct rs_unit TIME_UNITS[] = {{"|s|sec|secs|second|seconds", SECOND},
                                            {"ms|msec", 1},
                                            {"m|min|mins|minute|minutes", MINUTE},
                                            {"h|hr|hour|hours", HOUR},
                                            {NULL, 0}};

/* M:S or H:M:S, as Slurm writes them. */
static int64_t parse_clock_time(char *text)
{
    static const struct rs_unit plain[] = {{"", SECOND}, {NULL, 0}};
    int64_t total = 0;
    for (int fields = 1; text; fields++) {
        int64_t field = rs_text_quantity(strsep(&text, ":"), plain, false);
        if (field < 0 || fields > 3)
            return -1;
        total = total * 60 + field;
    }
    return total;
}

int64_t rs_parse_milliseconds(const char *text)
{
    char *trimmed = rs_text_trimmed(text);
    if (!trimmed)
        return -1;
    int64_t milliseconds = strchr(trimmed, ':') ? parse_clock_time(trimmed)
                                                : rs_text_quantity(trimmed, TIME_UNITS, false);
    free(trimmed);
    return milliseconds;
}

static char *choice_at(const char *choices, int position)
{
    while (position--)
        choices = strchr(choices, '|') + 1;
    return strndup(choices, strcspn(choices, "|"));
}

/* Where "off" is a choice, its synonyms mean it, and those of "on" mean the first other one. */
static int find_choice(char *value, const char *choices)
{
    int position = rs_text_choice(value, choices);
    int off = rs_text_choice("off", choices);
    if (position >= 0)
        return position;
    if (off >= 0 && rs_text_choice(value, OFF_WORDS) >= 0)
        return off;
    if (off >= 0 && rs_text_choice(value, ON_WORDS) >= 0)
        return off == 0;

    char *last = value + strlen(value) - 1;
    char plural = *last;
    if (plural == 's' || plural == 'S') {
        *last = '\0';
        position = rs_text_choice(value, choices);
        *last = plural;
    }
    return position;
}

static char *clean_choice(const struct rs_setting_info *info, char *value, char *problem,
                          size_t size)
{
    const char *choices = info->type == RS_TYPE_SWITCH ? "off|on" : info->choices;
    int position = find_choice(value, choices);
    if (position >= 0)
        return choice_at(choices, position);
    if (info->type == RS_TYPE_CHOICE_OR_TEXT)
        return strdup(value);
    int first = (int)strcspn(choices, "|");
    snprintf(problem, size, "the choices are %.*s and %s", first, choices, choices + first + 1);
    return NULL;
}

static char *clean_number(const struct rs_setting_info *info, const char *value, char *problem,
                          size_t size)
{
    bool megabytes = info->type == RS_TYPE_MEGABYTES;
    bool rate = info->type == RS_TYPE_SWITCH_OR_RATE;
    if (rate && rs_text_choice(value, ON_WORDS "|" OFF_WORDS) >= 0)
        return strdup(rs_text_choice(value, ON_WORDS) >= 0 ? "on" : "off");
    int64_t number = rs_text_quantity(value,
                                      megabytes ? SIZE_UNITS
                                      : rate    ? RATE_UNITS
                                                : COUNT_UNITS,
                                      true);
    if (megabytes && number > 0)
        number = (number + KIB - 1) / KIB;

    char *dots;
    int64_t least = strtoll(info->choices, &dots, 10);
    int64_t most = strtoll(dots + 2, NULL, 10);
    char *clean;
    if (number >= least && number <= most)
        return asprintf(&clean, "%" PRId64, number) < 0 ? NULL : clean;
    snprintf(problem, size, "give %sa number%s from %" PRId64 " to %" PRId64,
             rate ? "on, off or " : "", megabytes ? " of megabytes" : "", least, most);
    return NULL;
}

static char *clean_time(const char *value, char *problem, size_t size)
{
    if (rs_text_choice(value, NO_LIMIT_WORDS) >= 0)
        return strdup("");
    int64_t time = rs_parse_milliseconds(value);
    if (time < 0) {
        snprintf(problem, size, "give seconds or a time, such as 90, 1.5, 2m or 1:30:00, or none");
        return NULL;
    }
    char clean[32];
    int whole = snprintf(clean, sizeof clean, "%" PRId64, time / SECOND);
    if (time % SECOND)
        snprintf(clean + whole, sizeof clean - (size_t)whole, ".%03d", (int)(time % SECOND));
    return strdup(clean);
}

static char *clean_events(const char *value)
{
    if (rs_text_choice(value, OFF_WORDS) >= 0)
        return strdup("");
    return strdup(rs_text_choice(value, ON_WORDS) >= 0 ? "default" : value);
}

/* Shells leave the tilde of --output=~/runs alone, and a directory named ~ is a trap. Frees the
 * value if it returns another. */
static char *with_home(enum rs_setting setting, char *value)
{
    bool is_path = setting == RS_SETTING_OUTPUT || setting == RS_SETTING_SUMMARY ||
                   setting == RS_SETTING_SPOOL || setting == RS_SETTING_STAGING ||
                   setting == RS_SETTING_BUILDS;
    const char *home = getenv("HOME");
    char *path;
    if (!is_path || !value || value[0] != '~' || (value[1] && value[1] != '/') || !home || !*home ||
        asprintf(&path, "%s%s", home, value + 1) < 0)
        return value;
    free(value);
    return path;
}

char *rs_setting_clean(enum rs_setting setting, const char *value, char *problem, size_t size)
{
    const struct rs_setting_info *info = &rs_setting_info[setting];
    snprintf(problem, size, "there is no memory");
    char *trimmed = with_home(setting, rs_text_trimmed(value));
    if (!trimmed || (info->type == RS_TYPE_TEXT && setting != RS_SETTING_EVENTS))
        return trimmed;

    char *clean;
    if (!*trimmed)
        clean = strdup(info->fallback);
    else if (setting == RS_SETTING_EVENTS)
        clean = clean_events(trimmed);
    else if (info->type == RS_TYPE_SECONDS)
        clean = clean_time(trimmed, problem, size);
    else if (info->type == RS_TYPE_COUNT || info->type == RS_TYPE_SWITCH_OR_RATE ||
             info->type == RS_TYPE_MEGABYTES)
        clean = clean_number(info, trimmed, problem, size);
    else
        clean = clean_choice(info, trimmed, problem, size);
    free(trimmed);
    return clean;
}
