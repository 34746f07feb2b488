/* What timing costs, measured when a report is printed and never subtracted. */
#ifndef RS_GPTL_OVERHEAD_H
#define RS_GPTL_OVERHEAD_H

/* Seconds a start and stop: the part within the timer's own time, and the part in its parent's. */
struct rs_gptl_overhead {
    double self, parent;
};

struct rs_gptl_overhead rs_gptl_overhead_measure(void);

#endif
