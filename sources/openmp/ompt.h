/* LLVM's runtime, and Intel's, report to a tool through OMPT. They take only one tool, so we stand
 * back for the user's own. */
#ifndef RS_SOURCES_OPENMP_OMPT_H
#define RS_SOURCES_OPENMP_OMPT_H

#include <stdbool.h>

/* Asks for events, of the runtimes that have started and of later ones. Until then there are none,
 * so a process that is not measured is never called back. */
void rs_ompt_listen(void);

/* Whether no other tool is in sight for the runtime with this rs_module_path. */
bool rs_ompt_is_ours(const char *runtime);

#endif
