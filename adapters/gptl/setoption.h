/* GPTLsetoption and GPTLsetutr. */
#ifndef RS_GPTL_SETOPTION_H
#define RS_GPTL_SETOPTION_H

#include "adapters/gptl/options.h"

/* Checks and sets one, at any time. Returns as GPTL's functions do. */
int rs_gptl_option_set(enum rs_gptl_option option, int value);

#endif
