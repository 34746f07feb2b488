#include "runtime/sources.h"

#include "core/record.h"
#include "core/source.h"
#include "core/warn.h"

#include <string.h>

#define RS_SOURCE(name) extern struct rs_source rs_##name##_source;
#include "runtime/sources.def"
#undef RS_SOURCE

static struct rs_source *const listed[] = {
#define RS_SOURCE(name) &rs_##name##_source,
#include "runtime/sources.def"
#undef RS_SOURCE
    NULL};

static bool is_on(const struct rs_source *source)
{
    const char *text = rs_setting_text(source->setting);
    return *text && strcmp(text, "off") != 0;
}

void rs_sources_take_shares(void)
{
    for (struct rs_source *const *each = listed, *source; (source = *each); each++)
        if (is_on(source))
            source->room =
                rs_record_share(source->percent, source->extra_bytes ? source->extra_bytes() : 0);
}

/* Whoever sets RANKSCOPE_NAME_DETAIL and forgets the switch RANKSCOPE_NAME should hear of it. */
static void warn_of_idle_settings(const struct rs_source *source)
{
    const struct rs_setting_info *info = &rs_setting_info[source->setting];
    if (info->type != RS_TYPE_SWITCH || rs_setting_given(source->setting))
        return;
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        const char *variable = rs_setting_info[setting].variable;
        if (rs_setting_given(setting) && strstr(variable, info->variable) == variable)
            rs_warn(source->name, "%s has no effect without %s=on", variable, info->variable);
    }
}

void rs_sources_start(void)
{
    for (struct rs_source *const *each = listed, *source; (source = *each); each++) {
        if (!is_on(source)) {
            warn_of_idle_settings(source);
            continue;
        }
        rs_source_add(source);
        if (source->start)
            source->start();
    }
}
