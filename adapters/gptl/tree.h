/* A thread's timers as the tree that a report shows, by the option print_method. Needs the lock. */
#ifndef RS_GPTL_TREE_H
#define RS_GPTL_TREE_H

#include "adapters/gptl/state.h"

struct rs_gptl_parent {
    struct rs_gptl_node *node;
    uint64_t count;
};

struct rs_gptl_node {
    struct rs_gptl_timer *timer;    /* NULL at the root */
    struct rs_gptl_parent *parents; /* each once, in the order of their first call */
    size_t parent_count;
    struct rs_gptl_list children;
    size_t mark; /* for walks */
    int width;   /* of the widest name at or below it, as indented from here; 0 until known */
};

struct rs_gptl_tree {
    struct rs_gptl_node root;
    struct rs_gptl_node *nodes; /* in the order of the thread's timers */
    size_t count;
};

/* Every timer is in it, and it has no cycles. The thread may be NULL. False if memory ran out; it
 * must be freed either way. */
bool rs_gptl_tree_build(struct rs_gptl_tree *tree, const struct rs_gptl_thread *thread);
void rs_gptl_tree_free(struct rs_gptl_tree *tree);

#endif
