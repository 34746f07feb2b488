#include "sources/trace/start.h"

#include "base/settings.h"

#include <string.h>
#include <strings.h>

/* What follows `word` and a separator at the start of `text`, or NULL if they are not there. */
static const char *after_keyword(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(text, word, length) != 0)
        return NULL;
    const char *rest = text + length;
    rest += strspn(rest, " \t");
    if (*rest == ':' || *rest == '=')
        rest += 1 + strspn(rest + 1, " \t");
    return rest > text + length && *rest ? rest : NULL;
}

static bool names_call(const char *text, const char *call)
{
    return strcasecmp(strncasecmp(text, "MPI_", 4) == 0 ? text + 4 : text, call) == 0;
}

bool rs_trace_parse_start(const char *text, struct rs_trace_start *start)
{
    *start = (struct rs_trace_start){.trigger = RS_TRIGGER_INIT};
    if (!*text || names_call(text, "init"))
        return true;
    if (names_call(text, "pcontrol")) {
        start->trigger = RS_TRIGGER_PCONTROL;
        return true;
    }
    start->region = after_keyword(text, "region");
    if (start->region) {
        start->trigger = RS_TRIGGER_REGION;
        return true;
    }
    const char *time = after_keyword(text, "time");
    int64_t milliseconds = rs_parse_milliseconds(time ? time : text);
    if (milliseconds > 0)
        *start = (struct rs_trace_start){.trigger = RS_TRIGGER_TIME, .milliseconds = milliseconds};
    return milliseconds >= 0;
}
