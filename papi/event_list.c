#include "papi/event_list.h"

#include "base/compiler.h"
#include "base/counter_roles.h"
#include "base/settings.h"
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

static const struct rs_event *count_if_it_fits(const char *name)
{
    struct rs_named_event event;
    char reason[RS_REASON_SIZE];
    bool fits = rs_names_resolve(name, &event) && rs_try_event(&event, reason) &&
                rs_plan_place(&event, 1, false);
    return fits ? counted(event.name) : NULL;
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

static void add_plain_ratio(const char *name, const struct rs_event *numerator,
                            const struct rs_event *denominator, const char *description)
{
    if (!numerator || !denominator)
        return;
    char formula[2 * RS_EVENT_NAME_SIZE];
    snprintf(formula, sizeof formula, "%s/%s", numerator->name, denominator->name);
    if (!rs_plan_find(name ? name : formula))
        rs_plan_add_ratio(name ? name : formula, description, numerator, denominator);
}

/* A useful set of events that this processor can count all at once, the most useful first. */
static void add_default(void)
{
    const struct rs_event *roles[RS_COUNTED_ROLES] = {0};
    for (size_t i = 0; i < RS_COUNT_OF(rs_role_events); i++) {
        const struct rs_role_event *choice = &rs_role_events[i];
        if (!roles[choice->role])
            roles[choice->role] = count_if_it_fits(choice->name);
    }
    bool any = count_if_it_fits("PAPI_L1_DCM");
    any |= count_if_it_fits("PAPI_LST_INS") || count_if_it_fits("PAPI_L1_DCA");
    any |= count_if_it_fits("PAPI_BR_MSP") != NULL;
    for (int role = 0; role < RS_COUNTED_ROLES; role++) {
        rs_plan.role_counters[role] = roles[role] ? roles[role]->counter : RS_NO_COUNTER;
        any |= roles[role] != NULL;
    }
    const struct rs_event *instructions = roles[RS_ROLE_INSTRUCTIONS];
    rs_plan.samples = instructions && roles[RS_ROLE_CYCLES] &&
                      strcmp(rs_setting_text(RS_SETTING_STACKS), "off") != 0;

    add_ratios_that_cost_nothing();
    add_plain_ratio("IPC", instructions, roles[RS_ROLE_CYCLES],
                    rs_derived_find("IPC")->description);
    add_plain_ratio(NULL, roles[RS_ROLE_MISSES], instructions, "cache misses per instruction");
    if (any)
        return;
    add_word("IPC"); /* for the reason that there is none */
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
        else if (strcasecmp(word, "default") == 0 || strcasecmp(word, "on") == 0)
            wants_default = true;
        else if (!(event = add_word(word)))
            rs_plan_renew_codes();
    }
    if (wants_default)
        add_default();
    rs_plan_publish();
    return event;
}
