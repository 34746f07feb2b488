/* Warnings: one a topic for the whole job. Thread-safe; errno is kept. */
#ifndef RS_CORE_WARN_H
#define RS_CORE_WARN_H

#include "base/compiler.h"

#include <stdint.h>

/* Keeps the process's first warning on a topic in the record. Rank 0 prints its own as soon as it
 * knows its rank; the writer prints the other ranks' topics at the end. Give the cause and the
 * cure, with no prefix or newline. Control characters are printed as '?'. Nothing is printed
 * once the program has closed or replaced its standard error. */
void rs_warn(const char *topic, const char *format, ...) RS_SHARED(warn) RS_PRINTF(2, 3);

/* Prints at once, whatever the rank: for trouble after which no writer will run. */
void rs_say(const char *format, ...) RS_PRINTF(1, 2);

/* Has warnings kept, those so far and later ones. `keeper` returns where to note that one has been
 * printed, or NULL. */
void rs_warnings_keep(uint32_t *(*keeper)(const char *topic, const char *message));

/* Tells that this process prints its warnings, those so far and later ones. */
void rs_warnings_print(void);

#endif
