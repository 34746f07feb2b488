/* The start of the sources of sources.def that are switched on. */
#ifndef RS_RUNTIME_SOURCES_H
#define RS_RUNTIME_SOURCES_H

/* Before rs_record_open. */
void rs_sources_take_shares(void);

void rs_sources_start(void);

#endif
