#include "output/commands/job/components.h"

#include "base/command/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *value_for(const char *variable, int component)
{
    char name[128];
    snprintf(name, sizeof name, "%s_HET_GROUP_%d", variable, component);
    return getenv(name);
}

/* A job that was submitted from a heterogeneous one has inherited its variables. */
static bool is_heterogeneous(void)
{
    const char *own = getenv("SLURM_JOB_ID"), *id;
    for (int i = 0; own && (id = value_for("SLURM_JOB_ID", i)); i++)
        if (strcmp(id, own) == 0)
            return true;
    return false;
}

const char *rs_components_leader(void)
{
    return is_heterogeneous() ? value_for("SLURM_JOB_ID", 0) : getenv("SLURM_JOB_ID");
}

char *rs_components_join(const char *variable)
{
    if (!is_heterogeneous())
        return getenv(variable) ? rs_format("%s", getenv(variable)) : NULL;
    char *joined = NULL;
    const char *value;
    for (int i = 0; (value = value_for(variable, i)); i++) {
        char *longer = rs_format("%s%s%s", joined ? joined : "", joined ? "," : "", value);
        free(joined);
        joined = longer;
    }
    return joined;
}
