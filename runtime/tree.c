#include "runtime/tree.h"

#include <string.h>

/* The places after a subtree's root are split into up to RS_TREE_FANOUT subtrees of this size. */
static int child_span(int root, int end)
{
    return (end - root - 2) / RS_TREE_FANOUT + 1;
}

void rs_tree_place(struct rs_tree *tree, const uint32_t *ranks)
{
    int end = tree->size;
    tree->parent = -1;
    for (int root = 0; root != tree->self;) {
        int span = child_span(root, end);
        tree->parent = ranks ? (int)ranks[root] : root;
        root += 1 + (tree->self - root - 1) / span * span;
        end = root + span < end ? root + span : end;
    }
    tree->child_count = 0;
    for (int place = tree->self + 1; place < end; place += child_span(tree->self, end)) {
        tree->children[tree->child_count] = ranks ? (int)ranks[place] : place;
        tree->starts[tree->child_count++] = place;
    }
    tree->starts[tree->child_count] = end;
}

static bool move(const struct rs_tree *tree, int peer, uint32_t *values, size_t count, bool sends)
{
    const struct rs_transport *transport = tree->transport;
    bool moved = true;
    for (size_t done = 0, bytes = count * sizeof *values; done < bytes; done += RS_BATCH_BYTES) {
        size_t piece = bytes - done < RS_BATCH_BYTES ? bytes - done : RS_BATCH_BYTES, got = 0;
        if (sends)
            moved &= transport->send(transport->context, peer, (char *)values + done, piece);
        else if (transport->receive(transport->context, peer, tree->batch, &got) && got == piece)
            memcpy((char *)values + done, tree->batch, piece);
        else
            moved = false;
    }
    return moved;
}

static bool pass_down(const struct rs_tree *tree, uint32_t *values, size_t count)
{
    bool moved = tree->parent < 0 || move(tree, tree->parent, values, count, false);
    for (int i = 0; i < tree->child_count; i++)
        moved &= move(tree, tree->children[i], values, count, true);
    return moved;
}

bool rs_tree_largest(const struct rs_tree *tree, uint32_t *values, size_t count)
{
    bool moved = true;
    for (int i = 0; i < tree->child_count; i++) {
        uint32_t theirs[count];
        memset(theirs, UINT8_MAX, sizeof theirs);
        moved &= move(tree, tree->children[i], theirs, count, false);
        for (size_t j = 0; j < count; j++)
            values[j] = theirs[j] > values[j] ? theirs[j] : values[j];
    }
    moved &= tree->parent < 0 || move(tree, tree->parent, values, count, true);
    return pass_down(tree, values, count) && moved;
}

bool rs_tree_share(const struct rs_tree *tree, uint32_t *values)
{
    const int *starts = tree->starts;
    bool moved = true;
    for (int i = 0; i < tree->child_count; i++)
        moved &= move(tree, tree->children[i], values + starts[i],
                      (size_t)(starts[i + 1] - starts[i]), false);
    moved &= tree->parent < 0 || move(tree, tree->parent, values + tree->self,
                                      (size_t)(starts[tree->child_count] - tree->self), true);
    return pass_down(tree, values, (size_t)tree->size) && moved;
}
