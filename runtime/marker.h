/* The spool's markers (base/spool.h), through which a node's ranks say a thing once. */
#ifndef RS_RUNTIME_MARKER_H
#define RS_RUNTIME_MARKER_H

#include <stdbool.h>

/* Notes the run's name as it is now, under which the parts make their markers. */
void rs_markers_start(void);

/* Whether this rank should print a notice that any rank might give: the first of its node to ask,
 * and on few of a large job's nodes. */
bool rs_is_spokesman(const char *topic);

/* Removes this node's markers of the run. */
void rs_markers_remove(void);

#endif
