/* Whether two mixes are of different code. Seconds a rank are compared, not shares: a rank with
 * little to do has other shares than a busy one, but nothing that the busy one lacks. */
#ifndef RS_OUTPUT_STAGES_ROLES_COMPARE_H
#define RS_OUTPUT_STAGES_ROLES_COMPARE_H

#include "output/stages/roles/mix.h"

/* They are different programs; or most of each one's work is in code that the other hardly runs; or
 * one serves the other. */
bool rs_mixes_differ(const struct rs_mix *a, const struct rs_mix *b, double wall_time);

/* `server` computes next to nothing, and waits for messages at sites that `client` never calls. */
bool rs_mix_serves(const struct rs_mix *server, const struct rs_mix *client, double wall_time);

/* The seconds a rank that both spend in the same places. */
double rs_mix_overlap(const struct rs_mix *a, const struct rs_mix *b);

/* The routine, script's line or site that best tells a mix from the others; or NULL. */
const struct rs_mix_row *rs_mix_hallmark(const struct rs_mix *mixes, size_t count, size_t which);

#endif
