/* Built as libpapi.so.power over the real PAPI, it turns energy.c's software-defined events into
 * those of the powercap component, which few machines let a user read.
 * Energy reads as there: since the start, with one wrap made good by PAPI's idea
 * of the range, and as the bare counter while that equals its value at the start. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { SETS = 64, EVENTS = 8 };

static const char theirs[] = "powercap:::", ours[] = "sde:::Model::";
static const char *const names[] = {
    "ENERGY_UJ:ZONE0", "ENERGY_UJ:ZONE0_SUBZONE0", "MAX_ENERGY_RANGE_UJ:ZONE0",
    "MAX_ENERGY_RANGE_UJ:ZONE0_SUBZONE0", "MAX_ENERGY_RANGE_UJ:ZONE0_SUBZONE1"};
enum { ZONES = 2, NAMES = 5 };
static int codes[NAMES];
static long long at_start[SETS][EVENTS];

static int number_of(int code)
{
    for (int i = 0; i < NAMES; i++)
        if (codes[i] == code)
            return i;
    return -1;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (int i = 0; i < NAMES; i++) {
        char public[128], real[128];
        snprintf(public, sizeof public, "%s%s", theirs, names[i]);
        snprintf(real, sizeof real, "%sevent%d", ours, i);
        if (strcmp(name, public) == 0 && REAL(PAPI_event_name_to_code)(real, code) == PAPI_OK) {
            codes[i] = *code;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_event_code_to_name(int code, char *name)
{
    if (number_of(code) < 0)
        return PAPI_ENOEVNT;
    sprintf(name, "%s%s", theirs, names[number_of(code)]);
    return PAPI_OK;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    static const PAPI_component_info_t powercap = {.name = "powercap"};
    const PAPI_component_info_t *info = REAL(PAPI_get_component_info)(component);
    return info && strcmp(info->name, "sde") == 0 ? &powercap : info;
}

int PAPI_start(int set)
{
    int result = REAL(PAPI_start)(set);
    return result == PAPI_OK ? REAL(PAPI_read)(set, at_start[set]) : result;
}

int PAPI_read(int set, long long *values)
{
    int result = REAL(PAPI_read)(set, values), in_set[EVENTS], count = EVENTS;
    PAPI_list_events(set, in_set, &count);
    for (int i = 0; i < count; i++)
        if (number_of(in_set[i]) < ZONES && values[i] != at_start[set][i])
            values[i] += (values[i] < at_start[set][i] ? 262143328850 : 0) - at_start[set][i];
    return result;
}
