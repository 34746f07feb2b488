/* Loaded modules, noted in the record as addresses in them turn up. Thread-safe; takes a lock. */
#ifndef RS_CORE_MODULE_H
#define RS_CORE_MODULE_H

#include "core/record_format.h"

/* An address in a form that means the same in every process, and after this one has ended. */
struct rs_code rs_module_locate(const void *address);

#endif
