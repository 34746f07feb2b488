#include "batch/flags.h"

#include "base/command/arguments.h"
#include "base/command/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 32 };

static char problem[512];

static char flag_letter(char letter)
{
    return (char)(letter == '_' ? '-' : tolower((unsigned char)letter));
}

static const char *flag_name(enum rs_setting setting, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s", strchr(rs_setting_info[setting].variable, '_') + 1);
    for (char *letter = name; *letter; letter++)
        *letter = flag_letter(*letter);
    return name;
}

enum rs_setting rs_flag_find(const char *name, size_t length)
{
    while (length && isspace((unsigned char)name[length - 1]))
        length--;
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        char known[NAME_SIZE];
        if (strlen(flag_name(setting, known)) != length)
            continue;
        size_t same = 0;
        while (same < length && flag_letter(name[same]) == known[same])
            same++;
        if (same == length)
            return setting;
    }
    return RS_SETTINGS;
}

static bool is_switch(enum rs_setting setting)
{
    return setting != RS_SETTINGS && (rs_setting_info[setting].type == RS_TYPE_SWITCH ||
                                      rs_setting_info[setting].type == RS_TYPE_SWITCH_OR_RATE);
}

/* The flag's setting, or RS_SETTINGS. *value is NULL if the flag lacks one. */
static enum rs_setting parse(const char *flag, const char **value)
{
    flag += strspn(flag, " \t");
    size_t length = strcspn(flag, "=");
    enum rs_setting setting = rs_flag_find(flag, length);
    *value = flag[length] ? flag + length + 1 : NULL;
    if (*value)
        return setting;
    if (is_switch(setting))
        *value = "on";
    if (strncasecmp(flag, "no-", 3) == 0 && is_switch(rs_flag_find(flag + 3, length - 3))) {
        *value = "off";
        return rs_flag_find(flag + 3, length - 3);
    }
    return setting;
}

static const char *unknown(const char *flag)
{
    int shown = (int)strcspn(flag, "=");
    int length = snprintf(problem, sizeof problem, "there is no setting \"%.*s\"; there are",
                          shown < 60 ? shown : 60, flag);
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        char name[NAME_SIZE];
        length += snprintf(problem + length, sizeof problem - length, "%s %s", setting ? "," : "",
                           flag_name(setting, name));
    }
    return problem;
}

const char *rs_flag_apply(const char *flag, bool overwrite)
{
    const char *value;
    enum rs_setting setting = parse(flag, &value);
    if (setting == RS_SETTINGS)
        return unknown(flag);
    char reason[256] = "it needs a value";
    char *clean = value ? rs_setting_clean(setting, value, reason, sizeof reason) : NULL;
    if (!clean) {
        snprintf(problem, sizeof problem, "%.100s: %s", flag, reason);
        return problem;
    }
    setenv(rs_setting_info[setting].variable, clean, overwrite);
    free(clean);
    return NULL;
}

static bool takes_list(const char *flag)
{
    const char *value;
    enum rs_setting setting = parse(flag, &value);
    return setting != RS_SETTINGS && value && rs_setting_info[setting].type == RS_TYPE_TEXT;
}

/* Whether a piece that follows free text is more of it. Event names may hold "=" after a ":". */
static bool continues_text(const char *piece)
{
    const char *value;
    return parse(piece, &value) == RS_SETTINGS && piece[strcspn(piece, ":=")] != '=';
}

static char *first_flag(const char *piece)
{
    char reason[256];
    char *on_or_off = rs_setting_clean(RS_SETTING_ENABLE, piece, reason, sizeof reason);
    char *flag = rs_format("%s%s", on_or_off ? "enable=" : "", piece);
    free(on_or_off);
    return flag;
}

const char *rs_flag_apply_list(const char *list, bool overwrite)
{
    struct rs_arguments pieces = {0};
    rs_arguments_split(&pieces, list, ",");
    const char *wrong = NULL;
    for (size_t i = 0; i < pieces.count && !wrong;) {
        char *flag = first_flag(pieces.items[i++]);
        while (i < pieces.count && takes_list(flag) && continues_text(pieces.items[i])) {
            char *longer = rs_format("%s,%s", flag, pieces.items[i++]);
            free(flag);
            flag = longer;
        }
        wrong = rs_flag_apply(flag, overwrite);
        free(flag);
    }
    rs_arguments_free(&pieces);
    return wrong;
}

void rs_flags_describe(FILE *out)
{
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        const struct rs_setting_info *info = &rs_setting_info[setting];
        char name[NAME_SIZE];
        flag_name(setting, name);
        if (info->type == RS_TYPE_SWITCH_OR_RATE)
            fprintf(out, "  --%s[=%s], --no-%s", name, info->choices, name);
        else if (is_switch(setting))
            fprintf(out, "  --%s, --no-%s", name, name);
        else
            fprintf(out, "  %s--%s=%s%s", setting == RS_SETTING_OUTPUT ? "-o, " : "", name,
                    info->choices, info->type == RS_TYPE_CHOICE_OR_TEXT ? "|FILE" : "");
        if (*info->fallback)
            fprintf(out, "  (default %s%s)", info->fallback,
                    info->type == RS_TYPE_MEGABYTES ? " MB" : "");
        fprintf(out, "\n        %s\n", info->meaning);
    }
}
