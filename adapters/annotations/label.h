/* The handles that a program gets for names that it registers, perhaps long before Rankscope
 * starts. Thread-safe without a lock, so that a forked child may register too; errno is kept. */
#ifndef RS_ADAPTERS_ANNOTATIONS_LABEL_H
#define RS_ADAPTERS_ANNOTATIONS_LABEL_H

#include "core/name.h"

struct rs_label {
    const struct rs_name_block *_Atomic name; /* NULL until it is first measured */
    const char *text;
    struct rs_label *next;
};

/* The same label for the same text, for the life of the process. Never NULL: once labels take as
 * much memory as they may, new texts share "(other)". */
struct rs_label *rs_label_of(const char *text);

/* Makes a text fit for a region's name, and returns how many of its bytes to use. */
size_t rs_label_fit(const char **text);

#endif
