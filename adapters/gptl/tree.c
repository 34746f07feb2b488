#include "adapters/gptl/tree.h"

#include "adapters/gptl/thread.h"

#include <stdlib.h>

/* Routes are by call path, so several may have one parent. A parent's mark is its place here. */
static void add_parent(struct rs_gptl_tree *tree, const struct rs_gptl_thread *thread,
                       struct rs_gptl_node *node, const struct rs_gptl_route *route)
{
    const struct rs_gptl_timer *timer = rs_gptl_timer_find(thread, route->parent);
    struct rs_gptl_node *parent = timer ? &tree->nodes[timer->index] : &tree->root;
    if (parent == node)
        return;
    if (parent->mark < node->parent_count && node->parents[parent->mark].node == parent) {
        node->parents[parent->mark].count += route->count;
    } else {
        parent->mark = node->parent_count++;
        node->parents[parent->mark] = (struct rs_gptl_parent){parent, route->count};
    }
}

/* A timer that has had no calls since a reset stays under its first parent. */
static bool gather_parents(struct rs_gptl_tree *tree, const struct rs_gptl_thread *thread,
                           struct rs_gptl_node *node)
{
    const struct rs_gptl_list *routes = &node->timer->routes;
    node->parents = reallocarray(NULL, routes->count + 1, sizeof *node->parents);
    if (!node->parents)
        return false;
    for (size_t i = 0; i < routes->count; i++) {
        const struct rs_gptl_route *route = routes->items[i];
        if (route->count)
            add_parent(tree, thread, node, route);
    }
    if (!node->parent_count && routes->count)
        add_parent(tree, thread, node, routes->items[0]);
    return true;
}

static bool reaches(struct rs_gptl_node *from, const struct rs_gptl_node *to, size_t walk)
{
    if (from == to)
        return true;
    if (from->mark == walk)
        return false;
    from->mark = walk;
    for (size_t i = 0; i < from->children.count; i++)
        if (reaches(from->children.items[i], to, walk))
            return true;
    return false;
}

static size_t preferred_parent(const struct rs_gptl_node *node)
{
    size_t best = 0;
    for (size_t i = 1; i < node->parent_count; i++) {
        if (rs_gptl_options[RS_GPTL_METHOD] == RS_GPTL_LAST_PARENT ||
            (rs_gptl_options[RS_GPTL_METHOD] == RS_GPTL_MOST_FREQUENT &&
             node->parents[i].count > node->parents[best].count))
            best = i;
    }
    return best;
}

/* A parent that would close a cycle gives way to the next, and the last of all is the root. */
static bool place(struct rs_gptl_tree *tree, struct rs_gptl_node *node, size_t *walk)
{
    bool placed = false;
    size_t first = preferred_parent(node);
    for (size_t i = 0; i < node->parent_count; i++) {
        struct rs_gptl_node *parent = node->parents[(first + i) % node->parent_count].node;
        if (reaches(node, parent, --*walk))
            continue;
        if (!rs_list_append(&parent->children, node))
            return false;
        placed = true;
        if (rs_gptl_options[RS_GPTL_METHOD] != RS_GPTL_FULL_TREE)
            break;
    }
    return placed || rs_list_append(&tree->root.children, node);
}

bool rs_gptl_tree_build(struct rs_gptl_tree *tree, const struct rs_gptl_thread *thread)
{
    size_t count = thread ? thread->timers.count : 0;
    *tree = (struct rs_gptl_tree){.nodes = calloc(count + 1, sizeof *tree->nodes)};
    if (!tree->nodes)
        return false;
    tree->count = count;
    for (size_t i = 0; i < count; i++) {
        tree->nodes[i].timer = thread->timers.items[i];
        if (!gather_parents(tree, thread, &tree->nodes[i]))
            return false;
    }
    size_t walk = SIZE_MAX; /* counts down, far from the marks that are places */
    for (size_t i = 0; i < count; i++)
        if (!place(tree, &tree->nodes[i], &walk))
            return false;
    return true;
}

void rs_gptl_tree_free(struct rs_gptl_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        free(tree->nodes[i].parents);
        rs_list_clear(&tree->nodes[i].children);
    }
    rs_list_clear(&tree->root.children);
    free(tree->nodes);
}
