/* Changing a pointer that the loader has stored in a module. Thread-safe; keeps errno. */
#ifndef RS_CORE_PATCH_H
#define RS_CORE_PATCH_H

#include <stdbool.h>

/* The slot's page keeps its protection. False if it cannot be written. */
bool rs_patch(void **slot, void *value);

#endif
