/* Sums one rank up in the terms of a mix. */
#ifndef RS_OUTPUT_STAGES_ROLES_SKETCH_H
#define RS_OUTPUT_STAGES_ROLES_SKETCH_H

#include "output/stages/roles/mix.h"

/* Start from zeroes. Loading another rank reuses the memory. */
struct rs_sketch {
    struct rs_mix_sums sums;
    struct rs_mix_row *rows; /* the costliest routines, then the sites */
    size_t count;
    /* A hash of the main code. Ranks of one role may differ in it, but different roles hardly ever
     * share it. */
    uint32_t signature;

    struct rs_sketch_slot *slots; /* by routine */
    size_t capacity, slot_capacity;
    uint64_t turn, first_turn;
    struct rs_index lines;
};

/* In the step `rank`. */
void rs_sketch_load(struct rs_sketch *sketch, const struct rs_job *job, const struct rs_rank *rank);
void rs_sketch_free(struct rs_sketch *sketch);

#endif
