#include "papi/plan.h"

#include "core/map.h"
#include "core/record.h"
#include "core/warn.h"
#include "papi/library.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct rs_plan rs_plan;
static atomic_uint_fast64_t seen_counters;

struct rs_event *rs_plan_find(const char *name)
{
    for (size_t i = 0; i < rs_plan.event_count; i++)
        if (strcmp(rs_plan.events[i].name, name) == 0)
            return &rs_plan.events[i];
    return NULL;
}

static struct rs_event *set_event(const char *name, enum rs_event_kind kind,
                                  const char *description)
{
    struct rs_event *event = rs_plan_find(name);
    if (!event && rs_plan.event_count == RS_MAX_EVENTS) {
        rs_warn("events-limit", "%s and later events are not counted: at most %d can be asked for",
                name, RS_MAX_EVENTS);
        return NULL;
    }
    if (!event) {
        event = &rs_plan.events[rs_plan.event_count++];
        snprintf(event->name, sizeof event->name, "%s", name);
    }
    snprintf(event->description, sizeof event->description, "%s", description);
    event->kind = kind;
    event->published = false;
    return event;
}

struct rs_event *rs_plan_add_ratio(const char *name, const char *description,
                                   const struct rs_event *numerator,
                                   const struct rs_event *denominator)
{
    struct rs_event *event = set_event(name, RS_EVENT_RATIO, description);
    if (event) {
        event->counter = numerator->counter;
        event->denominator = denominator->counter;
    }
    return event;
}

struct rs_event *rs_plan_refuse(const char *name, const char *reason)
{
    set_event(name, RS_EVENT_REFUSED, reason);
    return NULL;
}

bool rs_plan_is_multiplexed(unsigned counter)
{
    return rs_plan.multiplexed &&
           rs_plan.sets[rs_plan.counters[counter].set].scope == RS_SCOPE_THREAD;
}

bool rs_plan_awaits(unsigned counter)
{
    return (rs_plan.counters[counter].is_software_defined ||
            rs_plan.counters[counter].is_hardware) &&
           !(atomic_load_explicit(&seen_counters, memory_order_relaxed) >> counter & 1);
}

void rs_plan_note_counting(unsigned counter)
{
    if (!(atomic_fetch_or(&seen_counters, UINT64_C(1) << counter) >> counter & 1))
        rs_plan_record(rs_plan.counters[counter].event, NULL);
}

static void add_counter(struct rs_set *set, const struct rs_named_event *named)
{
    const PAPI_event_info_t *info = rs_papi_describe(named->code);
    struct rs_event *event = set_event(named->name, RS_EVENT_COUNTER, info ? info->long_descr : "");
    event->counter = (uint8_t)rs_plan.counter_count++;
    rs_plan.counters[event->counter] = (struct rs_counter){
        .event = event,
        .set = (uint8_t)(set - rs_plan.sets),
        .is_software_defined = strcmp(rs_papi_component_name(set->component), "sde") == 0,
        .is_hardware = set->scope == RS_SCOPE_THREAD && rs_recipe_add(&set->recipe, named->code),
        .wrap = rs_energy_wrap(named->code),
    };
    set->codes[set->size] = named->code;
    set->counters[set->size++] = event->counter;
}

static bool join_set(struct rs_set *set, const struct rs_named_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        set->codes[set->size + i] = events[i].code;
    if (rs_try_codes(set->codes, set->size + count, NULL) != PAPI_OK)
        return false;
    for (size_t i = 0; i < count; i++)
        add_counter(set, &events[i]);
    return true;
}

static bool place_together(const struct rs_named_event *events, size_t count, bool may_multiplex)
{
    int component = rs_papi.get_event_component(events[0].code);
    bool component_has_set = false;
    for (struct rs_set *set = rs_plan.sets; set < rs_plan.sets + rs_plan.set_count; set++) {
        if (set->component == component && join_set(set, events, count))
            return true;
        component_has_set |= set->component == component;
    }

    enum rs_scope scope = rs_papi_scope(component);
    if (rs_plan.set_count == RS_MAX_SETS ||
        (component_has_set && !(may_multiplex && scope == RS_SCOPE_THREAD)))
        return false;
    struct rs_set *set = &rs_plan.sets[rs_plan.set_count];
    *set = (struct rs_set){
        .component = component, .scope = scope, .is_energy = rs_energy_is_component(component)};
    if (!join_set(set, events, count))
        return false;
    rs_plan.set_count++;
    if (component_has_set && !rs_plan.multiplexed) {
        rs_plan.multiplexed = true;
        for (size_t i = 0; i < rs_plan.counter_count; i++)
            rs_plan.counters[i].event->published &= !rs_plan_is_multiplexed(i);
    }
    return true;
}

