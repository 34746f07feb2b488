/* Short labels for the call sites of one list, which tell them apart. */
#ifndef RS_OUTPUT_SUMMARY_SITES_H
#define RS_OUTPUT_SUMMARY_SITES_H

#include "output/read/strings.h"

/* As the columns of site_totals. */
struct rs_shown_site {
    rs_text function, site, caller, callers, sampled_callers;
};

/* Of sites[which]. An offset is left out where a name is known and no other site is like it. */
rs_text rs_site_label(const struct rs_shown_site sites[], size_t count, size_t which);

#endif
