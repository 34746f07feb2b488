/* The table late_hosts, by which a site finds the nodes that are late in many jobs. */
#ifndef RS_OUTPUT_FINDINGS_LATE_HOSTS_H
#define RS_OUTPUT_FINDINGS_LATE_HOSTS_H

#include "output/findings/extra_time.h"

/* It starts with the nodes whose CPUs other work took. */
struct rs_table *rs_late_hosts_table(struct rs_job *job);

/* Adds the hosts of the set that a finding is about. */
void rs_late_hosts_add(struct rs_table *table, const struct rs_job *job,
                       const struct rs_laggards *set, const struct rs_finding *finding,
                       enum rs_cause cause);

#endif
