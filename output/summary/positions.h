/* Ranks grouped by where they are, for the summary of an unfinished run and for a live view:
 *
 *     127 ranks (0-16,18-127) in MPI_Allreduce at solver.c:88 for 340 s, in region solve
 *     rank 17 in MPI_Recv from 3 at halo.c:41 for 341 s
 *     rank 18 outside MPI for 342 s, in refine at mesh.c:210
 *       called from adapt < step < main */
#ifndef RS_OUTPUT_SUMMARY_POSITIONS_H
#define RS_OUTPUT_SUMMARY_POSITIONS_H

#include "output/stages/stage.h"

#include <stdio.h>

struct rs_positions *rs_positions_begin(int32_t world_size);

/* Ranks must rise. */
void rs_positions_add(struct rs_positions *positions, int32_t rank, rs_text state,
                      const struct rs_position *position);

/* Prints indented lines: at most `limit` groups, largest first, then the ranks with no record. */
void rs_positions_print(const struct rs_positions *positions, size_t limit, FILE *out);

/* The table `positions`: the groups of unfinished ranks, largest first. */
void rs_positions_write(const struct rs_positions *positions, struct rs_job *job);

/* The ranks with no record, as rs_ranges_text gives them. */
char *rs_positions_missing(const struct rs_positions *positions, size_t limit);

void rs_positions_free(struct rs_positions *positions);

#endif
