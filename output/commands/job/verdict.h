/* What a batch job's runs add up to, for the end of its output. */
#ifndef RS_OUTPUT_COMMANDS_JOB_VERDICT_H
#define RS_OUTPUT_COMMANDS_JOB_VERDICT_H

#include "output/files/steps.h"

#include <stdio.h>

/* Prints nothing if the runs took no time. */
void rs_verdict_print(const char *job, const struct rs_step_note *notes, size_t count, FILE *out);

#endif
