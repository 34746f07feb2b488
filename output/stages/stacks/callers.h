/* Whom a call site works for. A function that does next to nothing but call MPI, or has no name, is
 * taken for a layer; the first one above it that does work of its own is the caller worth naming.
 */
#ifndef RS_OUTPUT_STAGES_STACKS_CALLERS_H
#define RS_OUTPUT_STAGES_STACKS_CALLERS_H

#include "output/stages/stacks/code.h"

struct rs_callers_part {
    const struct rs_code_part *code;
    double work_time; /* the job's sampled time outside MPI; to be set for `shared` */
    struct rs_totals *shares;
    struct rs_index sites;
};

struct rs_reach {
    rs_text caller;   /* empty if the site's own function works, or none does */
    bool is_known;    /* the stack went far enough to tell */
    bool leaves_site; /* the site has no name, or is in another module than the caller */
};

void rs_callers_begin(struct rs_callers_part *callers, struct rs_job *job,
                      const struct rs_code_part *code);

/* Both are for `shared`. The routines are those of a stack that ends in a call. */
struct rs_reach rs_callers_reach(const struct rs_callers_part *callers, const uint32_t *routines,
                                 uint32_t depth);
void rs_callers_add(struct rs_callers_part *callers, int32_t rank, rs_text site,
                    struct rs_reach reach, double time, uint64_t samples);

void rs_callers_end(struct rs_callers_part *callers);
void rs_callers_release(struct rs_callers_part *callers);

/* From `end` on. */
struct rs_site_callers {
    rs_text text; /* "solve", or "solve 60%, norm 30%"; empty if there is nothing to add */
    bool leaves_site;
};
struct rs_site_callers rs_callers_of(const struct rs_callers_part *callers, rs_text site);

#endif
