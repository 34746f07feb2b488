/* Functions that dlsym hands out although we do not export them. A library may act on merely
 * finding one, so the adapter that defines rs_offered_function decides when it is asked. */
#ifndef RS_RUNTIME_OFFERS_H
#define RS_RUNTIME_OFFERS_H

#include "base/compiler.h"

#include <stdbool.h>

/* Calls nothing, so that it is safe before the C library has started. */
RS_INLINE bool rs_may_be_offered(const char *name)
{
    return name[0] == 'p' && name[1] == 's' && name[2] == '_';
}

/* NULL if the C library's own answer is the right one. `name` is the asker's own pointer. */
void *rs_offered_function(const char *name);

#endif
