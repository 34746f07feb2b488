/* rankscope-topology: loads the node's topology, so that hwloc stays out of the program's process,
 * and sends it on its standard input, a socket (see struct rs_topology_head). */
#include "base/cpuset.h"
#include "output/commands/topology/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool load(hwloc_topology_t *topology)
{
    /* The plugins find devices, which we do not need, and take longer to load than all the rest. */
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    setenv("HWLOC_HIDE_ERRORS", "2", 0);
    if (hwloc_topology_init(topology) != 0)
        return false;
    /* This component, where there is one, would visit each of the job's cores. */
    hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* Indexes must not depend on a rank's cgroup. */
    return hwloc_topology_set_flags(*topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
           hwloc_topology_load(*topology) == 0;
}

static const char *model_of(hwloc_topology_t topology)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    return model ? model : "";
}

int main(void)
{
    static struct rs_cpu cpus[RS_MAX_CPUS];
    hwloc_topology_t topology;
    char *xml;
    int xml_size;
    if (!load(&topology) || hwloc_topology_export_xmlbuffer(topology, &xml, &xml_size, 0) != 0)
        return 1;
    struct rs_topology_head head = {.cpu_count = rs_describe_cpus(topology, cpus),
                                    .xml_size = (uint32_t)xml_size};
    snprintf(head.model, sizeof head.model, "%s", model_of(topology));

    FILE *out = fdopen(STDIN_FILENO, "w");
    if (!out)
        return 1;
    fwrite(&head, sizeof head, 1, out);
    fwrite(cpus, sizeof *cpus, head.cpu_count, out);
    fwrite(xml, 1, head.xml_size, out);
    hwloc_free_xmlbuffer(topology, xml);
    hwloc_topology_destroy(topology);
    return fclose(out) != 0;
}