static bool is_placed(const struct rs_named_event *named)
{
    const struct rs_event *event = rs_plan_find(named->name);
    return event && event->kind == RS_EVENT_COUNTER;
}

bool rs_plan_place(const struct rs_named_event *events, size_t count, bool may_multiplex)
{
    if (count == 2 && (is_placed(&events[0]) || events[0].code == events[1].code))
        return rs_plan_place(&events[1], 1, may_multiplex);
    if (is_placed(&events[count - 1]))
        return count == 1 || rs_plan_place(events, 1, may_multiplex);
    if (rs_plan.counter_count + count > RS_MAX_COUNTERS ||
        rs_plan.event_count + count > RS_MAX_EVENTS)
        return false;
    /* Counting everything all the time is better than keeping a ratio's two events together. */
    if (place_together(events, count, false))
        return true;
    if (may_multiplex && place_together(events, count, true))
        return true;
    return count == 2 && rs_plan_place(&events[0], 1, may_multiplex) &&
           rs_plan_place(&events[1], 1, may_multiplex);
}

void rs_plan_renew_codes(void)
{
    for (struct rs_set *set = rs_plan.sets; set < rs_plan.sets + rs_plan.set_count; set++) {
        for (size_t i = 0; i < set->size; i++) {
            char name[PAPI_HUGE_STR_LEN], reason[RS_REASON_SIZE];
            struct rs_named_event event;
            if (rs_papi.event_code_to_name(set->codes[i], name) != PAPI_OK &&
                rs_try_name(rs_plan.counters[set->counters[i]].event->name, &event, reason))
                set->codes[i] = event.code;
        }
    }
}

void rs_plan_record(const struct rs_event *event, const char *reason)
{
    struct rs_event_block block = {.block.kind = RS_BLOCK_EVENT, .kind = RS_EVENT_REFUSED};
    if (!reason && event->kind != RS_EVENT_REFUSED) {
        block.kind = (uint8_t)event->kind;
        block.scope = (uint8_t)rs_plan.sets[rs_plan.counters[event->counter].set].scope;
        block.multiplexed = rs_plan_is_multiplexed(event->counter);
        block.counter = event->counter;
        block.denominator = event->denominator;
    }
    rs_record_append_text(&block, sizeof block, event->name, reason ? reason : event->description,
                          RS_ROOM_RESERVE);
}

/* Publishes `first` and all later events that were refused for the same reason. */
static void publish_refusals(struct rs_event *first)
{
    enum { NAMES_SIZE = 200 };
    char names[NAMES_SIZE + RS_EVENT_NAME_SIZE + sizeof ", , ..."] = "";
    size_t length = 0, count = 0;
    for (struct rs_event *event = first; event < rs_plan.events + rs_plan.event_count; event++) {
        if (event->published || event->kind != RS_EVENT_REFUSED ||
            strcmp(event->description, first->description) != 0)
            continue;
        if (length < NAMES_SIZE)
            length += (size_t)sprintf(names + length, "%s%s", count ? ", " : "", event->name);
        else
            memcpy(names + length, ", ...", sizeof ", ...");
        count++;
        event->published = true;
        rs_plan_record(event, NULL);
    }
    char topic[32];
    uint64_t hash = rs_hash_text(0, first->description, strlen(first->description));
    snprintf(topic, sizeof topic, "events-%08" PRIx32, (uint32_t)hash);
    rs_warn(topic, "%s %s not counted: %s", names, count > 1 ? "are" : "is", first->description);
}

void rs_plan_publish(void)
{
    for (struct rs_event *event = rs_plan.events; event < rs_plan.events + rs_plan.event_count;
         event++) {
        if (event->published)
            continue;
        if (event->kind == RS_EVENT_REFUSED)
            publish_refusals(event);
        else if (event->kind == RS_EVENT_COUNTER && rs_plan_awaits(event->counter))
            rs_plan_record(event, rs_plan.counters[event->counter].is_hardware
                                      ? "it stayed at zero: either it never happened, or this "
                                        "processor or virtual machine does not count it"
                                      : "the program has not registered it");
        else
            rs_plan_record(event, NULL);
        event->published = true;
    }
}
