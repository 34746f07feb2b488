#include "papi/derived.h"

#include <string.h>
#include <strings.h>

const struct rs_derived rs_derived_events[] = {
    {"IPC", "PAPI_TOT_INS", "PAPI_TOT_CYC", "instructions per cycle"},
    {"CI", "PAPI_FP_OPS", "PAPI_LST_INS", "floating-point operations per load or store"},
    {"FPC", "PAPI_FP_OPS", "PAPI_TOT_CYC", "floating-point operations per cycle"},
    {"FPI", "PAPI_FP_OPS", "PAPI_TOT_INS", "floating-point operations per instruction"},
    {"LSTPI", "PAPI_LST_INS", "PAPI_TOT_INS", "loads and stores per instruction"},
    {"DCMRT", "PAPI_L1_DCM", "PAPI_L1_DCA", "share of level 1 data accesses that miss"},
    {"LSTPDCM", "PAPI_LST_INS", "PAPI_L1_DCM", "loads and stores per level 1 data miss"},
    {"L2MRT", "PAPI_L2_TCM", "PAPI_L2_TCA", "share of level 2 accesses that miss"},
    {"LSTPL2M", "PAPI_LST_INS", "PAPI_L2_TCM", "loads and stores per level 2 miss"},
    {"L3MRT", "PAPI_L3_TCM", "PAPI_L3_TCR", "level 3 misses per level 3 read"},
    {0},
};

const struct rs_derived *rs_derived_find(const char *name)
{
    if (strncasecmp(name, "GPTL_", strlen("GPTL_")) == 0)
        name += strlen("GPTL_");
    for (const struct rs_derived *derived = rs_derived_events; derived->name; derived++)
        if (strcasecmp(name, derived->name) == 0)
            return derived;
    return NULL;
}

const char *rs_derived_substitute(const char *preset)
{
    return strcmp(preset, "PAPI_LST_INS") == 0 ? "PAPI_L1_DCA" : NULL;
}
