#include "sources/placement/topology.h"

#include "base/cpuset.h"
#include "core/arena.h"
#include "core/descriptors.h"
#include "core/helper.h"
#include "core/node.h"
#include "core/record.h"
#include "core/warn.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 20, XML_LIMIT = 16 << 20 };

static struct rs_cpus known;
static bool has_loaded;

/* From the helper, or else from the file that the node's first rank left. */
static bool receive(struct rs_helper *helper, int file, void *data, size_t size)
{
    return helper ? rs_helper_receive(helper, data, size) : read(file, data, size) == (ssize_t)size;
}

static bool receive_cpus(struct rs_helper *helper, int file, struct rs_topology_head *head)
{
    if (!receive(helper, file, head, sizeof *head) || head->cpu_count > RS_MAX_CPUS)
        return false;
    size_t cpus_size = head->cpu_count * sizeof(struct rs_cpu);
    size_t size = sizeof(struct rs_cpus_block) + cpus_size;
    struct rs_cpus_block *block = rs_arena_allocate(size);
    const struct rs_cpus_block *kept = NULL;
    if (block && receive(helper, file, block->cpus, cpus_size)) {
        block->block.kind = RS_BLOCK_CPUS;
        memcpy(block->model, head->model, sizeof block->model);
        kept = rs_record_append(block, size, size, RS_ROOM_RESERVE);
    }
    rs_arena_release(block, size);
    if (kept)
        known = (struct rs_cpus){kept->cpus, head->cpu_count};
    return kept;
}

static void receive_xml(struct rs_helper *helper, size_t size)
{
    char *xml = size <= XML_LIMIT ? calloc(1, size + 1) : NULL;
    struct rs_topology_block head = {.block.kind = RS_BLOCK_TOPOLOGY};
    if (xml && rs_helper_receive(helper, xml, size))
        rs_record_append_text(&head, sizeof head, xml, NULL, RS_ROOM_ORDINARY);
    free(xml);
}

/* The file is smaller than the record that already holds its contents, so RLIMIT_FSIZE allows it.
 */
static void leave_for_others(struct rs_topology_head *head)
{
    int file = rs_node_open("topology", O_WRONLY);
    if (file < 0)
        return;
    /* If it is cut short, the others load the topology themselves. */
    if (rs_write_without_signals(file, head, sizeof *head))
        rs_write_without_signals(file, known.items, known.count * sizeof *known.items);
    close(file);
}

static void load(void)
{
    has_loaded = true;
    struct rs_topology_head head;
    struct rs_helper helper;
    if (rs_helper_start(&helper, (const char *[]){"rankscope-topology", NULL}, PATIENCE_SECONDS) &&
        receive_cpus(&helper, -1, &head)) {
        leave_for_others(&head);
        receive_xml(&helper, head.xml_size);
    } else {
        rs_warn("topology", "cores are unknown, as lib/rankscope/rankscope-topology did not load "
                            "this node's topology; see whether hwloc's lstopo works here");
    }
    rs_helper_end(&helper);
}

void rs_topology_start(void)
{
    if (rs_node_is_first("topology"))
        load();
}

struct rs_cpus rs_topology_get(bool must)
{
    int file = known.count ? -1 : rs_node_open("topology", O_RDONLY);
    if (file >= 0) {
        struct rs_topology_head head;
        receive_cpus(NULL, file, &head);
        close(file);
    }
    if (!known.count && must && !has_loaded)
        load();
    return known;
}
