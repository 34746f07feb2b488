#include "papi/names.h"

#include "base/text.h"
#include "papi/derived.h"
#include "papi/library.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define SEPARATORS SPACES ",;|+'\"[]"

/* TAU joins presets with colons, which are otherwise part of a name. */
static bool at_joining_colon(const char *text, const char *word, size_t length)
{
    return text[0] == ':' && (length == 0 || word[length - 1] != ':') &&
           (strncasecmp(text + 1, "PAPI_", 5) == 0 || strncasecmp(text + 1, "GPTL_", 5) == 0);
}

bool rs_names_next(const char **list, char *word, size_t size)
{
    const char *text = *list + strspn(*list, SEPARATORS ":");
    size_t length = 0;
    for (; *text && !at_joining_colon(text, word, length); text++) {
        const char *after_spaces = text + strspn(text, SPACES);
        if (*after_spaces == '/' || (length > 0 && word[length - 1] == '/'))
            text = after_spaces;
        if (!*text || strchr(SEPARATORS, *text))
            break;
        if (length + 1 < size)
            word[length++] = *text;
    }
    word[length] = '\0';
    *list = text;
    return length > 0;
}

void rs_names_each(int component, bool (*visit)(const struct rs_named_event *, void *context),
                   void *context)
{
    struct rs_named_event event;
    event.code = component == RS_PRESETS ? PAPI_PRESET_MASK : PAPI_NATIVE_MASK;
    int owner = component == RS_PRESETS ? 0 : component;
    for (int step = PAPI_ENUM_FIRST; rs_papi.enum_cmp_event(&event.code, step, owner) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        char name[PAPI_HUGE_STR_LEN];
        if (rs_papi.event_code_to_name(event.code, name) != PAPI_OK ||
            strlen(name) >= sizeof event.name)
            continue;
        memcpy(event.name, name, strlen(name) + 1);
        if (!visit(&event, context))
            return;
    }
}

int rs_names_component(const char *name)
{
    const char *end = strstr(name, ":::");
    for (int component = 0; end && component < rs_papi.num_components(); component++) {
        const char *candidate = rs_papi_component_name(component);
        size_t length = strlen(candidate);
        if (length == (size_t)(end - name) && strncasecmp(name, candidate, length) == 0)
            return component;
    }
    return -1;
}

struct search {
    const char *wanted;
    struct rs_named_event *found;
    bool has_same, has_other;
};

static bool note_spelling(const struct rs_named_event *event, void *context)
{
    struct search *search = context;
    if (strcmp(event->name, search->wanted) == 0) {
        search->has_same = true;
    } else if (strcasecmp(event->name, search->wanted) == 0) {
        search->has_other = true;
        *search->found = *event;
    }
    return true;
}

static struct search search_component(const char *name, struct rs_named_event *event)
{
    struct search search = {.wanted = name, .found = event};
    int component = rs_names_component(name);
    if (component >= 0)
        rs_names_each(component, note_spelling, &search);
    return search;
}

bool rs_names_respell(const char *name, struct rs_named_event *event)
{
    return search_component(name, event).has_other;
}

static void set_case(char *text, size_t length, bool upper)
{
    /* Not toupper: the program's locale may give 'i' another capital. */
    for (size_t i = 0; i < length; i++)
        if (isascii(text[i]) && isalpha((unsigned char)text[i]))
            text[i] = (char)(upper ? text[i] & ~0x20 : text[i] | 0x20);
}

/* The processor's events take any case, but PAPI repeats the one given. Ours is
 * pmu::EVENT:MASK:u=1. */
static void spell_as_processor_event(char *name)
{
    char *unit_end = strstr(name, "::");
    char *part = unit_end ? unit_end + 2 : name;
    set_case(name, (size_t)(part - name), false);
    while (*part) {
        size_t length = strcspn(part, ":");
        set_case(part, length, length > 1 && !memchr(part, '=', length));
        part += length + (part[length] == ':');
    }
}

static bool look_up(struct rs_named_event *event)
{
    return rs_papi.event_name_to_code(event->name, &event->code) == PAPI_OK;
}

bool rs_names_resolve(const char *typed, struct rs_named_event *event)
{
    char name[RS_EVENT_NAME_SIZE - sizeof "PAPI_"];
    if (strlen(typed) >= sizeof name)
        return false;
    memcpy(name, typed, strlen(typed) + 1);

    const char *component_end = strstr(name, ":::");
    if (component_end) {
        set_case(name, (size_t)(component_end - name), false);
        struct search search = search_component(name, event);
        if (search.has_other && !search.has_same)
            return true;
    } else {
        spell_as_processor_event(name);
    }
    snprintf(event->name, sizeof event->name, "%s", name);
    if (look_up(event))
        return true;
    snprintf(event->name, sizeof event->name, "PAPI_%s", name);
    return !strchr(name, ':') && look_up(event);
}

struct nearest {
    const char *typed;
    size_t distance;
    char name[RS_EVENT_NAME_SIZE];
};

static void consider(struct nearest *nearest, const char *name)
{
    /* People leave out "PAPI_" and "perf::". */
    const char *colon = strrchr(name, ':');
    const char *bare = colon ? colon + 1 : name + (strncmp(name, "PAPI_", 5) == 0 ? 5 : 0);
    size_t whole = rs_text_distance(nearest->typed, name);
    size_t shortened = rs_text_distance(nearest->typed, bare);
    size_t distance = whole < shortened ? whole : shortened;
    if (distance < nearest->distance && strcmp(name, nearest->typed) != 0) {
        nearest->distance = distance;
        snprintf(nearest->name, sizeof nearest->name, "%s", name);
    }
}

static bool consider_event(const struct rs_named_event *event, void *nearest)
{
    consider(nearest, event->name);
    return true;
}

/* By code: PAPI refuses to list the presets of a processor that it does not know. */
static void consider_presets(struct nearest *nearest)
{
    char name[PAPI_HUGE_STR_LEN];
    for (int index = 0; index < PAPI_MAX_PRESET_EVENTS; index++)
        if (rs_papi.event_code_to_name(PAPI_PRESET_MASK | index, name) == PAPI_OK)
            consider(nearest, name);
}

bool rs_names_suggest(const char *typed, char *advice, size_t size)
{
    struct nearest nearest = {.typed = typed, .distance = 2 + strlen(typed) / 6};
    consider(&nearest, "default");
    for (const struct rs_derived *derived = rs_derived_events; derived->name; derived++)
        consider(&nearest, derived->name);
    consider_presets(&nearest);
    /* Listing the events of other components would start the devices that they belong to. */
    int component = rs_names_component(typed);
    rs_names_each(component >= 0 ? component : 0, consider_event, &nearest);
    if (nearest.name[0])
        snprintf(advice, size, "; did you mean %s?", nearest.name);
    else
        snprintf(advice, size, "; rankscope-run --list-events shows the choices");
    return nearest.name[0] != '\0';
}
