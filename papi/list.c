/* rankscope-events: lists the events that can be counted on this node, by trying each. */
#include "papi/availability.h"
#include "papi/derived.h"
#include "papi/library.h"

#include <stdio.h>
#include <string.h>

struct section {
    char title[PAPI_2MAX_STR_LEN];
    int listed, refused;
};

static void print_entry(struct section *section, const char *name, const char *description)
{
    enum { NAME_WIDTH = 36, LINE_WIDTH = 100 };
    if (section->listed++ == 0)
        printf("\n%s\n", section->title);
    int used = printf("  %-*s ", NAME_WIDTH, name);
    int length = (int)strcspn(description, "\n");
    int room = used < LINE_WIDTH ? LINE_WIDTH - used : 0;
    printf("%.*s\n", length < room ? length : room, description);
}

static bool countable(const char *name)
{
    struct rs_named_event event;
    char reason[RS_REASON_SIZE];
    return name && rs_try_name(name, &event, reason);
}

static bool list_if_countable(const struct rs_named_event *event, struct section *section)
{
    struct rs_named_event tried = *event;
    char reason[RS_REASON_SIZE];
    if (!rs_try_event(&tried, reason))
        return false;
    const PAPI_event_info_t *info = rs_papi_describe(event->code);
    print_entry(section, event->name, info ? info->long_descr : "");
    return true;
}

/* Some events count only with one of their masks, and those of a package only on a given CPU. */
static bool list_qualified(const struct rs_named_event *event, struct section *section)
{
    int component = rs_papi.get_event_component(event->code);
    bool uncore = strcmp(rs_papi_component_name(component), "perf_event_uncore") == 0;
    bool any = false;
    int code = event->code;
    char name[PAPI_HUGE_STR_LEN + sizeof ":cpu=0"];
    do {
        struct rs_named_event qualified;
        if (rs_papi.event_code_to_name(code, name) != PAPI_OK || strchr(name, '='))
            continue;
        if (uncore)
            memcpy(name + strlen(name), ":cpu=0", sizeof ":cpu=0");
        if (rs_names_resolve(name, &qualified))
            any |= list_if_countable(&qualified, section);
    } while (rs_papi.enum_cmp_event(&code, PAPI_NTV_ENUM_UMASKS, component) == PAPI_OK);
    return any;
}

static bool visit(const struct rs_named_event *event, void *context)
{
    struct section *section = context;
    if (!list_if_countable(event, section) &&
        (event->code & PAPI_PRESET_MASK || !list_qualified(event, section)))
        section->refused++;
    return true;
}

static bool operand_is_countable(const char *preset)
{
    return countable(preset) || countable(rs_derived_substitute(preset));
}

static void list_derived(void)
{
    struct section section = {.title = "Derived events"};
    for (const struct rs_derived *derived = rs_derived_events; derived->name; derived++)
        if (operand_is_countable(derived->numerator) && operand_is_countable(derived->denominator))
            print_entry(&section, derived->name, derived->description);
}

static int list_component(int component)
{
    static const char *const scopes[RS_SCOPES] = {"thread", "process", "node"};
    struct section section = {.title = "Presets, counted for each thread"};
    if (component != RS_PRESETS)
        snprintf(section.title, sizeof section.title, "Events of %s, counted for each %s",
                 rs_papi_component_name(component), scopes[rs_papi_scope(component)]);
    rs_names_each(component, visit, &section);
    return section.refused;
}

int main(void)
{
    const char *problem = rs_papi_open();
    if (!problem)
        problem = rs_papi_start();
    if (problem) {
        fprintf(stderr, "rankscope: no event can be counted: %s\n", problem);
        return 1;
    }

    printf("Events for RANKSCOPE_EVENTS. Each was tried on this node.\n");
    int refused = list_component(RS_PRESETS);
    list_derived();
    bool has_sde = false;
    for (int component = 0; component < rs_papi.num_components(); component++) {
        if (strcmp(rs_papi_component_name(component), "sde") == 0)
            has_sde = true;
        else
            refused += list_component(component);
    }

    printf(
        "\nA/B is the ratio of any two events, and every event also gets its rate per second.\n");
    if (has_sde)
        printf("A program's software-defined events are named sde:::LIBRARY::EVENT.\n");
    if (refused)
        printf("%d more that PAPI knows cannot be counted here.\n", refused);
    char reason[RS_REASON_SIZE];
    if (rs_processor_refuses(reason))
        printf("Hardware events are missing because %.*s.\n", (int)strcspn(reason, ";"), reason);
    if (rs_component_is_disabled(0, reason))
        printf("The processor's and the kernel's events are missing because %s.\n", reason);
    return 0;
}
