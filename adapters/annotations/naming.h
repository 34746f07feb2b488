/* Annotations are written for timelines, so many hold a step's number or an address. They must not
 * fill the record of a job that never asked for them. So once a few names differ only in their
 * numbers, further ones share a pattern, such as "step #"; and all names together have a limit. */
#ifndef RS_ADAPTERS_ANNOTATIONS_NAMING_H
#define RS_ADAPTERS_ANNOTATIONS_NAMING_H

#include "core/region.h"

/* In place of rs_region_name. */
struct rs_name_block *rs_range_name(struct rs_thread *thread, const char *text, size_t length);

/* Whether rs_range_name may have given this name for this text. */
bool rs_range_is_named(const struct rs_name_block *name, const char *text, size_t length);

#endif
