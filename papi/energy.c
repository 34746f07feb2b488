#include "papi/energy.h"

#include "papi/availability.h"
#include "papi/library.h"

#include <stdio.h>
#include <string.h>

bool rs_energy_is_component(int component)
{
    const char *name = rs_papi_component_name(component);
    return strcmp(name, "powercap") == 0 || strcmp(name, "rapl") == 0;
}

/* A zone is ZONE0 or ZONE0_SUBZONE1. Returns 0 if there is no such zone. */
static int64_t range_of(const char *zone)
{
    char name[PAPI_HUGE_STR_LEN];
    snprintf(name, sizeof name, "powercap:::MAX_ENERGY_RANGE_UJ:%.64s", zone);
    int code;
    long long range;
    if (rs_papi.event_name_to_code(name, &code) != PAPI_OK ||
        rs_try_codes(&code, 1, &range) != PAPI_OK)
        return 0;
    return range > 0 ? range : 0;
}

/* Before 7.0, PAPI takes every range for 2^32. Since then, a subzone's is that of the last one. */
static int64_t assumed_range(const char *zone, int64_t range)
{
    enum { MOST_SUBZONES = 16 };
    if (PAPI_VERSION_MAJOR(rs_papi_version()) < 7)
        return INT64_C(1) << 32;
    const char *subzone = strstr(zone, "_SUBZONE");
    for (int i = 0; subzone && i < MOST_SUBZONES; i++) {
        char other[64];
        snprintf(other, sizeof other, "%.*s_SUBZONE%d", (int)(subzone - zone), zone, i);
        int64_t found = range_of(other);
        if (!found)
            break;
        range = found;
    }
    return range;
}

struct rs_wrap rs_energy_wrap(int code)
{
    static const char prefix[] = "powercap:::ENERGY_UJ:";
    char name[PAPI_HUGE_STR_LEN];
    if (!rs_energy_is_component(rs_papi.get_event_component(code)) ||
        rs_papi.event_code_to_name(code, name) != PAPI_OK ||
        strncmp(name, prefix, strlen(prefix)) != 0)
        return (struct rs_wrap){0};
    const char *zone = name + strlen(prefix);
    int64_t range = range_of(zone);
    return (struct rs_wrap){range, assumed_range(zone, range)};
}
