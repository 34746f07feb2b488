/* The addresses that the loader stores in a module for the functions that it calls. Thread-safe. */
#ifndef RS_CORE_IMPORTS_H
#define RS_CORE_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct rs_importer {
    struct dl_phdr_info module;
    /* The handle of the library whose dlopen brought the module in. The loader searches it as well
     * as the global scope. NULL for what was loaded with the program. */
    void *plugin;
};

struct rs_import {
    const char *name;
    const char *version; /* NULL if it asks for none */
    void **slot;
    bool is_weak;
    bool is_call;     /* the slot serves calls only, so the loader may fill it at the first one */
    bool is_unfilled; /* it has not yet */
};

typedef bool rs_import_filter(const char *name);
typedef void rs_import_visitor(const struct rs_importer *importer, const struct rs_import *import);

/* Visits the wanted imports of the modules that were loaded since the last call. The filter runs
 * under a lock of the loader's, and may not use it. */
void rs_imports_visit_new(rs_import_filter *wanted, rs_import_visitor *visit);

/* Visits all modules now, and later ones whenever rs_imports_visit_new does. For one caller. */
void rs_imports_follow(rs_import_filter *wanted, rs_import_visitor *visit);

/* Visits all modules that dlopen brought in. */
void rs_imports_visit_plugins(rs_import_filter *wanted, rs_import_visitor *visit);

/* Visits the module that holds an address. Call this within a slow path. */
void rs_imports_visit_module(const void *address, rs_import_filter *wanted,
                             rs_import_visitor *visit);

/* As rs_importer's plugin, for the module that holds an address. To be closed, unless NULL. */
void *rs_plugin_open(const void *address);

#endif
