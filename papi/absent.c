/* counters.h in a build without PAPI: whatever asks for an event is told why it gets none. */
#include "papi/absent.h"

#include "base/settings.h"
#include "core/record.h"
#include "core/warn.h"
#include "papi/counters.h"

#include <math.h>

bool rs_counters_load(void)
{
    rs_warn("events", "events are not counted: " RS_WITHOUT_PAPI);
    return false;
}

static void start(void)
{
    rs_counters_load();
    struct rs_event_block refusal = {.block.kind = RS_BLOCK_EVENT, .kind = RS_EVENT_REFUSED};
    rs_record_append_text(&refusal, sizeof refusal, rs_setting_text(RS_SETTING_EVENTS),
                          RS_WITHOUT_PAPI, RS_ROOM_RESERVE);
}

struct rs_source rs_counters_source = {
    .name = "counters", .setting = RS_SETTING_EVENTS, .start = start};

bool rs_counters_name_to_code(const char *name, int *code)
{
    (void)name, (void)code;
    return rs_counters_load();
}

bool rs_counters_code_to_name(int code, char *name, size_t size)
{
    (void)code, (void)name, (void)size;
    return rs_counters_load();
}

int rs_counters_add(const char *name)
{
    (void)name;
    rs_counters_load();
    return -1;
}

const char *rs_counters_description(int event)
{
    (void)event;
    return "";
}

void rs_tally_add_region(struct rs_tally *tally, const struct rs_region *region)
{
    (void)tally, (void)region;
}

void rs_tally_read_thread(struct rs_tally *tally, struct rs_thread *thread)
{
    (void)thread;
    *tally = (struct rs_tally){0};
}

double rs_tally_value(const struct rs_tally *tally, int event)
{
    (void)tally, (void)event;
    return NAN;
}
