#include "output/stages/analysis/stalls.h"

enum { SITE_KEY = 2 * sizeof(rs_text) }; /* the start of an origin's key */

void rs_stalls_begin(struct rs_stalls *stalls)
{
    stalls->by_site.value_size = sizeof(double);
    stalls->by_origin.value_size = sizeof(struct rs_stall);
}

void rs_stalls_add(struct rs_stalls *stalls, const struct rs_stall *stall)
{
    const rs_text key[] = {stall->site, stall->function, stall->late_region, stall->late_site};
    stalls->seconds += stall->seconds;
    *(double *)rs_index_at(&stalls->by_site, key, SITE_KEY) += stall->seconds;
    struct rs_stall *sum = rs_index_at(&stalls->by_origin, key, sizeof key);
    double before = sum->seconds;
    *sum = *stall;
    sum->seconds += before;
}

struct rs_stall rs_stalls_worst(const struct rs_stalls *stalls, const rs_text *late_region)
{
    const struct rs_stall *origins = stalls->by_origin.values;
    struct rs_stall worst = {0};
    double worst_at_site = 0;
    for (uint32_t i = 0; i < stalls->by_origin.count; i++) {
        if (late_region && origins[i].late_region != *late_region)
            continue;
        const double *at_site =
            rs_index_find(&stalls->by_site, rs_index_key(&stalls->by_origin, i), SITE_KEY);
        if (*at_site > worst_at_site ||
            (*at_site == worst_at_site && origins[i].seconds > worst.seconds)) {
            worst = origins[i];
            worst_at_site = *at_site;
        }
    }
    worst.seconds = worst_at_site;
    return worst;
}

void rs_stalls_free(struct rs_stalls *stalls)
{
    rs_index_free(&stalls->by_site);
    rs_index_free(&stalls->by_origin);
}
