/* The node's energy, from Cray's meter or else the processors' own, where a user may read them. */
#include "base/formats/energy.h"
#include "base/proc.h"
#include "core/clock.h"
#include "core/node.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/source.h"
#include "core/timer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_METERS = 32, MOST_SUBZONES = 4, PATH_SIZE = 80 };

static struct meter {
    char path[PATH_SIZE];
    enum rs_energy_part part;
    uint64_t microjoules; /* of one unit */
    uint64_t range;       /* at which it wraps, or 0 */
    uint64_t last;
} meters[MOST_METERS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t meter_count;
static struct rs_energy_row *row; /* NULL unless this rank is reading */
static uint64_t begun_at;

static bool read_number(const char *path, uint64_t *number)
{
    char text[64], *end;
    rs_proc_read(path, text, sizeof text);
    *number = strtoull(text, &end, 10);
    return end > text;
}

static bool add_meter(struct meter meter)
{
    if (meter_count == MOST_METERS || !read_number(meter.path, &meter.last))
        return false;
    meters[meter_count++] = meter;
    return true;
}

/* AMD's zones have Intel's name too. Those of cores and of the platform overlap the packages'. */
static bool add_zone(const char *zone)
{
    char path[PATH_SIZE], name[32];
    snprintf(path, sizeof path, "/sys/class/powercap/intel-rapl:%s/name", zone);
    if (!rs_proc_read(path, name, sizeof name))
        return false;
    bool is_memory = strcmp(name, "dram\n") == 0;
    struct meter meter = {.part = is_memory ? RS_ENERGY_MEMORY : RS_ENERGY_PROCESSORS,
                          .microjoules = 1};
    snprintf(meter.path, sizeof meter.path, "/sys/class/powercap/intel-rapl:%s/energy_uj", zone);
    snprintf(path, sizeof path, "/sys/class/powercap/intel-rapl:%s/max_energy_range_uj", zone);
    return !(is_memory || strstr(name, "package-") == name) ||
           (read_number(path, &meter.range) && add_meter(meter));
}

static void find_meters(void)
{
    if (add_meter(
            (struct meter){"/sys/cray/pm_counters/energy", RS_ENERGY_NODE, .microjoules = 1000000}))
        return;
    for (unsigned zone = 0; zone < MOST_METERS; zone++) {
        char name[16];
        snprintf(name, sizeof name, "%x", zone);
        bool goes_on = add_zone(name);
        if (!goes_on)
            return;
        for (unsigned subzone = 0; goes_on && subzone < MOST_SUBZONES; subzone++) {
            snprintf(name, sizeof name, "%x:%x", zone, subzone);
            goes_on = add_zone(name);
        }
    }
}

/* With the lock. */
static void read_meters(void)
{
    for (struct meter *meter = meters; meter < meters + meter_count; meter++) {
        uint64_t now;
        if (!read_number(meter->path, &now))
            continue;
        /* One with no range goes back only when it is reset. */
        uint64_t used =
            now >= meter->last ? now - meter->last : now + rs_elapsed(meter->last, meter->range);
        row->microjoules[meter->part] += used * meter->microjoules;
        meter->last = now;
    }
    row->ticks = rs_elapsed(begun_at, rs_ticks());
}

/* A lap takes minutes, but a killed job should lose little. */
static uint64_t follow(void)
{
    RS_SLOW_PATH(&lock);
    if (row && rs_timer_may_open())
        read_meters();
    return row ? 1000000000 : 0;
}

static void join(void)
{
    static struct rs_task task = {.run = follow};
    RS_SLOW_PATH(&lock);
    find_meters();
    const struct rs_energy_row empty = {.block.kind = RS_BLOCK_ENERGY};
    if (!meter_count || !rs_node_is_first("energy"))
        return;
    begun_at = rs_ticks();
    row = rs_record_append(&empty, sizeof empty, sizeof empty, RS_ROOM_ORDINARY);
    if (row && !rs_timer_add(&task))
        row = NULL;
}

static void finish(void)
{
    if (!row)
        return;
    RS_SLOW_PATH(&lock);
    if (row && rs_timer_may_open()) /* else laps may have gone unseen */
        read_meters();
    row = NULL;
}

static void forked(void)
{
    row = NULL;
}

struct rs_source rs_energy_source = {
    .name = "energy",
    .setting = RS_SETTING_ENERGY,
    .join = join,
    .finish = finish,
    .forked = forked,
};
