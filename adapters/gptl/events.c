#include "adapters/gptl/events.h"

#include "adapters/gptl/dialect.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/options.h"
#include "adapters/gptl/usage.h"
#include "include/rankscope/gptl_shared.h"
#include "runtime/runtime.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

static const struct derived {
    int code;
    const char *name, *heading;
} derived_events[] = {
    {17, "GPTL_IPC", "IPC"},         {18, "GPTL_CI", "CI"},
    {19, "GPTL_FPC", "Flop/Cyc"},    {20, "GPTL_FPI", "Flop/Ins"},
    {21, "GPTL_LSTPI", "LST_frac"},  {22, "GPTL_DCMRT", "DCMISRAT"},
    {23, "GPTL_LSTPDCM", "LSTPDCM"}, {24, "GPTL_L2MRT", "L2MISRAT"},
    {25, "GPTL_LSTPL2M", "LSTPL2M"}, {26, "GPTL_L3MRT", "L3MISRAT"},
};

struct rs_gptl_event rs_gptl_events[RS_GPTL_MAX_EVENTS];

static bool is_called(const char *name, struct rs_gptl_text text)
{
    return strlen(name) == text.length && strncasecmp(name, text.chars, text.length) == 0;
}

static const struct derived *derived_event(int code)
{
    for (size_t i = 0; i < RS_COUNT_OF(derived_events); i++)
        if (derived_events[i].code == code)
            return &derived_events[i];
    return NULL;
}

static bool papi_is_ready(void)
{
    (void)rs_runtime_thread();
    return rs_counters_load();
}

static bool name_event(int code, char name[RS_GPTL_EVENT_NAME_SIZE])
{
    const struct derived *derived = derived_event(code);
    if (derived) {
        snprintf(name, RS_GPTL_EVENT_NAME_SIZE, "%s", derived->name);
        return true;
    }
    /* A small number is a mistaken option, and no reason to load PAPI. */
    return (code < 0 || code > UINT16_MAX) && papi_is_ready() &&
           rs_counters_code_to_name(code, name, RS_GPTL_EVENT_NAME_SIZE);
}

/* PAPI_TOT_CYC is headed TOT_CYC, and perf::TASK-CLOCK is headed TASK-CLO. */
static const char *heading_of(const struct rs_gptl_event *event)
{
    if (event->derived)
        return derived_event(event->code)->heading;
    const char *component_end = strstr(event->name, "::");
    if (component_end)
        return component_end + strspn(component_end, ":");
    return event->name + (strncmp(event->name, "PAPI_", 5) == 0 ? 5 : 0);
}

int rs_gptl_event_set(int code, int on)
{
    struct rs_gptl_event event = {.code = code, .number = -1, .derived = derived_event(code)};
    if (!name_event(code, event.name))
        return rs_gptl_fail(RS_GPTL_BAD_OPTION, "%d is neither an option nor an event", code);
    if (rs_gptl_event_named(rs_gptl_c_text(event.name)))
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "%s is on already, and stays on until GPTLfinalize",
                            event.name);
    if (!on)
        return 0;
    if (rs_gptl_event_count == RS_GPTL_MAX_EVENTS)
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "%s is left out: %d events are the most", event.name,
                            RS_GPTL_MAX_EVENTS);
    if (rs_runtime_thread() && (event.number = rs_counters_add(event.name)) < 0)
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "%s cannot be counted here", event.name);
    snprintf(event.heading, sizeof event.heading, "%.8s", heading_of(&event));
    rs_gptl_events[rs_gptl_event_count++] = event;
    return 0;
}

RS_EXPORT int gptlevent_name_to_code_(const char *chars, int *code, int length)
{
    struct rs_gptl_text name = rs_gptl_text_of(chars, length);
    if (!name.chars || !code)
        return rs_gptl_fail_null("GPTLevent_name_to_code");
    for (size_t i = 0; i < RS_COUNT_OF(derived_events); i++) {
        if (is_called(derived_events[i].name, name)) {
            *code = derived_events[i].code;
            return 0;
        }
    }
    char text[RS_GPTL_EVENT_NAME_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)name.length, name.chars);
    if (papi_is_ready() && rs_counters_name_to_code(text, code))
        return 0;
    return rs_gptl_fail(RS_GPTL_BAD_EVENT, "no event is named \"%s\"; papi_avail lists them", text);
}

const struct rs_gptl_event *rs_gptl_event_named(struct rs_gptl_text name)
{
    for (int i = 0; i < rs_gptl_event_count; i++)
        if (is_called(rs_gptl_events[i].name, name))
            return &rs_gptl_events[i];
    return NULL;
}

double rs_gptl_event_value(const struct rs_gptl_event *event, const struct rs_gptl_figures *figures)
{
    if (event->number < 0 || !figures->usage)
        return NAN;
    return rs_tally_value(&figures->usage->events, event->number);
}

bool rs_gptl_event_has_rate(const struct rs_gptl_event *event)
{
    return rs_gptl_options[RS_GPTL_PER_SECOND] && event->code < 0;
}

RS_EXPORT int GPTL_PAPIlibraryinit(void)
{
    return papi_is_ready() ? 0 : rs_gptl_fail(RS_GPTL_BAD_EVENT, "PAPI cannot be started");
}

RS_EXPORT int GPTLevent_name_to_code(const char *name, int *code)
{
    return gptlevent_name_to_code_(name, code, RS_GPTL_TERMINATED);
}

RS_EXPORT int GPTLevent_code_to_name(int code, char *name)
{
    char found[RS_GPTL_EVENT_NAME_SIZE];
    if (!name)
        return rs_gptl_fail_null(__func__);
    if (!name_event(code, found))
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "no event has the code %d", code);
    memcpy(name, found, strlen(found) + 1);
    return 0;
}

RS_GPTL_FORTRAN_TOO(GPTL_PAPIlibraryinit, gptl_papilibraryinit_);
