/* What the ranks of one node share without a message: small files in the spool, which go with the
 * run's records, and what the launcher tells each of them. */
#ifndef RS_SOURCES_PLACEMENT_NODE_H
#define RS_SOURCES_PLACEMENT_NODE_H

#include <stdbool.h>

/* Opens the run's file on a topic for this node, with open's flags; -1 with errno if it cannot. */
int rs_node_open(const char *topic, int flags);

/* True for the first rank of the node to ask, and for all if they have no spool to agree in. */
bool rs_node_is_first(const char *topic);

struct rs_launch {
    const char *launcher; /* see format.h; NULL for others */
    int local_rank;       /* among the node's ranks; -1 if unknown */
    int local_size;       /* 0 if unknown */
};
struct rs_launch rs_node_launch(void);

#endif
