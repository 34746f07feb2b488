/* Which way of sampling works here, and is harmless. */
#ifndef RS_SOURCES_STACKS_WAY_H
#define RS_SOURCES_STACKS_WAY_H

enum rs_way { RS_WAY_OFF, RS_WAY_PERF, RS_WAY_TIMER };

/* Each sets *advice, for RS_WAY_OFF, to why that is and what would allow sampling. */
enum rs_way rs_way_choose(const char **advice);
enum rs_way rs_way_without_perf(const char **advice);

#endif
