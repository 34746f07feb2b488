/* The cure for each kind of bad placement, in the words of the launcher that started the job. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_ADVICE_H
#define RS_OUTPUT_STAGES_PLACEMENT_ADVICE_H

#include "output/read/strings.h"

#include <stdbool.h>

/* `launcher` is the record's fact of that name, or empty. */
rs_text rs_advise_binding(rs_text launcher, int threads_per_rank, bool pinning_would_do);
rs_text rs_advise_rank_per_numa_node(rs_text launcher, int numa_nodes, int cores_in_each);

#endif
