/* PAPI's definitions of its presets. */
#ifndef RS_PAPI_FORMULA_H
#define RS_PAPI_FORMULA_H

#include <stdbool.h>
#include <stdint.h>

enum { RS_FORMULA_TERMS = 12 };

/* From a kind such as DERIVED_ADD, and for DERIVED_POSTFIX a text such as "N0|N1|2|*|+|", the
 * weight of each of `count` native events. False unless the preset is a sum with whole weights. */
bool rs_formula_weights(const char *kind, const char *postfix, unsigned count,
                        int32_t weights[RS_FORMULA_TERMS]);

#endif
