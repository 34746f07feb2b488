/* What the ranks of one node share without a message: small files in the spool, which go with the
 * run's records, and what the launcher tells each of them. */
#ifndef RS_CORE_NODE_H
#define RS_CORE_NODE_H

#include <stdbool.h>

/* Notes the run's name as it is now, which the files keep: a lone process renames its run. */
void rs_node_start(void);

/* Opens the run's file on a topic for this node, with open's flags; -1 with errno if it cannot. */
int rs_node_open(const char *topic, int flags);

/* True for the first rank of the node to ask, and for all if they have no spool to agree in. */
bool rs_node_is_first(const char *topic);

/* Whether this rank should print a notice that any rank might give: the first of its node to ask,
 * and on few of a large job's nodes. */
bool rs_node_may_speak(const char *topic);

void rs_node_remove_files(void);

struct rs_launch {
    const char *launcher; /* srun, openmpi or hydra; NULL for others */
    int local_rank;       /* among the node's ranks; -1 if unknown */
    int local_size;       /* 0 if unknown */
};
struct rs_launch rs_node_launch(void);

#endif
