#include "papi/event_list.h"

#include "base/compiler.h"
#include "papi/derived.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define NO_ROOM "it does not fit beside the events before it; ask for fewer in one run"

static struct rs_event *refuse_once(const char *name, const char *reason)
{
    return rs_plan_find(name) ? NULL : rs_plan_refuse(name, reason);
}

static struct rs_event *counted(const char *name)
{
    struct rs_event *event = name ? rs_plan_find(name) : NULL;
    return event && event->kind != RS_EVENT_REFUSED ? event : NULL;
}

static struct rs_event *add_counter(const char *typed)
{
    struct rs_named_event event;
    char reason[RS_REASON_SIZE];
    if (!rs_try_name(typed, &event, reason))
        return refuse_once(event.name, reason);
    if (!rs_plan_place(&event, 1, true))
        return refuse_once(event.name, NO_ROOM);
    return counted(event.name);
}

static bool try_operand(const char *typed, struct rs_named_event *event, char *reason)
{
    if (rs_try_name(typed, event, reason))
        return true;
    const char *substitute = rs_derived_substitute(event->name);
    return substitute && rs_try_name(substitute, event, reason);
}

/* Without a name of its own, the ratio is called A/B. */
static struct rs_event *add_ratio(const struct rs_derived *ratio, const char *typed)
{
    struct rs_named_event operands[2];
    char reason[RS_REASON_SIZE];
    const char *name = ratio->name ? ratio->name : typed;
    if (!try_operand(ratio->numerator, &operands[0], reason) ||
        !try_operand(ratio->denominator, &operands[1], reason))
        return refuse_once(name, reason);
    if (!rs_plan_place(operands, 2, true))
        return refuse_once(name, NO_ROOM);

    char formula[2 * RS_EVENT_NAME_SIZE];
    snprintf(formula, sizeof formula, "%s/%s", operands[0].name, operands[1].name);
    name = ratio->name ? ratio->name : formula;
    if (rs_plan_find(name))
        return counted(name);
    return rs_plan_add_ratio(name, ratio->description, counted(operands[0].name),
                             counted(operands[1].name));
}

static struct rs_event *add_word(const char *word)
{
    const struct rs_derived *derived = rs_derived_find(word);
    if (derived)
        return add_ratio(derived, word);

    const char *slash = strchr(word, '/');
    if (!slash)
        return add_counter(word);
    char numerator[RS_EVENT_NAME_SIZE];
    snprintf(numerator, sizeof numerator, "%.*s", (int)(slash - word), word);
    if (strcasecmp(slash, "/s") == 0 || strcasecmp(slash, "/sec") == 0)
        return add_counter(numerator); /* every counter gets its rate */

    /* A component's own names may hold a slash. */
    struct rs_named_event denominator;
    if (strstr(numerator, ":::") && !rs_names_resolve(slash + 1, &denominator))
        return add_counter(word);
    return add_ratio(&(struct rs_derived){NULL, numerator, slash + 1, ""}, word);
}

static bool count_if_it_fits(const char *name)
{
    struct rs_named_event event;
    char reason[RS_REASON_SIZE];
    return rs_names_resolve(name, &event) && rs_try_event(&event, reason) &&
           rs_plan_place(&event, 1, false);
}

static const struct rs_event *counted_operand(const char *preset)
{
    return counted(preset) ? counted(preset) : counted(rs_derived_substitute(preset));
}

static void add_ratios_that_cost_nothing(void)
{
    for (const struct rs_derived *derived = rs_derived_events; derived->name; derived++) {
        const struct rs_event *numerator = counted_operand(derived->numerator);
        const struct rs_event *denominator = counted_operand(derived->denominator);
        if (numerator && denominator && !rs_plan_find(derived->name))
            rs_plan_add_ratio(derived->name, derived->description, numerator, denominator);
    }
}

/* A useful set of events that this processor can count all at once. */
static void add_default(void)
{
    /* The most useful first, each with the events that can stand in for it. */
    enum { CHOICES = 4 };
    static const char *const wishes[][CHOICES] = {
        {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
        {"PAPI_TOT_CYC", "perf::CYCLES"},
        {"PAPI_L3_TCM", "PAPI_L2_TCM", "PAPI_L2_DCM", "perf::CACHE-MISSES"},
        {"PAPI_FP_OPS", "PAPI_DP_OPS", "PAPI_FP_INS"},
        {"PAPI_L1_DCM"},
        {"PAPI_LST_INS", "PAPI_L1_DCA"},
        {"PAPI_BR_MSP"},
    };
    bool any = false;
    for (size_t wish = 0; wish < RS_COUNT_OF(wishes); wish++) {
        bool found = false;
        for (size_t i = 0; i < CHOICES && wishes[wish][i] && !found; i++)
            found = count_if_it_fits(wishes[wish][i]);
        any |= found;
    }
    add_ratios_that_cost_nothing();

    /* Gives IPC, from the kernel's generic events if need be, or the reason that there is none. */
    if (counted("perf::INSTRUCTIONS") && counted("perf::CYCLES") && !rs_plan_find("IPC"))
        rs_plan_add_ratio("IPC", rs_derived_find("IPC")->description, counted("perf::INSTRUCTIONS"),
                          counted("perf::CYCLES"));
    if (any)
        return;
    add_word("IPC");
    count_if_it_fits("perf::TASK-CLOCK");
    count_if_it_fits("perf::PAGE-FAULTS");
}

struct rs_event *rs_event_list_add(const char *list, const char *problem)
{
    struct rs_event *event = NULL;
    bool wants_default = false;
    char word[RS_EVENT_NAME_SIZE];
    while (rs_names_next(&list, word, sizeof word)) {
        if (problem)
            refuse_once(word, problem);
        else if (strcasecmp(word, "default") == 0)
            wants_default = true;
        else if (!(event = add_word(word)))
            rs_plan_renew_codes();
    }
    if (wants_default)
        add_default();
    rs_plan_publish();
    return event;
}
