/* Where a program's references to MPI's functions lead. Thread-safe; keeps errno.
 *
 * The loader binds every reference to our entry points, whatever it would have reached without us,
 * and binds none of a deep-bound plugin's. We correct both: what is meant for the program's MPI
 * passes through us, and anything else leads where it would without us. */
#ifndef RS_PMPI_REFERENCES_H
#define RS_PMPI_REFERENCES_H

#include "base/compiler.h"

#include <stdbool.h>

/* Generated: the entry points that the program may call, ending with an empty name. */
enum { RS_ENTRY_NAME_LENGTH = 64 };
extern const char rs_entry_names[][RS_ENTRY_NAME_LENGTH];

/* Calls nothing, so that it is safe before the C library has started. */
RS_INLINE bool rs_is_mpi_name(const char *name)
{
    name += *name == 'P';
    return ((name[0] == 'M' && name[1] == 'P' && name[2] == 'I') ||
            (name[0] == 'm' && name[1] == 'p' && name[2] == 'i')) &&
           name[3] == '_';
}

/* Corrects the modules that were loaded since the last time. */
void rs_references_review(void);

/* Gives dlsym's answer to the code at `caller`, with dlerror set to match. False if the C
 * library's own answer is the right one. */
bool rs_references_look_up(void *handle, const char *name, const void *caller, void **answer);

/* Notes that a module calls MPI past us. The rank is marked, now or when MPI starts. */
void rs_references_note_unseen(const char *path, const char *reason);

/* When MPI starts: marks the rank if calls will pass us by. */
void rs_references_check(void);

/* When it ends: the same for plugins that are bound to MPI directly after all. */
void rs_references_audit(void);

#endif
