/* The entry points of functions.def. Each is one jump: to the next definition, or while measuring
 * to a measure, which calls that. */
#ifndef RS_SOURCES_IO_ENTRIES_H
#define RS_SOURCES_IO_ENTRIES_H

#include "sources/io/function.h"

/* Sends calls to their measures, or past them. Safe in a forked child. */
void rs_io_divert(bool measuring);

/* Makes stdio's transfers such calls too, or ends that. False if the system forbids it. */
bool rs_io_follow_stdio(bool following);

#endif
